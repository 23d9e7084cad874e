/*
 * Usage: read-frames FROM TO FILE...
 * Prints what the reader makes of each file, so that tests of it need no face models:
 *
 *   file NAME
 *   frame STREAM TIME WIDTH HEIGHT MINIATURE    the last is 4 x 4 RGB pixels, in hexadecimal
 *   span START END                              what is named as unreadable
 *   status complete | partial: WHY | unreadable: WHY
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/host.h"
#include "footage/video.h"
#include "image/resample.h"

#define SIDE 4

static void
print_frame(FvwVideo *video, const FvwVideoFacts *facts)
{
	FvwImage picture;
	uint8_t miniature[SIDE * SIDE * FVW_RGB];

	if (!fvw_video_picture(video, &picture))
		return;
	fvw_image_resample(&picture, SIDE, SIDE, miniature);
	printf("frame %d %.6f %d %d ", facts->stream, facts->time, picture.width, picture.height);
	for (size_t i = 0; i < sizeof(miniature); i++)
		printf("%02x", miniature[i]);
	printf("\n");
	fvw_free(picture.pixels);
}

static void
print_file(const char *path, FvwSpan range)
{
	int descriptor = open(path, O_RDONLY);
	FvwVideoFacts facts;
	FvwProblem problem = {.message = "no frame"};
	FvwVideo *video = fvw_video_open(descriptor, &facts, &problem);

	printf("file %s\n", path);
	for (int stream = 1; video != NULL && fvw_video_start(video, stream, range); stream++)
		while (fvw_video_next(video))
			print_frame(video, &facts);
	for (int i = 0; i < facts.unreadable_count; i++)
		printf("span %.3f %.3f\n", facts.unreadable[i].start, facts.unreadable[i].end);
	if (facts.frames == 0)
		printf("status unreadable: %s\n", problem.message);
	else if (fvw_why_partial(&facts) != NULL)
		printf("status partial: %s\n", fvw_why_partial(&facts));
	else
		printf("status complete\n");
	if (video != NULL)
		fvw_video_close(video);
	fvw_free(facts.unreadable);
	close(descriptor);
}

int
main(int argc, char **argv)
{
	for (int i = 3; i < argc; i++)
		print_file(argv[i], (FvwSpan){strtod(argv[1], NULL), strtod(argv[2], NULL)});
	return 0;
}
