"""R's usual binary format. rdata builds several objects for each string, so here strings are only cut out."""

import struct
from typing import Any, NamedTuple

from rdata.parser._xdr import ParserXDR

_HEAD = struct.Struct(">Ii")  # a string's type and flags, and its length, which is -1 for NA
_CHAR = 9
_TYPE_AND_ATTRIBUTES = 0x2FF


class _Info(NamedTuple):
    gp: int  # the flags that tell its encoding


class _String(NamedTuple):
    """As much of rdata's object as a string needs."""

    info: _Info
    value: bytes | None


class Parser(ParserXDR):
    def __init__(self, content: bytes, constructors: Any) -> None:
        super().__init__(memoryview(content), expand_altrep=True, altrep_constructor_dict=constructors)
        self.content = content

    def parse_whole(self) -> Any:
        parsed = self.parse_all()
        self.check_complete()
        return parsed

    def _parse_vector_value(self, reference_list: Any, bytecode_rep_list: Any = None) -> list[Any]:
        """Strings that are alike share one object. Any other vector is left to rdata."""
        content, start = self.content, self.file.tell()
        count, at, last = self.parse_int(), start + 4, len(content) - _HEAD.size
        strings, known = [], dict[bytes, _String]()
        for _ in range(count):
            flags, length = _HEAD.unpack_from(content, at) if at <= last else (0, 0)
            if flags & _TYPE_AND_ATTRIBUTES != _CHAR or length < -1:
                self.file.seek(start)
                return super()._parse_vector_value(reference_list, bytecode_rep_list)
            record = content[at : at + 8 + length if length > 0 else at + 8]
            if (string := known.get(record)) is None:
                string = known[record] = _String(_Info(flags >> 12), None if length < 0 else record[8:])
            strings.append(string)
            at += len(record)
        self.file.seek(at)
        return strings
