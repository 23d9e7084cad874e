#include "cli/search/probe.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/host.h"
#include "cli/examine/gaps.h"
#include "cli/support/file.h"
#include "cli/support/message.h"
#include "cli/support/text.h"
#include "footage/portrait.h"
#include "footage/workers.h"

/* A first look scans no more pixels, which keeps a phone's photo quick. */
#define QUICK_PIXELS 3e6

/*
 * Nothing but the look links two tracks, so they must pass the model's upper threshold by this
 * share of the way from it to 1.
 */
#define STRICTER_THAN_TRACKING 0.33

/* One face: a track, and the later ones that continue it after a cut or a gap. */
typedef struct Face
{
	FvwSpan span;
	double prominence;
	bool is_doubtful;
	float look[FVW_MAX_EMBEDDING_SIZE];
	int frame_count;
	float *frames; /* their embeddings, one after another; from fvw_alloc */
	FvwSighting best;
} Face;

typedef struct Scene
{
	FvwExamination examination;
	Face *faces;
	int face_count;
	char sha256[FVW_DIGEST_TEXT_SIZE];
} Scene;

static Face *
face_for(Scene *scene, const FvwFaceTrack *track)
{
	double same = scene->examination.tracker.thresholds.same;
	int dimensions = track->frames[0]->face.dimensions;

	for (Face *face = scene->faces; face < scene->faces + scene->face_count; face++)
		if (face->span.end < track->start &&
			fvw_likeness(face->look, track->mean_embedding, dimensions) >
				same + STRICTER_THAN_TRACKING * (1 - same))
			return face;

	scene->faces = fvw_realloc(scene->faces, (scene->face_count + 1) * sizeof(Face));

	Face *face = &scene->faces[scene->face_count++];

	*face = (Face){{track->start}, .best = *track->frames[0],
		.frames = fvw_alloc(sizeof(float) * FVW_MAX_PROBE_FRAMES * dimensions)};
	memcpy(face->look, track->mean_embedding, sizeof(face->look));
	return face;
}

static void
add_track(FvwExamination *examination, const FvwFaceTrack *track)
{
	Face *face = face_for((Scene *) examination, track);

	face->span.end = track->end;
	face->is_doubtful = examination->tracker.keeps_doubtful && track->best_confidence < 0;
	face->prominence += (double) track->sightings * track->last_box.width;
	for (int i = 0; i < track->frame_count; i++)
	{
		const FvwSighting *frame = track->frames[i];
		size_t dimensions = frame->face.dimensions;

		if (frame->face.quality > face->best.face.quality)
			face->best = *frame;
		if (face->frame_count < FVW_MAX_PROBE_FRAMES)
			memcpy(face->frames + dimensions * face->frame_count++, frame->face.embedding,
				dimensions * sizeof(float));
	}
}

static int
compare_faces(const void *left, const void *right)
{
	const Face *a = left, *b = right;

	if (a->is_doubtful != b->is_doubtful)
		return a->is_doubtful - b->is_doubtful;
	if (a->prominence != b->prominence)
		return a->prominence > b->prominence ? -1 : 1;
	if (a->span.start != b->span.start)
		return a->span.start < b->span.start ? -1 : 1;
	return a->best.face.box.left - b->best.face.box.left;
}

static Scene
examine(const FvwFinder *finder, int jobs, int descriptor, FvwExamineSettings settings)
{
	Scene scene = {{settings, add_track}};
	FvwWorkers *workers = fvw_examiners_start(finder, jobs);

	fvw_examine(workers, descriptor, &scene.examination);
	fvw_workers_finish(workers);
	if (scene.face_count > 1)
		qsort(scene.faces, scene.face_count, sizeof(Face), compare_faces);
	return scene;
}

static void
free_scene(const Scene *scene)
{
	for (int i = 0; i < scene->face_count; i++)
		fvw_free(scene->faces[i].frames);
	fvw_free(scene->faces);
	fvw_free(scene->examination.facts.unreadable);
}

static bool
has_clear_face(const Scene *scene)
{
	return scene->face_count > 0 && !scene->faces[0].is_doubtful;
}

/* The detector doubts a turned or blurred face, but also many a small patch of background. */
static bool
has_second_face(const Scene *scene)
{
	return scene->face_count > 1 &&
		   (!scene->faces[1].is_doubtful ||
			   2 * scene->faces[1].prominence >= scene->faces[0].prominence);
}

