-- Making and correcting persons, and marking tracks that are of no interest.

CREATE FUNCTION about_person(who persons) RETURNS jsonb LANGUAGE sql IMMUTABLE
RETURN jsonb_build_object('person', who.label, 'person_id', who.person_id);
COMMENT ON FUNCTION about_person IS 'the details that name a person in the log, and by which they are erased';

CREATE FUNCTION require_free_label(it cases, person text) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF EXISTS (SELECT FROM persons WHERE case_id = it.case_id AND label = person) THEN
        PERFORM refuse('duplicate_object', format('case "%s" has a person "%s" already', it.name, person),
                       'Choose another label. casework.merge_persons joins two persons.');
    END IF;
    RETURN require_text(person, 'person''s label');
END $$;
COMMENT ON FUNCTION require_free_label IS 'a label that no person of the case has, or an error';

CREATE FUNCTION new_person(it cases, person text, metadata jsonb) RETURNS persons LANGUAGE plpgsql AS $$
DECLARE
    who persons;
BEGIN
    INSERT INTO persons VALUES (new_id('P'), it.case_id, require_free_label(it, person), metadata) RETURNING * INTO who;
    PERFORM log_change(it, 'add person', about_person(who) || jsonb_build_object('metadata', metadata));
    RETURN who;
END $$;
COMMENT ON FUNCTION new_person IS 'a person without tracks yet';

CREATE FUNCTION set_link(who persons, id bigint, kind text) RETURNS void LANGUAGE sql
BEGIN ATOMIC
    DELETE FROM person_tracks WHERE track_id = id AND (person_id = who.person_id OR link = 'suggested' AND kind <> 'rejected');
    INSERT INTO person_tracks SELECT who.person_id, id, who.case_id, kind, coalesce(max(place), 0) + 1
    FROM person_tracks WHERE person_id = who.person_id;
END;
COMMENT ON FUNCTION set_link IS 'gives a track to a person, or takes it away for good';

CREATE FUNCTION with_suggested(who persons) RETURNS bigint[] LANGUAGE sql STABLE
RETURN ARRAY(SELECT picture FROM pictures_of(who.case_id, ARRAY[who.person_id])
             UNION SELECT track_id FROM links_of(who.case_id, ARRAY[who.person_id]));
COMMENT ON FUNCTION with_suggested IS 'all of a person''s pictures, whatever their link';

CREATE FUNCTION refuse_if_apart(who persons, own bigint[], others bigint[], what text) RETURNS void LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF EXISTS (SELECT FROM judged_pairs(who.case_id, own) WHERE NOT is_same AND picture = ANY (own) AND other = ANY (others)) THEN
        PERFORM refuse('object_not_in_prerequisite_state', format('%s was kept apart from person "%s"', what, who.label),
                       'A review, casework.keep_apart or casework.split_track has found them to differ.');
    END IF;
END $$;
COMMENT ON FUNCTION refuse_if_apart IS 'raises an error if one of the others is known to differ from one of the person''s own pictures';

CREATE FUNCTION link(it cases, who persons, stored tracks) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    holder text := (SELECT person_id FROM person_tracks l WHERE track_id = stored.track_id AND l.link = 'investigator');
BEGIN
    IF holder = who.person_id THEN
        RETURN;
    ELSIF holder IS NOT NULL THEN
        PERFORM refuse('duplicate_object', format('track "%s" belongs to person "%s"', stored.name, label),
                       'Unlink it first, or merge the two persons.') FROM persons WHERE person_id = holder;
    ELSIF stored.mark IS NOT NULL THEN
        PERFORM refuse('object_not_in_prerequisite_state', format('track "%s" is marked "%s"', stored.name, stored.mark),
                       'casework.mark_track with NULL removes the mark.');
    END IF;
    PERFORM refuse_if_apart(who, ARRAY(SELECT picture FROM pictures_of(it.case_id, ARRAY[who.person_id])), ARRAY[stored.track_id],
                            format('track "%s"', stored.name));
    PERFORM set_link(who, stored.track_id, 'investigator');
    PERFORM log_change(it, 'link track', about_person(who) || jsonb_build_object('track', stored.name),
                       track_ids => ARRAY[stored.track_id]);
