-- Two cases of synthetic embeddings. Everything in the case "other" has the word "secret" in it.
\set ECHO none
\pset format unaligned
\set SHOW_CONTEXT never
SET timezone = 'UTC';
SET datestyle = 'ISO';
CREATE EXTENSION facevw_casework;

CREATE ROLE regress_manager_1 IN ROLE facevw_manager;
CREATE ROLE regress_investigator_1 IN ROLE facevw_investigator;
CREATE ROLE regress_reviewer_1 IN ROLE facevw_reviewer;
CREATE ROLE regress_reviewer_2 IN ROLE facevw_reviewer;
CREATE ROLE regress_reviewer_3 IN ROLE facevw_reviewer;
CREATE ROLE regress_auditor_1 IN ROLE facevw_auditor;
CREATE ROLE regress_reader_1 IN ROLE facevw_reader;

CREATE FUNCTION embedding_of(person integer, shot integer DEFAULT 0) RETURNS real[] LANGUAGE sql IMMUTABLE
RETURN ARRAY(SELECT hashint4(person * 200 + i) / 2e9 + hashint4((person * 1000 + shot) * 200 + i + 50) / 2e10
             FROM generate_series(1, 128) i);
CREATE FUNCTION picture_of(person integer) RETURNS bytea LANGUAGE sql STABLE
RETURN (SELECT image FROM frames f WHERE f.person = picture_of.person % 10 ORDER BY track, frame LIMIT 1);
GRANT SELECT ON frames TO PUBLIC;

-- A track of two frames, four seconds apart.
CREATE FUNCTION walk(track text, person integer, start integer) RETURNS casework.frame[] LANGUAGE sql
RETURN ARRAY(SELECT casework.face(track, n, picture_of(person), embedding_of(person, start + n),
                                  start + 4 * (n - 1), box '(10,10),(74,74)')
             FROM generate_series(1, 2) n);

-- Two reviewers give one verdict on all their tickets. It tells how many each had.
CREATE PROCEDURE judge(verdict text, INOUT tickets bigint[] DEFAULT NULL) LANGUAGE plpgsql AS $$
DECLARE
    reviewed bigint;
BEGIN
    FOR reviewer IN 1..2 LOOP
        EXECUTE 'SET LOCAL SESSION AUTHORIZATION regress_reviewer_' || reviewer;
        PERFORM casework.review(ticket, verdict) FROM casework.review_queue;
        GET DIAGNOSTICS reviewed = ROW_COUNT;
        tickets := tickets || reviewed;
    END LOOP;
END $$;

\o /dev/null
SET SESSION AUTHORIZATION regress_manager_1;
SELECT casework.open_case('theft');
SELECT casework.assign('theft', 'regress_' || person, duty)
FROM (VALUES ('investigator_1', 'investigator'), ('reviewer_1', 'reviewer'),
             ('reviewer_2', 'reviewer'), ('reviewer_3', 'reviewer'),
             ('auditor_1', 'auditor'), ('reader_1', 'reader')) staff (person, duty);
SET SESSION AUTHORIZATION regress_investigator_1;
SELECT casework.add_tracks('theft', 'gate.mp4',
    walk('gate/1', 1, 0) || walk('gate/2', 2, 2) || walk('gate/3', 3, 20) || walk('gate/4', 1, 60));
SELECT casework.add_tracks('theft', 'shop.mp4', walk('shop/1', 1, 10) || walk('shop/2', 2, 12) || walk('shop/3', 4, 16));
SELECT casework.describe_source('theft', 'gate.mp4', 'G1', 'North gate', '2024-07-01 12:00', 'Europe/Berlin',
                                '-90 seconds', '{"indoors": false}');
SELECT casework.describe_source('theft', 'shop.mp4', 'S1', 'Shop', '2024-07-01 09:00', 'UTC');
RESET SESSION AUTHORIZATION;
SELECT casework.open_case('other', '{"note": "secret"}');
SELECT casework.add_tracks('other', 'secret.mp4', walk('secret/1', 1, 30) || walk('secret/2', 2, 40));
\o
\set ECHO all
