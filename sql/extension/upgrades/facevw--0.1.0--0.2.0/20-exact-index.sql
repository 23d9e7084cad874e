\ir core/32-embeddings.sql
\ir core/33-exact-index.sql
