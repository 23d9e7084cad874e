# The client's commands for videos and photos. They are built where FFmpeg, dlib and OpenBLAS are
# found, or as FOOTAGE=yes or FOOTAGE=no says. The extension never uses these libraries.

READERS = libavformat libavcodec libavutil libswscale vips libzip
FOOTAGE ?= $(shell pkg-config --exists $(READERS) dlib-1 openblas 2>/dev/null && \
	command -v c++ >/dev/null && echo yes)
FOOTAGE := $(FOOTAGE)

FOOTAGE_COMMANDS = $(addprefix src/cli/,examine/% ingest/% search/% export.c)

ifeq ($(FOOTAGE),yes)
CLIENT_OBJS = $(patsubst %.c,%.o,$(filter-out %/no_footage.c,$(CLIENT_SOURCES)) $(FOOTAGE_SOURCES)) \
	src/footage/finder.o build/detector.o
# Named here, OpenBLAS serves dlib whichever BLAS the system prefers; the reference one is far slower.
CLIENT_LIBS = -ldlib $(shell pkg-config --libs openblas $(READERS)) -lstdc++ -pthread
# As system headers, GLib's draw no warnings.
override CPPFLAGS += $(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I glib-2.0))
else
CLIENT_OBJS = $(patsubst %.c,%.o,$(filter-out $(FOOTAGE_COMMANDS),$(CLIENT_SOURCES)))
endif

# The client is linked again when the libraries come or go.
build/footage.stamp: SETTING = $(FOOTAGE)
src/cli/main.o: build/footage.stamp

# No debugging information: dlib's templates compile slowly enough without it.
COMPILE_WITH_DLIB = $(shell command -v ccache) c++ -std=c++17 -fPIC -ffp-contract=off -Wall -Wextra \
	$(COPT) -Isrc -Isrc/core -c $< -o $@

src/footage/finder.o: src/footage/finder.cpp src/footage/finder.h
	$(COMPILE_WITH_DLIB) -O3

src/footage/unpack_detector.o: src/footage/unpack_detector.cpp
	$(COMPILE_WITH_DLIB)

build/detector.c: src/footage/unpack_detector.o
	@mkdir -p $(@D)
	c++ $< -ldlib -o build/unpack-detector
	build/unpack-detector > $@.part
	mv $@.part $@

MANDIR ?= $(shell $(PG_CONFIG) --mandir)/man1

.PHONY: install-manual uninstall-manual

install: install-manual
install-manual:
	$(MKDIR_P) '$(DESTDIR)$(MANDIR)'
	$(INSTALL_DATA) docs/facevw.1 '$(DESTDIR)$(MANDIR)'

uninstall: uninstall-manual
uninstall-manual:
	rm -f '$(DESTDIR)$(MANDIR)/facevw.1'
