-- Cases and their material. Serial numbers are never shown to users.
--
-- There are no foreign keys: a parallel restore loads an extension's tables in any order, and an
-- open erasure would block searches. Every change goes through a function that locks the case.
--
-- A dump of 0.1.0 loads into these tables by column name, so columns are only ever added. The log's
-- digests cover whole rows of the log and its records, so those tables never change.

CREATE TABLE cases (
    case_id serial PRIMARY KEY,
    name text NOT NULL UNIQUE,
    state text NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'closed', 'erased')),
    kind text CHECK (kind IN ('image', 'embedding')), -- what it is searched by, once it has tracks
    tracks integer NOT NULL DEFAULT 0,
    opened_at timestamptz NOT NULL DEFAULT now(),
    metadata jsonb,
    hold text,
    keep_until timestamptz,
    method text, -- NULL beside a kind marks a case of 0.1.0: see adopt_case
    model text,
    dimensions integer,
    codebook text,
    trained_tracks bigint -- NULL unless the codebook has learned from this case's pixels
);
COMMENT ON TABLE cases IS 'cases; every change to a case''s material locks its row';

CREATE TABLE members (
    member name, -- as the login was called then
    case_id integer,
    duty text,
    login login NOT NULL,
    active boolean NOT NULL DEFAULT true,
    assigned_at timestamptz DEFAULT clock_timestamp(),
    PRIMARY KEY (member, case_id, duty, assigned_at)
);
COMMENT ON TABLE members IS 'who has, or once had, which duty in a case';

-- A new case is nobody's yet, so the policy own_cases of 90-policies.sql would not let it in.
CREATE POLICY opening ON cases FOR INSERT TO facevw_casework WITH CHECK (true);
CREATE POLICY opening ON members FOR INSERT TO facevw_casework
WITH CHECK (member = session_user AND duty = 'manager');

CREATE TABLE galleries (
    kind text PRIMARY KEY,
    codebook text,
    model text,
    trained_tracks bigint -- NULL if an administrator chose the codebook; otherwise 0.1.0 trained it
);
COMMENT ON TABLE galleries IS 'the codebook that new cases of one kind take, instead of one of their own';

CREATE TABLE sources (
    source_id bigserial PRIMARY KEY,
    case_id integer NOT NULL,
    name text NOT NULL,
    sha256 bytea,
    examinations jsonb NOT NULL DEFAULT '[]', -- what was looked at, each time
    camera text,
    location text,
    recording_start timestamp, -- by the camera's clock
    time_zone text,
    clock_correction interval NOT NULL DEFAULT '0',
    started_at timestamptz, -- the true time: see true_start
    metadata jsonb,
    hold text,
    keep_until timestamptz,
    utc_offset interval, -- if the recording start was given with one, which then counts instead of the zone
    correction_basis text,
    UNIQUE (case_id, name)
);
COMMENT ON TABLE sources IS 'videos, photos and folders of crops';

-- 10-core-types.sql adds the columns that have the core's types.
CREATE TABLE tracks (
    track_id bigserial PRIMARY KEY,
    case_id integer NOT NULL,
    source_id bigint NOT NULL,
    frame_id bigint, -- the frame that is shown
    revision bigint, -- a new number from track_id's sequence, if its frames have changed
    start_seconds float8,
    end_seconds float8,
    added_at timestamptz NOT NULL DEFAULT now(),
    frames integer,
    kind text NOT NULL,
    name text COLLATE "C" NOT NULL,
    metadata jsonb,
    hold text,
    keep_until timestamptz,
    words integer[],
    UNIQUE (case_id, name)
);
CREATE INDEX ON tracks (source_id, start_seconds);
COMMENT ON TABLE tracks IS 'tracks, with their words and signatures';

CREATE TABLE frames (
    frame_id bigserial PRIMARY KEY,
    track_id bigint NOT NULL,
    case_id integer NOT NULL,
    frame integer NOT NULL,
    seconds float8,
    start_seconds float8, -- the part of the track that it stands for
    end_seconds float8,
    box box,
    file text,
    fingerprint bytea NOT NULL, -- recognises it when it is added again
    image_sha256 bytea,
    embedding real[],
    image bytea,
    confidence real,
    stream integer NOT NULL DEFAULT 1,
    quality real,
    yaw real,
    moved_model text, -- these two are set while the case moves to another model
    moved_embedding real[],
    UNIQUE (case_id, fingerprint),
    UNIQUE (track_id, frame)
);
ALTER TABLE frames ALTER image SET STORAGE EXTERNAL;
COMMENT ON TABLE frames IS 'face crops and embeddings';

CREATE TABLE separations (
    case_id integer NOT NULL,
    track_id bigint,
    other_id bigint,
    PRIMARY KEY (track_id, other_id)
);
COMMENT ON TABLE separations IS 'pairs of tracks that a person has found to differ';

