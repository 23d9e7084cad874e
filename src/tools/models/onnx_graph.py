"""Writes a small ONNX file.

The bytes depend on nothing but the graph, so the file can be checked against a hash on any
machine. The numbers are those of the fields in onnx.proto.
"""

import struct
from collections.abc import Sequence

IR_VERSION, OPERATOR_SET = 8, 13
FLOAT, INT64 = 1, 7
ATTRIBUTE_INT, ATTRIBUTE_INTS = 2, 7

# A dimension is a size, or a name if it may vary.
Shape = Sequence[int | str]


def varint(number: int) -> bytes:
    if number < 128:
        return bytes([number])
    return bytes([number & 127 | 128]) + varint(number >> 7)


def field(number: int, *values: int | str | bytes) -> bytes:
    parts = []
    for value in values:
        if isinstance(value, int):
            parts += [varint(number << 3), varint(value)]
        else:
            content = value.encode() if isinstance(value, str) else value
            parts += [varint(number << 3 | 2), varint(len(content)), content]
    return b"".join(parts)


def attribute(name: str, value: int | list[int]) -> bytes:
    if isinstance(value, int):
        return field(1, name) + field(3, value) + field(20, ATTRIBUTE_INT)
    return field(1, name) + field(8, *value) + field(20, ATTRIBUTE_INTS)


def declaration(name: str, shape: Shape) -> bytes:
    sizes = (field(1 if isinstance(size, int) else 2, size) for size in shape)
    return field(1, name) + field(2, field(1, field(1, FLOAT) + field(2, field(1, *sizes))))


class Graph:
    """A network with one input. Each method adds a value to it, and returns the value's name."""

    input = "input"

    def __init__(self, input_shape: Shape) -> None:
        self.parts = [field(2, "network"), field(11, declaration(self.input, input_shape))]

    def constant(self, kind: int, shape: Sequence[int], content: bytes) -> str:
        name = f"constant{len(self.parts)}"
        tensor = field(1, *shape) + field(2, kind) + field(8, name) + field(9, content)
        self.parts.append(field(5, tensor))
        return name

    def floats(self, values: Sequence[float], *shape: int) -> str:
        content = struct.pack(f"<{len(values)}f", *values)
        return self.constant(FLOAT, shape or [len(values)], content)

    def integers(self, *values: int) -> str:
        return self.constant(INT64, [len(values)], struct.pack(f"<{len(values)}q", *values))

    def node(self, operator: str, *inputs: str, **attributes: int | list[int]) -> str:
        name = f"value{len(self.parts)}"
        settings = field(5, *(attribute(*item) for item in attributes.items()))
        self.parts.append(
            field(1, field(1, *inputs) + field(2, name) + field(4, operator) + settings)
        )
        return name

    def file(self, outputs: dict[str, Shape]) -> bytes:
        declared = field(12, *(declaration(*item) for item in outputs.items()))
        graph = b"".join([*self.parts, declared])
        return field(1, IR_VERSION) + field(7, graph) + field(8, field(2, OPERATOR_SET))
