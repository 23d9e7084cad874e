#include "postgres.h"

#include "pg/store.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/pg_type.h"
#include "common/cryptohash.h"
#include "executor/spi.h"
#include "miscadmin.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/datum.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "base/arithmetic.h"
#include "pg/names.h"

#define STORE_TABLE "facevw_codebook_store"
#define PUBLIC_VIEW "facevw_codebooks"

#define HASHED_AT_A_TIME ((size_t) 1024 * 1024)

PG_FUNCTION_INFO_V1(facevw_require_codebook);
PG_FUNCTION_INFO_V1(facevw_require_current);

/* The first columns of the table. */
enum
{
	NAME_COLUMN = 1,
	TAG_COLUMN,
	DIGEST_COLUMN,
	MODEL_COLUMN
};

static FvwDigest
digest_of(const bytea *stored)
{
	pg_cryptohash_ctx *context = pg_cryptohash_create(PG_SHA256);
	const uint8 *bytes = (const uint8 *) VARDATA_ANY(stored);
	size_t size = VARSIZE_ANY_EXHDR(stored);
	bool failed = context == NULL || pg_cryptohash_init(context) < 0;
	FvwDigest digest;

	for (size_t done = 0; done < size && !failed; done += HASHED_AT_A_TIME)
	{
		CHECK_FOR_INTERRUPTS();
		failed =
			pg_cryptohash_update(context, bytes + done, Min(size - done, HASHED_AT_A_TIME)) < 0;
	}
	if (failed || pg_cryptohash_final(context, digest.bytes, sizeof(digest.bytes)) < 0)
		elog(ERROR, "could not compute SHA-256");
	pg_cryptohash_free(context);
	return digest;
}

int32
fvw_tag_of(const FvwDigest *digest)
{
	const uint8 *bytes = digest->bytes;
	int32 bits = (bytes[0] & 0x7f) << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];

	/* Not INT32_MIN, which SQL cannot write without a cast. */
	return -Max(bits, 1);
}

static Oid
own_relation(FunctionCallInfo fcinfo, const char *name)
{
	Oid relation = get_relname_relid(name, fvw_own_schema(fcinfo));

	if (!OidIsValid(relation))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
			errmsg("facevw's relation \"%s\" does not exist", name),
			errhint("If it was renamed or moved, undo that."));
	return relation;
}

/*
 * Reads the table through its index directly. Every call of facevw_query comes here, and SPI would
 * cost more than all the rest when the probe is remembered.
 */
static bool
fetch_row(FunctionCallInfo fcinfo, const text *name, Datum values[MODEL_COLUMN + 1])
{
	Relation table = table_open(own_relation(fcinfo, STORE_TABLE), AccessShareLock);
	ScanKeyData key;

	ScanKeyInit(&key, NAME_COLUMN, BTEqualStrategyNumber, F_TEXTEQ, PointerGetDatum(name));

	SysScanDesc scan = systable_beginscan(
		table, own_relation(fcinfo, STORE_TABLE "_pkey"), true, GetActiveSnapshot(), 1, &key);
	HeapTuple row = systable_getnext(scan);
	bool found = HeapTupleIsValid(row);

	for (int column = TAG_COLUMN; found && column <= MODEL_COLUMN; column++)
	{
		Form_pg_attribute attribute = TupleDescAttr(RelationGetDescr(table), column - 1);
		bool is_null;
		/* Not heap_getattr, whose inlined body calls what older minor releases lack. */
		Datum value = SPI_getbinval(row, RelationGetDescr(table), column, &is_null);

		if (is_null || attribute->atttypid != (column == TAG_COLUMN ? INT4OID : BYTEAOID))
			elog(ERROR, "table " STORE_TABLE " has been altered");
		values[column] = datumCopy(value, attribute->attbyval, attribute->attlen);
	}
	systable_endscan(scan);
	table_close(table, NoLock);
	return found;
}

bool
fvw_store_has(FunctionCallInfo fcinfo, const text *name)
{
	Datum values[MODEL_COLUMN + 1];

	return fetch_row(fcinfo, name, values);
}

static void
fetch_permitted_row(FunctionCallInfo fcinfo, const text *name, Datum values[MODEL_COLUMN + 1])
{
	if (pg_class_aclcheck(own_relation(fcinfo, PUBLIC_VIEW), GetUserId(), ACL_SELECT) !=
		ACLCHECK_OK)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg("permission denied for codebook \"%s\"", text_to_cstring(name)),
			errhint("Using a codebook takes the SELECT privilege on " PUBLIC_VIEW "."));
	if (!fetch_row(fcinfo, name, values))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
			errmsg("codebook \"%s\" does not exist", text_to_cstring(name)),
			errhint(PUBLIC_VIEW " lists the codebooks, and facevw_train makes one."));
}

