/*
 * The index access method "facevw".
 *
 * It has no amgettuple. PostgreSQL's own index scan would hold any number of rows in memory while
 * it puts them in order, and could use neither a B-tree beside the index, nor a limit on the
 * distance, nor one pass for many probes. FacevwExactScan does all of that; see paths.c.
 */
#include "postgres.h"

#include "index/exact/method.h"

#include "catalog/pg_type.h"
#include "commands/vacuum.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"

/* The planner costs an ordinary index scan before it sees that there can be none. */
static void
estimate_cost(PlannerInfo *root, IndexPath *path, double loops, Cost *startup_cost,
	Cost *total_cost, Selectivity *selectivity, double *correlation, double *pages)
{
	GenericCosts costs = {0};

	genericcostestimate(root, path, loops, &costs);
	*startup_cost = *total_cost = costs.indexTotalCost;
	*selectivity = costs.indexSelectivity;
	*correlation = costs.indexCorrelation;
	*pages = costs.numIndexPages;
}

bool
fvw_is_exact_index(const IndexOptInfo *index)
{
	return (amcostestimate_function) index->amcostestimate == estimate_cost;
}

static bytea *
refuse_options(Datum options, bool is_new)
{
	if (is_new)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("a facevw index has no parameters"),
			errhint("It is always exact, and needs no tuning. Leave out the WITH clause."));
	return NULL;
}

static bool
validate_class(Oid class)
{
	return get_opclass_input_type(class) == FLOAT4ARRAYOID;
}

PG_FUNCTION_INFO_V1(facevw_index_handler);
Datum
facevw_index_handler(PG_FUNCTION_ARGS)
{
	IndexAmRoutine *method = makeNode(IndexAmRoutine);

	method->amcanorderbyop = true;
	method->amoptionalkey = true;
	method->amparallelvacuumoptions =
		VACUUM_OPTION_PARALLEL_BULKDEL | VACUUM_OPTION_PARALLEL_COND_CLEANUP;

	method->ambuild = fvw_exact_build;
	method->ambuildempty = fvw_exact_build_empty;
	method->aminsert = fvw_exact_insert;
	method->ambulkdelete = fvw_exact_delete;
	method->amvacuumcleanup = fvw_exact_clean_up;
	method->amcostestimate = estimate_cost;
	method->amoptions = refuse_options;
	method->amvalidate = validate_class;
	PG_RETURN_POINTER(method);
}
