/*
 * The signal is turned into light by its transfer function (ITU-R BT.2100), scaled so that the
 * white of paper, 203 cd/m2 (BT.2408), is 1, and moved to BT.709's primaries (BT.2087). Light up to
 * a knee stays as it is, which takes in faces. Anything brighter is squeezed into the rest of the
 * range.
 */
#include "footage/tone_map.h"

#include <math.h>
#include <string.h>

#define LEVELS 4096
#define PAPER_WHITE 203
#define KNEE 0.6F
#define SCREEN_GAMMA 2.2

static const float wide_to_usual[3][3] = {
	{1.6605F, -0.5876F, -0.0728F}, {-0.1246F, 1.1329F, -0.0083F}, {-0.0182F, -0.1006F, 1.1187F}};

bool
fvw_is_hdr(const AVFrame *frame)
{
	return frame->color_trc == AVCOL_TRC_SMPTE2084 || frame->color_trc == AVCOL_TRC_ARIB_STD_B67;
}

/* Both give cd/m2. */
static double
light_of_pq(double signal)
{
	double power = pow(signal, 1 / 78.84375);

	return 10000 *
		   pow(fmax(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power), 1 / 0.1593017578125);
}

static double
light_of_hlg(double signal)
{
	double scene = signal <= 0.5 ? signal * signal / 3
								 : (exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12;

	return 1000 * pow(scene, 1.2);
}

/* The three channels are scaled alike, which keeps the hue. */
static float
squeezing(const float light[3])
{
	float brightest = fmaxf(light[0], fmaxf(light[1], light[2])), excess = brightest - KNEE;

	return excess <= 0 ? 1 : (KNEE + (1 - KNEE) * excess / (excess + 1 - KNEE)) / brightest;
}

void
fvw_tone_map(const AVFrame *frame, uint8_t *pixels, size_t count)
{
	float light_of[LEVELS];
	uint8_t shown[LEVELS + 1]; /* by the square root of the light, for fine steps in the dark */

	for (int i = 0; i <= LEVELS; i++)
		shown[i] = lround(UINT8_MAX * pow((double) i / LEVELS, 2 / SCREEN_GAMMA));
	for (int i = 0; i < LEVELS; i++)
		light_of[i] = (frame->color_trc == AVCOL_TRC_SMPTE2084 ? light_of_pq : light_of_hlg)(
						  i / (LEVELS - 1.0)) /
					  PAPER_WHITE;

	for (size_t i = 0; i < count; i++)
	{
		uint16_t signal[3];
		float wide[3], light[3];

		memcpy(signal, pixels + i * sizeof(signal), sizeof(signal));
		for (int c = 0; c < 3; c++)
			light[c] = wide[c] = light_of[signal[c] / ((UINT16_MAX + 1) / LEVELS)];
		for (int c = 0; c < 3 && frame->color_primaries != AVCOL_PRI_BT709; c++)
			light[c] = fmaxf(0, wide_to_usual[c][0] * wide[0] + wide_to_usual[c][1] * wide[1] +
									wide_to_usual[c][2] * wide[2]);

		float scale = squeezing(light);

		for (int c = 0; c < 3; c++)
			pixels[3 * i + c] = shown[(int) (sqrtf(fminf(light[c] * scale, 1)) * LEVELS)];
	}
}
