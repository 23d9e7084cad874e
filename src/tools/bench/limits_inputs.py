"""The database on which bench_limits.py works: drawn faces, codebooks and very large values."""

import io
import os
import struct
import subprocess
from pathlib import Path

import numpy as np
from PIL import Image

from harness import Connection, load_crops

SCHEMA = """
CREATE TABLE blobs (name text PRIMARY KEY, bytes bytea);
ALTER TABLE blobs ALTER bytes SET STORAGE EXTERNAL;
CREATE FUNCTION blob(wanted text) RETURNS bytea LANGUAGE sql STABLE
RETURN (SELECT bytes FROM blobs WHERE name = wanted);
CREATE FUNCTION sift(name text) RETURNS facesift LANGUAGE sql STABLE
RETURN blob(name)::text::facesift;

CREATE FUNCTION images(count bigint) RETURNS SETOF bytea LANGUAGE sql STABLE
BEGIN ATOMIC
    SELECT image FROM (SELECT image, generate_series(1, count / 400 + 1) FROM frames) f LIMIT count;
END;
CREATE FUNCTION words(first integer, count integer) RETURNS integer[] LANGUAGE sql IMMUTABLE
RETURN -1 || ARRAY(SELECT generate_series(first, first + count - 1));

CREATE TABLE shots AS
SELECT n AS track, n / 2 AS person,
       ARRAY(SELECT hashint4(n / 2 * 64 + i) / 1e9 + hashint4(-n * 64 - i) / 3e9
             FROM generate_series(1, 32) i)::real[] AS embedding
FROM generate_series(0, 20000) n;
CREATE INDEX ON shots (track);
CREATE FUNCTION shots(count integer) RETURNS text LANGUAGE sql
RETURN 'SELECT * FROM shots WHERE track < ' || count;

SELECT facevw_train('whitened', 'SELECT track, image FROM frames LIMIT 40');
SELECT facevw_train('lbp', 'TABLE frames', method => 'lbp');
SELECT facevw_train('embedding', shots(1000));
CREATE TABLE tracks AS
SELECT track, facevw_words('embedding', embedding) AS words FROM shots WHERE track < 2000;
CREATE INDEX ON tracks USING gin (words facevw_ops);
ANALYZE;
"""

# Rows of 16 words from a vocabulary of 16,000.
GALLERY = """
CREATE TABLE rows_{0} AS
SELECT n AS track, -1 || ARRAY(SELECT i * 1000 + abs(hashint4(n * 16 + i) % 1000)
                               FROM generate_series(0, 15) i) AS words
FROM generate_series(1, {0}) n;
CREATE INDEX ON rows_{0} USING gin (words facevw_ops);
ANALYZE rows_{0};
"""

STORE_CODEBOOK = """
INSERT INTO facevw_codebook_store
SELECT 'largest', -(('x' || encode(digest, 'hex'))::bit(32)::integer & 2147483647), digest, model,
       'intensity', %(words)s, 1, false, -1, 0, %(words)s, now()
FROM (SELECT %(model)b::bytea AS model OFFSET 0) m, sha256(model) digest
"""


def picture(megapixels: float, kind: str, **options: object) -> bytes:
    """Grey ripples, six to five."""
    width = int((megapixels * 1.2e6) ** 0.5)
    height = int(megapixels * 1e6) // width
    across, down = (60 + 60 * np.sin(np.arange(side) * 40 / side) for side in (width, height))
    file = io.BytesIO()
    Image.fromarray(np.add.outer(down.astype(np.uint8), across.astype(np.uint8))).save(
        file, kind, **options
    )
    return file.getvalue()


def slowest_jpeg(side: int) -> bytes:
    """448 arithmetic-coded scans, which need no data."""

    def segment(marker: int, content: bytes) -> bytes:
        return struct.pack(">BBH", 0xFF, marker, 2 + len(content)) + content

    file = b"\xff\xd8" + segment(0xDB, b"\0" + b"\1" * 64)
    file += segment(0xCA, struct.pack(">BHH4B", 8, side, side, 1, 1, 0x11, 0))
    for bit in reversed(range(7)):
        for frequency in range(64):
            file += segment(0xDA, bytes([1, 1, 0, frequency, frequency, (bit + 1) % 7 << 4 | bit]))
    return file + b"\xff\xd9"


def fill(connection: Connection, megapixels: float, rows: int, codebook_words: int) -> None:
    """The sizes are the largest that the benchmark uses."""
    folder = Path(os.environ["FACEVW_SANDBOX"]) / "limits"
    subprocess.run(["build/bin/draw-faces", str(folder), "50", "2", "4"], check=True)
    load_crops(connection, folder, "frames")
    connection.execute(SCHEMA + GALLERY.format(rows // 10) + GALLERY.format(rows))

    random = np.random.default_rng(0)
    turned = Image.Exif()
    turned[0x0112] = 6
    noise = io.BytesIO()
    Image.fromarray(random.integers(0, 256, (160, 160), np.uint8)).save(noise, "png")
    blobs = {
        "turned": picture(megapixels, "jpeg", exif=turned),
        "slowest": slowest_jpeg(10_950),
        "oversized": slowest_jpeg(30_000),
        "noise": noise.getvalue(),
        "keypoints": struct.pack("<4i", 1, 64, 64, 1024) + random.bytes(136 * 1024),
        "nn": struct.pack("<BBH", 1, 1, 10_000) + random.bytes(960 * 10_000),
    }
    for size in (megapixels / 10, megapixels):
        blobs[f"jpeg {size * 1e6:.0f}"] = picture(size, "jpeg")
        blobs[f"png {size * 1e6:.0f}"] = picture(size, "png", compress_level=1)
    for blob in blobs.items():
        connection.execute("INSERT INTO blobs VALUES (%s, %b)", blob)

    # Training one so large would take hours.
    model = struct.pack("<6i", 1, 3, 0, 1, 0, codebook_words) + random.bytes(4096 * codebook_words)
    connection.execute(STORE_CODEBOOK, {"words": codebook_words, "model": model})
