"""Usage: dlib_to_onnx.py WEIGHTS OUTPUT

Writes dlib's face network, a ResNet of 29 convolutions by Davis King, as an ONNX file.
WEIGHTS is dlib_face_recognition_resnet_model_v1.dat, which holds the layers in running order.
"""

import struct
import sys
from pathlib import Path

from onnx_graph import Graph

SIDE, DIMENSIONS = 150, 128


class Weights:
    """Reads the parameters of one layer after another."""

    def __init__(self, content: bytes) -> None:
        self.content, self.position = content, 0

    def integer(self) -> int:
        start = self.position + 1
        self.position = start + self.content[self.position]
        return int.from_bytes(self.content[start:self.position], "little")

    def of_next(self, layer: bytes, leading_integers: int = 0) -> tuple[float, ...]:
        self.position = self.content.index(layer, self.position) + len(layer)
        # A tensor starts with a version and four sizes.
        *_, count, planes, rows, columns = (self.integer() for _ in range(leading_integers + 5))
        size = count * planes * rows * columns
        values = struct.unpack_from(f"<{size}f", self.content, self.position)
        self.position += 4 * size
        return values


class ResNet(Graph):
    """Keeps the shape of the latest block's result in planes and side."""

    def __init__(self, weights: Weights) -> None:
        super().__init__([1, 3, SIDE, SIDE])
        self.weights, self.planes, self.side = weights, 32, 35

    def convolution(self, source: str, planes: int, side: int, stride: int) -> str:
        """With the scaling and shift that follow it folded in."""
        stored, affine = self.weights.of_next(b"con_4"), self.weights.of_next(b"affine_")
        each = len(stored) // planes - 1
        filters = [
            value * affine[plane]
            for plane in range(planes) for value in stored[plane * each:(plane + 1) * each]
        ]
        bias = [value * affine[i] + affine[planes + i] for i, value in enumerate(stored[-planes:])]
        return self.node(
            "Conv", source, self.floats(filters, planes, each // side**2, side, side),
            self.floats(bias), strides=[stride] * 2, pads=[side // 2 if stride == 1 else 0] * 4,
        )

    def padded(self, source: str, planes: int, side: int) -> str:
        if planes == side == 0:
            return source
        return self.node("Pad", source, self.integers(0, 0, 0, 0, 0, planes, side, side))

    def block(self, source: str, planes: int, stride: int) -> str:
        inner = self.node("Relu", self.convolution(source, planes, 3, stride))
        inner = self.convolution(inner, planes, 3, 1)
        if stride == 2:
            # dlib adds tensors of unequal shapes as if the smaller one ended in zeros.
            pooled = self.node("AveragePool", source, kernel_shape=[2, 2], strides=[2, 2])
            source = self.padded(pooled, planes - self.planes, 0)
            inner = self.padded(inner, 0, 1 - self.side % 2)
            self.planes, self.side = planes, self.side // 2
        return self.node("Relu", self.node("Add", inner, source))

    def embedding(self) -> str:
        value = self.node("Relu", self.convolution(self.input, 32, 7, 2))
        value = self.node("MaxPool", value, kernel_shape=[3, 3], strides=[2, 2])
        for planes, strides in [
            (32, [1, 1, 1]), (64, [2, 1, 1, 1]), (128, [2, 1, 1]), (256, [2, 1, 1, 2])
        ]:
            for stride in strides:
                value = self.block(value, planes, stride)
        value = self.node("Flatten", self.node("GlobalAveragePool", value))
        last = self.weights.of_next(b"fc_2", leading_integers=2)
        return self.node("MatMul", value, self.floats(last, self.planes, DIMENSIONS))


def main(weights: str, output: str) -> None:
    network = ResNet(Weights(Path(weights).read_bytes()))
    Path(output).write_bytes(network.file({network.embedding(): [1, DIMENSIONS]}))


if __name__ == "__main__":
    main(*sys.argv[1:])
