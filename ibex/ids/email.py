"""Email addresses, only as published: disguises stay undecoded."""

import re
from importlib.resources import files

from ibex.web.domains import has_public_suffix
from ibex.web.lexicon import word_list

NAME = "email"
THING = "person"
_LETTERS = r"A-Za-z0-9À-ÖØ-öø-ɏ\u0300-\u036f\u1e00-\u1eff"  # RFC 6531 allows accents.
PATTERN = re.compile(
    rf"(?<![{_LETTERS}_@%+…€\ufffd\\])(?<![{_LETTERS}_][.'’&-])"
    # Stars mask a part of an address, but one alone is a footnote's mark.
    rf"(?<![\w*]\*)[{_LETTERS}_][{_LETTERS}_.'’+-]{{0,63}}+@"
    rf"(?:[{_LETTERS}][{_LETTERS}-]{{0,62}}+\.){{1,6}}"
    r"(?:[a-z]{2,24}+|[A-Z][a-z]{1,23}+|[A-Z]{2,24}+)"
    # Not the user of an address, a login or a handle.
    r"(?:(?<=[a-z])(?=[A-Z][a-z]|/(?:Tel|Fax|Phone))|(?![A-Za-z0-9_@]|-[A-Za-z0-9]|(?:\.[a-z]+)+/\w|:[0-9/~]|:\w+/|/\w))"
)
MARK = "@"
LABEL = re.compile(r"(?i:mail)")
CLUES = (
    r"[\w;+\x80-\xbf-]@[\w.-]*(?:\.[a-zA-Z]|[<&%\xc2-\xcd\xe1\xe2])",
    r">@(?:[<&]|[\w.-]+(?:\.[a-zA-Z]|[&\xc2-\xc9]|</?[b-z]))",  # Not the link to a handle.
    r"&#0*64|&#[xX]0*40|&commat;|\\u0040|(?i:mailto:)[\w.+%-]+%40",
)
# Real top-level domains that far more often end a file's name.
_FILE_ENDINGS = frozenset({"zip", "mov", "map", "py", "sh", "md"})
_PLACEHOLDER = re.compile(
    r"@(?:.*\.)?(?:example|exemple|ejemplo|esempio|beispiel|domain|domaine|dominio|(?:your|my|ihre|deine|votre|tu)-?"
    r"(?:domain|e?mail|site|website|company|firma)|company|test|address|adresse|sentry[\w.-]*)\.[a-z]+$"
    r"|^(?:your|you@|user(?:name)?@|name@|someone@|example@|foo@|x+@|e?mail@e?mail\.|[0-9a-f]{24,}@"
    r"|(?:first|vor)-?name[._]|prenom\.nom@|john\.?doe@|jane\.?doe@|max\.?mustermann@)"
    # Disguised, or the name of a message or a calendar.
    r"|no-?spam|remove-?(?:this|me)|^[0-9]{14}\.[^@]+@|@(?:mail\.gmail|.*calendar\.google|.*gserviceaccount)\.com$"
)
_LABEL_BEFORE = re.compile(r"^E-?[Mm]ail-(?=\w)")
_ROLES = frozenset(files("ibex.ids").joinpath("roles.txt").read_text(encoding="utf-8").split())
# As in "citydesk" and "studentservices". No family name ends so.
_ROLE_ENDINGS = (
    *("accounts", "admin", "center", "centre", "desk", "help", "info", "inquiries", "enquiries", "letters"),
    *("management", "permissions", "redaktion", "relations", "service", "services", "support"),
)
_ALSO_NAMES = frozenset(
    {"ask", "board", "bureau", "dev", "hei", "job", "list", "main", "post", "root", "sale", "sales"}
)


def normalize(candidate: str) -> str | None:
    """Return it in lower case, or None if it is a file's name, a placeholder or malformed."""
    address = _LABEL_BEFORE.sub("", candidate).replace("’", "'").lower()
    rest, _, last = candidate.rpartition(".")
    if (
        last.istitle()
        and rest[-2:].islower()
        and last != "Example"
        # Many words, such as "Phone", are top-level domains too.
        and (
            not has_public_suffix(address.partition("@")[2])
            or (len(last) > 3 and has_public_suffix(rest.partition("@")[2].lower()))
        )
    ):
        address = address.rpartition(".")[0]  # The next sentence starts with no space.
    mailbox, _, host = address.partition("@")
    ending = host.rpartition(".")[2]
    if not mailbox or mailbox.endswith(".") or ".." in address or "." not in host:
        return None
    if ending == "example":
        return address
    is_file = ending in _FILE_ENDINGS and host[0].isdigit()
    return address if has_public_suffix(host) and not is_file and not _PLACEHOLDER.search(address) else None


def has_name(address: str) -> bool:
    """A role's address, such as info@, belongs to no person."""
    parts = re.findall(r"[a-z]+", address.partition("@")[0])
    if any(part.endswith(_ROLE_ENDINGS) for part in parts):
        return False
    roles = _ROLES.intersection(["".join(parts), *parts])
    if not roles:
        return True
    return (
        roles <= _ALSO_NAMES
        and any(
            len(part) == 1 or part in word_list("given") or part in word_list("family")
            for part in set(parts) - roles
        )
        and len(parts) > 1
    )
