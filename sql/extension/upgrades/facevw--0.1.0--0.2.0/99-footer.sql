DROP PROCEDURE facevw_internal.make_internal, facevw_internal.drop_unless_used;

\ir core/99-footer.sql
