/*
 * A source's frames as JPEG pictures, each with its time. Any browser can then play any codec, and
 * step through the very frames that were examined.
 */
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>

#include <jpeglib.h>

#include "base/host.h"
#include "cli/serve/process.h"
#include "cli/serve/routes.h"
#include "cli/serve/source.h"
#include "cli/support/digest.h"

#define MOST_SECONDS 10
#define QUALITY 92

/* An error in libjpeg ends the task. */
static char *
base64_jpeg(const FvwImage *picture)
{
	struct jpeg_error_mgr errors;
	struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&errors)};
	unsigned char *bytes = NULL;
	unsigned long size = 0;

	jpeg_create_compress(&jpeg);
	jpeg_mem_dest(&jpeg, &bytes, &size);
	jpeg.image_width = picture->width;
	jpeg.image_height = picture->height;
	jpeg.input_components = FVW_RGB;
	jpeg.in_color_space = JCS_RGB;
	jpeg_set_defaults(&jpeg);
	jpeg_set_quality(&jpeg, QUALITY, true);
	jpeg_start_compress(&jpeg, true);
	for (size_t row = 0; row < picture->height; row++)
		jpeg_write_scanlines(
			&jpeg, &(JSAMPROW){picture->pixels + row * picture->width * FVW_RGB}, 1);
	jpeg_finish_compress(&jpeg);
	jpeg_destroy_compress(&jpeg);

	char *text = fvw_base64(bytes, size);

	free(bytes);
	return text;
}

static void
send_frame(const FvwSourcePart *part)
{
	FvwImage picture;

	if (!fvw_video_picture(part->video, &picture))
		return;

	char *jpeg = base64_jpeg(&picture);

	/* Base64 needs no escapes, and the library takes longer to find that than to decode a frame. */
	printf("{\"frame\":{\"seconds\":%.6f,\"width\":%d,\"height\":%d,\"jpeg\":\"%s\"}}\n",
		part->facts.time, picture.width, picture.height, jpeg);
	if (fflush(stdout) != 0)
		fvw_stop();
	fvw_free(jpeg);
	fvw_free(picture.pixels);
}

/* The span includes its start and not its end, so that spans in a row give each frame once. */
static void
play(const FvwRequest *request, const FvwGallery *gallery)
{
	FvwSpan span = {fvw_number_in(request->body, "from"), fvw_number_in(request->body, "to")};
	FvwSourcePart part;
	bool has_earlier = span.start > 0, has_later;

	if (span.end - span.start > MOST_SECONDS)
		fvw_fatal("at most " G_STRINGIFY(MOST_SECONDS) " seconds are played at a time");
	fvw_source_open(&part, request, gallery, span);
	fvw_task_result(json_pack("{s:O, s:i}", "faces", part.faces, "stream", part.facts.stream));
	while ((has_later = fvw_video_next(part.video)) && part.facts.time < span.end)
		if (part.facts.time >= span.start)
			send_frame(&part);
		else
			has_earlier = true;
	fvw_task_result(json_pack("{s:b, s:o}", "has_earlier", has_earlier, "next",
		has_later ? json_real(part.facts.time) : json_null()));
}

FvwReply
fvw_post_playback(FvwRequest *request)
{
	return fvw_reply_with_task(request, play);
}
