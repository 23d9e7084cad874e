-- Persons, and the cases that may search a reference gallery. The rules of 05-tables.sql hold here too.

CREATE TABLE persons (
    person_id text PRIMARY KEY,
    case_id integer NOT NULL,
    label text NOT NULL,
    metadata jsonb,
    added_at timestamptz NOT NULL DEFAULT now(),
    merged_ids text[] NOT NULL DEFAULT '{}', -- the log's details about these are erased with this person
    UNIQUE (case_id, label)
);
COMMENT ON TABLE persons IS 'the lasting records of the people in a case or a reference gallery';

-- What reviewers have confirmed is not stored here, but read from their verdicts: see 38-links.sql.
CREATE TABLE person_tracks (
    person_id text,
    track_id bigint,
    case_id integer NOT NULL,
    link text NOT NULL CHECK (link IN ('suggested', 'investigator', 'rejected')),
    place integer, -- the order in which investigators linked the person's tracks
    PRIMARY KEY (person_id, track_id)
);
CREATE INDEX ON person_tracks (track_id);
CREATE INDEX ON person_tracks (case_id, link);
COMMENT ON TABLE person_tracks IS 'the tracks that grouping or an investigator has given to a person, or taken away';

CREATE TABLE gallery_grants (
    case_id integer, -- the gallery
    granted_id integer,
    active boolean NOT NULL, -- a revoked grant stays, since the case keeps its saved results
    PRIMARY KEY (case_id, granted_id)
);
COMMENT ON TABLE gallery_grants IS 'the cases that may search a reference gallery, or once could';

