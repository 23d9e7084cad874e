"""Usage: yunet_to_onnx.py LIBRARY OUTPUT

Writes the YuNet detector (Wu, Peng and Yu, 2023) as an ONNX file. Its makers' package "yuface"
holds the weights as named arrays in libfacedetection.so, which is only read and never run.

The network takes BGR planes whose sides are multiples of 32. It gives a grid for each of the
strides 8, 16 and 32, with 16 planes: two scores, four for a box and ten for five landmarks.
"""

import struct
import sys
from pathlib import Path

from onnx_graph import Graph

HEADS = ["cls", "obj", "bbox", "kps"]
ELF_DYNAMIC_SYMBOLS, ELF_OBJECT = 11, 1


def arrays_in(library: bytes) -> dict[str, list[float]]:
    """The data that a 64-bit ELF library exports, as floats."""
    table, entry_size, count = struct.unpack_from("<40xQ10xHH", library)
    # Each has a type, an address, an offset in the file, a size, and a linked section.
    sections = [
        struct.unpack_from("<4xI8xQQQI", library, table + i * entry_size) for i in range(count)
    ]
    _, _, start, length, names = next(s for s in sections if s[0] == ELF_DYNAMIC_SYMBOLS)
    arrays = {}
    for name, kind, section, address, size in struct.iter_unpack(
        "<IBxHQQ", library[start:start + length]
    ):
        if kind & 15 == ELF_OBJECT and section > 0:
            name += sections[names][2]
            offset = address - sections[section][1] + sections[section][2]
            values = struct.unpack_from(f"<{size // 4}f", library, offset)
            arrays[library[name:library.index(0, name)].decode()] = list(values)
    return arrays


class YuNet(Graph):
    def __init__(self, arrays: dict[str, list[float]]) -> None:
        super().__init__([1, 3, "height", "width"])
        self.arrays = arrays

    def first_layer(self) -> str:
        """The library keeps 32 values a filter, of which 27 are used, with the colours last."""
        stored = self.arrays["backbone__model0_pw_weight"]
        weights = [
            stored[32 * out + 3 * place + colour]
            for out in range(16) for colour in range(3) for place in range(9)
        ]
        bias = self.floats(self.arrays["backbone__model0_pw_bias"])
        filters = self.floats(weights, 16, 3, 3, 3)
        return self.node(
            "Relu", self.node("Conv", self.input, filters, bias, strides=[2, 2], pads=[1] * 4)
        )

    def separable(self, source: str, *names: str) -> str:
        """A 1 x 1 convolution, then 3 x 3 on each plane. Several layers run as one."""
        mix, mix_bias, bias = (
            [value for name in names for value in self.arrays[f"{name}_{part}"]]
            for part in ("pw_weight", "pw_bias", "dw_bias")
        )
        planes = len(bias)
        filters: list[float] = []
        for name in names:
            stored = self.arrays[f"{name}_dw_weight"]
            own_planes = len(stored) // 9
            for plane in range(own_planes):
                filters += stored[plane::own_planes]
        mixed = self.node(
            "Conv", source, self.floats(mix, planes, len(mix) // planes, 1, 1),
            self.floats(mix_bias),
        )
        return self.node(
            "Conv", mixed, self.floats(filters, planes, 1, 3, 3), self.floats(bias),
            group=planes, pads=[1] * 4,
        )

    def unit(self, source: str, name: str) -> str:
        return self.node("Relu", self.separable(source, name))

    def stage(self, source: str, number: int) -> str:
        name = f"backbone__model{number}_dp"
        return self.unit(self.unit(source, f"{name}1"), f"{name}2")

    def halved(self, source: str) -> str:
        return self.node("MaxPool", source, kernel_shape=[2, 2], strides=[2, 2])

    def doubled(self, source: str) -> str:
        return self.node("Resize", source, "", self.floats([1, 1, 2, 2]))

    def grids(self) -> list[str]:
        stem = self.halved(self.unit(self.first_layer(), "backbone__model0_dp"))
        levels = [self.stage(self.stage(stem, 1), 2)]
        for number in (3, 4, 5):
            levels.append(self.stage(self.halved(levels[-1]), number))

        # Each level takes in what the coarser one saw.
        grids: list[str] = []
        coarser = None
        for level in (2, 1, 0):
            seen = levels[level + 1]
            if coarser is not None:
                seen = self.node("Add", seen, self.doubled(coarser))
            coarser = self.unit(seen, f"neck__lateral_convs__{level}")
            heads = (f"bbox_head__multi_level_{head}__{level}" for head in HEADS)
            grids.insert(0, self.separable(coarser, *heads))
        return grids


def main(library: str, output: str) -> None:
    network = YuNet(arrays_in(Path(library).read_bytes()))
    Path(output).write_bytes(
        network.file({grid: [1, 16, f"{grid}_rows", f"{grid}_columns"] for grid in network.grids()})
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
