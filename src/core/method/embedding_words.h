/*
 * The method "embedding", which turns the embeddings of any face model into words.
 *
 * A track is the mean direction of its frames. The mean of the training tracks is subtracted,
 * because all faces of one model point roughly the same way. Each table of product words
 * (vocabulary/product_words.h) then gives one word, and counts as a region.
 *
 * Only that mean is learned, so a codebook from a few faces serves for all others.
 */
#ifndef FACEVW_METHOD_EMBEDDING_WORDS_H
#define FACEVW_METHOD_EMBEDDING_WORDS_H

#include "method/method.h"

extern const FvwMethod fvw_embedding_method;

#endif
