/* The fixed-size grey square from which features are taken. */
#ifndef FACEVW_IMAGE_FACE_H
#define FACEVW_IMAGE_FACE_H

#include "image/image.h"

#define FVW_FACE_SIZE 64

typedef struct FvwFace
{
	uint8_t pixels[FVW_FACE_SIZE][FVW_FACE_SIZE];
} FvwFace;

/* Stretches a whole grey crop to the face size. */
extern void fvw_face_from_crop(const FvwImage *crop, FvwFace *face);

/* Whether the square of the face at (left, top) is too even to say anything about a person. */
extern bool fvw_face_is_blank(const FvwFace *face, int left, int top, int size);

/* Whether that holds for every part of the face. */
extern bool fvw_face_is_wholly_blank(const FvwFace *face);

#endif
