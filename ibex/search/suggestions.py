"""Did you mean: for a word that no page has, a near one that some do."""

import string
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from ibex.search.store.postings import Postings
from ibex.search.text.words import WORD, term_of, words

SHORTEST, LONGEST = 4, 30
_TWO_SLIPS_FROM = 7  # Letters.
_TERMS_TRIED = 6
_PAGES_READ = 2
_MOST_NEIGHBOURS = 5000
_MOST_WORDS_MENDED = 3


class Speller:
    """The index holds stems. So it finds near stems, and reads from their pages how the words are spelt."""

    def __init__(self, postings: Postings, tags: Sequence[str], text_of: Callable[[int], str]) -> None:
        self._postings, self._tags, self._text_of = postings, tags, text_of

    def mended(self, query: str, unknown: Sequence[str]) -> str | None:
        """The query with those of its `unknown` words replaced for which there is a better one."""
        wrong = [
            word for word in unknown if SHORTEST <= len(word) <= LONGEST and not any(map(str.isdigit, word))
        ]
        better = {word: found for word in wrong[:_MOST_WORDS_MENDED] if (found := self._nearest(word))}

        def mend(chunk: str) -> str:
            return WORD.sub(lambda word: _cased(better.get("".join(words(word[0])), word[0]), word[0]), chunk)

        # A site's name is no word.
        chunks = [chunk if "." in chunk.strip(".") else mend(chunk) for chunk in query.split()]
        return " ".join(chunks) if chunks != query.split() else None

    def _nearest(self, word: str) -> str | None:
        from rapidfuzz.distance import OSA

        slips = 1 + (len(word) >= _TWO_SLIPS_FROM)
        found = []
        for terms in (self._one_slip_away, self._with_a_near_stem)[:slips]:
            for term, pages in terms(word).most_common(_TERMS_TRIED):
                for spelling in self._spellings(term):
                    if 0 < (distance := OSA.distance(word, spelling)) <= slips:
                        found.append((distance, -pages, spelling))
            if found:
                return min(found)[2]
        return None

    def _one_slip_away(self, word: str) -> Counter[str]:
        slips, found = set(_slips(word)), Counter[str]()
        for tag in self._tags:
            for term in {term_of(slip, tag) for slip in slips}:
                if pages := self._postings.pages_with(term):
                    found[term] = pages
        return Counter(dict(sorted(found.items())))

    def _with_a_near_stem(self, word: str) -> Counter[str]:
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        found: dict[str, int] = {}
        for tag in self._tags:
            pages = dict(self._postings.terms_from(f"{tag}:{word[0]}", _MOST_NEIGHBOURS))
            # A slip in the ending may keep the stemmer from taking it off.
            starts = {term_of(word, tag): 2} | {
                f"{tag}:{word[:n]}": 1 for n in range(_TWO_SLIPS_FROM, len(word))
            }
            for start, slips in starts.items():
                near = process.extract(start, list(pages), scorer=OSA.distance, score_cutoff=slips, limit=3)
                found |= {term: pages[term] for term, _, _ in near}
        return Counter(found)

    def _spellings(self, term: str) -> set[str]:
        tag, _, stem = term.partition(":")
        numbers = self._postings.best(self._postings.phrase([term]), _PAGES_READ)[0].tolist()
        chunks = {chunk for number in numbers for chunk in self._text_of(number).lower().split()}
        # Stemming is slow, and it keeps the start of a word, accents apart.
        likely = [chunk for chunk in chunks if stem[:2] in chunk or not chunk.isascii()]
        return {word for chunk in likely for word in words(chunk) if term_of(word, tag) == term}


def _slips(word: str) -> Iterator[str]:
    """With a letter left out, put in, changed, or swapped with the next."""
    letters = _alphabet(word)
    for n in range(len(word) + 1):
        start, end = word[:n], word[n:]
        yield start + end[1:]
        yield start + end[1:2] + end[:1] + end[2:]
        yield from (start + letter + rest for letter in letters for rest in (end, end[1:]))


def _alphabet(word: str) -> str:
    """Terms have no Latin accents. Any other alphabet fits in a block of 128 characters."""
    if (code := ord(max(word))) < 0x250:
        return string.ascii_lowercase
    block = map(chr, range(code & ~127, (code | 127) + 1))
    return "".join(letter for letter in block if words(word[0] + letter) == [word[0] + letter])


def _cased(word: str, like: str) -> str:
    return (
        word if word == like else word.upper() if like.isupper() else word.title() if like.istitle() else word
    )
