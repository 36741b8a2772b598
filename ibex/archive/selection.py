"""Which pages a run wants, by their URL and, in an index, by their language."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from hashlib import sha256

from ada_url import idna_to_ascii

from ibex.errors import UsageError
from ibex.userfiles import FilePath, ListKind, read_list
from ibex.web import host_of
from ibex.web.domains import has_public_suffix

Texts = str | Iterable[str] | None
UNSELECTED = "skipped_unselected"
_WRITTEN_DOMAIN = re.compile(r"(?:https?://)?(?:\*?\.)?([^\s/?#:@,;|*]+?)\.?(?::\d+)?(?:[/?#]\S*)?", re.I)
_DOMAIN = re.compile(r"(?:[a-z0-9_-]+\.)*[a-z][a-z0-9-]+|\d{1,3}(?:\.\d{1,3}){3}")
_HEADERS = ("domain", "host", "hostname", "website", "site", "url", "homepage", "link", "address")


@dataclass(frozen=True)
class Selection:
    """An empty set asks for nothing, so `Selection()` wants every page but PDFs."""

    domains: frozenset[str] = frozenset()  # In ASCII. Each stands for its subdomains too.
    include: frozenset[str] = frozenset()
    exclude: frozenset[str] = frozenset()
    languages: frozenset[str] = frozenset()
    pdf: bool | None = False  # None: those that are files or URLs of their own, and none in an archive.

    @classmethod
    def of(
        cls,
        *,
        domain: Texts = None,
        domains: FilePath | Iterable[str] | None = None,
        include: Texts = None,
        exclude: Texts = None,
        lang: Texts = None,
        pdf: bool | None = False,
    ) -> "Selection":
        """From what users write. `domains` is a file, or the names themselves."""
        named = [part for text in _each(domain) for part in text.split(",")]
        listed: set[str] = set()
        if isinstance(domains, str | os.PathLike):
            listed = _read_domains(domains)
        elif domains is not None:
            if not (names := list(domains)):
                raise UsageError("the list of domains is empty")
            named += names
        return cls(
            frozenset(listed.union(map(_named_domain, named))),
            frozenset(_checked_pattern(pattern, "--include") for pattern in _each(include)),
            frozenset(_checked_pattern(pattern, "--exclude") for pattern in _each(exclude)),
            frozenset(_checked_language(code) for text in _each(lang) for code in text.split(",")),
            pdf,
        )

    def __bool__(self) -> bool:
        """Whether it leaves out any page for its URL or language."""
        return bool(self.domains or self.include or self.exclude or self.languages)

    def as_record(self) -> dict[str, list[str]]:
        asked = {**vars(self), "pdf": ["all"] if self.pdf else []}
        return {name: sorted(asked[name]) for name in self.__dataclass_fields__ if asked[name]}

    @cached_property
    def digest(self) -> str:
        return sha256(json.dumps(self.as_record()).encode()).hexdigest()[:16] if self or self.pdf else ""

    def wants(self, url: str) -> bool:
        return (
            (not self.domains or self.wants_host(host_of(url)))
            and (not self.include or any(re.search(pattern, url) for pattern in self.include))
            and not any(re.search(pattern, url) for pattern in self.exclude)
        )

    def wants_host(self, host: str) -> bool:
        host = _in_ascii(host)
        while host and host not in self.domains:
            host = host.partition(".")[2]
        return bool(host)

    def wants_languages(self, listed: str) -> bool:
        """`listed` is an index's field, such as `deu,eng`."""
        return not self.languages or not self.languages.isdisjoint(map(_language, listed.split(",")))

    def covers(self, earlier: Mapping[str, list[str]]) -> bool:
        """Whether it surely wants every page that the selection with this record wanted."""
        if "pdf" in earlier and not self.pdf:
            return False
        tests = (
            (self.domains, "domains", self.wants_host),
            (self.include, "include", self.include.__contains__),
            (self.languages, "languages", self.languages.__contains__),
        )
        return self.exclude.issubset(earlier.get("exclude", ())) and all(
            name in earlier and all(map(is_kept, earlier[name])) for asked, name, is_kept in tests if asked
        )


def _each(texts: Texts) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts or ())


def _in_ascii(host: str) -> str:
    return host if host.isascii() else idna_to_ascii(host.encode(errors="replace")).decode()


def _domain_in(text: str) -> str | None:
    """People write `shop.example`, `.ac.uk`, `*.ac.uk` or a whole URL."""
    written = _WRITTEN_DOMAIN.fullmatch(text.strip())
    domain = _in_ascii(written[1].lower()) if written else ""
    return domain if _DOMAIN.fullmatch(domain) else None


def _named_domain(text: str) -> str:
    if not (domain := _domain_in(text)):
        raise UsageError(f"{text!r} is not a domain, such as shop.example or .ac.uk")
    if domain.endswith((".txt", ".csv", ".tsv")):
        raise UsageError(f"{text!r} is not a domain; give a file of them with --domains")
    return domain


def _fit(entry: str) -> int:
    # Without a dot it is more likely a heading, and many words are top-level domains.
    domain = _domain_in(entry) if "." in entry.rstrip(".") else None
    return 1 + (has_public_suffix(domain) or domain.endswith(".example")) if domain else 0


def _read_domains(path: FilePath) -> set[str]:
    domains = set()
    for entry in read_list(os.path.expanduser(path), ListKind(_HEADERS, _fit)):
        if not _fit(entry):
            raise UsageError(f"{path}: {entry[:200]!r} is not a domain, such as shop.example or .uk")
        domains.add(_named_domain(entry))
    if not domains:
        raise UsageError(f"{path}: it lists no domain")
    return domains


def _checked_pattern(pattern: str, flag: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise UsageError(f"{flag} {pattern!r} is not a regular expression: {error}") from None
    return pattern


def _checked_language(code: str) -> str:
    if not re.fullmatch("[A-Za-z]{2,3}", code.strip()):
        raise UsageError(f"--lang {code!r} is not a language code, such as de or deu")
    return _language(code)


@lru_cache(maxsize=1024)
def _language(code: str) -> str:
    """One code for `de`, `deu` and `ger`."""
    from babel.core import get_global

    code = code.strip().lower()
    return get_global("language_aliases").get(code, code).partition("_")[0]
