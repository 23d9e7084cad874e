"""Usage: small_models.py FOLDER

Writes recognisers for the tests, each with a descriptor. They take 112 x 112 pixels, like ArcFace.
"colours" gives the mean colours of a grid of 8 x 8. The others are faulty.
"""

import hashlib
import os
import sys
from collections.abc import Callable
from pathlib import Path

sys.path.append(f"{os.environ['FACEVW_PROJECT']}/src/tools/models")
from onnx_graph import Graph  # noqa: E402

DESCRIPTOR = """\
file = {name}.onnx
sha256 = {digest}
licence = for tests
size = 112
channels = rgb
mean = 127.5
deviation = 127.5
alignment = arcface
dimensions = 192
thresholds = 0.5 0.9
"""


def times(graph: Graph, value: str, factor: float) -> str:
    return graph.node("Mul", value, graph.floats([factor]))


def plus(graph: Graph, value: str, term: float) -> str:
    return graph.node("Add", value, graph.floats([term]))


def nan_in_the_dark(graph: Graph, grid: str) -> str:
    root = graph.node("Sqrt", plus(graph, graph.node("ReduceMean", grid), 0.5))
    return graph.node("Mul", grid, root)


ENDINGS: dict[str, Callable[[Graph, str], str]] = {
    "colours": lambda graph, grid: grid,
    "nan": lambda graph, grid: graph.node("Sqrt", plus(graph, grid, -2)),
    "constant": lambda graph, grid: plus(graph, times(graph, grid, 0), 1),
    "zero": lambda graph, grid: times(graph, grid, 0),
    "dark": nan_in_the_dark,
}


def main(folder: Path) -> None:
    folder.mkdir()
    for name, ending in ENDINGS.items():
        graph = Graph(["batch", 3, 112, 112])
        grid = graph.node("AveragePool", graph.input, kernel_shape=[14, 14], strides=[14, 14])
        content = graph.file({ending(graph, graph.node("Flatten", grid)): ["batch", 192]})
        (folder / f"{name}.onnx").write_bytes(content)
        digest = hashlib.sha256(content).hexdigest()
        (folder / f"{name}.model").write_text(DESCRIPTOR.format(name=name, digest=digest))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
