/* The progress bar, on standard error if that is a terminal. */
#ifndef FACEVW_CLI_SUPPORT_PROGRESS_H
#define FACEVW_CLI_SUPPORT_PROGRESS_H

#include <stdbool.h>

typedef void FvwProgressReceiver(double share, void *state);

/* Tells the receiver how far the work is, instead of drawing the bar. */
extern void fvw_progress_redirect(FvwProgressReceiver *receiver, void *state);

/* Lets a command skip the work of finding its total. */
extern bool fvw_progress_is_visible(void);

/* unit is a plural noun that outlives the bar. */
extern void fvw_progress_start(double total, const char *unit);
extern void fvw_progress_advance(double amount);

/* Frees the line for a message. The next advance draws the bar again. */
extern void fvw_progress_erase(void);

#endif
