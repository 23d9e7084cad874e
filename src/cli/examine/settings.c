#include "cli/examine/settings.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>

#include "base/arithmetic.h"
#include "cli/options.h"
#include "cli/support/message.h"
#include "footage/workers.h"

#define USUAL_RATE 4
#define MOST_USUAL_JOBS 8
#define LEAST_FACE 8
#define LATEST_TIME 1e9

/* Reads numbers without sign between separators. Returns how many, or 0 if the text is not that. */
static int
read_numbers(const char *text, char separator, double *numbers, int most)
{
	for (int count = 0; count < most && *text >= '0' && *text <= '9';)
	{
		char *end;

		numbers[count++] = strtod(text, &end);
		if (*end != separator)
			return *end == '\0' && numbers[count - 1] <= LATEST_TIME ? count : 0;
		if (numbers[count - 1] > LATEST_TIME)
			return 0;
		text = end + 1;
	}
	return 0;
}

static double
time_option(const char *command, const char *text, double otherwise)
{
	double parts[3], seconds = 0;
	int count = text != NULL ? read_numbers(text, ':', parts, FVW_LENGTH(parts)) : 0;

	if (text != NULL && count == 0)
		fvw_usage_error(command, "\"%s\" is not a time; give seconds or [H:]MM:SS", text);
	for (int i = 0; i < count; i++)
		seconds = 60 * seconds + parts[i];
	return text != NULL ? seconds : otherwise;
}

static FvwBox
region_option(const char *command, const char *text)
{
	double parts[4] = {0};

	if (text != NULL && (read_numbers(text, ',', parts, 4) != 4 || fmin(parts[2], parts[3]) < 1))
		fvw_usage_error(command, "\"%s\" is not a region; give LEFT,TOP,WIDTH,HEIGHT", text);
	return (FvwBox){(int) parts[0], (int) parts[1], (int) parts[2], (int) parts[3]};
}

FvwExamineSettings
fvw_examine_settings(const char *command, const FvwFootageOptions *given)
{
	FvwExamineSettings settings = {
		fvw_number_option(command, "min-face", given->min_face, LEAST_FACE, 2000, 0),
		fvw_number_option(command, "rate", given->rate, 0.01, 1000, USUAL_RATE),
		time_option(command, given->from, 0), time_option(command, given->to, INFINITY),
		region_option(command, given->region), .scans_unchanged = given->no_skip};

	if (settings.to < settings.from)
		fvw_usage_error(command, "--to is before --from");
	return settings;
}

int
fvw_job_count(const char *command, const FvwFootageOptions *given)
{
	cpu_set_t cores;
	int usable = sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;

	return fvw_count_option(
		command, "jobs", given->jobs, FVW_MAX_WORKERS, fvw_min(usable, MOST_USUAL_JOBS));
}
