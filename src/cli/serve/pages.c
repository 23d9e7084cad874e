#include "cli/serve/pages.h"

#include <glib.h>
#include <string.h>

#include "cli/serve/routes.h"

static const char *
type_of(const char *name)
{
	return g_str_has_suffix(name, ".js")    ? "text/javascript; charset=utf-8"
		   : g_str_has_suffix(name, ".css") ? "text/css; charset=utf-8"
		   : g_str_has_suffix(name, ".svg") ? "image/svg+xml"
											: "text/html; charset=utf-8";
}

FvwReply
fvw_get_page(FvwRequest *request)
{
	const char *name = *request->name != '\0' ? request->name : "index.html";

	for (const FvwPage *page = fvw_pages; page->name != NULL; page++)
		if (strcmp(page->name, name) == 0)
			return fvw_reply_bytes(
				MHD_HTTP_OK, type_of(name), page->text, strlen((const char *) page->text));
	return fvw_refuse(MHD_HTTP_NOT_FOUND, NULL, "no such page");
}
