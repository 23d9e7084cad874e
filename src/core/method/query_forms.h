/*
 * Parses the text and binary forms of a facequery. Whether the parts make a valid query is left to
 * the caller.
 *
 * The text form is "3 of {-7,10,11:5}": the minimum rank, the tag, and words with their weights.
 * It ends in a brace, so that a value which a client has cut short cannot pass for a whole one.
 * The binary form is big-endian 32-bit integers: version, tag, minimum rank, count, words, weights.
 */
#ifndef FACEVW_METHOD_QUERY_FORMS_H
#define FACEVW_METHOD_QUERY_FORMS_H

#include <stddef.h>
#include <stdint.h>

#include "base/problem.h"

#define FVW_QUERY_BINARY_VERSION 1

typedef struct FvwQueryParts
{
	int32_t tag;
	int32_t min_rank;
	int count;        /* parsing stops at one over FVW_MAX_WORDS */
	int32_t *words;   /* from fvw_alloc */
	int32_t *weights; /* in the same allocation */
} FvwQueryParts;

extern bool fvw_query_parse_text(const char *text, FvwQueryParts *parts, FvwProblem *problem);
extern bool fvw_query_parse_binary(
	const uint8_t *bytes, size_t size, FvwQueryParts *parts, FvwProblem *problem);

#endif
