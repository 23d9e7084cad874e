-- What reviewers saw and said, beyond their verdicts. These are records of the log, so they never change.

CREATE TABLE shown_frames (
    entry text NOT NULL,
    case_id integer NOT NULL,
    ticket text,
    is_probe boolean,
    frame_id bigint,
    salt uuid NOT NULL DEFAULT gen_random_uuid(),
    PRIMARY KEY (ticket, is_probe, frame_id)
);
CREATE INDEX ON shown_frames (frame_id);
CREATE INDEX ON shown_frames (case_id);
CREATE INDEX reviews_of_one_frame ON reviews (case_id) WHERE NOT shows_all;
COMMENT ON TABLE shown_frames IS 'record: a frame that a ticket shows its reviewers';

CREATE TABLE observations (
    entry text PRIMARY KEY,
    case_id integer NOT NULL,
    search text NOT NULL,
    place integer NOT NULL,
    reviewer text NOT NULL,
    feature text NOT NULL,
    observation text NOT NULL,
    given_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    salt uuid NOT NULL DEFAULT gen_random_uuid()
);
CREATE INDEX ON observations (case_id, search, place);
COMMENT ON TABLE observations IS 'record: what a reviewer has noted of one feature of two faces';

-- The same columns give a verdict the same digest after it has moved here.
CREATE TABLE withdrawn_verdicts (LIKE verdicts, PRIMARY KEY (entry));
CREATE INDEX ON withdrawn_verdicts (case_id, search, place);
COMMENT ON TABLE withdrawn_verdicts IS 'record: a verdict that its reviewer has amended';

