# Targets that work on a fresh Debian machine: each installs what it lacks, builds,
# and runs in a throw-away cluster.

BUILD_PACKAGES = gcc libc6-dev libpng-dev libjpeg-dev libpq-dev libssl-dev liblapack-dev libblas-dev \
	libvlfeat-dev
FOOTAGE_PACKAGES = g++ pkg-config libavformat-dev libavcodec-dev libswscale-dev libdlib-dev \
	libopenblas-dev
TEST_PACKAGES = perl libipc-run-perl xz-utils ffmpeg chromium chromium-sandbox pgbouncer odbc-postgresql \
	python3-pyodbc python3-psycopg python3-psycopg2 python3-sqlalchemy libpostgresql-jdbc-java default-jdk-headless
BENCH_PACKAGES = python3 python3-psycopg python3-numpy python3-pil python3-matplotlib \
	g++ libfaiss-dev libopenblas-dev
LINT_PACKAGES = clang-format clang-tidy libclang-rt-dev shellcheck libperl-critic-perl flake8 mypy

ARCHIVE = build/facevw-$(EXTVERSION).tar.gz
DISTRIBUTED = Makefile facevw.control README.md CHANGELOG.md docs expected sql src test \
	.ci .debian .clang-format .clang-tidy .gitignore

BUILD = $(MAKE) --no-print-directory --silent -j$(shell nproc)

# Paths reach the scripts through the environment, unexpanded, so that any name stays a name.
override FACES := $(value FACES)
override DATA := $(value DATA)
export FACEVW_FACES = $(FACES)
export FACEVW_DATA = $(or $(DATA),$(wildcard ../shared/data))
unexport DATA
MAKEOVERRIDES := $(filter-out DATA=%,$(MAKEOVERRIDES))

.PHONY: $(SELF_CONTAINED)

models:
	@test/tools/install-models "$$MODELS"

test:
	@test/tools/need-packages $(BUILD_PACKAGES) $(FOOTAGE_PACKAGES) $(TEST_PACKAGES)
	@$(BUILD) test-programs $(if $(filter unit%,$(or $(ONLY),unit)),unit-programs)
	@test/tools/with-cluster test/tools/run-tests $(ONLY)

# The unit tests do not depend on the server.
test-versions:
	@for version in $(or $(VERSIONS),14 15 16 17 18); do \
		echo "PostgreSQL $$version"; \
		test/tools/on-version $$version $(MAKE) --no-print-directory test \
			ONLY="$(or $(ONLY),regress isolation tap)" || failed="$$failed $$version"; \
	done; \
	if [ -n "$$failed" ]; then echo "Failed on PostgreSQL$$failed: see build/versions."; exit 1; fi

test-cpus:
	@test/tools/need-packages $(BUILD_PACKAGES) perl python3-pil qemu-user
	@$(BUILD) all demo-programs unit-programs
	@test/cpus/run $(or $(SIZE),full) $(ONLY)

fuzz:
	@test/tools/need-packages $(BUILD_PACKAGES) clang libclang-rt-dev llvm procps
	@$(BUILD) build/fuzz/fuzzer
	@test/fuzz/run $(or $(SECONDS),600) $(ONLY)

sanitize:
	@test/tools/need-packages $(BUILD_PACKAGES) perl rsync
	@test/sanitize/run $(or $(ONLY),unit regress isolation)

test-packages:
	@test/tools/need-packages $(BUILD_PACKAGES) debootstrap git lintian
	@$(BUILD) demo-programs
ifneq ($(filter package,$(or $(ONLY),package)),)
	@$(MAKE) --no-print-directory deb
	@lintian --allow-root --fail-on error,warning build/deb/*.changes
endif
	@test/packages/run $(or $(ONLY),package clone demo)

dist:
	@mkdir -p build
	@tar --create --gzip --file $(ARCHIVE) --sort=name --owner=0 --group=0 --numeric-owner \
		--mode=u+w,go-w,a+rX --transform 's,^,facevw-$(EXTVERSION)/,S' \
		--exclude '*.[od]' --exclude __pycache__ $(DISTRIBUTED)
	@echo $(ARCHIVE)

deb: dist
	@test/tools/need-packages $(BUILD_PACKAGES) $(FOOTAGE_PACKAGES) build-essential debhelper
	@.debian/build $(ARCHIVE)

test-upgrade:
	@old=$$(mktemp -d /tmp/facevw.XXXXXX) && trap 'rm -rf "$$old"' EXIT && chmod a+rx "$$old" && \
	FACEVW_OLD_BINDIR=$$(test/tools/on-version $(or $(FROM),14) test/tools/copy-postgresql "$$old") && \
	export FACEVW_OLD_BINDIR && \
	test/tools/on-version $(or $(TO),18) $(MAKE) --no-print-directory test ONLY=tap/pg_upgrade

endurance:
	@FACEVW_KILLS=$(or $(KILLS),200) FACEVW_SEARCHES=$(or $(SEARCHES),100000) \
		$(MAKE) --no-print-directory test ONLY="$(or $(ONLY),tap/crash tap/search_races)"

release-set:
	@test/tools/need-packages $(BUILD_PACKAGES) $(FOOTAGE_PACKAGES) ffmpeg xz-utils
	@test/tools/install-models
	@$(BUILD) all demo-programs
	@test/tools/with-cluster test/tools/freeze-release $(EXTVERSION)

demo:
	@test/tools/need-packages $(BUILD_PACKAGES)
	@if test/demo/holds-videos "$$FACEVW_FACES"; then \
		test/tools/need-packages $(FOOTAGE_PACKAGES) && test/tools/install-models "$$FACEVW_MODELS"; fi
	@$(BUILD) all demo-programs
	@test/tools/with-cluster test/demo/run

bench:
	@test/tools/need-packages $(BUILD_PACKAGES) $(FOOTAGE_PACKAGES) $(BENCH_PACKAGES) ffmpeg
	-@test/tools/need-packages postgresql-$$($(PG_CONFIG) --version | grep -oE '[0-9]+' | head -1)-rum
	@$(BUILD) all demo-programs bench-programs
	@test/tools/with-cluster test/bench/run.py --size $(or $(SIZE),full) $(ONLY)

reproduce:
	@test/tools/need-packages $(BUILD_PACKAGES) $(BENCH_PACKAGES)
	@$(BUILD) all
	@test/tools/with-cluster test/bench/reproduce.py -- "$$FACEVW_DATA"

lint:
	@test/tools/need-packages $(BUILD_PACKAGES) $(FOOTAGE_PACKAGES) $(BENCH_PACKAGES) $(LINT_PACKAGES)
	@test/tools/lint $(ONLY)
