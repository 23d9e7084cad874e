/*
 * Brings a loosely cropped face into the position that the training faces share, by cascaded
 * regression (Xiong and De la Torre, 2013). It needs no landmarks: each stage learns to tell, from
 * coarse gradients, how a training face was moved at random, and then undoes that much.
 */
#ifndef FACEVW_METHOD_ALIGNER_H
#define FACEVW_METHOD_ALIGNER_H

#include "base/bytes.h"
#include "image/face.h"
#include "vocabulary/sample.h"

typedef struct FvwAligner FvwAligner;

/* The memory that training takes for each face. */
#define FVW_ALIGNER_FACE_BYTES 32

/* Learns from a sample of FvwFace records, appends the result, and aligns the records in place. */
extern void fvw_aligner_train(const FvwSample *faces, FvwWriter *model);

extern const FvwAligner *fvw_aligner_load(FvwReader *model);
extern void fvw_align(const FvwAligner *aligner, FvwFace *face);

#endif
