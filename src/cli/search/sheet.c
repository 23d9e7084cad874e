/* The contact sheet: the probe and the candidates' faces, on one page. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/arithmetic.h"
#include "cli/search/candidates.h"
#include "cli/support/digest.h"
#include "cli/support/message.h"
#include "cli/support/text.h"

static const char *const head =
	"<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\">\n"
	"<meta http-equiv=\"Content-Security-Policy\""
	" content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n"
	"<title>facevw candidates</title>\n<style>\n"
	"body { font: 13px/1.4 sans-serif; margin: 2em }\n"
	"main { display: flex; flex-wrap: wrap; gap: 1.5em }\n"
	"figure { width: 180px; margin: 0; overflow-wrap: anywhere; break-inside: avoid }\n"
	"figure:first-child img { outline: 3px solid #246 }\n"
	"img { width: 180px; height: 180px }\n"
	"</style>\n<h1>Candidates</h1>\n";

#define FIGURE "<figure><img alt=\"face\" src=\"data:image/png;base64,"

/* Each column with the markup before and after its value. */
static const char *const parts[][3] = {{"image", FIGURE, "\"><figcaption>"},
	{"place", "<b>", ".</b> "}, {"score", "score ", ""},
	{"false_positive_rate", "<br>false-positive rate ", ""}, {"source", "<br>", ""},
	{"time", "<br>", ""}, {"face_size", ", ", " pixels"}, {"remark", ", ", ""},
	{"track", "<br>track ", ""}};

/* Any bytes stay text, in an element or in a quoted attribute. NULL writes nothing. */
static void
write_text(FILE *page, const char *text)
{
	FVW_AUTO char *printable = fvw_printable(text != NULL ? text : "");

	for (const char *next = printable; *next != '\0'; next++)
		if (strchr("<>&\"'", *next) != NULL)
			fprintf(page, "&#%d;", *next);
		else
			fputc(*next, page);
}

static void
write_candidate(FILE *page, const FvwCandidates *candidates, int row)
{
	for (int i = 0; i < FVW_LENGTH(parts); i++)
	{
		FVW_AUTO char *text = fvw_candidate_text(candidates, row, parts[i][0]);

		if (text == NULL && i > 0)
			continue;
		fputs(parts[i][1], page);
		write_text(page, text);
		fputs(parts[i][2], page);
	}
	fputs("</figcaption></figure>\n", page);
}

void
fvw_write_sheet(const char *path, const FvwProbe *probe, const FvwCandidates *candidates)
{
	FILE *page = fopen(path, "w");

	if (page == NULL)
		fvw_fatal("cannot write \"%s\": %s", path, strerror(errno));
	fprintf(page, "%s<p>%s\n<p>", head, fvw_score_caution(candidates));
	write_text(page, candidates->coverage);
	fputs("\n<main>\n" FIGURE, page);

	FVW_AUTO char *image = fvw_base64(probe->image.bytes, probe->image.size);

	fputs(image, page);
	fputs("\"><figcaption><b>Probe</b><br>", page);
	write_text(page, probe->path);
	fprintf(page, "<br>%s</figcaption></figure>\n", probe->place);
	for (int row = 0; row < PQntuples(candidates->rows); row++)
		write_candidate(page, candidates, row);
	fputs("</main></html>\n", page);
	if (ferror(page) || fclose(page) != 0)
		fvw_fatal("cannot write \"%s\": %s", path, strerror(errno));
}
