-- Erasing persons, and references from the cases that have searched them.

CREATE FUNCTION forget_persons(of_case integer, person_ids text[]) RETURNS bytea[] LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    IF person_ids = '{}' THEN
        RETURN '{}';
    END IF;
    DELETE FROM person_tracks WHERE person_id = ANY (person_ids);
    DELETE FROM watches WHERE case_id = of_case AND person_id = ANY (person_ids);
    WITH gone AS (DELETE FROM persons WHERE person_id = ANY (person_ids) RETURNING person_id || merged_ids AS ids)
    SELECT ARRAY(SELECT unnest(ids) FROM gone) INTO person_ids;
    RETURN sweep(of_case, ARRAY(SELECT entry FROM particulars WHERE case_id = of_case AND details ->> 'person_id' = ANY (person_ids)),
                 NULL, NULL, NULL);
END $$;
COMMENT ON FUNCTION forget_persons IS 'deletes persons with their links, watches and searches, and gives the records'' digests';

CREATE FUNCTION unlink_erased(of_case integer, gone_tracks bigint[], is_whole boolean) RETURNS bytea[] LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    bereft text[];
BEGIN
    WITH gone AS (DELETE FROM person_tracks WHERE track_id = ANY (gone_tracks) RETURNING *)
    SELECT ARRAY(SELECT DISTINCT person_id FROM gone WHERE link <> 'rejected') INTO bereft;
    -- Suggested tracks keep a person, but are no probes, so the watch would stay listed and find nothing.
    DELETE FROM watches w WHERE bereft <> '{}' AND case_id = of_case AND person_id = ANY (bereft)
        AND (SELECT true FROM person_tracks WHERE person_id = w.person_id AND link = 'investigator' LIMIT 1) IS NULL;
    RETURN forget_persons(of_case, ARRAY(
        SELECT person_id FROM persons WHERE is_whole AND case_id = of_case
        UNION SELECT id FROM unnest(bereft) id
              WHERE (SELECT true FROM person_tracks WHERE person_id = id AND link <> 'rejected' LIMIT 1) IS NULL));
END $$;
COMMENT ON FUNCTION unlink_erased IS 'deletes the links of erased tracks, and the persons who have no other';

