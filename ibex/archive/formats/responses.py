"""The status and header of an HTTP response in a record."""

import re
from typing import NamedTuple

from ibex.archive.formats.headers import read_fields

# ClueWeb09 has no status lines. Like the WARC header's, this expression never backtracks over lines.
# Its last group matches a folded line, or a field that came before.
_HEAD = re.compile(
    rb"(?:[\r\n]{0,4}(?i:HTTP|ICY)\S* +(\d{3}).*(?:\n|\Z)|(?=[A-Za-z][\w-]{0,60}: ))"
    rb"(?i:content-(?:type *:(?(2)(?!))(.*)|encoding *:(?(3)(?!))(.*)|range *:(.*))\n"
    rb"|transfer-encoding *:(?(5)(?!))(.*)\n"
    rb"|([ \t]|content-(?:type|encoding) *:|transfer-encoding *:).*\n"
    rb"|[^\r\n<].*(?:\n|\Z)){0,10000}(?:\r*\n)?"
)


class Response(NamedTuple):
    status: bytes | None
    media_type: bytes | None
    content_coding: bytes | None
    content_range: bytes | None
    transfer_coding: bytes | None
    body_at: int


def parse_response(data: bytes, start: int, end: int) -> Response | None:
    if not (head := _HEAD.match(data, start, end)):
        return None
    # An interim answer, such as 100 Continue, comes before the real one.
    while head[1] and head[1] < b"200" and (following := _HEAD.match(data, head.end(), end)) and following[1]:
        head = following
    status, media_type, content_coding, content_range, transfer_coding, irregular = head.groups()
    if irregular:
        # To warcio a line of spaces ends the header, and to a browser it does not.
        fields = read_fields(b"\n".join(line for line in head[0].splitlines() if line.strip()))
        media_type = _media_type(fields["content-type"])
        content_coding = b",".join(fields["content-encoding"])
        transfer_coding = b",".join(fields["transfer-encoding"])
    return Response(status, media_type, content_coding, content_range, transfer_coding, head.end())


def _media_type(values: list[bytes]) -> bytes | None:
    """As in the Fetch standard: the last type counts, and keeps a charset that it was given before."""
    types = [(value.lower().partition(b";")[0].strip(), value) for value in reversed(values) if b"/" in value]
    same = [value for name, value in types if name == types[0][0]]
    return max(same, key=lambda value: b"charset" in value.lower(), default=None)
