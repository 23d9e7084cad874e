/* The files of src/cli/serve/pages, which the build turns into C. */
#ifndef FACEVW_CLI_SERVE_PAGES_H
#define FACEVW_CLI_SERVE_PAGES_H

typedef struct FvwPage
{
	const char *name;
	const unsigned char *text;
} FvwPage;

/* The last has no name. */
extern const FvwPage fvw_pages[];

#endif
