-- Cameras, and the type in which a user gives the reading of a camera's clock.

CREATE TABLE cameras (
    case_id integer,
    name text,
    location text,
    time_zone text,
    clock_correction interval,
    correction_basis text,
    PRIMARY KEY (case_id, name)
);
COMMENT ON TABLE cameras IS 'what was said of a camera; each of its sources has a copy';

-- An argument of the type timestamp would drop an offset unseen, and one of text would refuse a timestamp.
CREATE TYPE clock_reading;
CREATE FUNCTION clock_reading_in(cstring) RETURNS clock_reading AS 'textin' LANGUAGE internal IMMUTABLE STRICT;
CREATE FUNCTION clock_reading_out(clock_reading) RETURNS cstring AS 'textout' LANGUAGE internal IMMUTABLE STRICT;
CREATE FUNCTION clock_reading_recv(internal) RETURNS clock_reading AS 'textrecv' LANGUAGE internal STABLE STRICT;
CREATE FUNCTION clock_reading_send(clock_reading) RETURNS bytea AS 'textsend' LANGUAGE internal STABLE STRICT;
CREATE TYPE clock_reading (INPUT = clock_reading_in, OUTPUT = clock_reading_out, RECEIVE = clock_reading_recv,
                           SEND = clock_reading_send, LIKE = text);
CREATE CAST (text AS clock_reading) WITH INOUT AS IMPLICIT;
CREATE CAST (varchar AS clock_reading) WITH INOUT AS IMPLICIT;
CREATE CAST (date AS clock_reading) WITH INOUT AS IMPLICIT;
CREATE CAST (timestamp AS clock_reading) WITH INOUT AS IMPLICIT;
CREATE CAST (timestamptz AS clock_reading) WITH INOUT AS IMPLICIT;
COMMENT ON TYPE clock_reading IS 'a date and time as it was written, with or without an offset';
COMMENT ON FUNCTION clock_reading_in IS 'I/O';
COMMENT ON FUNCTION clock_reading_out IS 'I/O';
COMMENT ON FUNCTION clock_reading_recv IS 'I/O';
COMMENT ON FUNCTION clock_reading_send IS 'I/O';
COMMENT ON CAST (text AS clock_reading) IS 'the same text';
COMMENT ON CAST (varchar AS clock_reading) IS 'the same text';
COMMENT ON CAST (date AS clock_reading) IS 'the start of the day';
COMMENT ON CAST (timestamp AS clock_reading) IS 'a reading without an offset';
COMMENT ON CAST (timestamptz AS clock_reading) IS 'a reading with the session''s offset';

