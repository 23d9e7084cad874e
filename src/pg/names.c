#include "postgres.h"

#include "pg/names.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "catalog/dependency.h"
#include "catalog/namespace.h"
#include "catalog/pg_extension.h"
#include "catalog/pg_namespace.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#define INTERNAL_SCHEMA "facevw_internal"

static Oid
extension_schema(void)
{
	Relation extensions = table_open(ExtensionRelationId, AccessShareLock);
	ScanKeyData key;

	ScanKeyInit(&key, Anum_pg_extension_extname, BTEqualStrategyNumber, F_NAMEEQ,
		CStringGetDatum("facevw"));

	SysScanDesc scan = systable_beginscan(extensions, ExtensionNameIndexId, true, NULL, 1, &key);
	HeapTuple row = systable_getnext(scan);

	if (!HeapTupleIsValid(row))
		elog(ERROR, "extension \"facevw\" is not installed");

	Oid schema = ((Form_pg_extension) GETSTRUCT(row))->extnamespace;

	systable_endscan(scan);
	table_close(extensions, AccessShareLock);
	return schema;
}

Oid
fvw_own_schema(FunctionCallInfo fcinfo)
{
	Oid schema = get_func_namespace(fcinfo->flinfo->fn_oid);

	/* pg_extension has no cache, so it is read only when the caller's schema is no guide. */
	return schema == get_namespace_oid(INTERNAL_SCHEMA, true) ? extension_schema() : schema;
}

/*
 * Until ALTER EXTENSION UPDATE has run, this library serves the catalog of 0.1.0, where internal
 * routines are beside the public ones. A schema that a user has named like ours does not count.
 */
const char *
fvw_internal_routine(FunctionCallInfo fcinfo, const char *name)
{
	Oid internal = get_namespace_oid(INTERNAL_SCHEMA, true);

	if (OidIsValid(internal) && OidIsValid(getExtensionOfObject(NamespaceRelationId, internal)))
		return quote_qualified_identifier(INTERNAL_SCHEMA, name);
	return quote_qualified_identifier(
		get_namespace_name(fvw_own_schema(fcinfo)), psprintf("facevw_%s", name));
}
