#include "cli/support/progress.h"

#include <math.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#define BAR "########################"
#define BAR_WIDTH ((int) sizeof(BAR) - 1)
#define REDRAW_SECONDS 0.1
#define DEFAULT_COLUMNS 80

static struct
{
	double total; /* 0 while there is no bar */
	double done;
	const char *unit;
	double start_time;
	double draw_time;
	int drawn_width;
	FvwProgressReceiver *receiver; /* takes the place of the bar */
	void *state;
} bar;

static double
now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

static int
terminal_columns(void)
{
	struct winsize size;

	return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col
																		   : DEFAULT_COLUMNS;
}

static void
draw(void)
{
	double share = fmin(bar.done / bar.total, 1);
	long left = lround((bar.draw_time - bar.start_time) * (1 - share) / share);
	char line[160];

	snprintf(line, sizeof(line), "[%-*.*s] %3d%%  %.0f of %.0f %s, %ld:%02ld:%02ld left", BAR_WIDTH,
		(int) (share * BAR_WIDTH), BAR, (int) (share * 100), bar.done, bar.total, bar.unit,
		left / 3600, left / 60 % 60, left % 60);
	/* A line that wraps could not be overwritten. */
	bar.drawn_width =
		fprintf(stderr, "\r%-*.*s", bar.drawn_width, terminal_columns() - 1, line) - 1;
}

void
fvw_progress_redirect(FvwProgressReceiver *receiver, void *state)
{
	bar.receiver = receiver;
	bar.state = state;
}

bool
fvw_progress_is_visible(void)
{
	return bar.receiver != NULL || isatty(STDERR_FILENO);
}

void
fvw_progress_start(double total, const char *unit)
{
	bar.total = fvw_progress_is_visible() ? total : 0;
	bar.done = 0;
	bar.unit = unit;
	bar.start_time = now();
}

void
fvw_progress_advance(double amount)
{
	bar.done += amount;

	bool was_erased = bar.receiver == NULL && bar.drawn_width == 0;

	if (bar.total <= 0 || bar.done <= 0 || !(was_erased || now() - bar.draw_time >= REDRAW_SECONDS))
		return;
	bar.draw_time = now();
	if (bar.receiver != NULL)
		bar.receiver(fmin(bar.done / bar.total, 1), bar.state);
	else
		draw();
}

void
fvw_progress_erase(void)
{
	if (bar.drawn_width > 0)
		fprintf(stderr, "\r%*s\r", bar.drawn_width, "");
	bar.drawn_width = 0;
}
