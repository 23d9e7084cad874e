/* The commands for videos and photos, in a client that was built without their libraries. */
#include "cli/command.h"
#include "cli/support/message.h"

static FvwExitCode
say_what_to_install(int argc, char **argv)
{
	fvw_fatal(
		"\"facevw %s\" needs FFmpeg and other libraries, which were missing when it was built. "
		"On Debian: apt-get install pkg-config libavformat-dev libavcodec-dev libswscale-dev "
		"libvips-dev libzip-dev libcsv-dev libmicrohttpd-dev libjansson-dev; then make install, "
		"and make models",
		argv[0]);
}

#define MISSING __attribute__((alias("say_what_to_install")))

FvwExitCode fvw_ingest_command(int argc, char **argv) MISSING;
FvwExitCode fvw_search_command(int argc, char **argv) MISSING;
FvwExitCode fvw_export_command(int argc, char **argv) MISSING;
FvwExitCode fvw_handover_command(int argc, char **argv) MISSING;
FvwExitCode fvw_models_command(int argc, char **argv) MISSING;
FvwExitCode fvw_serve_command(int argc, char **argv) MISSING;
