-- Verifying the log.

CREATE VIEW records AS
SELECT case_id, entry, digest_of(p) AS digest FROM particulars p
UNION ALL SELECT case_id, entry, digest_of(n) FROM named_sources n
UNION ALL SELECT case_id, entry, digest_of(r) FROM results r
UNION ALL SELECT case_id, entry, digest_of(v) FROM verdicts v
UNION ALL SELECT case_id, entry, digest_of(w) FROM withdrawn_verdicts w
UNION ALL SELECT case_id, entry, digest_of(o) FROM observations o
UNION ALL SELECT case_id, entry, digest_of(s) FROM shown_frames s;
COMMENT ON VIEW records IS 'the present digest of each record';

CREATE FUNCTION head_of(of_case integer) RETURNS text LANGUAGE sql STABLE
RETURN (SELECT string_agg(encode(digest, 'hex'), ',' ORDER BY digest) FROM tips WHERE case_id = of_case);
COMMENT ON FUNCTION head_of IS 'the digests of a case''s newest entries';

CREATE FUNCTION casework.log_head(case_name text) RETURNS text LANGUAGE sql STABLE
RETURN head_of((find_case(case_name, '{auditor,manager}', false)).case_id);
COMMENT ON FUNCTION casework.log_head IS 'the digest that vouches for a case''s log so far; keep it elsewhere';

CREATE FUNCTION casework.log_problems(case_name text, head text DEFAULT NULL)
RETURNS TABLE (entry text, problem text) LANGUAGE plpgsql STABLE AS $$
#variable_conflict use_column
DECLARE
    it cases := find_case(case_name, '{auditor,manager}', false);
BEGIN
    IF head !~ '^[0-9a-f]{64}(,[0-9a-f]{64})*$' THEN
        PERFORM refuse('invalid_parameter_value', 'the head is malformed',
                       'Give the whole text that casework.log_head returned.');
    END IF;
    RETURN QUERY
    WITH entries AS (
        SELECT entry, digest, parents, records, erased,
               digest = digest_of(jsonb_populate_record(l, '{"digest": null}')) AS is_intact
        FROM log l WHERE case_id = it.case_id
    ), links (entry, digest, problem) AS (
        SELECT entry, unnest(parents), 'an entry before it is missing' FROM entries
        UNION ALL SELECT NULL, digest, 'the newest entry is missing' FROM tips WHERE case_id = it.case_id
        UNION ALL SELECT NULL, decode(part, 'hex'), 'the exported head is not in the log'
                  FROM string_to_table(head, ',') part
    ), vouched (entry, digest) AS (
        SELECT entry, unnest(records) FROM entries
    ), erased (digest) AS (
        SELECT unnest(erased) FROM entries
    ), present AS (
        SELECT entry, digest FROM records WHERE case_id = it.case_id
    )
    SELECT entry, 'the entry was changed' FROM entries WHERE NOT is_intact
    UNION SELECT NULL, 'the log is empty' WHERE NOT EXISTS (TABLE entries)
    UNION SELECT entry, problem FROM links l
          WHERE NOT EXISTS (SELECT FROM entries e WHERE e.digest = l.digest)
    UNION SELECT entry, 'the entry is not in the chain' FROM entries e
          WHERE NOT EXISTS (SELECT FROM links l WHERE l.digest = e.digest)
    UNION SELECT entry, 'a record was changed or added' FROM (TABLE present EXCEPT TABLE vouched) extra
    UNION SELECT entry, 'a record is missing, and was not erased'
          FROM (TABLE vouched EXCEPT TABLE present) gone
          WHERE NOT EXISTS (SELECT FROM erased e WHERE e.digest = gone.digest)
    UNION SELECT r.entry, 'a candidate''s picture was changed' FROM results r JOIN frames f USING (frame_id)
          WHERE r.case_id = it.case_id AND r.image_sha256 IS DISTINCT FROM sha256(f.image)
    -- A search that ran beside an erasure keeps its result until the purge.
    UNION SELECT r.entry, 'a candidate''s picture is missing, and was not erased' FROM results r
          WHERE r.case_id = it.case_id AND NOT EXISTS (SELECT FROM frames f WHERE f.frame_id = r.frame_id)
            AND NOT EXISTS (SELECT FROM erased e WHERE e.digest = int8send(r.frame_id))
    ORDER BY 1, 2;
END $$;
COMMENT ON FUNCTION casework.log_problems IS 'all that is wrong with a case''s log; no rows if it is intact';

CREATE FUNCTION casework.verify_log(case_name text, head text DEFAULT NULL) RETURNS boolean
LANGUAGE sql STABLE
RETURN NOT EXISTS (SELECT FROM casework.log_problems(case_name, head));
COMMENT ON FUNCTION casework.verify_log IS
    'whether a case''s log and saved results are intact, and hold a head that was exported earlier';

