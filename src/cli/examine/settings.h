/* The options that say how videos and photos are examined. */
#ifndef FACEVW_CLI_EXAMINE_SETTINGS_H
#define FACEVW_CLI_EXAMINE_SETTINGS_H

#include "cli/examine/models.h"
#include "footage/examine.h"

/* As given; NULL if not. */
typedef struct FvwFootageOptions
{
	FvwModelOptions models;
	const char *min_face;
	const char *rate;
	const char *from;
	const char *to;
	const char *region;
	const char *jobs;
	bool no_skip;
} FvwFootageOptions;

/* Entries for a list of FvwOption. */
/* clang-format off */
#define FVW_FOOTAGE_OPTIONS(given) \
	FVW_MODEL_OPTIONS((given).models), \
	{"min-face", 0, "smallest face to find (default: 20)", "PIXELS", &(given).min_face}, \
	{"rate", 0, "frames to examine in a second (default: 4)", "N", &(given).rate}, \
	{"from", 0, "start, as seconds or [H:]MM:SS", "TIME", &(given).from}, \
	{"to", 0, "end", "TIME", &(given).to}, \
	{"region", 0, "part of the upright picture, in pixels", "X,Y,W,H", &(given).region}, \
	{"no-skip", 0, "scan frames in which nothing has changed too", .flag = &(given).no_skip}, \
	{"jobs", 'j', "threads that find faces (default: one a core)", "N", &(given).jobs}
/* clang-format on */

/* These end the program on a mistake. */
extern FvwExamineSettings fvw_examine_settings(const char *command, const FvwFootageOptions *given);
extern int fvw_job_count(const char *command, const FvwFootageOptions *given);

#endif
