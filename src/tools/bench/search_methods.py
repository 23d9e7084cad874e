"""The ways to find a probe's best ten tracks that the search benchmark compares."""

import re
from dataclasses import dataclass

ORDERED = (
    "SELECT facevw_rank(words, '{probe}') FROM tracks WHERE words @@ '{probe}'::facequery{filter}"
    " ORDER BY words <#> '{probe}' LIMIT 10"
)


@dataclass(frozen=True)
class Method:
    """The query has {probe} for a probe's array and {words} for the same without its tag."""

    name: str
    query: str
    plan_node: str  # must be in the plan, or the time is not this method's
    disabled: tuple[str, ...] = ()
    prepare: tuple[str, ...] = ()
    max_tracks: int | None = None
    is_filtered: bool = False

    def query_for(self, probe: str) -> str:
        return self.query.format(probe=probe, words=re.sub(r"-\d+,", "", probe))


def filtered(name: str, condition: str, plan_node: str = "FacevwScan") -> Method:
    """There are 1,000 cameras, which have nothing to do with the words."""
    query = ORDERED.replace("{filter}", f" AND {condition}")
    return Method(name, query, plan_node, is_filtered=True)


SCAN = Method("FacevwScan", ORDERED.replace("{filter}", ""), "FacevwScan")
WITH_TIE_BREAK = Method(
    "FacevwScan, with ties ordered by id", SCAN.query.replace(" LIMIT", ", id LIMIT"), "FacevwScan"
)
FILTERED = [
    filtered("FacevwScan, filter that passes 10 %", "camera < 100"),
    filtered("FacevwScan, filter that passes 1 %", "camera < 10"),
    filtered("The same with a B-tree, in the planner's plan", "indexed_camera < 10", "Limit"),
]

# These two rank each row once: the bitmap scan needs no recheck.
SEQUENTIAL = Method(
    "Sequential scan",
    "SELECT facevw_rank(words, '{probe}') FROM tracks ORDER BY 1 DESC LIMIT 10",
    "Seq Scan",
    disabled=("facevw.enable_scan",),
)
PLAIN_GIN = Method(
    "Plain GIN plan",
    "SELECT facevw_rank(words, '{probe}') FROM tracks WHERE words @@ '{probe}'::facequery"
    " ORDER BY 1 DESC LIMIT 10",
    "Bitmap Index Scan",
    disabled=("facevw.enable_scan", "enable_seqscan"),
)

POSTINGS_TABLE = Method(
    "Postings table",
    "SELECT count(*) FROM postings WHERE word = ANY ('{words}') GROUP BY id"
    " ORDER BY 1 DESC LIMIT 10",
    "Index Only Scan",
    disabled=("enable_seqscan", "enable_bitmapscan"),
    prepare=(
        "CREATE UNLOGGED TABLE postings AS SELECT unnest(words[2:]) AS word, id FROM tracks",
        "CREATE INDEX ON postings (word, id)",
        "VACUUM ANALYZE postings",
    ),
    max_tracks=100_000,
)

# RUM ranks by a measure of its own. It gets the words without the tag, which every row shares.
# It lives in a schema of its own, because its <=> and facevw's both accept integer[].
RUM = Method(
    "RUM",
    "SELECT id FROM untagged WHERE words && '{words}'"
    " ORDER BY words OPERATOR(rum.<=>) '{words}' LIMIT 10",
    "Index Scan using untagged",
    disabled=("enable_seqscan", "enable_bitmapscan"),
    prepare=(
        "CREATE SCHEMA rum",
        "CREATE EXTENSION rum SCHEMA rum",
        "CREATE TABLE untagged AS SELECT id, words[2:] AS words FROM tracks",
        "CREATE INDEX ON untagged USING rum (words rum.rum_anyarray_ops)",
        "VACUUM ANALYZE untagged",
    ),
    max_tracks=100_000,
)

OWN = [SCAN, WITH_TIE_BREAK, *FILTERED]
PEERS = [SEQUENTIAL, PLAIN_GIN, POSTINGS_TABLE, RUM]
