/* FacevwScan: the plan node that answers @@ and <#> from the index's posting lists. */
#ifndef FACEVW_INDEX_WORDS_SCAN_H
#define FACEVW_INDEX_WORDS_SCAN_H

#include "index/table_scan.h"

#define FVW_SCAN_NAME "FacevwScan"

/* The members of the node's custom_exprs. At least one of the first two is not NULL. */
typedef enum FvwScanExpression
{
	FVW_SCAN_ORDER,       /* the call of <#> or facevw_rank by which the rows come, best first */
	FVW_SCAN_CONDITION,   /* a call of @@ with the same arguments, which the filter leaves out */
	FVW_SCAN_OTHER_PROBES /* a list: the probes of the filter's calls of @@ on the same words */
} FvwScanExpression;

/* The further members of the node's custom_private. */
typedef enum FvwScanSetting
{
	FVW_SCAN_COLUMN = FVW_SHARED_SETTINGS,
	FVW_SCAN_NULLS_FIRST,
	FVW_SCAN_EXPECTED_FETCHES,
	FVW_SCAN_ROW_LIMIT /* if not zero, the scan ends after this many rows and their ties */
} FvwScanSetting;

extern const CustomScanMethods fvw_scan_methods;

#endif
