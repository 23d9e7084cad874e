/*
 * The SQL that facevw_search runs. Its parameters are:
 *
 *   $1       the facequery
 *   $2, $3   the probe's signature and keypoints; with confirmed tracks, arrays of all of theirs
 *   $4       the confirmed tracks' keys
 *   $5       the keys that facevw_search_among is limited to, or a key for each row of $6
 *   $6       the rows, if they are in an array; those whose key is NULL are left out
 */
#ifndef FACEVW_PG_SEARCH_QUERY_H
#define FACEVW_PG_SEARCH_QUERY_H

#include "fmgr.h"
#include "nodes/pg_list.h"

/* Which tracks get a similarity. */
typedef enum FvwReach
{
	FVW_BEST_BY_HITS,
	FVW_EVERY_TRACK,
	FVW_EVERY_TRACK_BY_INDEX /* the same answer, in a form that the exact index can serve */
} FvwReach;

typedef struct FvwSearch
{
	FunctionCallInfo call;
	char **argument_names;
	const char *schema; /* the extension's, quoted */
	Oid relation;       /* or the composite type of the rows in $6 */
	List *shards;       /* the OIDs of the partitions to ask one by one, or NIL */
	const char *track_column;
	const char *words_column;
	const char *signature_column; /* NULL unless the search re-ranks by it; so for sift_column */
	const char *sift_column;
	int32 tag;             /* the probe's */
	bool tags_signatures;  /* its signature has that tag too */
	bool checks_each_row;  /* the query fails on a row that cannot be searched */
	Oid key_type;          /* of the result */
	bool is_among;         /* only the keys in $5 are searched */
	bool fetches_by_key;   /* they are few enough to look each one up */
	bool by_sift_distance; /* where keypoints alone re-rank */
	bool needs_hits;       /* a candidate must reach the probe's minimum rank */
	bool is_complete;      /* the caller left the short list to facevw */
	FvwReach reach;
	int candidates;
	int shortlist;
	int64 confirmed_rows;
} FvwSearch;

/* The relation's name with its schema, quoted. */
extern const char *fvw_qualified_name(Oid relation);

/* A select list that names the relation's columns key, words, signature and sift. */
extern const char *fvw_search_columns(const FvwSearch *search);

/* Gives the number of the relation's rows, in parts that add up to it. */
extern const char *fvw_count_query(const FvwSearch *search);

/*
 * These give the key, the words' tag and "signature IS NULL" of one row that cannot be searched, if
 * there is one. The first finds only missing values, and is NULL if no signature can be missing.
 * The second finds another codebook's values too, and has to read them unless they are indexed.
 */
extern const char *fvw_unfilled_row_query(const FvwSearch *search);
extern const char *fvw_unfit_row_query(const FvwSearch *search);

/*
 * Gives a row if some track has no words, without a scan if the words have their index. It is NULL
 * if a constraint rules that out.
 */
extern const char *fvw_missing_words_query(const FvwSearch *search);

/* Gives place, track, hits and similarity. */
extern const char *fvw_search_query(const FvwSearch *search);

#endif
