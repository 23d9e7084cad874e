/*
 * The method "whitened", which is the default for images.
 *
 * Each frame is aligned (aligner.h) and cut into patches (feature/patches.h). Each patch is
 * whitened (whitening.h) and scaled to a fixed length, which leaves a direction. A track is the sum
 * of its frames' directions, patch by patch, and each sum gives a fixed number of words
 * (vocabulary/product_words.h). So one photo and a long track get equally many words.
 */
#ifndef FACEVW_METHOD_WHITENED_WORDS_H
#define FACEVW_METHOD_WHITENED_WORDS_H

#include "method/method.h"

extern const FvwMethod fvw_whitened_method;

#endif
