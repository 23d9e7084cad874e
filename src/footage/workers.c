#include "footage/workers.h"

#include <pthread.h>

#include "base/host.h"

#define JOBS_A_WORKER 3

/* A picture and its smaller copies take four bytes a pixel, so this bounds memory. */
#define MOST_PIXELS_AT_ONCE 100e6

struct FvwWorkers
{
	const FvwFinder *finder;
	void (*finished)(FvwJob *);
	pthread_t threads[FVW_MAX_WORKERS];
	int thread_count;
	int thread_limit;
	int job_count;
	double pixels;

	pthread_mutex_t lock; /* guards what follows, and each job's last four fields */
	pthread_cond_t changed;
	FvwJob *oldest;
	FvwJob *newest;
	FvwJob *waiting;  /* the first that no thread has taken */
	FvwJob *original; /* the newest whose picture had changed, until it is done */
	bool original_was_empty;
	bool is_closing;
};

static double
pixels_of(const FvwJob *job)
{
	return (double) job->task.width * job->task.height;
}

/* Tells the jobs that repeat this one's picture what it showed. The caller holds the lock. */
static void
release_repeats(FvwWorkers *workers, FvwJob *original)
{
	for (FvwJob *job = original->next; job != NULL && job->is_unchanged; job = job->next)
	{
		job->awaits_original = false;
		job->is_skipped = original->face_count == 0;
	}
	if (workers->original == original)
	{
		workers->original = NULL;
		workers->original_was_empty = original->face_count == 0;
	}
}

static void *
work(void *state)
{
	FvwWorkers *workers = state;

	pthread_mutex_lock(&workers->lock);
	while (!workers->is_closing)
	{
		FvwJob *job = workers->waiting;

		if (job == NULL || job->awaits_original)
		{
			pthread_cond_wait(&workers->changed, &workers->lock);
			continue;
		}
		workers->waiting = job->next;
		pthread_mutex_unlock(&workers->lock);
		if (job->task.pixels != NULL && (!job->is_skipped || fvw_finder_may_see(workers->finder,
																 &job->task, job->changed_part)))
			job->face_count =
				fvw_finder_run(workers->finder, &job->task, &job->faces, &job->problem);
		pthread_mutex_lock(&workers->lock);
		if (!job->is_unchanged)
			release_repeats(workers, job);
		job->is_done = true;
		pthread_cond_broadcast(&workers->changed);
	}
	pthread_mutex_unlock(&workers->lock);
	return NULL;
}

FvwWorkers *
fvw_workers_start(const FvwFinder *finder, int count, void (*finished)(FvwJob *))
{
	FvwWorkers *workers = fvw_alloc(sizeof(FvwWorkers));

	*workers = (FvwWorkers){finder, finished, .thread_limit = count};
	pthread_mutex_init(&workers->lock, NULL);
	pthread_cond_init(&workers->changed, NULL);
	return workers;
}

const FvwFinder *
fvw_workers_finder(const FvwWorkers *workers)
{
	return workers->finder;
}

static void
finish_oldest(FvwWorkers *workers)
{
	pthread_mutex_lock(&workers->lock);

	FvwJob *job = workers->oldest;

	while (!job->is_done)
		pthread_cond_wait(&workers->changed, &workers->lock);
	workers->oldest = job->next;
	pthread_mutex_unlock(&workers->lock);

	workers->job_count--;
	workers->pixels -= pixels_of(job);
	workers->finished(job);
}

void
fvw_workers_submit(FvwWorkers *workers, FvwJob *job)
{
	while (workers->job_count >= JOBS_A_WORKER * workers->thread_limit ||
		   (workers->job_count > 0 && workers->pixels + pixels_of(job) > MOST_PIXELS_AT_ONCE))
		finish_oldest(workers);

	/* No thread starts before there is work for it. */
	if (workers->thread_count < workers->thread_limit &&
		(job->task.pixels != NULL || workers->thread_count == 0) &&
		pthread_create(&workers->threads[workers->thread_count++], NULL, work, workers) != 0)
		fvw_fail(FVW_NO_MEMORY, NULL, "cannot start a thread");
	workers->job_count++;
	workers->pixels += pixels_of(job);

	pthread_mutex_lock(&workers->lock);
	if (!job->is_unchanged)
		workers->original = job;
	else if (workers->original != NULL)
		job->awaits_original = true;
	else
		job->is_skipped = workers->original_was_empty;
	if (workers->oldest == NULL)
		workers->oldest = job;
	else
		workers->newest->next = job;
	workers->newest = job;
	if (workers->waiting == NULL)
		workers->waiting = job;
	pthread_cond_broadcast(&workers->changed);
	pthread_mutex_unlock(&workers->lock);
}

void
fvw_workers_finish(FvwWorkers *workers)
{
	while (workers->job_count > 0)
		finish_oldest(workers);

	pthread_mutex_lock(&workers->lock);
	workers->is_closing = true;
	pthread_cond_broadcast(&workers->changed);
	pthread_mutex_unlock(&workers->lock);
	for (int i = 0; i < workers->thread_count; i++)
		pthread_join(workers->threads[i], NULL);
	fvw_free(workers);
}
