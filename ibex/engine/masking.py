"""Email addresses and ORCIDs inside URLs, hidden for a job that is not meant to collect any."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from ibex.archive.file_names import is_archive_name
from ibex.web.domains import has_public_suffix

if TYPE_CHECKING:
    import pyarrow as pa

PERSONAL_TYPES = frozenset({"email", "orcid"})
MASK, ORCID_MASK = "[address]", "[ORCID]"
# What a job masks is a sum of these. The first equals True, which is all that most jobs say.
ADDRESSES, ORCIDS = 1, 2
# Only the blocks that are issued, and no part of a UUID.
_ORCID = re.compile(
    r"(?:\b|(?<=%2F)|(?<=%3D))(?:0000-000[1-3]|0009-00[01][0-9])-[0-9]{4}-[0-9]{3}[0-9X]\b", re.I
)
# A URL that is a parameter of another is escaped again. Both Python and Arrow read this pattern.
_AT_SIGN = "@|＠|%(?:25)*40|%EF%BC%A0|&#0*64;|&#x40;"
_DOT = r"\.|%(?:25)*2E"
_ESCAPED_LETTER = r"%(?:25)*[89A-F][0-9A-F]"
_AT_DOMAIN = re.compile(rf"(?:{_AT_SIGN})((?:[\w-]|{_DOT}|{_ESCAPED_LETTER})++)", re.I)
# Other escapes, such as that of "=", are taken along: hiding too much costs less than hiding too little.
_MAILBOX = re.compile(r"[\w.+%'~-]+\Z")
_LONGEST_MAILBOX = 256
_OTHER_ENDINGS = (
    "example",
    "test",
    "local",
    "internal",
    "corp",
    "lan",
    "xn",
)  # The last is the start of xn--.


def masked_text(text: str, masks: int = ADDRESSES) -> str:
    text = _ORCID.sub(ORCID_MASK, text) if masks & ORCIDS else text
    pieces, end = list[str](), 0
    for domain in _AT_DOMAIN.finditer(text) if masks & ADDRESSES else ():
        mailbox = _MAILBOX.search(text, max(end, domain.start() - _LONGEST_MAILBOX), domain.start())
        if mailbox and _is_mail_domain(domain[1]):
            pieces += [text[end : mailbox.start()], MASK]
            end = domain.end()
    return "".join([*pieces, text[end:]])


def masked_source(uri: str, masks: int = ADDRESSES) -> str:
    """A saved page's path may repeat its URL. That of a local archive is the user's own, and stays."""
    return uri if is_local_archive(uri) else masked_text(uri, masks)


def is_local_archive(uri: str) -> bool:
    return "://" not in uri and is_archive_name(uri)


def masked_fields(fields: Mapping[str, Any], masks: int = ADDRESSES) -> dict[str, Any]:
    """A problem, or a shard of the run record."""
    return erased_fields(fields, lambda text: masked_text(text, masks))


def erased_fields(fields: Mapping[str, Any], erase: Callable[[str], str]) -> dict[str, Any]:
    texts = ("url", "cause") if is_local_archive(fields.get("uri") or "") else ("uri", "url", "cause")
    return {name: erase(value) if value and name in texts else value for name, value in fields.items()}


def masked_table(rows: pa.Table, masks: int = ADDRESSES) -> pa.Table:
    """Text is masked from the start of a URL in it, and a column `shard` as the name of a source."""
    import pyarrow as pa
    import pyarrow.compute as pc

    signs = "|".join([_AT_SIGN] * bool(masks & ADDRESSES) + ["000[09]-00"] * bool(masks & ORCIDS))
    for number, field in enumerate(rows.schema):
        if field.type not in (pa.string(), pa.large_string()):
            continue
        is_suspect = pc.match_substring_regex(rows[number], signs, ignore_case=True).fill_null(False)
        if suspects := rows[number].filter(is_suspect).to_pylist():
            mask = masked_source if field.name == "shard" else _masked_urls
            masked = pa.array([mask(each, masks) for each in suspects], field.type)
            column = pc.replace_with_mask(rows[number].combine_chunks(), is_suspect.combine_chunks(), masked)
            rows = rows.set_column(number, field, column)
    return rows


def _masked_urls(text: str, masks: int) -> str:
    before, mark, url = text.partition("://")
    return before + mark + masked_text(url, masks)


def _is_mail_domain(domain: str) -> bool:
    """Not so in `logo@2x.png` and `react@18.2.0`. More may follow one, as in `ann@uni.edu.html`."""
    for label in re.split(_DOT, domain, flags=re.I)[1:]:
        ending = re.split("[-_0-9]", label.lower())[0]
        if ending in _OTHER_ENDINGS or (ending and has_public_suffix(f"a.{ending}")):
            return True
    return False
