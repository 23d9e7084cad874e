/* The connection to the server. Any failure is shown and ends the program. */
#ifndef FACEVW_CLI_SERVER_CONNECTION_H
#define FACEVW_CLI_SERVER_CONNECTION_H

#include <libpq-fe.h>
#include <stdarg.h>
#include <stdbool.h>

/* What is NULL comes from libpq's environment variables, files and defaults. */
typedef struct FvwLogin
{
	const char *database;
	const char *host;
	const char *port;
	const char *user;
	bool always_prompt;
	bool never_prompt;
} FvwLogin;

/* All text that is sent and received is UTF-8. */
extern PGconn *fvw_connect(const FvwLogin *login);

/* Whether the database's encoding may lack other characters. */
extern bool fvw_takes_only_ascii(const PGconn *connection);

#define FVW_READ_WRITE "READ COMMITTED"
#define FVW_ONE_SNAPSHOT "REPEATABLE READ READ ONLY"

/* Starts a transaction in one of these modes. A connection that was lost before is made again. */
extern void fvw_begin(PGconn *connection, const char *mode);

/* The same, but a failure only shows in the result. */
extern PGresult *fvw_try_to_begin(PGconn *connection, const char *mode);

/* The arguments after sql are the parameters, as text, ended by NULL. */
extern PGresult *fvw_select(PGconn *connection, const char *sql, ...) __attribute__((sentinel));

/* The same; first, unless it is NULL, comes before the other parameters. */
extern PGresult *fvw_vselect(
	PGconn *connection, const char *sql, const char *first, va_list arguments);

/* The first value of the first row, from fvw_alloc, or NULL if it is null or missing. */
extern char *fvw_take_value(PGresult *result);

/* The same as a whole number, or 0. Both clear the result. */
extern long fvw_take_number(PGresult *result);

/* Runs statements without parameters. Names that go into format must be quoted already. */
extern void fvw_execute(PGconn *connection, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Returns result if it tells of success. */
extern PGresult *fvw_require_success(PGconn *connection, PGresult *result);

extern void fvw_connection_failed(PGconn *connection) __attribute__((noreturn));

/* After "COPY ... FROM STDIN": sends a part of its data. Finishing returns the rows stored. */
extern void fvw_copy_send(PGconn *connection, const void *bytes, size_t size);
extern long fvw_copy_finish(PGconn *connection);

/* Text as a field of COPY, and the literals of arrays; from fvw_alloc. */
extern char *fvw_copy_field(const char *string);
extern char *fvw_text_array(const char *const *texts, int count);
extern char *fvw_real_array(const float *values, int count);

#endif
