\ir core/32-embeddings.sql