/* It names what could not be read. */
static Scene
find_faces(
	const char *path, int descriptor, const FvwFinder *finder, const FvwFootageOptions *options)
{
	FvwExamineSettings settings = fvw_examine_settings("search", options);
	int jobs = fvw_job_count("search", options);
	char sha256[FVW_DIGEST_TEXT_SIZE];

	if (descriptor < 0 || !fvw_digest_file(descriptor, sha256))
		fvw_fatal("cannot read \"%s\": %s", path, strerror(errno));

	FvwExamineSettings quick = settings;

	quick.most_pixels = QUICK_PIXELS;

	Scene scene = examine(finder, jobs, descriptor, quick);
	double pixels = (double) scene.examination.width * scene.examination.height;

	if (!has_clear_face(&scene) && settings.smallest_face == 0 && pixels > QUICK_PIXELS)
	{
		free_scene(&scene);
		scene = examine(finder, jobs, descriptor, settings);
	}
	memcpy(scene.sha256, sha256, sizeof(sha256));
	fvw_warn_of_gaps(path, &scene.examination.facts);
	if (scene.examination.frames_examined == 0)
		fvw_warn("%s: %s", path, scene.examination.problem.message);
	return scene;
}

static char *
place_of(const Scene *scene, const Face *face)
{
	FvwBox box = face->best.face.box;
	char *place = fvw_format("%d pixels wide, left %d, top %d", box.width, box.left, box.top);

	if (scene->examination.facts.frames > 1)
		fvw_append(&place, " at %.2f s; seen from %.2f to %.2f s", face->best.time,
			face->span.start, face->span.end);
	if (face->is_doubtful)
		fvw_append(&place, ", doubtful");
	return place;
}

static void
list_faces(const Scene *scene)
{
	for (int i = 0; i < scene->face_count; i++)
	{
		FVW_AUTO char *place = place_of(scene, &scene->faces[i]);

		fvw_warn("  --face %d: %s", i + 1, place);
	}
}

char *
fvw_embeddings_literal(const float *values, int count, int dimensions)
{
	char *literal = NULL;

	for (int frame = 0; frame < count; frame++)
	{
		FVW_AUTO char *row = fvw_real_array(values + frame * dimensions, dimensions);

		fvw_append(&literal, "%s%s", frame == 0 ? "{" : ",", row);
	}
	fvw_append(&literal, "}");
	return literal;
}

static FvwProbe
probe_of(const char *path, const Scene *scene, const Face *face)
{
	FvwProbe probe = {path,
		fvw_embeddings_literal(face->frames, face->frame_count, face->best.face.dimensions),
		fvw_face_png(&face->best.face), place_of(scene, face), face->best.face.box, face->best.time,
		face->is_doubtful};

	memcpy(probe.sha256, scene->sha256, sizeof(probe.sha256));
	return probe;
}

bool
fvw_probe_each(const char *name, int descriptor, const FvwFinder *finder,
	const FvwFootageOptions *options, FvwProbeVisitor *visit, void *state)
{
	Scene scene = find_faces(name, descriptor, finder, options);

	for (int i = 0; i < scene.face_count; i++)
	{
		FvwProbe probe = probe_of(name, &scene, &scene.faces[i]);

		visit(&probe, state);
		fvw_probe_free(&probe);
	}
	free_scene(&scene);
	return scene.examination.frames_examined > 0;
}

FvwExitCode
fvw_probe_read(const char *path, const FvwFinder *finder, const FvwFootageOptions *options,
	int face, FvwProbe *probe)
{
	int descriptor = fvw_open_regular(path);
	Scene scene = find_faces(path, descriptor, finder, options);
	const FvwExamination *examination = &scene.examination;
	FvwExitCode code = FVW_EXIT_BAD_INPUT;

	close(descriptor);
	if (examination->frames_examined == 0)
	{
		free_scene(&scene);
		return code;
	}
	if (scene.face_count == 0 || (face == 0 && !has_clear_face(&scene)))
	{
		fvw_warn("%s: no face found (--min-face looks for ones under %d pixels)", path,
			examination->smallest_face);
		list_faces(&scene);
	}
	else if (face > scene.face_count || (face == 0 && has_second_face(&scene)))
	{
		fvw_warn("%s shows %d face%s; choose with --face N", path, scene.face_count,
			fvw_plural(scene.face_count));
		list_faces(&scene);
		code = FVW_EXIT_USAGE;
	}
	else
	{
		*probe = probe_of(path, &scene, &scene.faces[face > 0 ? face - 1 : 0]);
		fvw_warn("the probe is the face %s (faces under %d pixels were not looked for)",
			probe->place, examination->smallest_face);
		code = FVW_EXIT_OK;
	}
	free_scene(&scene);
	return code;
}

void
fvw_probe_free(FvwProbe *probe)
{
	fvw_free(probe->embeddings);
	fvw_free(probe->image.bytes);
	fvw_free(probe->place);
}
