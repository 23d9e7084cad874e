/* SHA-256, in hexadecimal. */
#ifndef FACEVW_CLI_SUPPORT_DIGEST_H
#define FACEVW_CLI_SUPPORT_DIGEST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* With the terminator. */
#define FVW_DIGEST_TEXT_SIZE 65

extern void fvw_digest_bytes(const void *bytes, size_t size, char digest[FVW_DIGEST_TEXT_SIZE]);

/* Returns false, with errno set, if the file cannot be read. */
extern bool fvw_digest_file(int descriptor, char digest[FVW_DIGEST_TEXT_SIZE]);

/* Bytes as text, for a page or a parameter; from fvw_alloc. */
extern char *fvw_hex(const uint8_t *bytes, size_t size);
extern char *fvw_base64(const uint8_t *bytes, size_t size);

#endif
