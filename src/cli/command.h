/* The subcommands of the client program. */
#ifndef FACEVW_CLI_COMMAND_H
#define FACEVW_CLI_COMMAND_H

#include "cli/support/message.h"

/* argv[0] is the command's name. */
extern FvwExitCode fvw_load_command(int argc, char **argv);
extern FvwExitCode fvw_ingest_command(int argc, char **argv);
extern FvwExitCode fvw_search_command(int argc, char **argv);
extern FvwExitCode fvw_export_command(int argc, char **argv);
extern FvwExitCode fvw_handover_command(int argc, char **argv);
extern FvwExitCode fvw_models_command(int argc, char **argv);
extern FvwExitCode fvw_report_command(int argc, char **argv);
extern FvwExitCode fvw_serve_command(int argc, char **argv);

#endif