CREATE TABLE watches (
    watch_id bigserial PRIMARY KEY,
    case_id integer NOT NULL,
    name text NOT NULL,
    authorisation text NOT NULL,
    track_id bigint,
    embeddings real[],
    image bytea,
    person_id text,
    min_likeness float8,
    embedding real[], -- this and the width spare each arrival the work of encoding a photo
    width integer,
    UNIQUE (case_id, name)
);
COMMENT ON TABLE watches IS 'the probes on each case''s watch list';

-- The log, and the records that it vouches for. A record can be erased: the log holds only its
-- digest, which the salt keeps from confirming a guess.

CREATE TABLE log (
    entry text PRIMARY KEY,
    case_id integer NOT NULL,
    started_at timestamptz NOT NULL,
    ended_at timestamptz NOT NULL,
    actor text NOT NULL,
    action text NOT NULL,
    purpose text,
    authorisation text,
    summary jsonb,
    records bytea[] NOT NULL,
    erased bytea[], -- the digests of records, and the numbers of shown frames
    parents bytea[] NOT NULL,
    digest bytea NOT NULL
);
COMMENT ON TABLE log IS 'the append-only log; each entry''s digest covers those of its parents';

CREATE TABLE tips (
    case_id integer,
    digest bytea,
    PRIMARY KEY (case_id, digest)
);
COMMENT ON TABLE tips IS 'the newest entries of each case''s log';

CREATE TABLE particulars (
    entry text PRIMARY KEY,
    case_id integer NOT NULL,
    details jsonb,
    image bytea,
    embeddings real[],
    source_id bigint, -- it is erased with this source, this frame or any of these tracks
    frame_id bigint,
    track_ids bigint[],
    watch_id bigint,
    last_revision bigint, -- how far the watch was checked
    salt uuid NOT NULL
);
ALTER TABLE particulars ALTER image SET STORAGE EXTERNAL;
CREATE INDEX ON particulars (case_id, watch_id);
COMMENT ON TABLE particulars IS 'record: the probe, the filters and the names of a log entry';

CREATE TABLE named_sources (
    entry text,
    place integer,
    case_id integer NOT NULL,
    source_id bigint NOT NULL,
    source text NOT NULL,
    salt uuid NOT NULL DEFAULT gen_random_uuid(),
    PRIMARY KEY (entry, place)
);
COMMENT ON TABLE named_sources IS 'record: a source in a question''s filter, which is erased with the source';

CREATE TABLE results (
    entry text,
    place integer,
    case_id integer NOT NULL,
    track_id bigint NOT NULL,
    frame_id bigint NOT NULL,
    person integer,
    track text NOT NULL,
    source text NOT NULL,
    source_sha256 bytea,
    camera text,
    location text,
    time_zone text,
    seen_at timestamptz,
    start_seconds float8,
    end_seconds float8,
    face_pixels integer,
    hits integer,
    similarity real,
    likeness real,
    fpir float8,
    regions integer[], -- pairs of region and hits
    image_sha256 bytea,
    salt uuid NOT NULL DEFAULT gen_random_uuid(),
    PRIMARY KEY (entry, place)
);
COMMENT ON TABLE results IS 'record: a candidate as it was returned';

CREATE TABLE reviews (
    ticket text PRIMARY KEY,
    case_id integer NOT NULL,
    search text NOT NULL,
    place integer NOT NULL,
    shows_all boolean NOT NULL DEFAULT false, -- 0.1.0 showed only one frame of a track, and kept no shown_frames
    UNIQUE (search, place)
);
COMMENT ON TABLE reviews IS 'candidates sent for review, under a ticket that hides their place';

CREATE TABLE verdicts (
    entry text NOT NULL,
    case_id integer NOT NULL,
    search text,
    place integer,
    seat integer CHECK (seat IN (1, 2)),
    reviewer text NOT NULL,
    verdict text NOT NULL,
    note text,
    given_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    salt uuid NOT NULL DEFAULT gen_random_uuid(),
    PRIMARY KEY (search, place, seat),
    UNIQUE (search, place, reviewer)
);
COMMENT ON TABLE verdicts IS 'record: one reviewer''s verdict on one candidate';

CREATE TYPE casework.candidate AS (
    search text, place integer, person integer, track text, source text, camera text, location text,
    seen_at timestamptz, start_seconds float8, end_seconds float8, face_pixels integer,
    hits integer, similarity real, likeness real, fpir float8, min_likeness float8, expected_strangers float8
);
COMMENT ON TYPE casework.candidate IS 'a row of an answer: a track for a person to review';

CREATE TYPE casework.frame AS (
    track text, frame integer, image bytea, embedding real[], seconds float8, box box, file text,
    track_start float8, track_end float8
);
COMMENT ON TYPE casework.frame IS 'a face to be added; casework.face makes one';

