/*
 * A method: one way to learn a codebook and to turn a track's frames into words with it.
 * To add one, write a file that fills in an FvwMethod and list it in method.c.
 */
#ifndef FACEVW_METHOD_METHOD_H
#define FACEVW_METHOD_METHOD_H

#include "base/bytes.h"
#include "exact/embedding.h"
#include "image/image.h"
#include "vocabulary/sample.h"

/* An option that the user left to the method. */
#define FVW_UNSET (-1)

typedef struct FvwMethod FvwMethod;

typedef enum FvwInput
{
	FVW_IMAGES,
	FVW_EMBEDDINGS
} FvwInput;

typedef struct FvwSettings
{
	const FvwMethod *method;
	int32_t seed;
	int32_t vocabulary; /* words over all regions */
	int32_t grid;
	bool global_index;
	int32_t dimensions; /* of an embedding */
} FvwSettings;

/* One frame: an image or an embedding, whichever the method takes. */
typedef struct FvwFrame
{
	FvwImage image;         /* grey */
	const float *embedding; /* finite, and not all zeros */
	int dimensions;
} FvwFrame;

/*
 * Training keeps a record of each sampled frame. This gives their size and number, and the memory
 * that training needs besides.
 */
typedef struct FvwTrainingPlan
{
	size_t record_size;
	int least_records;
	int most_records; /* more would cost time and gain nothing */
	size_t fixed_bytes;
	size_t bytes_per_record;

	/* For a method that learns from tracks and people; otherwise 0. */
	int records_a_track;
	int least_tracks;
} FvwTrainingPlan;

typedef enum FvwPurpose
{
	FVW_TO_STORE,
	FVW_TO_SEARCH
} FvwPurpose;

/* Words in ascending order, without repeats. */
typedef struct FvwWordList
{
	const int32_t *words;
	const int32_t *weights; /* NULL if all are 1 */
	int count;
} FvwWordList;

struct FvwMethod
{
	const char *name;
	int32_t number;      /* stored in codebooks, so never reused */
	const void *variant; /* lets several methods share their functions */

	/* Checks the options, and fills in those that do not depend on the data. */
	FvwTrainingPlan (*plan)(FvwSettings *settings);

	/* Fills a zeroed record. Returns false if the frame holds nothing to learn from. */
	bool (*record)(const FvwSettings *settings, const FvwFrame *frame, uint8_t *record);

	/* Writes the model, and completes the settings. */
	void (*train)(FvwSettings *settings, const FvwSample *sample, FvwWriter *model);

	/* Reads a model back, trusting nothing in it. */
	void *(*load)(const FvwSettings *settings, FvwReader *model);

	/*
	 * An encoder takes a track's frames in any order, and more frames may follow a call of finish.
	 * The host may free what add allocates before the next call. So add must keep its state in
	 * memory from begin, which it may resize.
	 */
	void *(*begin)(const void *model);
	void (*add)(void *encoder, const FvwFrame *frame);
	FvwWordList (*finish)(void *encoder, FvwPurpose purpose);

	/* Appends the track's signature. NULL if the method has none. */
	void (*sign)(void *encoder, int32_t tag, FvwWriter *stored);

	FvwInput input;
};

extern const FvwMethod fvw_lbp_method, fvw_ldp_method, fvw_intensity_method; /* grid_words.c */
extern const FvwMethod fvw_whitened_method;
extern const FvwMethod fvw_embedding_method;

extern const FvwMethod *fvw_default_method(FvwInput input);

/* An unknown name is an error. */
extern const FvwMethod *fvw_method_named(const char *name);

/* NULL if this release has no such method. */
extern const FvwMethod *fvw_method_numbered(int32_t number);

#endif
