#include "postgres.h"

#include "storage/buf_internals.h"
#include "storage/bufmgr.h"

#include "index/prefetch.h"

void
fvw_prefetch_rows(Relation table, const FvwPosition *rows, int count)
{
	Buffer buffers[FVW_PREFETCHED_ROWS];
	OffsetNumber offsets[FVW_PREFETCHED_ROWS];
	int cached = 0;

	for (int i = 0; i < count; i++)
	{
		Buffer buffer =
			PrefetchBuffer(table, MAIN_FORKNUM, fvw_position_block(rows[i])).recent_buffer;

		if (buffer == InvalidBuffer || BufferIsLocal(buffer))
			continue;
		buffers[cached] = buffer;
		offsets[cached++] = fvw_position_offset(rows[i]);
	}

	for (int i = 0; i < cached; i++)
	{
		__builtin_prefetch(GetBufferDescriptor(buffers[i] - 1));
		fvw_prefetch(BufferGetPage(buffers[i]), 2 * FVW_CACHE_LINE);
	}

	/* A buffer may hold another page by now. Then the CPU loads a few bytes in vain. */
	for (int i = 0; i < cached; i++)
	{
		Page page = BufferGetPage(buffers[i]);

		fvw_prefetch(page + ItemIdGetOffset(PageGetItemId(page, offsets[i])), 2 * FVW_CACHE_LINE);
	}
}
