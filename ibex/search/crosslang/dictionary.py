"""Bilingual dictionaries: FreeDict's dictd files, or a table of two columns."""

import gzip
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase, digits

import orjson

from ibex.errors import UsageError
from ibex.search.text.languages import stop_word_test
from ibex.search.text.stemming import tag_of
from ibex.search.text.words import term_of, words
from ibex.support.memo import Memo
from ibex.userfiles import FilePath, read_lines, read_table
from ibex.userfiles.tables import SEPARATORS, cells_of
from ibex.web.languages import language_code

FILE_START = "dictionary-"
MOST_TRANSLATIONS = 12
_LONGEST_ENTRY_WORDS = 3
_BASE64 = {digit: n for n, digit in enumerate(ascii_uppercase + ascii_lowercase + digits + "+/")}
_NAMED_PAIR = re.compile(r"(?:^|[-_.])([a-z]{2,3})[-_]([a-z]{2,3})(?=\.)")
_ASIDE = re.compile(r"\{[^}]*\}|\[[^\]]*\]|<[^>]*>|\([^)]*\)|/[^/,]*/|^\s*\d+\.")
_NO_TRANSLATION = re.compile(r'\s*(?:"|see:|Note:|Synonyms?:)')


def attach(path: FilePath, place: Path) -> list[str]:
    """Store the dictionary for both directions, and return its two languages."""
    file = Path(path).expanduser()
    is_dictd = file.name.endswith((".dict.dz", ".dict", ".index"))
    languages, entries = _freedict(file) if is_dictd else _table(file)
    stems = [Memo(partial(_stems, language=language)) for language in languages]
    tables: list[dict[str, Counter[str]]] = [defaultdict(Counter), defaultdict(Counter)]
    for entry in entries:
        left, right = stems[0][entry[0]], stems[1][entry[1]]
        if left and right:
            for table, sources, targets in (tables[0], left, right), (tables[1], right, left):
                for source in sources:
                    for target in targets:
                        # Between two phrases, it is a guess which word goes with which.
                        table[source][target] += 1 / (len(sources) ** 2 * len(targets))  # type: ignore[assignment]
    if not tables[0]:
        raise UsageError(f"{file}: it holds no translations")
    for table, pair in zip(tables, (languages, languages[::-1]), strict=True):
        stored = _file(place, *pair)
        best = orjson.loads(stored.read_bytes()) if stored.exists() else {}  # From other dictionaries.
        for source, counts in table.items():
            best.setdefault(source, {}).update(_weights(counts))
        stored.write_bytes(orjson.dumps(best))
    return sorted(languages)


def _stems(text: str, language: str) -> list[str]:
    """Empty for a long text, which is an explanation and no translation."""
    stems = [term_of(word, tag_of(language)) for word in words(text) if not stop_word_test(language)(word)]
    return stems if min(len(stems), len(text.split())) <= _LONGEST_ENTRY_WORDS else []


def _weights(targets: Counter[str]) -> dict[str, float]:
    best = targets.most_common(MOST_TRANSLATIONS)
    return {target: round((count / max(best[0][1], 1)) ** 0.5, 2) for target, count in best}


def _file(place: Path, source: str, target: str) -> Path:
    return place / f"{FILE_START}{source}-{target}.json"


def _languages_in_name(file: Path) -> list[str]:
    match = _NAMED_PAIR.search(file.name.lower())
    codes = [code for name in (match.groups() if match else ()) if (code := language_code(name))]
    return codes if len(set(codes)) == 2 else []


def _table(file: Path) -> tuple[list[str], Iterable[Sequence[str]]]:
    lines = read_lines(file)
    named = _languages_in_name(file)
    for line in lines[:5]:
        header = {code: cell for cell in _cells(line) if (code := language_code(cell))}
        if len(header) == 2 and set(line) & set(SEPARATORS) and (not named or set(header) == set(named)):
            rows = read_table(file, {code: [cell] for code, cell in header.items()}, list(header)).rows
            return list(header), ([row[code] for code in header] for row in rows)
    if not named:
        raise UsageError(f"{file}: name its languages in a header row (hi, en), or in its name (hi-en.tsv)")
    return named, (cells for cells in map(_cells, lines) if len(cells) > 1)


def _cells(line: str) -> list[str]:
    """A space parts the columns only where nothing else does, since an entry may have two words."""
    cells = cells_of(line, "\t" if "\t" in line else max(SEPARATORS, key=line.count))
    return cells if len(cells) > 1 else line.split()


def _freedict(file: Path) -> tuple[list[str], Iterator[Sequence[str]]]:
    if not (languages := _languages_in_name(file)):
        raise UsageError(f"{file}: its name must give its languages, as in freedict-eng-hin.dict.dz")
    base = re.sub(r"\.(?:dict\.dz|dict|index)$", "", str(file))
    body = Path(f"{base}.dict") if Path(f"{base}.dict").exists() else Path(f"{base}.dict.dz")
    try:
        data = gzip.decompress(body.read_bytes()) if body.suffix == ".dz" else body.read_bytes()
        rows = [line.split("\t") for line in Path(f"{base}.index").read_text(encoding="utf-8").splitlines()]
        spans = {(_number(row[1]), _number(row[2])) for row in rows if not row[0].startswith("00")}
    except OSError as error:
        raise UsageError(f"{error.filename or body}: {error.strerror or error}") from error
    except (EOFError, LookupError, UnicodeError, zlib.error) as error:
        raise UsageError(f"{file}: not a whole dictionary in the dictd format") from error
    entries = (data[start : start + size].decode(errors="replace") for start, size in sorted(spans))
    return languages, (pair for entry in entries for pair in _pairs(entry))


def _number(text: str) -> int:
    return sum(_BASE64[digit] << 6 * place for place, digit in enumerate(reversed(text)))


def _pairs(entry: str) -> Iterator[tuple[str, str]]:
    head, *senses = (_ASIDE.sub(" ", line) for line in entry.split("\n"))
    for sense in senses:
        if not _NO_TRANSLATION.match(sense):
            yield from ((head, translation) for translation in re.split("[,;]", sense))


class Dictionaries:
    def __init__(self, place: Path, pairs: Sequence[Sequence[str]]) -> None:
        # Read now, since a later build removes the files, and parsed only when asked for.
        self._stored = {
            (source, target): _file(place, source, target).read_bytes()
            for pair in pairs
            for source, target in (pair, pair[::-1])
        }
        self._table = cache(lambda pair: orjson.loads(self._stored[pair]))

    def translations(self, word: str, language: str) -> dict[str, float]:
        found: dict[str, float] = {}
        for pair in self._stored:
            if pair[0] == language:
                found |= self._table(pair).get(term_of(word, tag_of(language)), {})
        return found
