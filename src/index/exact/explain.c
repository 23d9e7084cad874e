/* What EXPLAIN says of a FacevwExactScan. */
#include "postgres.h"

#include "utils/ruleutils.h"

#include "index/exact/scan_state.h"

void
fvw_move_counts(FvwExactCounts *total, FvwExactCounts *counts)
{
	total->passes += counts->passes;
	total->screened += counts->screened;
	total->sieved += counts->sieved;
	total->refined += counts->refined;
	total->kept += counts->kept;
	total->peak_memory = Max(total->peak_memory, counts->peak_memory);
	*counts = (FvwExactCounts){0};
}

static void
explain_counts(const FvwExactCounts *counts, bool has_sieve, ExplainState *explain)
{
	ExplainPropertyUInteger("Index Passes", NULL, counts->passes, explain);
	ExplainPropertyUInteger("Rows Ruled Out by Coarse Code", NULL,
		counts->screened - counts->sieved - counts->refined, explain);
	if (has_sieve)
		ExplainPropertyUInteger("Rows Ruled Out by B-tree", NULL, counts->sieved, explain);
	ExplainPropertyUInteger(
		"Rows Ruled Out by Fine Code", NULL, counts->refined - counts->kept, explain);
	ExplainPropertyUInteger("Rows Fetched", NULL, counts->kept, explain);
	ExplainPropertyUInteger(
		"Peak Memory Usage", "kB", (counts->peak_memory + 1023) / 1024, explain);
}

void
fvw_explain_exact_scan(CustomScanState *node, List *ancestors, ExplainState *explain)
{
	const FvwExactScanState *scan = (const FvwExactScanState *) node;
	List *context = set_deparse_context_plan(explain->deparse_cxt, node->ss.ps.plan, ancestors);

	ExplainPropertyText("Index Name", RelationGetRelationName(scan->source.index), explain);
	fvw_explain_expression(
		"Order By", fvw_exact_expression(scan, FVW_EXACT_ORDER), context, explain);
	fvw_explain_expression("Radius", fvw_exact_expression(scan, FVW_EXACT_RADII), context, explain);
	/* Under a policy, the counts would tell how many hidden rows resemble the probe. */
	if (explain->analyze && !fvw_exact_setting(scan, FVW_EXACT_UNDER_POLICY))
		explain_counts(&scan->counts, node->custom_ps != NIL, explain);
}
