/* What happens when a backend loads facevw. */
#include "postgres.h"

#include "fmgr.h"
#include "utils/guc.h"

#include "base/cpu.h"
#include "index/exact/paths.h"
#include "index/planning.h"
#include "index/words/paths.h"
#include "pg/cache.h"
#include "pg/settings.h"

PG_MODULE_MAGIC;

/* NOLINTNEXTLINE(bugprone-reserved-identifier,readability-redundant-declaration) */
PGDLLEXPORT void _PG_init(void);

static const struct config_enum_entry instruction_sets[] = {
	{"plain", FVW_PLAIN_C, false},
	{"neon", FVW_NEON, false},
	{"neon_dot", FVW_NEON_DOT, false},
	{"avx2", FVW_AVX2, false},
	{"avx512", FVW_AVX512_VNNI, false},
	{NULL, 0, false},
};

void
_PG_init(void)
{
	DefineCustomEnumVariable("facevw.max_instructions",
		"Sets the widest vector instructions that facevw may use.",
		"Results are the same with each.", &fvw_instruction_limit, FVW_AVX512_VNNI,
		instruction_sets, PGC_USERSET, 0, NULL, NULL, NULL);
	DefineCustomIntVariable("facevw.progress_interval",
		"Sets the time between notices of progress.", "-1 turns them off.",
		&fvw_progress_interval_ms, FVW_DEFAULT_PROGRESS_INTERVAL_MS, -1, PG_INT32_MAX, PGC_USERSET,
		GUC_UNIT_MS, NULL, NULL, NULL);
	DefineCustomBoolVariable("facevw.enable_scan", "Enables the planner's use of facevw's scans.",
		"Results are the same without them.", &fvw_enable_scan, true, PGC_USERSET, GUC_EXPLAIN,
		NULL, NULL, NULL);
	fvw_cache_init();
	fvw_register_words_scan();
	fvw_register_exact_scan();
	EmitWarningsOnPlaceholders("facevw");
}