static void
require_digest(const text *name, const Datum *values, const FvwDigest *digest)
{
	const bytea *recorded = DatumGetByteaPP(values[DIGEST_COLUMN]);

	if (VARSIZE_ANY_EXHDR(recorded) != sizeof(FvwDigest) ||
		memcmp(VARDATA_ANY(recorded), digest, sizeof(FvwDigest)) != 0 ||
		DatumGetInt32(values[TAG_COLUMN]) != fvw_tag_of(digest))
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
			errmsg("codebook \"%s\" is damaged: its contents, digest and tag disagree",
				text_to_cstring(name)),
			errhint("Restore it from a backup."));
}

FvwDigest
fvw_store_digest(FunctionCallInfo fcinfo, const text *name)
{
	Datum values[MODEL_COLUMN + 1];
	FvwDigest digest = {0};

	fetch_permitted_row(fcinfo, name, values);

	const bytea *recorded = DatumGetByteaPP(values[DIGEST_COLUMN]);

	memcpy(&digest, VARDATA_ANY(recorded), Min(VARSIZE_ANY_EXHDR(recorded), sizeof(digest)));
	require_digest(name, values, &digest);
	return digest;
}

bytea *
fvw_store_read(FunctionCallInfo fcinfo, const text *name)
{
	Datum values[MODEL_COLUMN + 1];

	fetch_permitted_row(fcinfo, name, values);

	bytea *stored = DatumGetByteaPP(values[MODEL_COLUMN]);
	FvwDigest digest = digest_of(stored);

	require_digest(name, values, &digest);
	return stored;
}

Datum
facevw_require_codebook(PG_FUNCTION_ARGS)
{
	/* No codebook has the empty name. */
	fvw_store_digest(fcinfo, PG_ARGISNULL(0) ? cstring_to_text("") : PG_GETARG_TEXT_PP(0));
	PG_RETURN_VOID();
}

/* A transaction that keeps one snapshot would go on encoding with a codebook that is gone. */
Datum
facevw_require_current(PG_FUNCTION_ARGS)
{
	const text *name = PG_GETARG_TEXT_PP(0);
	FvwDigest seen = fvw_store_digest(fcinfo, name);
	Datum values[MODEL_COLUMN + 1];

	if (!IsolationUsesXactSnapshot())
		PG_RETURN_VOID();
	PushActiveSnapshot(GetLatestSnapshot());
	if (!fetch_row(fcinfo, name, values) || DatumGetInt32(values[TAG_COLUMN]) != fvw_tag_of(&seen))
		ereport(ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
			errmsg(
				"codebook \"%s\" was replaced after this transaction began", text_to_cstring(name)),
			errhint("Run the transaction again."));
	PopActiveSnapshot();
	PG_RETURN_VOID();
}

static Datum
digest_datum(const FvwDigest *digest)
{
	return PointerGetDatum(cstring_to_text_with_len((const char *) digest, sizeof(FvwDigest)));
}

/* Calls store_codebook as the table's owner, so that the right to train is all it takes. */
Datum
fvw_store_insert(FunctionCallInfo fcinfo, const text *name, const FvwSettings *settings, int frames,
	const bytea *stored)
{
	FvwDigest digest = digest_of(stored);
	Oid types[] = {TEXTOID, INT4OID, BYTEAOID, BYTEAOID, TEXTOID, INT4OID, INT4OID, BOOLOID,
		INT4OID, INT4OID, INT4OID};
	Datum values[] = {PointerGetDatum(name), Int32GetDatum(fvw_tag_of(&digest)),
		digest_datum(&digest), PointerGetDatum(stored), CStringGetTextDatum(settings->method->name),
		Int32GetDatum(settings->vocabulary), Int32GetDatum(settings->grid),
		BoolGetDatum(settings->global_index), Int32GetDatum(settings->dimensions),
		Int32GetDatum(settings->seed), Int32GetDatum(frames)};
	Relation table = table_open(own_relation(fcinfo, STORE_TABLE), RowExclusiveLock);
	const char *schema = quote_identifier(get_namespace_name(RelationGetNamespace(table)));
	Oid caller;
	int restrictions;
	bool is_null;

	GetUserIdAndSecContext(&caller, &restrictions);
	SetUserIdAndSecContext(table->rd_rel->relowner,
		restrictions | SECURITY_LOCAL_USERID_CHANGE | SECURITY_RESTRICTED_OPERATION);
	table_close(table, NoLock);

	/* The cast makes the call an exact match, which no other role's overload can take over. */
	SPI_connect();
	if (SPI_execute_with_args(psprintf("SELECT %s(ROW($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, "
									   "$11, pg_catalog.now())::%s." STORE_TABLE ")",
								  fvw_internal_routine(fcinfo, "store_codebook"), schema),
			FVW_LENGTH(values), types, values, NULL, false, 0) != SPI_OK_SELECT)
		elog(ERROR, "could not store the codebook");

	Datum row = SPI_datumTransfer(
		SPI_getbinval(SPI_tuptable->vals[0], SPI_tuptable->tupdesc, 1, &is_null), false, -1);

	SPI_finish();
	SetUserIdAndSecContext(caller, restrictions);
	return row;
}
