/*
 * PostgreSQL plans a saved query again when a table or its statistics change. It does not when a
 * planner setting or the role does, so those are part of the key here. Nor does it when a table
 * merely grows, so a plan serves for a short time only.
 */
#include "postgres.h"

#include "pg/plans.h"

#include "executor/spi.h"
#include "lib/ilist.h"
#include "miscadmin.h"
#include "utils/guc_tables.h"
#include "utils/memutils.h"
#include "utils/timestamp.h"

#define KEPT_PLANS 16
#define KEPT_MILLISECONDS 1000

typedef struct Entry
{
	dlist_node node;
	SPIPlanPtr plan;
	TimestampTz made;
	int users; /* a view may search within a search */
	char key[FLEXIBLE_ARRAY_MEMBER];
} Entry;

/* The most recently used comes first. */
static dlist_head entries = DLIST_STATIC_INIT(entries);

static const char *
key_of(const char *query, const FvwParameters *parameters)
{
	int setting_count;
	struct config_generic **settings = get_explain_guc_options(&setting_count);
	StringInfoData key;

	initStringInfo(&key);
	appendStringInfo(&key, "%s %u", query, GetUserId());
	for (int i = 0; i < parameters->count; i++)
		appendStringInfo(&key, " %u", parameters->types[i]);
	for (int i = 0; i < setting_count; i++)
		appendStringInfo(
			&key, " %s=%s", settings[i]->name, GetConfigOption(settings[i]->name, false, false));
	return key.data;
}

static Entry *
find_entry(const char *key)
{
	TimestampTz now = GetCurrentTimestamp();
	dlist_iter iterator;

	dlist_foreach (iterator, &entries)
	{
		Entry *entry = dlist_container(Entry, node, iterator.cur);

		if (!TimestampDifferenceExceeds(entry->made, now, KEPT_MILLISECONDS) &&
			strcmp(entry->key, key) == 0)
			return entry;
	}
	return NULL;
}

static Entry *
add_entry(const char *key, const char *query, const FvwParameters *parameters)
{
	SPIPlanPtr plan = SPI_prepare_cursor(query, parameters->count, (Oid *) parameters->types,
		CURSOR_OPT_GENERIC_PLAN | CURSOR_OPT_PARALLEL_OK);
	Size key_size = strlen(key) + 1;

	if (plan == NULL)
		elog(ERROR, "could not plan a query: %s", SPI_result_code_string(SPI_result));

	Entry *entry = MemoryContextAllocZero(TopMemoryContext, offsetof(Entry, key) + key_size);

	SPI_keepplan(plan);
	entry->plan = plan;
	entry->made = GetCurrentTimestamp();
	memcpy(entry->key, key, key_size);
	dlist_push_head(&entries, &entry->node);
	return entry;
}

static void
evict_entries(void)
{
	dlist_mutable_iter iterator;
	int place = 0;

	dlist_foreach_modify (iterator, &entries)
	{
		Entry *entry = dlist_container(Entry, node, iterator.cur);

		if (++place > KEPT_PLANS && entry->users == 0)
		{
			dlist_delete(&entry->node);
			SPI_freeplan(entry->plan);
			pfree(entry);
		}
	}
}

void
fvw_run_planned(const char *query, const FvwParameters *parameters, DestReceiver *rows)
{
	const char *key = key_of(query, parameters);
	Entry *entry = find_entry(key);
	SPIExecuteOptions options = {
		.params = makeParamList(parameters->count), .read_only = true, .dest = rows};

	/*
	 * No JIT: the estimated cost includes branches that hardly ever run, and compiling would take
	 * longer than the search.
	 */
	int settings = NewGUCNestLevel();

	set_config_option("jit", "off", PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
	if (entry == NULL)
		entry = add_entry(key, query, parameters);
	dlist_move_head(&entries, &entry->node);
	evict_entries();

	for (int i = 0; i < parameters->count; i++)
		options.params->params[i] = (ParamExternData){parameters->values[i].value,
			parameters->values[i].isnull, PARAM_FLAG_CONST, parameters->types[i]};
	entry->users++;
	PG_TRY();
	{
		if (SPI_execute_plan_extended(entry->plan, &options) != SPI_OK_SELECT)
			elog(ERROR, "could not run a planned query");
	}
	PG_FINALLY();
	{
		entry->users--;
	}
	PG_END_TRY();
	AtEOXact_GUC(true, settings);
}

NullableDatum
fvw_planned_value(uint64 row, int column)
{
	NullableDatum result = {.isnull = true};

	if (row < SPI_processed)
		result.value = SPI_getbinval(
			SPI_tuptable->vals[row], SPI_tuptable->tupdesc, column + 1, &result.isnull);
	return result;
}
