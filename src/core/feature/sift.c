#include "feature/sift.h"

#include "base/arithmetic.h"

/* Rises whenever the layout, or the keypoints that an image gets, would change. */
#define FORMAT_VERSION 1

#define HEADER_BYTES (4 * sizeof(int32_t))
#define POSE_BYTES (4 * sizeof(uint16_t))
#define STEPS 65536

static size_t
stored_size(int count)
{
	return HEADER_BYTES + count * (POSE_BYTES + FVW_SIFT_DIMENSIONS);
}

static FvwSift
view(const uint8_t *bytes, int width, int height, int count)
{
	const uint8_t *poses = bytes + HEADER_BYTES;

	return (FvwSift){width, height, count, poses, poses + count * POSE_BYTES};
}

static void
write_share(FvwWriter *stored, double share)
{
	int steps = fvw_clamp(lround(share * STEPS), 0, STEPS - 1);
	uint8_t bytes[] = {steps & 255, steps >> 8};

	fvw_write_bytes(stored, bytes, sizeof(bytes));
}

static double
read_share(const uint8_t *bytes)
{
	return (double) (bytes[0] | bytes[1] << 8) / STEPS;
}

FvwSift
fvw_sift_write(int width, int height, const FvwKeypoint *keypoints, int count, FvwWriter *stored)
{
	size_t start = stored->size;

	fvw_write_reserve(stored, stored_size(count));
	fvw_write_integer(stored, FORMAT_VERSION);
	fvw_write_integer(stored, width);
	fvw_write_integer(stored, height);
	fvw_write_integer(stored, count);
	for (int i = 0; i < count; i++)
	{
		write_share(stored, keypoints[i].pose.x);
		write_share(stored, keypoints[i].pose.y);
		write_share(stored, keypoints[i].pose.scale);
		write_share(stored, keypoints[i].pose.angle);
	}
	for (int i = 0; i < count; i++)
		fvw_write_bytes(stored, keypoints[i].descriptor, FVW_SIFT_DIMENSIONS);
	return view(stored->bytes + start, width, height, count);
}

FvwSift
fvw_sift_read(const uint8_t *bytes, size_t size)
{
	FvwReader *stored = &(FvwReader){bytes, size, "facesift", .from_user = true};

	fvw_read_version(stored, FORMAT_VERSION);

	int width = fvw_read_integer(stored, 1, FVW_MAX_IMAGE_SIDE);
	int height = fvw_read_integer(stored, 1, FVW_MAX_IMAGE_SIDE);
	int count = fvw_read_integer(stored, 0, FVW_SIFT_MAX_KEYPOINTS);

	fvw_read_bytes(stored, stored_size(count) - HEADER_BYTES);
	fvw_read_end(stored);
	return view(bytes, width, height, count);
}

FvwPose
fvw_sift_pose(const FvwSift *sift, int keypoint)
{
	const uint8_t *pose = sift->poses + keypoint * POSE_BYTES;

	return (FvwPose){
		read_share(pose), read_share(pose + 2), read_share(pose + 4), read_share(pose + 6)};
}
