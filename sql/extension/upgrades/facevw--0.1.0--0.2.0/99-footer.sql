\ir core/99-footer.sql
