"""Protobuf's wire format by field number, so that tests do not share the product's idea of a message."""

from typing import Any, Iterator


def _varint(number: int) -> bytes:
    number %= 1 << 64
    encoded = bytearray()
    while number >= 0x80:
        encoded.append(number & 0x7f | 0x80)
        number >>= 7
    return bytes([*encoded, number])


def encode(fields: dict[int, Any]) -> bytes:
    """A dict is a message, a list is a repeated field, and None is left out."""
    parts = []
    for number, given in fields.items():
        for value in given if isinstance(given, list) else [] if given is None else [given]:
            if isinstance(value, int):
                parts += [_varint(number << 3), _varint(value)]
            else:
                body = encode(value) if isinstance(value, dict) else value.encode() if isinstance(value, str) else value
                parts += [_varint(number << 3 | 2), _varint(len(body)), body]
    return b"".join(parts)


def entries(mapping: dict[str, str]) -> list[dict[int, str]]:
    return [{1: key, 2: value} for key, value in mapping.items()]


def _read_varint(stream: Iterator[int], byte: int) -> int:
    return byte if byte < 0x80 else byte & 0x7f | _read_varint(stream, next(stream)) << 7


class Message:
    """Decoded. `message[1][2]` is a field of a field; one that is absent is an empty message."""

    def __init__(self, encoded: bytes = b"") -> None:
        self.encoded = encoded

    def all(self, wanted: int) -> list[Any]:
        found: list[Any] = []
        stream = iter(self.encoded)
        for byte in stream:
            tag, number = _read_varint(stream, byte), _read_varint(stream, next(stream))
            signed = number - (number >> 63 << 64)
            value = Message(bytes(next(stream) for _ in range(number))) if tag & 7 == 2 else signed
            if tag >> 3 == wanted:
                found.append(value)
        return found

    def __getitem__(self, number: int) -> "Message":
        found: list[Message] = self.all(number)
        return found[-1] if found else Message()

    def number(self, number: int) -> int:
        found: list[int] = self.all(number)
        return found[-1] if found else 0

    def text(self, number: int) -> str:
        return self[number].encoded.decode()

    def mapping(self, number: int) -> dict[str, str]:
        return {entry.text(1): entry.text(2) for entry in self.all(number)}
