-- Rules that hold for every object of the extension. Each query lists those that break one.
\pset format unaligned

CREATE TEMPORARY VIEW members AS
SELECT classid, objid FROM pg_depend
WHERE deptype = 'e' AND refobjid = (SELECT oid FROM pg_extension WHERE extname = 'facevw');

-- Array and row types take their meaning from the object that they come with.
SELECT pg_describe_object(classid, objid, 0) AS without_comment FROM members
WHERE obj_description(objid, classid::regclass::name) IS NULL
  AND NOT EXISTS (SELECT FROM pg_depend d
                  WHERE (d.classid, d.objid, d.deptype) = (members.classid, members.objid, 'i'));

SELECT oid::regprocedure AS unsafe FROM pg_proc JOIN members ON (classid, objid) = (tableoid, oid)
WHERE proleakproof OR (prosecdef AND NOT 'search_path=pg_catalog, pg_temp' = ANY (coalesce(proconfig, '{}')));

-- An untyped value is an image. Only a function that also takes embeddings needs faceimage for that.
SELECT proname AS wrong_overloads FROM pg_proc JOIN members ON (classid, objid) = (tableoid, oid)
WHERE pronamespace = 'public'::regnamespace
GROUP BY 1
HAVING bool_or('bytea'::regtype = ANY (proargtypes))
   AND bool_or('faceimage'::regtype = ANY (proargtypes)) <> bool_or('real[]'::regtype = ANY (proargtypes));

-- Whatever takes a codebook's name reads a table.
SELECT oid::regprocedure AS wrongly_immutable
FROM pg_proc JOIN members ON (classid, objid) = (tableoid, oid)
WHERE prokind = 'f' AND 'codebook' = ANY (proargnames) AND provolatile = 'i';

-- A public name is a promise, so the reference lists it. An operator's function needs no entry.
\set reference `cat docs/reference.md`
SELECT DISTINCT name AS undocumented
FROM (SELECT proname, pronamespace FROM pg_proc JOIN members ON (classid, objid) = (tableoid, oid)
      WHERE oid NOT IN (SELECT oprcode FROM pg_operator)
      UNION ALL
      SELECT relname, relnamespace FROM pg_class JOIN members ON (classid, objid) = (tableoid, oid)
     ) objects (name, schema)
WHERE schema = 'public'::regnamespace AND :'reference' !~ ('`' || name || '[`(]')
ORDER BY 1;

-- What calls itself internal is in facevw_internal, and has no prefix there.
SELECT oid::regprocedure AS misplaced FROM pg_proc JOIN members ON (classid, objid) = (tableoid, oid)
WHERE CASE pronamespace WHEN 'facevw_internal'::regnamespace THEN proname LIKE 'facevw\_%'
      ELSE obj_description(oid, 'pg_proc') LIKE 'internal%' END;

-- The install script reads as it is installed: each routine has a CREATE of its own, at a line's start.
SELECT setting || '/extension/facevw--' || extversion || '.sql' AS script
FROM pg_config, pg_extension WHERE name = 'SHAREDIR' AND extname = 'facevw' \gset
SELECT proname AS made_in_a_loop FROM pg_proc JOIN members ON (classid, objid) = (tableoid, oid)
EXCEPT ALL
SELECT name[1] FROM regexp_matches(pg_read_file(:'script'),
    '^CREATE (?:FUNCTION|PROCEDURE|AGGREGATE) (?:facevw_internal\.)?(\w+)', 'gn') name;
