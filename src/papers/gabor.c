/*
 * Manjunath and Ma's Gabor texture features (1996): the mean and standard deviation of the response
 * to filters of 5 scales and 6 orientations.
 *
 * In the frequency plane each filter is a Gaussian, just wide enough to touch its neighbours at
 * half its height. So the face is Fourier-transformed once, multiplied by each filter, and
 * transformed back. This treats the face as if it wrapped round at its edges.
 */
#include <complex.h>

#include "base/arithmetic.h"
#include "base/host.h"
#include "papers/descriptor.h"

#define SIZE FVW_FACE_SIZE
#define SCALES 5
#define ORIENTATIONS 6
#define VALUES (2 * SCALES * ORIENTATIONS)

/* In cycles a pixel. */
#define LOWEST_FREQUENCY 0.05
#define HIGHEST_FREQUENCY 0.4

/* Values are stored in hundredths of a grey level. */
#define PARTS 100

typedef struct Planes
{
	int reversed[SIZE];             /* each index with its bits in the other order */
	double complex turns[SIZE / 2]; /* the roots of unity */
	double complex spectrum[SIZE * SIZE];
	double complex halfway[SIZE * SIZE];
	double complex response[SIZE * SIZE];
} Planes;

/* The Fourier transform of a column, by Cooley and Tukey's doubling. */
static void
transform_column(const Planes *planes, const double complex *column, double complex *row)
{
	for (int i = 0; i < SIZE; i++)
		row[i] = column[planes->reversed[i] * SIZE];
	for (int half = 1; half < SIZE; half *= 2)
		for (int first = 0; first < half; first++)
		{
			double complex turn = planes->turns[first * (SIZE / 2 / half)];

			for (int i = first; i < SIZE; i += 2 * half)
			{
				double complex odd = row[i + half] * turn;

				row[i + half] = row[i] - odd;
				row[i] += odd;
			}
		}
}

/* Each pass turns columns into rows. */
static void
transform_plane(Planes *planes, double complex *plane)
{
	for (int i = 0; i < SIZE; i++)
		transform_column(planes, plane + i, planes->halfway + i * SIZE);
	for (int i = 0; i < SIZE; i++)
		transform_column(planes, planes->halfway + i, plane + i * SIZE);
}

static double
frequency_at(int index)
{
	return (double) (index < SIZE / 2 ? index : index - SIZE) / SIZE;
}

/*
 * Leaves one filter's response in planes->response. The way back uses the forward transform too.
 * That turns the response upside down, which changes neither its mean nor its deviation.
 */
static void
apply_filter(Planes *planes, int scale, int orientation)
{
	double ratio = pow(HIGHEST_FREQUENCY / LOWEST_FREQUENCY, 1.0 / (SCALES - 1));
	double centre = LOWEST_FREQUENCY * pow(ratio, scale);
	double length = centre * (ratio - 1) / (ratio + 1) / sqrt(2 * M_LN2);
	double width =
		tan(M_PI / (2 * ORIENTATIONS)) * sqrt(centre * centre / (2 * M_LN2) - length * length);
	double cosine = cos(orientation * M_PI / ORIENTATIONS);
	double sine = sin(orientation * M_PI / ORIENTATIONS);

	for (int i = 0; i < SIZE * SIZE; i++)
	{
		double u = frequency_at(i % SIZE);
		double v = frequency_at(i / SIZE);
		double along = (u * cosine + v * sine - centre) / length;
		double aside = (v * cosine - u * sine) / width;
		double spread = (along * along + aside * aside) / 2;

		/* Further out, the gain is far below what a value can show. */
		planes->response[i] = spread < 20 ? planes->spectrum[i] * exp(-spread) : 0;
	}
	transform_plane(planes, planes->response);
}

static void
store_statistics(const double complex *response, int16_t *values)
{
	double mean = 0, mean_square = 0;

	for (int i = 0; i < SIZE * SIZE; i++)
	{
		double square =
			creal(response[i]) * creal(response[i]) + cimag(response[i]) * cimag(response[i]);

		mean += sqrt(square) / (SIZE * SIZE);
		mean_square += square / (SIZE * SIZE);
	}
	values[0] = lround(PARTS * mean);
	values[1] = lround(PARTS * sqrt(fmax(mean_square - mean * mean, 0)));
}

static void
describe_responses(const FvwImage *image, int16_t *values)
{
	Planes *planes = fvw_alloc_zero(sizeof(Planes));
	FvwFace face;

	fvw_face_from_crop(image, &face);
	for (int i = 1; i < SIZE; i++)
		planes->reversed[i] = planes->reversed[i / 2] / 2 + i % 2 * SIZE / 2;
	for (int i = 0; i < SIZE / 2; i++)
		planes->turns[i] = cexp(-2 * M_PI * I * i / SIZE);
	for (int i = 0; i < SIZE * SIZE; i++)
		planes->spectrum[i] = (double) ((const uint8_t *) face.pixels)[i] / (SIZE * SIZE);
	transform_plane(planes, planes->spectrum);
	planes->spectrum[0] = 0; /* brightness is no texture */

	for (int filter = 0; filter < SCALES * ORIENTATIONS; filter++)
	{
		apply_filter(planes, filter / ORIENTATIONS, filter % ORIENTATIONS);
		store_statistics(planes->response, values + 2 * filter);
	}
	fvw_free(planes);
}

static double
response_distance(const int16_t *left, const int16_t *right)
{
	double sum = 0;

	for (int i = 0; i < VALUES; i += 2)
	{
		double mean = left[i] - right[i];
		double deviation = left[i + 1] - right[i + 1];

		sum += sqrt(mean * mean + deviation * deviation);
	}
	return sum / PARTS;
}

const FvwDescriptorKind fvw_gabor_kind = {"gabor", 8, VALUES, 1, .channels = FVW_GREY,
	.describe = describe_responses, .distance = response_distance};
