/* Finds the very bytes that were ingested. */
#ifndef FACEVW_CLI_EXPORT_ORIGINAL_H
#define FACEVW_CLI_EXPORT_ORIGINAL_H

/*
 * Opens the file that was ingested under the stored name, at the given path unless that is NULL.
 * Returns -1 after saying why it cannot be read, or that its SHA-256 is not the expected one.
 */
extern int fvw_open_original(const char *given, const char *stored, const char *expected);

/* Makes it also look below this folder, for a file that has moved and kept its name. */
extern void fvw_seek_originals_in(const char *folder);

/* Makes this process, and those that it starts, hash a file again only when it has changed. */
extern void fvw_remember_originals(void);

#endif
