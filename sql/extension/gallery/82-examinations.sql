-- What has been examined. An examination is one reading of one file. Its record is a JSON object
-- whose keys are the columns of a table of sources, which docs/footage.md lists.

-- 0.1.0 called files complete of which it had skipped a part, so its examinations do not count.
CREATE FUNCTION facevw_internal.is_examined(earlier jsonb, wanted jsonb) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN earlier ->> 'status' IN ('complete', 'partial') AND earlier -> 'settings' = wanted -> 'settings'
   AND earlier #>> '{versions,facevw}' IS DISTINCT FROM '0.1.0';
COMMENT ON FUNCTION facevw_internal.is_examined IS
    'internal: whether an earlier examination of the same bytes makes the wanted one needless';

CREATE TYPE facevw_internal.examination AS (file text, status text, settings jsonb, smallest_face integer);
COMMENT ON TYPE facevw_internal.examination IS 'internal: how far one examination has covered its file';

-- The examinations come oldest first. The last one that was asked for the whole file says if it is complete.
-- The smallest face that any complete one looked for holds for the whole file.
CREATE FUNCTION facevw_internal.examined_files(examinations facevw_internal.examination[])
RETURNS TABLE (status text, smallest_face integer) LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT CASE WHEN every(status = 'unreadable') THEN 'unreadable'
                WHEN max(ordinality) FILTER (WHERE status = 'complete' AND asked_for_all)
                     > coalesce(max(ordinality) FILTER (WHERE status = 'partial' AND asked_for_all), 0) THEN 'complete'
                ELSE 'partial' END,
           coalesce(min(smallest_face) FILTER (WHERE status = 'complete' AND asked_for_all), max(smallest_face))
    FROM unnest(examinations) WITH ORDINALITY e, LATERAL (SELECT (settings ?| '{from,to,region}') IS NOT TRUE) scope (asked_for_all)
    GROUP BY file;
END;
COMMENT ON FUNCTION facevw_internal.examined_files IS 'internal: how far each file has been covered by all its examinations';

CREATE FUNCTION facevw_internal.describe_coverage(examinations facevw_internal.examination[]) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
BEGIN ATOMIC
    SELECT 'Files searched: ' || count(*) FILTER (WHERE status <> 'unreadable')::text
        || ', of which ' || count(*) FILTER (WHERE status = 'partial')::text
        || ' read only in part. Unreadable: ' || count(*) FILTER (WHERE status = 'unreadable')::text
        || coalesce('. In some or all, faces under ' || max(smallest_face)::text || ' pixels were not looked for', '')
        || '. A person who is not listed may still be there.'
    FROM facevw_internal.examined_files(examinations);
END;
COMMENT ON FUNCTION facevw_internal.describe_coverage IS 'internal: what a reader of a search must know of its files';

