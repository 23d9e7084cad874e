/* The files that macOS, Windows, photo managers and a NAS leave beside photos. */
#ifndef FACEVW_CLI_SUPPORT_CLUTTER_H
#define FACEVW_CLI_SUPPORT_CLUTTER_H

#include <stdbool.h>

/* Whether an open file is one of them. Every folder in the path counts. */
extern bool fvw_is_clutter(const char *path, int descriptor);

#endif
