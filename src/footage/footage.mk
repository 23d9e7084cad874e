# The client's commands for videos and photos. They are built where the libraries that read those
# are found, or as FOOTAGE=yes or FOOTAGE=no says. ONNX Runtime is loaded only when they run. The
# extension uses none of this.

READERS = libavformat libavcodec libavutil libswscale vips glib-2.0 libzip libmicrohttpd jansson
FOOTAGE ?= $(shell pkg-config --exists $(READERS) 2>/dev/null && \
	$(CC) -E -include csv.h -xc /dev/null >/dev/null 2>&1 && echo yes)
FOOTAGE := $(FOOTAGE)

FOOTAGE_COMMANDS = $(addprefix src/cli/,examine/% ingest/% search/% export/% serve/% members.c)

ifeq ($(FOOTAGE),yes)
CLIENT_OBJS = $(patsubst %.c,%.o,$(filter-out %/no_footage.c,$(CLIENT_SOURCES)) $(FOOTAGE_SOURCES)) \
	build/pages.o
CLIENT_LIBS = $(shell pkg-config --libs $(READERS)) -lcsv -ldl -pthread
# As system headers, GLib's draw no warnings.
override CPPFLAGS += $(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I glib-2.0))
else
CLIENT_OBJS = $(patsubst %.c,%.o,$(filter-out $(FOOTAGE_COMMANDS),$(CLIENT_SOURCES)))
endif

# The workbench's pages are built into the client.
PAGES = $(sort $(wildcard src/cli/serve/pages/*.* src/cli/serve/pages/*/*.*))
build/pages.stamp: SETTING = $(PAGES)
build/pages.c: $(PAGES) build/pages.stamp
	src/cli/serve/embed-pages src/cli/serve/pages $(PAGES) > $@.part
	mv $@.part $@

# The client is linked again when the libraries come or go.
build/footage.stamp: SETTING = $(FOOTAGE)
src/cli/main.o: build/footage.stamp

# "facevw models install" runs the installer from where "make install" puts it.
INSTALLERDIR ?= $(datadir)/facevw
build/installer.stamp: SETTING = $(INSTALLERDIR)
src/cli/examine/models_command.o: build/installer.stamp
override CPPFLAGS += -DFACEVW_INSTALLER='"$(INSTALLERDIR)/install-models"'

MANDIR ?= $(shell $(PG_CONFIG) --mandir)/man1

.PHONY: install-client-files uninstall-client-files

install: install-client-files
install-client-files:
	$(MKDIR_P) '$(DESTDIR)$(MANDIR)' '$(DESTDIR)$(INSTALLERDIR)'
	$(INSTALL_DATA) docs/facevw.1 '$(DESTDIR)$(MANDIR)'
	$(INSTALL_DATA) src/tools/models/*.model src/tools/models/*.py '$(DESTDIR)$(INSTALLERDIR)'
	$(INSTALL_SCRIPT) src/tools/models/install-models '$(DESTDIR)$(INSTALLERDIR)'

uninstall: uninstall-client-files
uninstall-client-files:
	rm -f '$(DESTDIR)$(MANDIR)/facevw.1' \
		$(patsubst src/tools/models/%,'$(DESTDIR)$(INSTALLERDIR)/%',$(wildcard src/tools/models/*.* src/tools/models/install-models))
