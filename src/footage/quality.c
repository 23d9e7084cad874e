/*
 * Quality is the product of four shares: the detail that the face has, how much of it faces the
 * camera, how much is inside the picture, and how sure the detector is, which falls when a face is
 * covered or dark.
 */
#include "footage/quality.h"

#include <stddef.h>

/* In a typical head, as shares of the distance from the eyes to the mouth. */
#define EYE_DISTANCE 0.9
#define NOSE_DEPTH 0.4

/* A recogniser sees no more detail in a wider face. */
#define AMPLE_WIDTH 80

/*
 * Sharpness compares the change over a short step with that over a long one. It is the steps'
 * ratio in a picture without fine detail, whatever its contrast.
 */
#define SHORT_STEP 2
#define LONG_STEP 8
#define BLURRED 0.28
#define SHARP 0.42

/* What whole levels add to a pixel's squared changes, which would pass for detail in a blur. */
#define ROUNDING_NOISE 0.5

#define AMPLE_CONFIDENCE 0.2

/* The least that each share can be. */
#define LEAST_DETAIL 0.25
#define PROFILE_SHARE 0.3
#define CUT_OFF_SHARE 0.2
#define DOUBTFUL_SHARE 0.25

/* Turning the head brings the eyes together by the cosine, and moves the nose aside by the sine. */
double
fvw_face_yaw(const FvwPoint *landmarks)
{
	FvwPoint eyes = (landmarks[0] + landmarks[1]) / 2, mouth = (landmarks[3] + landmarks[4]) / 2;
	FvwPoint to_upright = conj(mouth - eyes) * I;
	double aside = creal((landmarks[2] - eyes) * to_upright);
	double apart = fabs(creal((landmarks[1] - landmarks[0]) * to_upright));

	return atan2(aside / NOSE_DEPTH, apart / EYE_DISTANCE) * 180 / M_PI;
}

/* The root of the squared changes of green over a step, in the middle of the chip. */
static double
change_over(const uint8_t *chip, ptrdiff_t step)
{
	double sum = 0;

	for (ptrdiff_t y = FVW_CHIP_SIDE / 4; y < 3 * FVW_CHIP_SIDE / 4; y++)
		for (ptrdiff_t x = FVW_CHIP_SIDE / 4; x < 3 * FVW_CHIP_SIDE / 4; x++)
		{
			const uint8_t *green = chip + 3 * (y * FVW_CHIP_SIDE + x) + 1;
			int across = green[3 * step] - *green, down = green[3 * step * FVW_CHIP_SIDE] - *green;

			sum += across * across + down * down - ROUNDING_NOISE;
		}
	return sqrt(fmax(sum, 0));
}

/* Of the middle of the chip. */
static double
share_inside(const FvwLevel *picture, FvwView view)
{
	int inside = 0, all = 0;

	for (int y = FVW_CHIP_SIDE / 4; y < 3 * FVW_CHIP_SIDE / 4; y += LONG_STEP)
		for (int x = FVW_CHIP_SIDE / 4; x < 3 * FVW_CHIP_SIDE / 4; x += LONG_STEP, all++)
		{
			FvwPoint point = fvw_view_point(view, x + y * I);

			inside += creal(point) >= 0 && creal(point) <= picture->width && cimag(point) >= 0 &&
					  cimag(point) <= picture->height;
		}
	return (double) inside / all;
}

/* Rises from least to 1 as the value goes from low to high. */
static double
ramp(double value, double low, double high, double least)
{
	return least + (1 - least) * fmin(fmax((value - low) / (high - low), 0), 1);
}

double
fvw_detection_quality(const FvwDetection *face, const FvwLevel *picture, FvwView view)
{
	double sharpness =
		change_over(face->chip, SHORT_STEP) / (change_over(face->chip, LONG_STEP) + 1);
	double detail = fmin(ramp(face->box.width, 0, AMPLE_WIDTH, LEAST_DETAIL),
		ramp(sharpness, BLURRED, SHARP, LEAST_DETAIL));

	return detail * ramp(cos(face->yaw * M_PI / 180), 0, 1, PROFILE_SHARE) *
		   ramp(share_inside(picture, view), 0.6, 1, CUT_OFF_SHARE) *
		   ramp(face->confidence, 0, AMPLE_CONFIDENCE, DOUBTFUL_SHARE);
}
