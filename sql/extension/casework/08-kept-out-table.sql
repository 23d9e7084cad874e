-- The log names the files that were erased whole. This table covers the other erasures.

CREATE TABLE kept_out (
    case_id integer,
    sha256 bytea, -- of a file that has lost a track, or of an erased crop that came from no such file
    admission bytea NOT NULL, -- what casework.admit_source takes: the file's hash, or one for crops erased together
    PRIMARY KEY (case_id, sha256)
);
COMMENT ON TABLE kept_out IS 'files and crops that would bring an erased track back';

