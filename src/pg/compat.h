/* All that differs between PostgreSQL 14 and 18. */
#ifndef FACEVW_PG_COMPAT_H
#define FACEVW_PG_COMPAT_H

#include "access/stratnum.h"
#include "commands/explain.h"
#include "commands/vacuum.h"
#include "executor/executor.h"
#include "nodes/extensible.h"
#include "optimizer/appendinfo.h"
#include "storage/bufmgr.h"
#include "utils/acl.h"
#include "utils/rel.h"
#include "utils/tuplesort.h"

#if PG_VERSION_NUM >= 150000
#include "access/xlogrecovery.h"
#endif
#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif
#if PG_VERSION_NUM >= 180000
#include "commands/explain_format.h"
#include "commands/explain_state.h"
#endif

/* Before 15, every custom scan projects. */
#if PG_VERSION_NUM < 150000
#define CUSTOMPATH_SUPPORT_PROJECTION 0
#endif

static inline bool
fvw_pathkey_ascends(const PathKey *pathkey)
{
#if PG_VERSION_NUM >= 180000
	return pathkey->pk_cmptype == COMPARE_LT;
#else
	return pathkey->pk_strategy == BTLessStrategyNumber;
#endif
}

/* Rewrites an expression over a partitioned table in terms of the relation, if that is a part. */
static inline Expr *
fvw_translate_to_child(PlannerInfo *root, Expr *expression, RelOptInfo *relation)
{
	if (!IS_OTHER_REL(relation))
		return expression;
#if PG_VERSION_NUM >= 160000
	return (Expr *) adjust_appendrel_attrs_multilevel(
		root, (Node *) expression, relation, relation->top_parent);
#else
	return (Expr *) adjust_appendrel_attrs_multilevel(
		root, (Node *) expression, relation->relids, relation->top_parent_relids);
#endif
}

#if PG_VERSION_NUM >= 160000
#define fvw_relation_file(relation) ((relation)->rd_locator)
#else
#define fvw_relation_file(relation) ((relation)->rd_node)
#endif

#if PG_VERSION_NUM >= 160000
#define fvw_can_set_role member_can_set_role
#else
#define fvw_can_set_role is_member_of_role
#endif

static inline void
fvw_vacuum_delay(void)
{
#if PG_VERSION_NUM >= 180000
	vacuum_delay_point(false);
#else
	vacuum_delay_point();
#endif
}

/* Takes the next of some sorted values that are not NULL. Returns false after the last. */
static inline bool
fvw_next_sorted(Tuplesortstate *sort, Datum *value)
{
	bool is_null;

#if PG_VERSION_NUM >= 160000
	return tuplesort_getdatum(sort, true, false, value, &is_null, NULL);
#else
	return tuplesort_getdatum(sort, true, value, &is_null, NULL);
#endif
}

/* Before 17, old_snapshot_threshold lets VACUUM remove index entries that a snapshot needs. */
static inline void
fvw_check_snapshot_age(Snapshot snapshot, Relation index, Page page)
{
#if PG_VERSION_NUM < 170000
	TestForOldSnapshot(snapshot, index, page);
#endif
}

/*
 * System columns and EvalPlanQual need a custom scan's slot to hold heap tuples. From 16 on, a scan
 * asks for that when it is made. Before, it replaces the slot, and what was compiled for it, when
 * it begins.
 */
static inline void
fvw_request_heap_slot(CustomScanState *node)
{
#if PG_VERSION_NUM >= 160000
	node->slotOps = &TTSOpsBufferHeapTuple;
#endif
}

static inline void
fvw_ensure_heap_slot(CustomScanState *node)
{
#if PG_VERSION_NUM < 160000
	PlanState *state = &node->ss.ps;

	ExecInitScanTupleSlot(state->state, &node->ss, RelationGetDescr(node->ss.ss_currentRelation),
		&TTSOpsBufferHeapTuple);
	state->subPlan = NIL;
	ExecAssignScanProjectionInfo(&node->ss);
	state->qual = ExecInitQual(state->plan->qual, state);
#endif
}

#endif
