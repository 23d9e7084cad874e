/*
 * The method for embeddings from any face model. A track is the mean direction of its frames, less
 * the training tracks' mean; each table of product words is a region and gives one word.
 *
 * Only that mean is learned, so a codebook from a few faces serves for all others.
 */
#ifndef FACEVW_METHOD_EMBEDDING_WORDS_H
#define FACEVW_METHOD_EMBEDDING_WORDS_H

#include "method/method.h"

extern const FvwMethod fvw_embedding_method;

#endif
