/* From SQL arrays to embeddings. */
#ifndef FACEVW_PG_EMBEDDING_H
#define FACEVW_PG_EMBEDDING_H

#include "exact/embedding.h"

extern bool fvw_is_embedding_type(Oid type);

/* The result may point into the value or into the current memory context. */
extern bool fvw_embedding_from_datum(Datum value, FvwEmbedding *embedding, FvwProblem *problem);

/* The same, but raises the problem. */
extern FvwEmbedding fvw_embedding_of(Datum value);

#endif
