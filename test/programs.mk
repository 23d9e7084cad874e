# The C programs that tests, the demo and the benchmarks run.

UNIT_TESTS = $(patsubst test/unit/%.c,build/unit/%,$(wildcard test/unit/test_*.c))
UNIT_SUPPORT = $(patsubst %.c,%.o,$(filter-out test/unit/test_%,$(wildcard test/unit/*.c)))

$(UNIT_TESTS): build/unit/%: test/unit/%.o $(UNIT_SUPPORT) build/libfacevw.a
	$(LINK_PROGRAM)

build/unit/test_varbyte: src/index/words/varbyte.o
build/unit/test_tracker: src/footage/tracker.o
build/unit/test_changes: src/footage/changes.o

include test/footage/programs.mk test/fuzz/programs.mk test/sanitize/programs.mk

.PHONY: unit-programs test-programs demo-programs bench-programs compile-flags
unit-programs: $(UNIT_TESTS)
test-programs: all demo-programs

compile-flags:
	@echo $(CPPFLAGS)
