"""Paths and URLs of inputs, and the form of them that may be shown."""

import os
import re
from hashlib import sha256
from urllib.parse import unquote

from ibex.archive.file_names import mentions_archive
from ibex.web import host_of

_REMOTE = re.compile(r"(https?|s3)://", re.I)
# The second kind of login has a password with an unescaped slash in it, as keys often do.
_LOGIN = r"(?:([^/?#]*|[^/?#@:\[]*:(?!\d*/)[^@]*)@)?"
_URL = re.compile(rf"([^:]*://){_LOGIN}([^?#]*)\??([^#]*)")
# These change each time that a URL is signed, while the file stays the same.
_SIGNING = re.compile(
    r"(x-amz-.*|x-goog-.*|.*signature|.*token|.*accesskeyid|googleaccessid|expires|policy|key-pair-id"
    r"|sig|s[eiprtv]|spr|srt|ss|sk[a-z]+)(=|$)",
    re.I,
)


def is_remote(address: str) -> bool:
    return _REMOTE.match(address) is not None


def is_s3(address: str) -> bool:
    return address[:5].lower() == "s3://"


def lacks_scheme(address: str) -> bool:
    """Whether it looks like a URL without its start."""
    return re.match(r"(?:[^/@]+@)?[\w-]+(?:\.[\w-]+)+(?::\d+)?/.", address) is not None


def remote_host(address: str) -> str | None:
    return host_of(address) if is_remote(address) else None


def origin_of(uri: str) -> str:
    """Scheme, host and port of a URL that has no login: what one robots.txt rules."""
    return "/".join(re.split("[/?#]", uri, maxsplit=3)[:3])


def may_be_web_page(address: str) -> bool:
    """Whether nothing in the URL says that it is an archive. It is then fetched as a crawler would."""
    if not is_remote(address) or is_s3(address):
        return False
    bare, _, query = split_url(address)
    return not mentions_archive(unquote(bare.removeprefix(origin_of(bare))), unquote(query))


def split_url(url: str) -> tuple[str, str, str]:
    """The URL up to its query and without its login; the login; and the query."""
    match = _URL.match(url)
    assert match
    return match[1].lower() + match[3], match[2] or "", match[4]


def public_uri(address: str) -> str:
    """The address without login or query. A query that may choose the file leaves a short digest."""
    if is_s3(address):
        return re.sub(rf"^[^/]*//{_LOGIN}", "s3://", address)
    if not _URL.match(address) or os.path.isabs(address):
        return os.fsencode(address).decode(errors="backslashreplace")
    bare, _, query = split_url(address)
    choosing = "&".join(sorted(part for part in query.split("&") if not _SIGNING.match(part)))
    return f"{bare}#query-{sha256(choosing.encode()).hexdigest()[:12]}" if choosing else bare


def file_name(address: str) -> str:
    if is_remote(address) and not is_s3(address):
        return unquote(split_url(address)[0].rpartition("/")[2])
    return os.path.basename(address)


def below(base: str, path: str) -> str:
    """`path` under a folder or a base URL. The base's query, which may be a signature, is kept."""
    base, mark, query = base.partition("?") if is_remote(base) else (base, "", "")
    if is_remote(base) and not is_s3(base):
        path = path.replace("#", "%23")
    return f"{base.rstrip('/')}/{path.removeprefix('./').lstrip('/')}{mark}{query}"


def beside(address: str, name: str) -> str:
    """Another file in the same folder."""
    path, mark, query = address.partition("?") if is_remote(address) else (os.path.abspath(address), "", "")
    return below(os.path.dirname(path) + mark + query, name)
