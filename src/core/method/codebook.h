/* A codebook: training one from frames, and opening its stored bytes. */
#ifndef FACEVW_METHOD_CODEBOOK_H
#define FACEVW_METHOD_CODEBOOK_H

#include "method/method.h"

typedef struct FvwCodebook
{
	FvwSettings settings;
	const void *model;
} FvwCodebook;

typedef struct FvwTrainer
{
	FvwSettings settings;
	FvwTrainingPlan plan;
	FvwSample sample;
	uint8_t *record;
	size_t memory_budget;
} FvwTrainer;

/* Refuses bad options, and a budget too small for them, before any frame is read. */
extern FvwTrainer fvw_trainer_begin(FvwSettings settings, size_t memory_budget);

/* The first embedding sets the dimensions, which the others must have. */
extern void fvw_trainer_add(FvwTrainer *trainer, const FvwFrame *frame, FvwLabels labels);

/* Appends the codebook's stored form, which holds everything that affects its words. */
extern void fvw_trainer_finish(FvwTrainer *trainer, FvwWriter *stored);

/* The result does not point into the bytes. */
extern FvwCodebook fvw_codebook_open(FvwReader *stored);

#endif
