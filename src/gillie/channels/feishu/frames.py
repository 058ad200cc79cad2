"""The one protobuf message of the long connection. It has nine fields, which need no library."""

from collections.abc import Iterator
from dataclasses import field

from gillie.core.values import frozen

CONTROL, DATA = 0, 1

_NUMBER, _BYTES = 0, 2  # wire types
_WIDTHS = {1: 8, 5: 4}
_HEADER, _PAYLOAD = 5, 8


@frozen
class Frame:
    sequence: int = 0
    log: int = 0
    service: int = 0
    method: int = CONTROL
    headers: tuple[tuple[str, str], ...] = ()
    payload: bytes = field(default=b"", repr=False)
    others: tuple[tuple[int, bytes], ...] = ()  # an acknowledgement gives them back

    def header(self, name: str, default: str = "") -> str:
        return dict(self.headers).get(name, default)


def encode(frame: Frame) -> bytes:
    numbers = enumerate((frame.sequence, frame.log, frame.service, frame.method), 1)  # required, even as 0
    rest = [(_HEADER, _field(1, name.encode()) + _field(2, value.encode())) for name, value in frame.headers]
    rest += [*frame.others, *[(_PAYLOAD, frame.payload)] * bool(frame.payload)]
    rest.sort(key=lambda each: each[0])
    return b"".join([*(_field(*each) for each in numbers), *(_field(*each) for each in rest)])


def decode(data: bytes) -> Frame:
    """Raises `ValueError` for anything else."""
    fields = list(_fields(data))
    numbers = {number: value for number, value in fields if isinstance(value, int)}
    strings = [(number, value) for number, value in fields if isinstance(value, bytes)]
    if not numbers.keys() >= {1, 2, 3, 4}:
        raise ValueError("A required field is missing.")
    headers = tuple(_header(value) for number, value in strings if number == _HEADER)
    others = tuple(each for each in strings if each[0] not in (_HEADER, _PAYLOAD))
    payload = dict(strings).get(_PAYLOAD, b"")
    return Frame(numbers[1], numbers[2], numbers[3], numbers[4], headers, payload, others)


def _header(data: bytes) -> tuple[str, str]:
    texts = {number: value.decode() for number, value in _fields(data) if isinstance(value, bytes)}
    return texts.get(1, ""), texts.get(2, "")


def _field(number: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return _varint(number << 3 | _NUMBER) + _varint(value)
    return _varint(number << 3 | _BYTES) + _varint(len(value)) + value


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _varint(number >> 7)


def _fields(data: bytes) -> Iterator[tuple[int, int | bytes]]:
    at = 0
    while at < len(data):
        tag, at = _number(data, at)
        if tag & 7 == _NUMBER:
            value, at = _number(data, at)
            yield tag >> 3, value
        elif tag & 7 == _BYTES:
            size, at = _number(data, at)
            yield tag >> 3, data[at : (at := at + size)]
        elif tag & 7 in _WIDTHS:
            at += _WIDTHS[tag & 7]
        else:
            raise ValueError("No such wire type.")
    if at > len(data):
        raise ValueError("It is cut off.")


def _number(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for place, byte in enumerate(data[at : at + 10]):
        value |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return value, at + place + 1
    raise ValueError("A number does not end.")
