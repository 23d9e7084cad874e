/*
 * Shifts, scales and turns a loosely cropped face into the position that the training faces share.
 *
 * The method is cascaded regression (Xiong and De la Torre, 2013), without landmarks. Training
 * moves faces by known random amounts, and fits a linear function that tells those amounts from the
 * moved face's coarse gradients. That function is one stage: applied to a new face, it estimates
 * how far the face is out of place, and the face is moved back by that much. Each further stage is
 * trained on the faces as the earlier stages have aligned them.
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
