/* The pages' requests to the database, which alone decides what the person may see and do. */
#include <stdlib.h>
#include <string.h>

#include "cli/serve/routes.h"
#include "cli/serve/statement.h"
#include "cli/support/text.h"

/* Each login with its roles, so that a manager is offered those who can take a duty. */
#define LOGINS                                                                                     \
	"SELECT login.rolname AS person, substr(duty.rolname, 8) AS duty "                             \
	"FROM pg_roles login, pg_roles duty WHERE login.rolcanlogin AND "                              \
	"duty.rolname ~ '^facevw_(manager|investigator|reviewer|auditor|reader)$' AND "                \
	"pg_has_role(login.oid, duty.oid, 'MEMBER') ORDER BY 1"

static json_t *warnings;

static json_t *
problem_in(const PGresult *result)
{
	return json_pack("{s:s?, s:s*, s:s*}", "message",
		PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY), "hint",
		PQresultErrorField(result, PG_DIAG_MESSAGE_HINT), "code",
		PQresultErrorField(result, PG_DIAG_SQLSTATE));
}

static void
keep_warning(void *unused, const PGresult *result)
{
	if (strcmp(PQresultErrorField(result, PG_DIAG_SEVERITY_NONLOCALIZED), "WARNING") == 0)
		json_array_append_new(warnings, problem_in(result));
}

/* The process keeps its connection from one request to the next. A failure shows in the reply. */
static PGconn *
begin(const FvwWorkbench *workbench, const char *mode)
{
	static PGconn *connection;

	if (connection == NULL)
	{
		connection = PQconnectdb(workbench->conninfo);
		PQsetNoticeReceiver(connection, keep_warning, NULL);
	}
	json_decref(warnings);
	warnings = json_array();
	PQclear(fvw_try_to_begin(connection, mode));
	return connection;
}

static bool
has_succeeded(const PGresult *result)
{
	return PQresultStatus(result) == PGRES_TUPLES_OK || PQresultStatus(result) == PGRES_COMMAND_OK;
}

static FvwReply
refuse_for(PGconn *connection, const PGresult *result)
{
	if (PQstatus(connection) != CONNECTION_OK)
		return fvw_refuse(MHD_HTTP_SERVICE_UNAVAILABLE,
			"All earlier work is kept. Try again when the database is back, or ask its "
			"administrator.",
			"the database cannot be reached: %.*s", (int) strcspn(PQerrorMessage(connection), "\n"),
			PQerrorMessage(connection));
	if (result == NULL)
		return fvw_refuse(MHD_HTTP_BAD_REQUEST, NULL, "the request is malformed");
	return fvw_reply_json(MHD_HTTP_UNPROCESSABLE_CONTENT, problem_in(result));
}

/* Ends the transaction first: a logged question shows nothing until its entry is committed. */
static FvwReply
reply_with_rows(PGconn *connection, PGresult *result, const char *more_members)
{
	PGresult *end =
		PQstatus(connection) == CONNECTION_OK && PQtransactionStatus(connection) != PQTRANS_IDLE
			? PQexec(connection, "COMMIT")
			: NULL;
	FvwReply reply;

	if (!has_succeeded(result))
		reply = refuse_for(connection, result);
	else if (end != NULL && !has_succeeded(end))
		reply = refuse_for(connection, end);
	else
	{
		char *warned = json_dumps(warnings, JSON_COMPACT);
		FVW_AUTO char *text = fvw_format("{%s\"warnings\":%s,\"rows\":%s}", more_members, warned,
			PQntuples(result) > 0 ? PQgetvalue(result, 0, 0) : "[]");

		reply = fvw_reply_bytes(MHD_HTTP_OK, "application/json", text, strlen(text));
		free(warned);
	}
	PQclear(end);
	PQclear(result);
	return reply;
}

FvwReply
fvw_post_call(FvwRequest *request)
{
	const char *table = request->workbench->table;
	FvwStatement statement = {begin(request->workbench, table ? FVW_ONE_SNAPSHOT : FVW_READ_WRITE)};

	fvw_statement_call(&statement, table, request->name, request->body);
	return reply_with_rows(statement.connection, fvw_statement_run(&statement), "");
}

FvwReply
fvw_post_view(FvwRequest *request)
{
	FvwStatement statement = {begin(request->workbench, FVW_ONE_SNAPSHOT)};

	fvw_statement_select(&statement, request->name, request->body);
	return reply_with_rows(statement.connection, fvw_statement_run(&statement), "");
}

/* This procedure makes its own transactions. */
FvwReply
fvw_post_purge(FvwRequest *request)
{
	PGconn *connection = begin(request->workbench, FVW_READ_WRITE);

	PQclear(PQexec(connection, "COMMIT"));
	return reply_with_rows(connection, PQexec(connection, "CALL casework.purge()"), "");
}

FvwReply
fvw_get_session(FvwRequest *request)
{
	const FvwWorkbench *workbench = request->workbench;
	FvwStatement statement = {begin(workbench, FVW_ONE_SNAPSHOT), fvw_format(LOGINS)};
	json_t *session = json_pack("{s:o, s:o, s:s?, s:b, s:I, s:I}", "user",
		fvw_json_name(PQuser(statement.connection)), "database",
		fvw_json_name(PQdb(statement.connection)), "table", workbench->table, "has_folders",
		*workbench->folders != NULL, "max_probe_bytes", (json_int_t) FVW_MAX_PROBE_BYTES,
		"max_upload_bytes", (json_int_t) FVW_MAX_UPLOAD_BYTES);
	char *dumped = json_dumps(session, JSON_COMPACT | JSON_EMBED);
	FVW_AUTO char *members = fvw_format("%s,", dumped);

	free(dumped);
	json_decref(session);
	return reply_with_rows(statement.connection, fvw_statement_run(&statement), members);
}
