#include "method/query_forms.h"

#include <string.h>

#include "base/arithmetic.h"
#include "base/host.h"
#include "base/word.h"

#define HEADER_BYTES (4 * sizeof(int32_t))
#define WORD_BYTES (2 * sizeof(int32_t))

typedef struct Parser
{
	const char *text;
	const char *next;
	FvwProblem *problem;
} Parser;

static void
make_room(FvwQueryParts *parts, size_t words)
{
	size_t capacity = fvw_min(words, FVW_MAX_WORDS + 1);

	parts->words = fvw_alloc(capacity * WORD_BYTES);
	parts->weights = parts->words + capacity;
}

static bool
reject(const Parser *parser, const char *expected)
{
	return fvw_problem(parser->problem, FVW_BAD_DATA,
		*parser->next == '\0' ? "The value ends early. The client may have cut it short."
							  : "A facequery looks like {-7,10,11:5} or 3 of {-7,10,11:5}.",
		"invalid input syntax for type facequery: expected %s at character %d", expected,
		(int) (parser->next - parser->text) + 1);
}

static inline void
skip_spaces(Parser *parser)
{
	while (*parser->next == ' ' || (*parser->next >= '\t' && *parser->next <= '\r'))
		parser->next++;
}

static inline bool
accept_token(Parser *parser, const char *token)
{
	skip_spaces(parser);
	if (strncmp(parser->next, token, strlen(token)) != 0)
		return false;
	parser->next += strlen(token);
	return true;
}

/*
 * Faster than strtol, which matters: a probe has thousands of numbers, and PostgreSQL parses it
 * once for each place where a query mentions it.
 */
static bool
parse_integer(Parser *parser, int32_t *integer)
{
	bool negative = accept_token(parser, "-");
	int64_t limit = (int64_t) INT32_MAX + negative;
	const char *end = parser->next;
	int64_t value = 0;

	for (; *end >= '0' && *end <= '9' && value <= limit; end++)
		value = value * 10 + (*end - '0');
	if (end == parser->next || value > limit)
		return reject(parser, "a 32-bit integer");
	parser->next = end;
	*integer = (int32_t) (negative ? -value : value);
	return true;
}

static bool
parse_head(Parser *parser, FvwQueryParts *parts)
{
	if (!accept_token(parser, "{"))
	{
		if (!parse_integer(parser, &parts->min_rank))
			return false;
		if (!accept_token(parser, "of") || !accept_token(parser, "{"))
			return reject(parser, "\"of {\"");
	}
	return parse_integer(parser, &parts->tag);
}

bool
fvw_query_parse_text(const char *text, FvwQueryParts *parts, FvwProblem *problem)
{
	Parser parser = {text, text, problem};

	*parts = (FvwQueryParts){.min_rank = 1};
	if (!parse_head(&parser, parts))
		return false;

	make_room(parts, strlen(text) / strlen(",0"));
	while (accept_token(&parser, ","))
	{
		int32_t *weight = &parts->weights[parts->count];

		*weight = 1;
		if (!parse_integer(&parser, &parts->words[parts->count]) ||
			(accept_token(&parser, ":") && !parse_integer(&parser, weight)))
			return false;
		if (++parts->count > FVW_MAX_WORDS)
			return true;
	}
	if (!accept_token(&parser, "}"))
		return reject(&parser, "\",\" or \"}\"");
	skip_spaces(&parser);
	return *parser.next == '\0' || reject(&parser, "the end");
}

static inline int32_t
integer_at(const uint8_t *bytes, size_t place)
{
	bytes += place * sizeof(int32_t);
	return (int32_t) ((uint32_t) bytes[0] << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3]);
}

bool
fvw_query_parse_binary(const uint8_t *bytes, size_t size, FvwQueryParts *parts, FvwProblem *problem)
{
	if (size < HEADER_BYTES)
		return fvw_problem(
			problem, FVW_BAD_DATA, NULL, "facequery of %zu bytes has no header", size);
	if (integer_at(bytes, 0) != FVW_QUERY_BINARY_VERSION)
		return fvw_problem(
			problem, FVW_BAD_DATA, NULL, "unsupported facequery version %d", integer_at(bytes, 0));

	int32_t count = integer_at(bytes, 3);

	if (count < 0 || size - HEADER_BYTES != count * WORD_BYTES)
		return fvw_problem(problem, FVW_BAD_DATA, NULL,
			"facequery does not hold the %d words that it declares", count);

	*parts = (FvwQueryParts){
		integer_at(bytes, 1), integer_at(bytes, 2), fvw_min(count, FVW_MAX_WORDS + 1)};
	make_room(parts, count);
	for (int i = 0; i < parts->count; i++)
	{
		parts->words[i] = integer_at(bytes + HEADER_BYTES, i);
		parts->weights[i] = integer_at(bytes + HEADER_BYTES, count + i);
	}
	return true;
}
