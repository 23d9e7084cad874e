/* How much a face is worth for recognition. */
#ifndef FACEVW_FOOTAGE_QUALITY_H
#define FACEVW_FOOTAGE_QUALITY_H

#include "footage/face.h"
#include "footage/view.h"

/* An estimate in degrees, from -90 to 90. */
extern double fvw_face_yaw(const FvwPoint *landmarks);

/* Reads the face's box, confidence, yaw and chip, which was cut from the picture through view. */
extern double fvw_detection_quality(
	const FvwDetection *face, const FvwLevel *picture, FvwView view);

#endif
