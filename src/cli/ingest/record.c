#include "cli/ingest/record.h"

#include <libavutil/avutil.h>
#include <math.h>
#include <vips/vips.h>

#include "cli/support/text.h"

char *
fvw_settings_json(const FvwExamineSettings *settings)
{
	FvwBox region = settings->region;
	char *json = fvw_format("{\"rate\": %g", settings->rate);

	if (settings->smallest_face > 0)
		fvw_append(&json, ", \"min_face\": %g", settings->smallest_face);
	if (settings->from > 0)
		fvw_append(&json, ", \"from\": %.15g", settings->from);
	if (isfinite(settings->to))
		fvw_append(&json, ", \"to\": %.15g", settings->to);
	if (region.width > 0)
		fvw_append(&json, ", \"region\": [%d, %d, %d, %d]", region.left, region.top, region.width,
			region.height);
	if (settings->scans_unchanged)
		fvw_append(&json, ", \"no_skip\": true");
	fvw_append(&json, "}");
	return json;
}

static void
add_text(char **json, const char *key, const char *text)
{
	FVW_AUTO char *storable = fvw_storable(text, true);
	FVW_AUTO char *value = fvw_json_string(storable);

	fvw_append(json, "\"%s\": %s, ", key, value);
}

static void
add_coverage(char **json, const FvwExamination *examination)
{
	const FvwVideoFacts *facts = &examination->facts;
	const char *problem = fvw_why_partial(facts);

	add_text(json, "status", problem != NULL ? "partial" : "complete");
	if (problem != NULL)
		add_text(json, "problem", problem);
	add_text(json, "format", facts->format);
	add_text(json, "codec", facts->codec);
	if (!facts->is_photo)
		fvw_append(json, "\"frame_rate\": %g, ", facts->frame_rate);
	fvw_append(json,
		"\"width\": %d, \"height\": %d, \"times_are_counted\": %s, \"smallest_face\": %d, "
		"\"examined\": \"[%.3f,%.3f]\", \"unreadable\": \"{",
		examination->width, examination->height, facts->times_are_counted ? "true" : "false",
		examination->smallest_face, examination->examined.start, examination->examined.end);
	for (int i = 0; i < facts->unreadable_count; i++)
		fvw_append(json, "%s[%.3f,%.3f]", i > 0 ? "," : "", facts->unreadable[i].start,
			facts->unreadable[i].end);
	fvw_append(json, "}\", ");
}

char *
fvw_record_json(const FvwExamination *examination, const FvwModels *models, int64_t file_size)
{
	char *json = fvw_format("{\"bytes\": %lld, \"frames_read\": %ld, \"frames_examined\": %ld, ",
		(long long) file_size, examination->facts.frames, examination->frames_examined);

	if (examination->frames_examined > 0)
		add_coverage(&json, examination);
	else
	{
		add_text(&json, "status", "unreadable");
		add_text(&json, "problem", examination->problem.message);
	}
	fvw_append(&json, "\"versions\": {");
	add_text(&json, "ffmpeg", av_version_info());
	add_text(&json, "libvips", vips_version_string());
	add_text(&json, "onnxruntime", fvw_runtime_version());
	add_text(&json, "detector_sha256", models->detector.sha256);
	add_text(&json, "model_sha256", models->recogniser.sha256);
	add_text(&json, "model", models->recogniser.identity);
	fvw_append(&json, "\"facevw\": \"%s\"}}", FACEVW_VERSION);
	return json;
}
