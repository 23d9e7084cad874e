/* Reads SQL values. A result may point into its value, or into the current memory context. */
#ifndef FACEVW_PG_VALUES_H
#define FACEVW_PG_VALUES_H

#include "feature/sift.h"
#include "method/method.h"
#include "method/signature.h"

extern bool fvw_is_embedding_type(Oid type);

/* On false, the problem says why. */
extern bool fvw_embedding_from_datum(Datum value, FvwEmbedding *embedding, FvwProblem *problem);
extern bool fvw_crop_from_datum(
	Datum image, FvwChannels channels, FvwImage *crop, FvwProblem *problem);

/* The value is what the settings' method takes. Unset dimensions allow any embedding's length. */
extern bool fvw_frame_from_datum(
	const FvwSettings *settings, Datum value, FvwFrame *frame, FvwProblem *problem);

/* Raises a problem, saying where it was met: "frame 3". */
extern void fvw_raise_at(const char *place, const FvwProblem *problem) __attribute__((noreturn));

/* For these, a bad value is an error. */
extern FvwEmbedding fvw_embedding_of(Datum value);
extern FvwImage fvw_crop_of(Datum image, FvwChannels channels);
extern FvwSignature fvw_signature_from_datum(Datum value);
extern FvwSift fvw_sift_from_datum(Datum value);

#endif
