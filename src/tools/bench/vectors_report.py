"""The tables and the plot of the benchmark beside pgvector."""

from collections.abc import Iterable
from dataclasses import dataclass

from matplotlib.figure import Figure

from harness import OUTPUT, print_table, three_digits

FACEVW = "facevw_search"
WITH_BTREE = "facevw_search, B-tree on the filter"
EXACT = "pgvector exact"
HNSW = "pgvector HNSW"


@dataclass(frozen=True)
class Build:
    name: str
    step: str
    cpu_seconds: float
    seconds: float
    size: int


@dataclass(frozen=True)
class Outcome:
    name: str
    setting: str
    milliseconds: float
    recall: float
    mean_precision: float


@dataclass(frozen=True)
class Result:
    tracks: int
    real: int
    builds: list[Build]
    unfiltered: list[Outcome]
    filtered: list[Outcome]

    @property
    def title(self) -> str:
        return f"{self.tracks:,} tracks, {self.tracks - self.real:,} synthetic"


def fastest(name: str, outcomes: Iterable[Outcome]) -> Outcome | None:
    own = [outcome for outcome in outcomes if outcome.name == name]
    return min(own, key=lambda outcome: outcome.milliseconds) if own else None


def speed_up(peer: Outcome | None, ours: Outcome | None) -> str:
    if not ours or not peer:
        return f"not reached by {'the peer' if ours else FACEVW}"
    settings = ", ".join(outcome.setting for outcome in (ours, peer) if outcome.setting)
    return f"{three_digits(peer.milliseconds / ours.milliseconds)} × ({settings})"


def speed_ups(result: Result) -> dict[str, str]:
    """Each side has its fastest setting that is accurate enough."""
    exact = result.unfiltered[0]
    accurate = [o for o in result.unfiltered if o.mean_precision >= 0.99 * exact.mean_precision]
    ours = fastest(FACEVW, accurate)
    cells = {
        "Exact scan, at 99 % of its mAP": speed_up(exact, ours),
        "HNSW, both at 99 % of the exact mAP": speed_up(fastest(HNSW, accurate), ours),
    }
    for name in (FACEVW, WITH_BTREE):
        for peer in (outcome for outcome in result.filtered if outcome.name == HNSW):
            ours = fastest(name, (o for o in result.filtered if o.recall >= peer.recall))
            row = f"Iterative HNSW, {peer.setting}, 1 % filter, at no lower recall: {name}"
            cells[row] = speed_up(peer, ours)
    peer_build, own_build = (
        sum(build.cpu_seconds for build in result.builds if build.name == name)
        for name in (HNSW, FACEVW)
    )
    cells["HNSW's build"] = f"{three_digits(peer_build / own_build)} ×"
    return cells


def print_outcomes(title: str, results: list[Result], filtered: bool) -> None:
    def cell(outcome: Outcome) -> str:
        precision = "" if filtered else f" / {outcome.mean_precision:.3f}"
        return f"{three_digits(outcome.milliseconds)} / {outcome.recall:.3f}{precision}"

    rows = zip(*(result.filtered if filtered else result.unfiltered for result in results))
    print_table(
        title,
        ["Method", "Setting", *(result.title for result in results)],
        ([row[0].name, row[0].setting, *map(cell, row)] for row in rows),
    )


def plot(results: list[Result]) -> None:
    figure = Figure(figsize=(4.5 * len(results) + 3, 7), layout="constrained")
    panels = figure.subplots(2, len(results), squeeze=False)
    for result, above, below in zip(results, *panels):
        for name in dict.fromkeys(outcome.name for outcome in result.filtered):
            own = [outcome for outcome in result.unfiltered if outcome.name == name]
            above.semilogx([o.milliseconds for o in own], [o.mean_precision for o in own], "o-")
            own = [outcome for outcome in result.filtered if outcome.name == name]
            below.semilogx([o.milliseconds for o in own], [o.recall for o in own], "o-", label=name)
        above.set(title=result.title, ylabel="mAP at ten")
        below.set(title="With a filter that passes 1 %", ylabel="Recall", xlabel="Milliseconds")
    for panel in panels.flat:
        panel.grid(alpha=0.3)
    panels[1, -1].legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    figure.savefig(OUTPUT / "vectors.svg")
    print(f"The plot is {OUTPUT / 'vectors.svg'}.\n")


def report(results: list[Result]) -> None:
    titles = [result.title for result in results]
    print_outcomes("Best ten: ms / recall / mAP at ten", results, filtered=False)
    print_outcomes("Best ten, with a filter that passes 1 %: ms / recall", results, filtered=True)
    print_table(
        "Building: CPU seconds / elapsed seconds / MB",
        ["Method", "Step", *titles],
        (
            [row[0].name, row[0].step]
            + [f"{b.cpu_seconds:.1f} / {b.seconds:.1f} / {b.size / 2**20:,.0f}" for b in row]
            for row in zip(*(result.builds for result in results))
        ),
    )
    columns = [speed_ups(result) for result in results]
    print_table(
        "How many times faster facevw is",
        ["Than", *titles],
        ([peer, *(column[peer] for column in columns)] for peer in columns[0]),
    )
    plot(results)
