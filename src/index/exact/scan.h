/* FacevwExactScan: the plan node that answers <=> from a facevw index. */
#ifndef FACEVW_INDEX_EXACT_SCAN_H
#define FACEVW_INDEX_EXACT_SCAN_H

#include "index/table_scan.h"

#define FVW_EXACT_SCAN_NAME "FacevwExactScan"

/* The members of the node's custom_exprs. */
typedef enum FvwExactExpression
{
	FVW_EXACT_EMBEDDING, /* the indexed value */
	FVW_EXACT_PROBE,
	FVW_EXACT_ORDER,        /* the call of <=> by which the rows come, or NULL */
	FVW_EXACT_RANGE_PROBES, /* a list: the probe of each condition on the embedding's distance */
	FVW_EXACT_RADII         /* a list: their radii */
} FvwExactExpression;

/* The further members of the node's custom_private. */
typedef enum FvwExactSetting
{
	FVW_EXACT_ROWS_WANTED = FVW_SHARED_SETTINGS,
	FVW_EXACT_FETCHES_WANTED /* to find so many rows that pass the filter */
} FvwExactSetting;

extern const CustomScanMethods fvw_exact_scan_methods;

#endif
