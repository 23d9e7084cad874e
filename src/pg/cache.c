#include "postgres.h"

#include "pg/cache.h"

#include <limits.h>

#include "lib/ilist.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/memutils.h"

#define DEFAULT_CACHE_KB (128 * 1024)

typedef struct Entry
{
	FvwCachedCodebook cached; /* first, so that it leads back to its entry */
	MemoryContext context;    /* holds the entry too */
	int users;
	dlist_node node;
} Entry;

/* The most recently used comes first. */
static dlist_head entries = DLIST_STATIC_INIT(entries);
static int cache_kb = DEFAULT_CACHE_KB;

void
fvw_cache_init(void)
{
	DefineCustomIntVariable("facevw.codebook_cache_size",
		"Sets the memory in which a connection keeps codebooks.",
		"Codebooks in use are kept even if they exceed it.", &cache_kb, DEFAULT_CACHE_KB, 0,
		MAX_KILOBYTES, PGC_USERSET, GUC_UNIT_KB, NULL, NULL, NULL);
}

static Entry *
find_entry(const FvwDigest *digest)
{
	dlist_iter iterator;

	dlist_foreach (iterator, &entries)
	{
		Entry *entry = dlist_container(Entry, node, iterator.cur);

		if (memcmp(&entry->cached.digest, digest, sizeof(FvwDigest)) == 0)
			return entry;
	}
	return NULL;
}

static Entry *
load_entry(FunctionCallInfo fcinfo, const text *name, const FvwDigest *digest)
{
	bytea *stored = fvw_store_read(fcinfo, name);
	FvwReader reader = {(const uint8 *) VARDATA_ANY(stored), VARSIZE_ANY_EXHDR(stored),
		psprintf("codebook \"%s\"", text_to_cstring(name))};

	/*
	 * The new context is a child of the caller's until it is complete, so that an error frees it.
	 */
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "facevw codebook", ALLOCSET_SMALL_SIZES);
	MemoryContext outer = MemoryContextSwitchTo(context);
	Entry *entry = palloc(sizeof(Entry));

	*entry = (Entry){{fvw_codebook_open(&reader), *digest, fvw_tag_of(digest)}, context};
	MemoryContextSwitchTo(outer);
	MemoryContextSetParent(context, TopMemoryContext);
	dlist_push_head(&entries, &entry->node);
	pfree(stored);
	return entry;
}

static void
evict_entries(void)
{
	dlist_mutable_iter iterator;
	Size kept = 0;

	dlist_foreach_modify (iterator, &entries)
	{
		Entry *entry = dlist_container(Entry, node, iterator.cur);
		Size size = MemoryContextMemAllocated(entry->context, false);

		if (entry->users > 0 || (kept + size) / 1024 <= cache_kb)
			kept += size;
		else
		{
			dlist_delete(&entry->node);
			MemoryContextDelete(entry->context);
		}
	}
}

static void
release_entry(void *entry)
{
	((Entry *) entry)->users--;
}

void
fvw_cache_hold(const FvwCachedCodebook *codebook)
{
	Entry *entry = (Entry *) codebook;
	MemoryContextCallback *release = palloc(sizeof(MemoryContextCallback));

	*release = (MemoryContextCallback){release_entry, entry};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, release);
	entry->users++;
}

const FvwCachedCodebook *
fvw_cache_open(FunctionCallInfo fcinfo, const text *name)
{
	FvwDigest digest = fvw_store_digest(fcinfo, name);
	Entry *entry = find_entry(&digest);

	if (entry == NULL)
		entry = load_entry(fcinfo, name, &digest);

	fvw_cache_hold(&entry->cached);
	dlist_move_head(&entries, &entry->node);
	evict_entries();
	return &entry->cached;
}
