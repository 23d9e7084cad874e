-- Makes any folder of crops searchable, and holds one image back as the probe.
CREATE EXTENSION facevw;

-- Loose photos may show anyone, and a single track would leave nothing to rank.
WITH loose AS (
    UPDATE frames SET track = source, frame = 1
    WHERE source NOT LIKE '%/%' OR (SELECT count(DISTINCT track) = 1 FROM frames)
    RETURNING track)
SELECT count(*) > 1 AS has_loose_photos FROM loose \gset

\if :has_loose_photos
    \echo 'The demo makes a track of each loose photo, as --stills does.'
\endif

CREATE TABLE probe (LIKE frames);

-- Where it can, the probe leaves other frames of its track to be found.
WITH held_back AS (
    DELETE FROM frames
    WHERE source = (
        SELECT source FROM frames
        WHERE (facevw_inspect(image)).usable
        ORDER BY frame = 2 DESC, source
        LIMIT 1)
    RETURNING *)
INSERT INTO probe SELECT * FROM held_back;
