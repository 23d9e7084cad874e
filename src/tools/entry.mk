# Targets that work on a fresh Debian machine: each installs what it lacks, builds,
# and runs in a throw-away cluster.

BUILD_PACKAGES = gcc libc6-dev libpng-dev libjpeg-dev libpq-dev libssl-dev liblapack-dev libblas-dev \
	libvlfeat-dev
FOOTAGE_PACKAGES = pkg-config libavformat-dev libavcodec-dev libswscale-dev libvips-dev libzip-dev libcsv-dev \
	libmicrohttpd-dev libjansson-dev
BROWSER_PACKAGES = chromium chromium-sandbox chromium-driver python3-selenium
TEST_PACKAGES = perl libipc-run-perl xz-utils ffmpeg libvips-tools $(BROWSER_PACKAGES) pgbouncer odbc-postgresql python3-psutil \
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
export FACEVW_DATA := $(or $(DATA),$(value FACEVW_DATA),$(wildcard ../shared/data))
unexport DATA
MAKEOVERRIDES := $(filter-out DATA=%,$(MAKEOVERRIDES))

.PHONY: $(SELF_CONTAINED)

models:
	@src/tools/models/install-models "$$MODELS"

test:
	@src/tools/scripts/need-packages $(BUILD_PACKAGES) $(FOOTAGE_PACKAGES) $(TEST_PACKAGES)
	$(if $(filter no,$(FOOTAGE)),,-@src/tools/models/install-models "$$FACEVW_MODELS" >/dev/null)
	@$(BUILD) test-programs $(if $(filter unit%,$(or $(ONLY),unit)),unit-programs)
	@src/tools/scripts/with-cluster test/run-tests $(ONLY)

# The unit tests do not depend on the server.
test-versions:
	@for version in $(or $(VERSIONS),14 15 16 17 18); do \
		echo "PostgreSQL $$version"; \
		src/tools/scripts/on-version $$version $(MAKE) --no-print-directory test \
			ONLY="$(or $(ONLY),regress isolation tap)" || failed="$$failed $$version"; \
	done; \
	if [ -n "$$failed" ]; then echo "Failed on PostgreSQL$$failed: see build/versions."; exit 1; fi

test-cpus:
	@src/tools/scripts/need-packages $(BUILD_PACKAGES) perl python3-pil qemu-user
	@$(BUILD) all demo-programs unit-programs
	@test/cpus/run $(or $(SIZE),full) $(ONLY)

fuzz:
	@src/tools/scripts/need-packages $(BUILD_PACKAGES) clang libclang-rt-dev llvm procps
	@$(BUILD) build/fuzz/fuzzer
	@test/fuzz/run $(or $(SECONDS),600) $(ONLY)

sanitize:
	@src/tools/scripts/need-packages $(BUILD_PACKAGES) perl rsync
	@test/sanitize/run $(or $(ONLY),unit regress isolation)

test-packages:
	@src/tools/scripts/need-packages $(BUILD_PACKAGES) debootstrap git lintian
	@$(BUILD) demo-programs
ifneq ($(filter package,$(or $(ONLY),package)),)
	@$(MAKE) --no-print-directory deb
	@lintian --allow-root --fail-on error,warning build/deb/*.changes
endif
	@src/tools/packages/run $(or $(ONLY),package clone demo)

dist:
	@mkdir -p build
	@tar --create --gzip --file $(ARCHIVE) --sort=name --owner=0 --group=0 --numeric-owner \
		--mode=u+w,go-w,a+rX --transform 's,^,facevw-$(EXTVERSION)/,S' \
		--exclude '*.[od]' --exclude __pycache__ $(DISTRIBUTED)
	@echo $(ARCHIVE)

deb: dist
	@src/tools/scripts/need-packages $(BUILD_PACKAGES) $(FOOTAGE_PACKAGES) build-essential debhelper
	@.debian/build $(ARCHIVE)

test-upgrade:
	@old=$$(mktemp -d /tmp/facevw.XXXXXX) && trap 'rm -rf "$$old"' EXIT && chmod a+rx "$$old" && \
	FACEVW_OLD_BINDIR=$$(src/tools/scripts/on-version $(or $(FROM),14) src/tools/scripts/copy-postgresql "$$old") && \
	export FACEVW_OLD_BINDIR && \
	src/tools/scripts/on-version $(or $(TO),18) $(MAKE) --no-print-directory test ONLY=tap/pg_upgrade

endurance:
	@FACEVW_KILLS=$(or $(KILLS),200) FACEVW_SEARCHES=$(or $(SEARCHES),100000) \
		$(MAKE) --no-print-directory test ONLY="$(or $(ONLY),tap/crash tap/search_races)"

release-set:
	@src/tools/scripts/need-packages $(BUILD_PACKAGES) $(FOOTAGE_PACKAGES) ffmpeg xz-utils
	@src/tools/models/install-models
	@$(BUILD) all demo-programs
	@src/tools/scripts/with-cluster src/tools/scripts/freeze-release $(EXTVERSION)

demo:
ifeq ($(SERVE),yes)
	@src/tools/scripts/need-packages $(BUILD_PACKAGES) $(FOOTAGE_PACKAGES) ffmpeg
	@src/tools/models/install-models "$$FACEVW_MODELS"
	@$(BUILD) all demo-programs
	@src/tools/scripts/with-cluster src/tools/demo/serve build/demo
else
	@src/tools/scripts/need-packages $(BUILD_PACKAGES)
	@if src/tools/demo/holds-videos "$$FACEVW_FACES"; then \
		src/tools/scripts/need-packages $(FOOTAGE_PACKAGES) && src/tools/models/install-models "$$FACEVW_MODELS"; fi
	@$(BUILD) all demo-programs
	@src/tools/scripts/with-cluster src/tools/demo/run
endif

bench:
	@src/tools/scripts/need-packages $(BUILD_PACKAGES) $(FOOTAGE_PACKAGES) $(BENCH_PACKAGES) $(BROWSER_PACKAGES) ffmpeg
	-@src/tools/scripts/need-packages postgresql-$$($(PG_CONFIG) --version | grep -oE '[0-9]+' | head -1)-rum
	-@src/tools/models/install-models "$$FACEVW_MODELS" >/dev/null
	@$(BUILD) all demo-programs bench-programs
	@src/tools/scripts/with-cluster src/tools/bench/run.py --size $(or $(SIZE),full) $(ONLY)

reproduce:
	@src/tools/scripts/need-packages $(BUILD_PACKAGES) $(BENCH_PACKAGES)
	@$(BUILD) all
	@src/tools/scripts/with-cluster src/tools/bench/reproduce.py -- "$$FACEVW_DATA"

lint:
	@src/tools/scripts/need-packages $(BUILD_PACKAGES) $(FOOTAGE_PACKAGES) $(BENCH_PACKAGES) $(LINT_PACKAGES)
	@src/tools/scripts/lint $(ONLY)
