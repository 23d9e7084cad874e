/*
 * The type in which casework stores who did something. It holds a role's OID, which outlasts a
 * renaming and pg_upgrade.
 *
 * Its text form is "cluster/OID/present name". Read back in the same cluster, the OID counts; in
 * another, the role is looked up by name. regrole would not do, since a restore must not fail on a
 * role that no longer exists.
 */
#include "postgres.h"

#include "access/xlog.h"
#include "fmgr.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/builtins.h"

PG_FUNCTION_INFO_V1(facevw_login_in);
PG_FUNCTION_INFO_V1(facevw_login_out);
PG_FUNCTION_INFO_V1(facevw_login_recv);
PG_FUNCTION_INFO_V1(facevw_login_send);

static char *
this_cluster(void)
{
	return psprintf(UINT64_FORMAT, GetSystemIdentifier());
}

Datum
facevw_login_in(PG_FUNCTION_ARGS)
{
	char *cluster = pstrdup(PG_GETARG_CSTRING(0));
	char *oid = strchr(cluster, '/');
	char *name = oid != NULL ? strchr(oid + 1, '/') : NULL;

	if (name == NULL)
		ereport(ERROR, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
			errmsg("invalid login \"%s\"", cluster), errhint("Its form is cluster/OID/name."));
	*oid++ = '\0';
	*name++ = '\0';
	if (strcmp(cluster, this_cluster()) == 0)
		return DirectFunctionCall1(oidin, CStringGetDatum(oid));
	PG_RETURN_OID(get_role_oid(name, true));
}

Datum
facevw_login_out(PG_FUNCTION_ARGS)
{
	Oid role = PG_GETARG_OID(0);
	const char *name = GetUserNameFromId(role, true);

	PG_RETURN_CSTRING(psprintf("%s/%u/%s", this_cluster(), role, name != NULL ? name : ""));
}

/* The binary form is the text's. */
Datum
facevw_login_recv(PG_FUNCTION_ARGS)
{
	Datum form = DirectFunctionCall1(textrecv, PG_GETARG_DATUM(0));

	return DirectFunctionCall1(facevw_login_in, DirectFunctionCall1(textout, form));
}

Datum
facevw_login_send(PG_FUNCTION_ARGS)
{
	return DirectFunctionCall1(textsend, DirectFunctionCall1(textin, facevw_login_out(fcinfo)));
}
