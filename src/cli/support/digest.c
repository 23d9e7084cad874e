#include "cli/support/digest.h"

#include <errno.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <unistd.h>

#include "base/host.h"
#include "cli/support/message.h"

#define HEX_DIGITS "0123456789abcdef"

static void
require(bool succeeded)
{
	if (!succeeded)
		fvw_fatal("OpenSSL cannot compute a SHA-256");
}

static char *
write_hex(const uint8_t *bytes, size_t size, char *text)
{
	for (size_t i = 0; i < size; i++)
	{
		text[2 * i] = HEX_DIGITS[bytes[i] >> 4];
		text[2 * i + 1] = HEX_DIGITS[bytes[i] & 15];
	}
	text[2 * size] = '\0';
	return text;
}

char *
fvw_hex(const uint8_t *bytes, size_t size)
{
	return write_hex(bytes, size, fvw_alloc(2 * size + 1));
}

void
fvw_digest_bytes(const void *bytes, size_t size, char digest[FVW_DIGEST_TEXT_SIZE])
{
	unsigned char hash[SHA256_DIGEST_LENGTH];

	require(SHA256(bytes, size, hash) != NULL);
	write_hex(hash, sizeof(hash), digest);
}

bool
fvw_digest_file(int descriptor, char digest[FVW_DIGEST_TEXT_SIZE])
{
	EVP_MD_CTX *state = EVP_MD_CTX_new();
	unsigned char block[1 << 16], hash[SHA256_DIGEST_LENGTH];
	ssize_t got;

	require(state != NULL && EVP_DigestInit_ex(state, EVP_sha256(), NULL));
	for (off_t done = 0; (got = pread(descriptor, block, sizeof(block), done)) > 0; done += got)
		require(EVP_DigestUpdate(state, block, got));

	int error = errno;

	require(EVP_DigestFinal_ex(state, hash, NULL));
	EVP_MD_CTX_free(state);
	write_hex(hash, sizeof(hash), digest);
	errno = error;
	return got == 0;
}

char *
fvw_base64(const uint8_t *bytes, size_t size)
{
	char *text = fvw_alloc((size + 2) / 3 * 4 + 1);

	EVP_EncodeBlock((unsigned char *) text, bytes, (int) size);
	return text;
}