CREATE FUNCTION waiting_for_persons(of_case integer) RETURNS bigint[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF NOT EXISTS (SELECT FROM watches WHERE case_id = of_case AND person_id IS NOT NULL) THEN
        RETURN '{}';
    END IF;
    RETURN ARRAY(SELECT (result).track_id FROM hits_of(of_case) WHERE settled IS NULL AND details ? 'person_id');
END $$;
COMMENT ON FUNCTION waiting_for_persons IS 'the track of each waiting hit of a person''s watch, once for each hit';

-- A hit is erased with the track that stood for its person, while the watch goes on with their other tracks.
CREATE FUNCTION restore_hits(it cases, were_waiting bigint[], gone_tracks bigint[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    lost bigint[] := ARRAY((SELECT unnest(were_waiting) EXCEPT ALL SELECT unnest(waiting_for_persons(it.case_id)))
                           EXCEPT SELECT unnest(gone_tracks));
BEGIN
    PERFORM check_arrivals(it, lost) WHERE lost <> '{}';
END $$;
COMMENT ON FUNCTION restore_hits IS 'checks those tracks again whose waiting hits an erasure of other tracks has taken';

CREATE FUNCTION lock_for_erasure(case_ids integer[]) RETURNS void LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    IF 0 > ANY (case_ids) THEN
        PERFORM require_read_committed();
        PERFORM FROM cases WHERE case_id = ANY (case_ids) AND case_id < 0 ORDER BY case_id FOR UPDATE;
        PERFORM FROM cases WHERE case_id = ANY (case_ids || ARRAY(SELECT granted_id FROM gallery_grants WHERE case_id = ANY (case_ids)))
        ORDER BY case_id FOR NO KEY UPDATE;
    END IF;
END $$;
COMMENT ON FUNCTION lock_for_erasure IS 'locks the galleries among these cases against searches, and then all that the erasure reaches';

-- After a split, the picture of a saved result may be in another track than the one that was returned.
CREATE FUNCTION cases_showing(track_ids bigint[], frame_ids bigint[]) RETURNS SETOF cases LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    RETURN QUERY SELECT * FROM cases
    WHERE case_id = ANY (ARRAY(SELECT case_id FROM results
                               WHERE (track_id = ANY (track_ids) OR frame_id = ANY (frame_ids)) AND case_id + 0 > 0))
    ORDER BY case_id;
END $$;
COMMENT ON FUNCTION cases_showing IS 'the cases whose saved results hold one of these references';

CREATE FUNCTION hold_in_cases(refs cases, part scope) RETURNS text LANGUAGE plpgsql STABLE SECURITY DEFINER
SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    track_ids bigint[] := ARRAY(SELECT track_id FROM tracks WHERE part IS NULL AND case_id = refs.case_id
                                OR source_id = part.source_id OR track_id = part.track_id);
BEGIN
    RETURN (SELECT format('case "%s" has a hold, and a saved result that shows the reference', c.name)
            FROM cases_showing(track_ids, ARRAY(SELECT frame_id FROM frames WHERE track_id = ANY (track_ids))) c
            WHERE hold_on(c, NULL) IS NOT NULL LIMIT 1);
END $$;
COMMENT ON FUNCTION hold_in_cases IS 'says which case''s hold keeps a part of a gallery, or NULL';

CREATE FUNCTION erase_from_cases(refs cases, track_ids bigint[], frame_ids bigint[]) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    it cases;
    logged log;
BEGIN
    DELETE FROM separations WHERE track_id = ANY (track_ids) OR other_id = ANY (track_ids);
    FOR it IN SELECT * FROM cases_showing(track_ids, frame_ids) LOOP
        logged := new_entry(it, 'erase', 'references were erased', jsonb_build_object('gallery', refs.name));
        logged.erased := sweep(it.case_id, NULL, NULL, track_ids, frame_ids);
        PERFORM append(logged);
    END LOOP;
END $$;
COMMENT ON FUNCTION erase_from_cases IS 'deletes erased references from the saved results of every case, and logs that there';

-- A source may hold other references too, as a folder of crops does. Then only the person's tracks go.
CREATE FUNCTION photos_of(who persons) RETURNS scope[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    own bigint[] := firm_tracks(who);
BEGIN
    RETURN ARRAY(
        SELECT DISTINCT CASE WHEN EXISTS (SELECT FROM tracks other WHERE other.source_id = t.source_id AND other.mark IS NULL
                                                                     AND other.track_id <> ALL (own))
                             THEN ROW(NULL, t.track_id)::scope ELSE ROW(t.source_id, NULL)::scope END
        FROM tracks t WHERE t.track_id = ANY (own));
END $$;
COMMENT ON FUNCTION photos_of IS 'the parts of a gallery that go with a person';

CREATE FUNCTION casework.erase_person(case_name text, person text, reason text) RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    it cases := lock_to_erase(case_name);
    who persons := find_person(it, person);
    logged log := new_entry(it, 'erase', require_text(reason, 'reason'), '{"persons": 1}');
    photos scope[] := CASE WHEN it.case_id < 0 THEN photos_of(who) ELSE '{}' END;
BEGIN
    IF it.case_id > 0 THEN
        PERFORM refuse_if_held(it, NULL);
    END IF;
    PERFORM refuse_if_held(it, photo) FROM unnest(photos) photo;
    logged.erased := forget_persons(it.case_id, ARRAY[who.person_id]);
    PERFORM append(logged);
    RETURN CASE WHEN photos = '{}' THEN 0 ELSE erase_parts(it, photos, reason) END;
END $$;
COMMENT ON FUNCTION casework.erase_person IS 'erases a person''s record, watches and searches, and in a reference gallery their photos';

