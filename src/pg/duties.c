/*
 * The cases in which the caller has a duty. Every policy of casework asks for them, once for each
 * table in each statement, and a query would take ten times as long as this scan. Nothing is
 * remembered between calls, so a duty ends with the snapshot that sees it end.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/relscan.h"
#include "access/table.h"
#include "catalog/pg_type.h"
#include "executor/tuptable.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

PG_FUNCTION_INFO_V1(facevw_my_cases);

/* Columns of the table "members". Those of "cases" begin with case_id. */
enum
{
	MEMBER_COLUMN = 1,
	CASE_COLUMN,
	DUTY_COLUMN,
	LOGIN_COLUMN,
	ACTIVE_COLUMN
};

static Datum
column(TupleTableSlot *row, int number)
{
	bool is_null;

	return slot_getattr(row, number, &is_null);
}

/* Those of the duties whose role the caller has. */
static List *
possible_duties(ArrayType *duties)
{
	ArrayIterator each = array_create_iterator(duties, 0, NULL);
	List *possible = NIL;
	Datum duty;
	bool is_null;

	while (array_iterate(each, &duty, &is_null))
		if (!is_null && is_member_of_role(GetSessionUserId(),
							get_role_oid(psprintf("facevw_%s", TextDatumGetCString(duty)), false)))
			possible = lappend(possible, makeString(TextDatumGetCString(duty)));
	return possible;
}

/* The row has the caller's name. It must also be in force, as is_in_force says in SQL. */
static bool
gives_duty(TupleTableSlot *row, const List *duties)
{
	return DatumGetBool(column(row, ACTIVE_COLUMN)) &&
		   DatumGetObjectId(column(row, LOGIN_COLUMN)) == GetSessionUserId() &&
		   list_member(duties, makeString(TextDatumGetCString(column(row, DUTY_COLUMN))));
}

/* A superuser has every duty in every case, unless they have taken another role. */
Datum
facevw_my_cases(PG_FUNCTION_ARGS)
{
	List *duties = possible_duties(PG_GETARG_ARRAYTYPE_P(0));
	Oid schema = get_func_namespace(fcinfo->flinfo->fn_oid);
	bool has_all = !OidIsValid(GetCurrentRoleId()) && superuser_arg(GetSessionUserId());
	ArrayBuildState *found = initArrayResult(INT4OID, CurrentMemoryContext, false);
	ScanKeyData key;

	/* The order of locks begins with this table, whether or not it is read. */
	Relation cases = table_open(get_relname_relid("cases", schema), AccessShareLock);
	Relation members = table_open(get_relname_relid("members", schema), AccessShareLock);

	ScanKeyInit(&key, MEMBER_COLUMN, BTEqualStrategyNumber, F_NAMEEQ,
		DirectFunctionCall1(namein, CStringGetDatum(GetUserNameFromId(GetSessionUserId(), false))));

	SysScanDesc scan =
		systable_beginscan(has_all ? cases : members, get_relname_relid("members_pkey", schema),
			!has_all, GetActiveSnapshot(), has_all ? 0 : 1, &key);

	while (HeapTupleIsValid(systable_getnext(scan)))
		if (has_all || gives_duty(scan->slot, duties))
			accumArrayResult(found, column(scan->slot, has_all ? 1 : CASE_COLUMN), false, INT4OID,
				CurrentMemoryContext);
	systable_endscan(scan);
	table_close(members, NoLock);
	table_close(cases, NoLock);
	return makeArrayResult(found, CurrentMemoryContext);
}
