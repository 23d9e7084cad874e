/* The footage that a request may name: only what lies in the folders that the person has given. */
#ifndef FACEVW_CLI_SERVE_FOLDERS_H
#define FACEVW_CLI_SERVE_FOLDERS_H

/*
 * The real path, from fvw_alloc, for a name that fvw_json_name wrote. It is NULL unless that exists
 * in one of the folders, whose list ends with NULL.
 */
extern char *fvw_path_within(char *const *folders, const char *name);

/* Removes a folder with all that it holds, and follows no link. */
extern void fvw_remove_folder(const char *path);

#endif
