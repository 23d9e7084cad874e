/*
 * A statement on a table can run code of the table's owner: its triggers, and even at planning the
 * functions in its indexes. facevw visits tables that its caller never named, so it does that with
 * the owner's rights alone, as ANALYZE does.
 */
#include "postgres.h"

#include "access/relation.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/guc.h"

#include "pg/compat.h"

PG_FUNCTION_INFO_V1(facevw_run_as_owner);

Datum
facevw_run_as_owner(PG_FUNCTION_ARGS)
{
	Relation table = relation_open(PG_GETARG_OID(0), AccessShareLock);
	const char *statement = text_to_cstring(PG_GETARG_TEXT_PP(1));
	Oid owner = table->rd_rel->relowner;
	Oid caller;
	int restrictions;

	GetUserIdAndSecContext(&caller, &restrictions);
	if (!fvw_can_set_role(caller, owner))
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg("must be owner of table %s", RelationGetRelationName(table)),
			errhint("Ask its owner or a superuser."));
	relation_close(table, NoLock);

	/* An error restores the role and the settings too. */
	int settings = NewGUCNestLevel();

	SetUserIdAndSecContext(owner, restrictions | SECURITY_LOCAL_USERID_CHANGE |
									  SECURITY_NOFORCE_RLS |
									  (owner != caller ? SECURITY_RESTRICTED_OPERATION : 0));
	SPI_connect();
	if (SPI_execute(statement, false, 0) < 0)
		elog(ERROR, "could not run \"%s\"", statement);

	int64 rows = (int64) SPI_processed;

	SPI_finish();
	AtEOXact_GUC(false, settings);
	SetUserIdAndSecContext(caller, restrictions);
	PG_RETURN_INT64(rows);
}
