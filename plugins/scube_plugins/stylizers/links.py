"""The tiny models that fit our tensors to the names, types and axes of a user's own model.

Those can't be known in advance, and a plain install has no `onnx` package. So the few messages of
onnx.proto that a link needs are written here, by their field numbers.
"""

TYPES = {"float32": 1, "uint8": 2, "float16": 10, "float64": 11}

Tensor = tuple[str, str, int]
"""A name, one of TYPES, and a number of axes."""
Step = tuple[str, str, int | list[int]]
"""An operator, with the name and the value of its one attribute."""

_IR_VERSION, _OPSET = 7, 12
_INT, _INTS = 2, 7


def link(source: Tensor, steps: list[Step], target: Tensor) -> bytes:
    """A model that applies the steps in turn."""
    names = [source[0], *(f"link/{number}" for number in range(1, len(steps))), target[0]]
    nodes = [_node(*each) for each in zip(names, names[1:], steps, strict=False)]
    graph = _message((1, nodes), (2, "link"), (11, _value(*source)), (12, _value(*target)))
    return _message((1, _IR_VERSION), (7, graph), (8, _message((2, _OPSET))))


def _node(source: str, target: str, step: Step) -> bytes:
    operator, name, value = step
    field, kind = (8, _INTS) if isinstance(value, list) else (3, _INT)
    attribute = _message((1, name), (field, value), (20, kind))
    return _message((1, source), (2, target), (4, operator), (5, attribute))


def _value(name: str, dtype: str, axes: int) -> bytes:
    tensor = _message((1, TYPES[dtype]), (2, _message((1, [b""] * axes))))
    return _message((1, name), (2, _message((1, tensor))))


def _message(*fields: tuple[int, int | str | bytes | list[int] | list[bytes]]) -> bytes:
    encoded = b""
    for number, values in fields:
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, int):
                encoded += _varint(number << 3) + _varint(value)
            else:
                content = value.encode() if isinstance(value, str) else value
                encoded += _varint(number << 3 | 2) + _varint(len(content)) + content
    return encoded


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)
