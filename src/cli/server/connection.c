#include "postgres_fe.h"

#include "common/string.h"

#include "base/host.h"
#include "cli/server/connection.h"
#include "cli/support/message.h"
#include "cli/support/text.h"

#define MAX_PARAMETERS 16

/* Firewalls forget a quiet connection, and the system would wait two hours to notice. */
#define KEEPALIVE_SECONDS "60"

/* A notice processor: libpq's messages come as several lines, some indented by a tab. */
static void
show_lines(void *unused, const char *message)
{
	FVW_AUTO char *copy = fvw_format("%s", message);
	char *rest;

	for (char *line = strtok_r(copy, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
		fvw_warn("%s", line + strspn(line, "\t"));
}

void
fvw_connection_failed(PGconn *connection)
{
	show_lines(NULL, PQerrorMessage(connection));
	fvw_stop();
}

static PGconn *
try_to_connect(const FvwLogin *login, const char *password)
{
	/* Later entries win, so a connection string overrides all but the encoding. */
	const char *keywords[] = {"host", "port", "user", "password", "fallback_application_name",
		"keepalives_idle", "dbname", "client_encoding", NULL};
	const char *values[] = {login->host, login->port, login->user, password, "facevw",
		KEEPALIVE_SECONDS, login->database, "UTF8", NULL};

	return PQconnectdbParams(keywords, values, true);
}

static PGconn *
connect_with_prompt(const FvwLogin *login)
{
	char *password = simple_prompt("Password: ", false);
	PGconn *connection = try_to_connect(login, password);

	free(password);
	return connection;
}

PGconn *
fvw_connect(const FvwLogin *login)
{
	PGconn *connection =
		login->always_prompt ? connect_with_prompt(login) : try_to_connect(login, NULL);

	if (PQstatus(connection) != CONNECTION_OK && PQconnectionNeedsPassword(connection) &&
		!login->always_prompt && !login->never_prompt)
	{
		PQfinish(connection);
		connection = connect_with_prompt(login);
	}
	if (PQstatus(connection) != CONNECTION_OK)
		fvw_connection_failed(connection);
	PQsetErrorContextVisibility(connection, PQSHOW_CONTEXT_NEVER);
	PQsetNoticeProcessor(connection, show_lines, NULL);
	return connection;
}

bool
fvw_takes_only_ascii(const PGconn *connection)
{
	const char *encoding = PQparameterStatus(connection, "server_encoding");

	return encoding == NULL ||
		   (strcmp(encoding, "UTF8") != 0 && strcmp(encoding, "SQL_ASCII") != 0);
}

PGresult *
fvw_require_success(PGconn *connection, PGresult *result)
{
	ExecStatusType status = PQresultStatus(result);

	if (status == PGRES_FATAL_ERROR || status == PGRES_BAD_RESPONSE)
		fvw_connection_failed(connection);
	return result;
}

PGresult *
fvw_vselect(PGconn *connection, const char *sql, const char *first, va_list arguments)
{
	const char *parameters[MAX_PARAMETERS] = {first};
	int count = first != NULL;

	while (count < MAX_PARAMETERS && (parameters[count] = va_arg(arguments, const char *)) != NULL)
		count++;
	return fvw_require_success(
		connection, PQexecParams(connection, sql, count, NULL, parameters, NULL, NULL, 0));
}

PGresult *
fvw_select(PGconn *connection, const char *sql, ...)
{
	va_list arguments;

	va_start(arguments, sql);
	PGresult *result = fvw_vselect(connection, sql, NULL, arguments);
	va_end(arguments);
	return result;
}

char *
fvw_take_value(PGresult *result)
{
	bool has_value = PQntuples(result) > 0 && !PQgetisnull(result, 0, 0);
	char *value = has_value ? fvw_format("%s", PQgetvalue(result, 0, 0)) : NULL;

	PQclear(result);
	return value;
}

long
fvw_take_number(PGresult *result)
{
	long number = PQntuples(result) > 0 ? strtol(PQgetvalue(result, 0, 0), NULL, 10) : 0;

	PQclear(result);
	return number;
}

void
fvw_execute(PGconn *connection, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	FVW_AUTO char *sql = fvw_vformat(format, arguments);
	va_end(arguments);

	PQclear(fvw_require_success(connection, PQexec(connection, sql)));
}

PGresult *
fvw_try_to_begin(PGconn *connection, const char *mode)
{
	/* Without the check, a killed client's statement would run to its end and keep its locks. */
	FVW_AUTO char *sql =
		fvw_format("BEGIN ISOLATION LEVEL %s;"
				   "SET LOCAL client_connection_check_interval = '500ms'; SET LOCAL jit = off",
			mode);
	PGresult *result = PQexec(connection, sql);

	/* Reading one video may take longer than the server lets a session idle. */
	if (PQstatus(connection) == CONNECTION_BAD)
	{
		PQclear(result);
		PQreset(connection);
		if (PQstatus(connection) == CONNECTION_OK)
			fvw_warn("the connection was lost, and has been made again");
		result = PQstatus(connection) == CONNECTION_OK ? PQexec(connection, sql) : NULL;
	}
	return result;
}

void
fvw_begin(PGconn *connection, const char *mode)
{
	PQclear(fvw_require_success(connection, fvw_try_to_begin(connection, mode)));
}

void
fvw_copy_send(PGconn *connection, const void *bytes, size_t size)
{
	if (PQputCopyData(connection, bytes, (int) size) != 1)
		fvw_connection_failed(connection);
}

long
fvw_copy_finish(PGconn *connection)
{
	long rows = 0;

	if (PQputCopyEnd(connection, NULL) != 1)
		fvw_connection_failed(connection);
	for (PGresult *result; (result = PQgetResult(connection)) != NULL; PQclear(result))
		rows += strtol(PQcmdTuples(fvw_require_success(connection, result)), NULL, 10);
	return rows;
}

/* Puts a backslash before each special character, and returns the new end. */
static char *
put_escaped(char *end, const char *string, const char *special)
{
	for (; *string != '\0'; *end++ = *string++)
		if (strchr(special, *string) != NULL)
			*end++ = '\\';
	*end = '\0';
	return end;
}

char *
fvw_copy_field(const char *string)
{
	char *field = fvw_alloc(2 * strlen(string) + 1);

	put_escaped(field, string, "\\\t\n\r");
	return field;
}

char *
fvw_text_array(const char *const *texts, int count)
{
	size_t size = sizeof("{}");

	for (int i = 0; i < count; i++)
		size += 2 * strlen(texts[i]) + strlen(",\"\"");

	char *literal = fvw_alloc(size), *end = stpcpy(literal, "{");

	for (int i = 0; i < count; i++)
		end = stpcpy(put_escaped(stpcpy(end, i > 0 ? ",\"" : "\""), texts[i], "\"\\"), "\"");
	stpcpy(end, "}");
	return literal;
}

char *
fvw_real_array(const float *values, int count)
{
	char *literal = fvw_format("{");

	for (int i = 0; i < count; i++)
		fvw_append(&literal, "%.9g%s", values[i], i + 1 < count ? "," : "}");
	return literal;
}
