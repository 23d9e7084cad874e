EXTENSION = facevw
EXTVERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" facevw.control)
PG_CONFIG ?= pg_config
export PG_CONFIG

# These targets install the packages they lack, so they must start without PGXS.
SELF_CONTAINED = models fuzz sanitize test test-versions test-cpus test-upgrade endurance release-set \
	test-packages dist deb demo bench reproduce lint

ifneq ($(filter $(SELF_CONTAINED),$(MAKECMDGOALS)),)
include src/tools/entry.mk
else

SERVER_SOURCES = $(wildcard src/pg/*.c src/index/*.c src/index/*/*.c)
CLIENT_SOURCES = $(wildcard src/cli/*.c src/cli/*/*.c)
FOOTAGE_SOURCES = $(wildcard src/footage/*.c)
PLAIN_SOURCES = $(wildcard src/core/*/*.c src/papers/*.c)
PLAIN_OBJS = $(PLAIN_SOURCES:.c=.o)
# Debian's reference LAPACK, linked statically: the shared one may be a build that starts threads.
LAPACK_LIBS = -l:lapack/liblapack.a -l:blas/libblas.a -l:libgfortran.so.5 -Wl,--exclude-libs,ALL
PLAIN_LIBS = -lpng -ljpeg -lvl $(LAPACK_LIBS) -lm

MODULE_big = facevw
OBJS = $(SERVER_SOURCES:.c=.o) $(filter-out src/core/base/standalone.o,$(PLAIN_OBJS))
SHLIB_LINK = $(PLAIN_LIBS)
DATA = sql/extension/casework/facevw_casework.control $(wildcard sql/extension/upgrades/*.sql)
INSTALL_SCRIPTS = build/facevw--$(EXTVERSION).sql build/facevw_casework--$(EXTVERSION).sql
UPGRADE_SCRIPTS = $(patsubst sql/extension/upgrades/%/,build/%.sql,$(filter %/,$(wildcard sql/extension/upgrades/*/)))
DATA_built = $(INSTALL_SCRIPTS) $(UPGRADE_SCRIPTS)
SCRIPTS_built = build/bin/facevw
EXTRA_CLEAN = build $(wildcard src/*/*.[od] src/*/*/*.[od] test/*/*.[od])

PG_CPPFLAGS = -Isrc -Isrc/core -I$(includedir) -DFACEVW_VERSION='"$(EXTVERSION)"'
# Fused multiply-add would round differently from one CPU to the next.
PG_CFLAGS = -std=gnu11 -fPIC -MMD -MP -ffp-contract=off -Wno-declaration-after-statement \
	-Wextra -Wshadow -Wno-clobbered -Wno-missing-field-initializers -Wno-sign-compare \
	-Wno-unused-parameter

REGRESS = setup $(filter-out setup,$(sort $(basename $(notdir $(wildcard sql/*.sql)))))
REGRESS_OPTS = --load-extension=facevw --encoding=UTF8 --no-locale
ISOLATION = $(sort $(basename $(notdir $(wildcard test/isolation/specs/*.spec))))
ISOLATION_OPTS = --load-extension=facevw --inputdir=test/isolation

# The JIT has nothing to gain from inlining these functions.
override with_llvm = no

PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

# These rely on the compiler to vectorise their loops.
VECTORISED = $(addprefix src/core/,exact/% feature/% vocabulary/% image/resample.o image/warp.o \
	method/grid_words.o method/signature.o metric/grouping.o) src/index/words/tally.o
$(filter $(VECTORISED),$(OBJS)): CFLAGS += -O3 -fno-math-errno

# A stamp holds a setting, and is written only when that changes.
.PHONY: always
build/%.stamp: always
	@mkdir -p $(@D)
	@echo '$(SETTING)' | cmp -s - $@ || echo '$(SETTING)' > $@

# Objects made for one server are made again for another.
build/server.stamp: SETTING = $(shell $(PG_CONFIG) --version --bindir)
$(patsubst %.c,%.o,$(wildcard src/*/*.c src/*/*/*.c test/*/*.c)): build/server.stamp

# The parts are joined in the order of the numbers in their names, whichever folder they are in.
SQL_PARTS = $(wildcard $(addprefix sql/extension/,core/*.sql gallery/*.sql measure/*.sql))
build/facevw--$(EXTVERSION).sql: \
	$(foreach name,$(sort $(notdir $(SQL_PARTS))),$(filter %/$(name),$(SQL_PARTS)))
build/facevw_casework--$(EXTVERSION).sql: $(sort $(wildcard sql/extension/casework/*.sql))
$(INSTALL_SCRIPTS):
	@mkdir -p $(@D)
	cat $^ > $@

# Until its release, an upgrade script is a folder of parts, which may name parts of an install script.
$(UPGRADE_SCRIPTS): build/%.sql: $(wildcard sql/extension/*/*.sql sql/extension/upgrades/*/*.sql)
	@mkdir -p $(@D)
	awk -f src/tools/scripts/join-upgrade.awk $(sort $(wildcard sql/extension/upgrades/$*/*.sql)) > $@.part
	mv $@.part $@

build/libfacevw.a: $(PLAIN_OBJS)
	@mkdir -p $(@D)
	rm -f $@
	$(AR) crs $@ $^

LINK_PROGRAM = mkdir -p $(@D) && $(CC) $(CFLAGS) $^ $(LDFLAGS) $(LDFLAGS_EX) $(PLAIN_LIBS) -o $@

include src/footage/footage.mk
build/bin/facevw: PLAIN_LIBS := $(CLIENT_LIBS) $(PLAIN_LIBS)
build/bin/facevw: $(CLIENT_OBJS) build/libfacevw.a
	$(LINK_PROGRAM) -L$(pkglibdir) -lpgcommon -lpgport $(libpq) -lcrypto

include test/programs.mk src/tools/*/programs.mk
-include $(wildcard src/*/*.d src/*/*/*.d test/*/*.d)

endif
