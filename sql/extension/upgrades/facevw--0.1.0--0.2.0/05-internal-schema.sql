\ir core/05-internal-schema.sql
