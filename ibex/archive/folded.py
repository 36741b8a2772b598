"""Headers with folded or repeated fields. They are rare, so they can afford warcio's full parser."""

from collections import defaultdict
from io import BytesIO


def read_fields(lines: bytes) -> defaultdict[str, list[bytes]]:
    """Each field's values, by its name in lower case."""
    from warcio.statusandheaders import StatusAndHeadersParser

    parsed = StatusAndHeadersParser([], verify=False).parse(BytesIO(lines), full_statusline="-")
    fields = defaultdict(list)
    for name, value in parsed.headers:
        fields[name.lower()].append(value.strip().encode())
    return fields
