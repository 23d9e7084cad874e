/*
 * The methods of Herrmann and Beyerer, "Fast Face Recognition by Using an Inverted Index".
 *
 * Each region of the grid has a k-means vocabulary of its own. A frame gives each region's nearest
 * word, and a track is the set of words that occur in any frame.
 */
#ifndef FACEVW_METHOD_GRID_WORDS_H
#define FACEVW_METHOD_GRID_WORDS_H

#include "method/method.h"

extern const FvwMethod fvw_lbp_method;
extern const FvwMethod fvw_ldp_method;
extern const FvwMethod fvw_intensity_method;

#endif
