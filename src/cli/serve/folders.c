#include "cli/serve/folders.h"

#include <ftw.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "cli/serve/routes.h"
#include "cli/support/text.h"
#include "cli/support/walk.h"

char *
fvw_path_within(char *const *folders, const char *name)
{
	FVW_AUTO char *path = fvw_original_name(name != NULL ? name : "");
	char real[PATH_MAX];

	return realpath(path, real) && fvw_lies_in(folders, real) ? fvw_format("%s", real) : NULL;
}

static int
remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	return remove(path);
}

void
fvw_remove_folder(const char *path)
{
	nftw(path, remove_entry, FOPEN_MAX, FTW_DEPTH | FTW_PHYS);
}

static void
add_entry(json_t *entries, const char *path)
{
	json_array_append_new(entries, json_pack("{s:o, s:b}", "path", fvw_json_name(path), "is_folder",
									   g_file_test(path, G_FILE_TEST_IS_DIR)));
}

/* Without a path, this lists the person's folders themselves. */
FvwReply
fvw_post_folder(FvwRequest *request)
{
	const char *wanted = fvw_text_in(request->body, "path"), *name;
	FVW_AUTO char *path = fvw_path_within(request->workbench->folders, wanted);
	g_autoptr(GDir) folder = path != NULL ? g_dir_open(path, 0, NULL) : NULL;

	if (wanted != NULL && folder == NULL)
		return fvw_refuse(MHD_HTTP_FORBIDDEN, "Name it when you start facevw serve.",
			"this is not a readable folder of yours");

	json_t *entries = json_array();

	for (char **each = request->workbench->folders; wanted == NULL && *each != NULL; each++)
		add_entry(entries, *each);
	while (folder != NULL && (name = g_dir_read_name(folder)) != NULL)
	{
		g_autofree char *whole = g_build_filename(path, name, NULL);

		add_entry(entries, whole);
	}
	return fvw_reply_json(MHD_HTTP_OK, entries);
}
