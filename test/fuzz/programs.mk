# The fuzz targets: in a unit test, and under libFuzzer and the sanitizers, which take clang.

FUZZ_SOURCES = $(filter-out test/fuzz/libfuzzer.c,$(wildcard test/fuzz/*.c)) src/cli/support/text.c
FUZZ_LIBS = -Wl,--wrap=fvw_check_cancel -lz -L$(pkglibdir) -lpgcommon -lpgport

build/unit/test_bad_bytes: private PLAIN_LIBS := build/libfacevw.a $(PLAIN_LIBS) $(FUZZ_LIBS)
build/unit/test_bad_bytes: $(FUZZ_SOURCES:.c=.o)

FUZZER_CFLAGS = -std=gnu11 -O2 -g -MMD -MP -ffp-contract=off -Wno-ignored-attributes \
	-fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
FUZZER_OBJS = $(patsubst %.c,build/fuzz/objects/%.o,$(FUZZ_SOURCES) $(PLAIN_SOURCES) \
	test/fuzz/libfuzzer.c test/unit/faces.c test/unit/image_files.c)

# Tracing comparisons guides the fuzzer through a parser, but only slows arithmetic down.
$(filter-out %/sift.o,$(filter $(addprefix build/fuzz/objects/src/core/,feature/% vocabulary/% \
	base/arithmetic.o image/face.o image/quality.o image/resample.o image/warp.o),$(FUZZER_OBJS))): \
	FUZZER_CFLAGS += -fno-sanitize-coverage=trace-cmp

build/fuzz/objects/%.o: %.c
	@mkdir -p $(@D)
	clang $(FUZZER_CFLAGS) $(CPPFLAGS) -c $< -o $@

build/fuzz/fuzzer: $(FUZZER_OBJS)
	clang $(FUZZER_CFLAGS) $^ $(PLAIN_LIBS) $(FUZZ_LIBS) -o $@

-include $(FUZZER_OBJS:.o=.d)
