/*
 * The default method for images. Each frame is aligned, cut into patches and whitened; a
 * track is the mean direction of its frames in each patch, and each direction gives a fixed number
 * of product words. So one photo and a long track are described alike.
 */
#ifndef FACEVW_METHOD_WHITENED_WORDS_H
#define FACEVW_METHOD_WHITENED_WORDS_H

#include "method/method.h"

extern const FvwMethod fvw_whitened_method;

#endif