END $$;
COMMENT ON FUNCTION link IS 'gives a track to a person on an investigator''s word, and logs it';

CREATE FUNCTION unlink(it cases, who persons, firm bigint[], stored tracks) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF stored.track_id <> ALL (firm) AND NOT EXISTS (
        SELECT FROM person_tracks l WHERE (person_id, track_id, l.link) = (who.person_id, stored.track_id, 'suggested')) THEN
        PERFORM refuse('undefined_object', format('person "%s" has no track "%s"', who.label, stored.name),
                       'casework.timelines lists each person''s tracks.');
    END IF;
    PERFORM set_link(who, stored.track_id, 'rejected');
    PERFORM refuse('object_in_use', format('watch "%s" would have no track of person "%s" to look for', name, who.label),
                   'Link another track first, or end the watch with casework.unwatch.')
    FROM watches WHERE case_id = it.case_id AND person_id = who.person_id AND firm_tracks(who) = '{}';
    PERFORM log_change(it, 'unlink track', about_person(who) || jsonb_build_object('track', stored.name),
                       track_ids => ARRAY[stored.track_id]);
END $$;
COMMENT ON FUNCTION unlink IS 'takes a track from a person, and logs it';

CREATE FUNCTION casework.add_person(case_name text, person text, tracks text[] DEFAULT NULL, metadata jsonb DEFAULT NULL)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    it cases := lock_case(case_name, '{investigator}');
    who persons := new_person(it, person, metadata);
BEGIN
    PERFORM link(it, who, find_track(it, track)) FROM unnest(tracks) track;
END $$;
COMMENT ON FUNCTION casework.add_person IS 'makes a person, from tracks that the investigator takes for theirs';

