/* The picture of a face that is stored and shown. */
#ifndef FACEVW_FOOTAGE_PORTRAIT_H
#define FACEVW_FOOTAGE_PORTRAIT_H

#include "base/bytes.h"
#include "footage/face.h"

/* The aligned face as a PNG, at about the size that it has in the picture. */
extern FvwWriter fvw_face_png(const FvwDetection *face);

#endif
