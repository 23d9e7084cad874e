/* Tells stray bytes after a JPEG's scan from the bytes that damage leaves over. */
#ifndef FACEVW_IMAGE_JPEG_END_H
#define FACEVW_IMAGE_JPEG_END_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include <jpeglib.h>

/*
 * Whether a scan that libjpeg has decoded ends as an encoder ends one, with an end marker somewhere
 * after it. The scan must be sequential and Huffman-coded. end is that of the file.
 */
extern bool fvw_scan_ends_cleanly(j_decompress_ptr jpeg, const uint8_t *scan, const uint8_t *end);

#endif
