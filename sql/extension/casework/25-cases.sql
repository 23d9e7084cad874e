-- Opening cases, and assigning people to them.

CREATE FUNCTION add_member(of_case integer, person name, new_duty text) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    INSERT INTO members (member, case_id, duty, login)
    SELECT person, of_case, new_duty, role_named(person)::login
    WHERE NOT EXISTS (SELECT FROM members m
                      WHERE (member, case_id, duty) = (person, of_case, new_duty) AND is_in_force(m));
END;
COMMENT ON FUNCTION add_member IS 'stores a duty, unless the person has it; ended ones stay as they are';

CREATE FUNCTION new_case(id integer, case_name text, metadata jsonb) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO cases (case_id, name, metadata) VALUES (id, require_text(case_name, 'case name'), metadata);
    PERFORM add_member(id, session_user, 'manager');
    PERFORM append(new_entry(find_case(case_name, '{manager}'), 'open case'));
EXCEPTION WHEN unique_violation THEN
    PERFORM refuse('duplicate_object', format('the case name "%s" is taken', case_name), 'Choose another.');
END $$;
COMMENT ON FUNCTION new_case IS 'opens a case or a reference gallery under this number';

CREATE FUNCTION casework.open_case(case_name text, metadata jsonb DEFAULT NULL) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM new_case(nextval('cases_case_id_seq')::integer, case_name, metadata);
END $$;
COMMENT ON FUNCTION casework.open_case IS 'opens a case, with the caller as its manager';

CREATE FUNCTION set_state(case_name text, wanted text, action text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    it cases := lock_case(case_name, '{manager}', false);
BEGIN
    IF it.state IN (wanted, 'erased') THEN
        PERFORM refuse('object_not_in_prerequisite_state',
                       format('case "%s" is %s already', case_name, it.state),
                       'casework.cases shows each case''s state.');
    END IF;
    UPDATE cases SET state = wanted WHERE case_id = it.case_id;
    PERFORM append(new_entry(it, action));
END $$;
COMMENT ON FUNCTION set_state IS 'closes or reopens a case';

CREATE FUNCTION casework.close_case(case_name text) RETURNS void LANGUAGE sql
RETURN set_state(case_name, 'closed', 'close case');
COMMENT ON FUNCTION casework.close_case IS 'ends searches, reviews and additions; all stays readable';

CREATE FUNCTION casework.reopen_case(case_name text) RETURNS void LANGUAGE sql
RETURN set_state(case_name, 'open', 'reopen case');
COMMENT ON FUNCTION casework.reopen_case IS 'opens a closed case again';

CREATE FUNCTION seeing_duties() RETURNS text[] LANGUAGE sql IMMUTABLE
RETURN '{investigator,auditor,reader}'::text[];
COMMENT ON FUNCTION seeing_duties IS 'the duties that show scores, and whose track a picture belongs to';

CREATE FUNCTION casework.assign(case_name text, person text, duty text) RETURNS void
LANGUAGE plpgsql AS $$
DECLARE
    it cases := lock_case(case_name, '{manager}', false);
    seeing text[] := seeing_duties();
BEGIN
    IF duty IS NULL OR duty <> ALL (seeing || '{manager,reviewer}') THEN
        PERFORM refuse('invalid_parameter_value', format('unknown duty "%s"', duty),
                       'The duties are manager, investigator, reviewer, auditor and reader.');
    ELSIF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = person
                      AND pg_has_role(oid, 'facevw_' || duty, 'MEMBER')) THEN
        PERFORM refuse('invalid_role_specification',
                       format('"%s" is not a member of role facevw_%s', person, duty),
                       format('An administrator runs: GRANT facevw_%s TO %I', duty, coalesce(person, '')));
    ELSIF EXISTS (SELECT FROM members m WHERE m.case_id = it.case_id
                  AND m.member = ANY (names_of(person::name, it.case_id))
                  AND (assign.duty = 'reviewer' AND m.duty = ANY (seeing)
                       OR assign.duty = ANY (seeing) AND m.duty = 'reviewer' AND m.active)) THEN
        PERFORM refuse('invalid_role_specification',
                       format('"%s" cannot both review case "%s" and see its scores', person, case_name),
                       'A reviewer must never have been investigator, auditor or reader of the case.');
    END IF;
    PERFORM add_member(it.case_id, person::name, duty);
    PERFORM append(new_entry(it, 'assign', summary => jsonb_build_object('person', person, 'duty', duty)));
END $$;
COMMENT ON FUNCTION casework.assign IS 'gives a person a duty in a case';

CREATE FUNCTION casework.unassign(case_name text, person text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    it cases := lock_case(case_name, '{manager}', false);
BEGIN
    -- First, since the caller may be the one who leaves.
    PERFORM append(new_entry(it, 'unassign', summary => jsonb_build_object('person', person)));
    UPDATE members SET active = false WHERE case_id = it.case_id AND member = person AND active;
    IF NOT FOUND THEN
        PERFORM refuse('undefined_object', format('"%s" has no duty in case "%s"', person, case_name),
                       'casework.members lists who has.');
    END IF;
END $$;
COMMENT ON FUNCTION casework.unassign IS 'takes all of a person''s duties in a case away';

