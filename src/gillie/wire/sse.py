"""Server-sent events, read from bytes that may be cut anywhere."""

import codecs


class EventDecoder:
    """Gives the data of each event. Names, ids and comments are passed over.

    It works on bytes, because a line ends at CR or LF only, and text has more line ends than those.
    """

    def __init__(self) -> None:
        self._unfinished = bytearray()
        self._data: list[bytes] = []
        self._after_cr = False

    def feed(self, chunk: bytes) -> list[str]:
        if not chunk:
            return []
        lines = chunk.removeprefix(b"\n") if self._after_cr else chunk
        self._after_cr = chunk.endswith(b"\r")
        events: list[str] = []
        for line in lines.splitlines(keepends=True):
            self._unfinished += line
            if line.endswith((b"\r", b"\n")):
                events += self._end_line()
        return events

    def close(self) -> list[str]:
        """The last event of a server that leaves out the empty line after it."""
        return self._end_line() + self._end_line()

    def _end_line(self) -> list[str]:
        line = bytes(self._unfinished).rstrip(b"\r\n").removeprefix(codecs.BOM_UTF8)
        self._unfinished.clear()
        if line:
            field, _, value = line.partition(b":")
            if field == b"data":
                self._data.append(value.removeprefix(b" "))
            return []
        data, self._data = b"\n".join(self._data), []
        return [data.decode(errors="replace")] if data else []
