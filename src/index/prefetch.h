/* Asks the CPU to load memory early. Otherwise a search would spend most of its time waiting. */
#ifndef FACEVW_INDEX_PREFETCH_H
#define FACEVW_INDEX_PREFETCH_H

#define FVW_CACHE_LINE ((Size) 64)

/* Only a hint: the address need not be valid. */
static inline void
fvw_prefetch(const void *start, Size size)
{
	for (Size at = 0; at < size; at += FVW_CACHE_LINE)
		__builtin_prefetch((const char *) start + at);
}

#endif
