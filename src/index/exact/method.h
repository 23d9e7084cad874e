/* The callbacks of the index access method "facevw". */
#ifndef FACEVW_INDEX_EXACT_METHOD_H
#define FACEVW_INDEX_EXACT_METHOD_H

#include "access/amapi.h"
#include "nodes/execnodes.h"
#include "nodes/pathnodes.h"

extern IndexBuildResult *fvw_exact_build(Relation table, Relation index, IndexInfo *info);
extern void fvw_exact_build_empty(Relation index);

extern bool fvw_exact_insert(Relation index, Datum *values, bool *nulls, ItemPointer tid,
	Relation table, IndexUniqueCheck unique, bool is_unchanged, IndexInfo *info);

extern IndexBulkDeleteResult *fvw_exact_delete(IndexVacuumInfo *info, IndexBulkDeleteResult *result,
	IndexBulkDeleteCallback is_dead, void *state);
extern IndexBulkDeleteResult *fvw_exact_clean_up(
	IndexVacuumInfo *info, IndexBulkDeleteResult *result);

extern bool fvw_is_exact_index(const IndexOptInfo *index);

#endif