CREATE FUNCTION casework.link_track(case_name text, person text, track text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    it cases := lock_case(case_name, '{investigator}');
BEGIN
    PERFORM link(it, find_person(it, person), find_track(it, track));
END $$;
COMMENT ON FUNCTION casework.link_track IS 'gives a track to a person, on the investigator''s word';

CREATE FUNCTION casework.unlink_track(case_name text, person text, track text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    it cases := lock_case(case_name, '{investigator}');
    who persons := find_person(it, person);
BEGIN
    PERFORM unlink(it, who, firm_tracks(who), find_track(it, track));
END $$;
COMMENT ON FUNCTION casework.unlink_track IS 'takes a track from a person; it is not suggested for them again';

CREATE FUNCTION casework.describe_person(case_name text, person text, label text DEFAULT NULL, metadata jsonb DEFAULT NULL)
RETURNS void LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    it cases := lock_case(case_name, '{investigator}');
    who persons := find_person(it, person);
BEGIN
    UPDATE persons p SET label = CASE WHEN label <> p.label THEN require_free_label(it, label) ELSE p.label END,
                         metadata = coalesce(metadata, p.metadata)
    WHERE p.person_id = who.person_id;
    PERFORM log_change(it, 'describe person', about_person(who) || jsonb_build_object('label', label, 'metadata', metadata));
END $$;
COMMENT ON FUNCTION casework.describe_person IS 'gives a person another label or other metadata; NULL changes nothing';

CREATE FUNCTION casework.merge_persons(case_name text, person text, other_person text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    it cases := lock_case(case_name, '{investigator}');
    kept persons := find_person(it, person);
    gone persons := find_person(it, other_person);
    own bigint[] := with_suggested(kept);
    others bigint[] := with_suggested(gone);
    last_place integer := (SELECT coalesce(max(place), 0) FROM person_tracks WHERE person_id = kept.person_id);
BEGIN
    IF kept.person_id = gone.person_id THEN
        PERFORM refuse('invalid_parameter_value', 'a person cannot be merged with themselves', 'Name two persons.');
    END IF;
    PERFORM refuse_if_apart(kept, own, others, format('person "%s"', other_person));
    -- The merge overrules an earlier split of the two.
    DELETE FROM person_tracks l WHERE l.link <> 'investigator' AND (person_id = kept.person_id AND track_id = ANY (others)
                                                                    OR person_id = gone.person_id AND track_id = ANY (own));
    WITH moved AS (DELETE FROM person_tracks WHERE person_id = gone.person_id RETURNING *)
    INSERT INTO person_tracks SELECT kept.person_id, track_id, case_id, moved.link, last_place + place FROM moved
    ON CONFLICT DO NOTHING;
    UPDATE watches SET person_id = kept.person_id WHERE case_id = it.case_id AND person_id = gone.person_id;
    UPDATE persons SET merged_ids = merged_ids || gone.person_id || gone.merged_ids, metadata = coalesce(metadata, gone.metadata)
    WHERE person_id = kept.person_id;
    DELETE FROM persons WHERE person_id = gone.person_id;
    PERFORM log_change(it, 'merge persons',
                       about_person(kept) || jsonb_build_object('other_person', other_person, 'other_metadata', gone.metadata));
END $$;
COMMENT ON FUNCTION casework.merge_persons IS 'gives a person the tracks and watches of another, who then ends';

CREATE FUNCTION casework.split_person(case_name text, person text, tracks text[], new_person text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    it cases := lock_case(case_name, '{investigator}');
    whole persons := find_person(it, person);
    firm bigint[] := firm_tracks(whole);
    part persons := new_person(it, new_person, NULL);
BEGIN
    IF coalesce(cardinality(tracks), 0) = 0 THEN
        PERFORM refuse('invalid_parameter_value', 'no track was given', 'Name the tracks that go to the new person.');
    END IF;
    PERFORM unlink(it, whole, firm, find_track(it, track)) FROM unnest(tracks) track;
    PERFORM set_link(part, id, 'rejected') FROM unnest(firm) id;
    PERFORM link(it, part, find_track(it, track)) FROM unnest(tracks) track;
END $$;
COMMENT ON FUNCTION casework.split_person IS 'moves some of a person''s tracks to a new person';

CREATE FUNCTION casework.mark_track(case_name text, track text, mark text) RETURNS void LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    it cases := lock_case(case_name, '{investigator}');
    id bigint := (find_track(it, track)).track_id;
BEGIN
    IF mark NOT IN ('no face', 'bystander') THEN
        PERFORM refuse('invalid_parameter_value', format('unknown mark "%s"', mark),
                       'The marks are "no face" and "bystander". NULL removes a mark.');
    ELSIF mark IS NOT NULL AND EXISTS (SELECT FROM links_of(it.case_id, NULL, ARRAY[id]) l WHERE l.link <> 'suggested') THEN
        PERFORM refuse('object_not_in_prerequisite_state', format('track "%s" belongs to a person', track),
                       'casework.unlink_track takes it from them.');
    END IF;
    DELETE FROM person_tracks l WHERE l.track_id = id AND l.link = 'suggested' AND mark IS NOT NULL;
    UPDATE tracks t SET mark = mark WHERE t.track_id = id AND t.mark IS DISTINCT FROM mark;
    IF FOUND AND mark IS NULL THEN -- watches have passed it over meanwhile
        PERFORM revise(id), check_arrivals(it, ARRAY[id]);
    END IF;
    PERFORM log_change(it, 'mark track', jsonb_build_object('track', track, 'mark', mark), track_ids => ARRAY[id]);
END $$;
COMMENT ON FUNCTION casework.mark_track IS 'marks a track as "no face" or "bystander", so that questions leave it out';

