#include "postgres.h"

#include "index/exact/recent.h"

#include "pgstat.h"
#include "storage/buf_internals.h"

#include "pg/compat.h"

/* PostgreSQL may free this whenever it takes a lock, so no pointer to it is kept. */
typedef struct RecentBuffers
{
	BlockNumber blocks;
	Buffer buffers[FLEXIBLE_ARRAY_MEMBER];
} RecentBuffers;

void
fvw_remember_buffers(Relation index, BlockNumber blocks)
{
	RecentBuffers *recent = index->rd_amcache;

	if (RelationUsesLocalBuffers(index) || (recent != NULL && recent->blocks >= blocks))
		return;
	if (recent != NULL)
		pfree(recent);
	index->rd_amcache = NULL;

	/* With room to grow, since all is forgotten when it has to. */
	blocks += blocks / 8;
	recent = MemoryContextAllocExtended(index->rd_indexcxt,
		offsetof(RecentBuffers, buffers) + blocks * sizeof(Buffer),
		MCXT_ALLOC_ZERO | MCXT_ALLOC_HUGE);
	recent->blocks = blocks;
	index->rd_amcache = recent;
}

static Buffer *
memory_of(Relation index, BlockNumber block)
{
	RecentBuffers *recent = index->rd_amcache;

	return recent != NULL && block < recent->blocks ? &recent->buffers[block] : NULL;
}

/* Only an ordinary read marks a buffer as used, which is what keeps it from being evicted. */
static bool
is_marked_as_used(Buffer buffer)
{
	uint32 state = pg_atomic_read_u32(&GetBufferDescriptor(buffer - 1)->state);

	return BUF_STATE_GET_USAGECOUNT(state) == BM_MAX_USAGE_COUNT;
}

Buffer
fvw_read_recent(Relation index, BlockNumber block)
{
	Buffer *recent = memory_of(index, block);

	if (recent == NULL)
		return ReadBuffer(index, block);
	if (*recent == InvalidBuffer || !is_marked_as_used(*recent) ||
		!ReadRecentBuffer(fvw_relation_file(index), MAIN_FORKNUM, block, *recent))
		return *recent = ReadBuffer(index, block);
	pgstat_count_buffer_read(index);
	pgstat_count_buffer_hit(index);
	return *recent;
}

const char *
fvw_prefetch_recent(Relation index, BlockNumber block)
{
	const Buffer *recent = memory_of(index, block);

	if (recent == NULL || *recent == InvalidBuffer)
		return NULL;
	__builtin_prefetch(GetBufferDescriptor(*recent - 1), 1);
	return BufferGetBlock(*recent);
}
