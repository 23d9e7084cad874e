-- Who may do what in which case. People are known by session_user, which SET ROLE does not change.
--
-- Locks are taken in one order, so that no two calls can deadlock:
--   1. The table "cases". Every call reads it first, if only through my_cases. use_codebook locks it
--      against all changes, and the last step of a purge against everything.
--   2. The rows of the cases that a call changes, in the order of their numbers: see lock_case.
--      Reference galleries have negative numbers, and so come first: see lock_for_erasure.
--   3. All other rows, and codebooks. They belong to one case, so the holder of its row meets nobody.
-- Questions take only the first. They add rows of their own, and skip the log's locked tips.

-- A new role does not inherit the duties of an old one's name.
CREATE FUNCTION is_in_force(m members) RETURNS boolean LANGUAGE sql STABLE
RETURN m.active AND m.login::oid = role_named(m.member);
COMMENT ON FUNCTION is_in_force IS 'whether a person still has a duty';

-- Where a rule takes two people, neither a new name nor a new role of the old name makes a second.
CREATE FUNCTION names_of(person name, of_case integer) RETURNS name[] LANGUAGE sql STABLE
RETURN person || ARRAY(SELECT member FROM members WHERE case_id = of_case AND login::oid = role_named(person));
COMMENT ON FUNCTION names_of IS 'a person''s name, and those under which they have had a duty in a case';

CREATE FUNCTION my_cases(duties text[] DEFAULT '{manager,investigator,reviewer,auditor,reader}') RETURNS integer[]
AS 'MODULE_PATHNAME', 'facevw_my_cases' LANGUAGE C STABLE STRICT COST 100;
COMMENT ON FUNCTION my_cases IS 'the cases in which the caller has one of these duties';

-- An unknown case and somebody else's give the same error.
CREATE FUNCTION find_case(case_name text, duties text[], must_be_open boolean DEFAULT true)
RETURNS cases LANGUAGE plpgsql STABLE AS $$
DECLARE
    it cases;
BEGIN
    SELECT * INTO it FROM cases WHERE name = case_name;
    IF NOT FOUND THEN
        PERFORM refuse('undefined_object', format('you have no case "%s"', case_name),
                       'casework.cases lists yours. A manager opens cases and assigns people.');
    ELSIF it.case_id <> ALL (my_cases(duties)) THEN
        PERFORM refuse('insufficient_privilege',
                       format('you are not %s of case "%s"', array_to_string(duties, ' or '), case_name),
                       'The case''s manager assigns duties.');
    ELSIF must_be_open AND it.state <> 'open' THEN
        PERFORM refuse('object_not_in_prerequisite_state', format('case "%s" is %s', case_name, it.state),
                       'Its manager can reopen a closed case with casework.reopen_case.');
    END IF;
    RETURN it;
END $$;
COMMENT ON FUNCTION find_case IS 'a case in which the caller has one of these duties, or an error';

-- Searches only read the row, so they never wait for this lock.
CREATE FUNCTION lock_case(case_name text, duties text[], must_be_open boolean DEFAULT true)
RETURNS cases LANGUAGE plpgsql AS $$
DECLARE
    it cases := find_case(case_name, duties, must_be_open);
BEGIN
    -- An update, so that an older snapshot fails instead of missing a hold or a new track.
    UPDATE cases SET state = state WHERE case_id = it.case_id;
    PERFORM adopt_case(it.case_id) WHERE it.kind IS NOT NULL AND it.method IS NULL;
    RETURN find_case(case_name, duties, must_be_open);
END $$;
COMMENT ON FUNCTION lock_case IS 'find_case, for a change to the case or its material';

CREATE FUNCTION find_source(it cases, source text) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
DECLARE
    id bigint := (SELECT source_id FROM sources WHERE case_id = it.case_id AND name = source);
BEGIN
    IF id IS NULL THEN
        PERFORM refuse('undefined_object', format('case "%s" has no source "%s"', it.name, source),
                       'casework.sources lists them.');
    END IF;
    RETURN id;
END $$;
COMMENT ON FUNCTION find_source IS 'a source of the case, or an error';

CREATE FUNCTION find_track(it cases, track text) RETURNS tracks LANGUAGE plpgsql STABLE AS $$
DECLARE
    stored tracks;
BEGIN
    SELECT * INTO stored FROM tracks WHERE case_id = it.case_id AND name = track;
    IF NOT FOUND THEN
        PERFORM refuse('undefined_object', format('case "%s" has no track "%s"', it.name, track),
                       'casework.tracks lists them.');
    END IF;
    RETURN stored;
END $$;
COMMENT ON FUNCTION find_track IS 'a track of the case, or an error';

