"""The texts by which an identifier that is to be forgotten can still be known."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ibex.entities.corrections.phrases import Phrase, words_of
from ibex.ids import IdType
from ibex.web.lexicon import word_list

_LEAST_NUMBER = 8  # Characters. A shorter identifier of one word is any number in a URL.
_LEAST_JOINED = 6  # Of a name written as one word.


@dataclass
class Traces:
    """As `Forgotten` has them."""

    phrases: set[Phrase] = field(default_factory=set)
    shared_names: set[Phrase] = field(default_factory=set)

    def add_identifier(self, spellings: Iterable[str]) -> None:
        for words in map(words_of, spellings):
            if len(words) > 1 or len(b"".join(words)) >= _LEAST_NUMBER:
                self.phrases.add(words)

    def add_names(
        self, kind: IdType | None, identifier: str, name: str | None, candidates: Sequence[str]
    ) -> None:
        """The candidates come best first. Most of those that lost are neighbours' names, which must stay."""
        chosen, others = words_of(name or ""), [words for words in map(words_of, candidates) if words]
        self.shared_names.update(others[:1])
        if not (kind and kind.thing == "person"):
            self.shared_names.add(chosen)
            return
        mailbox = words_of(re.sub(r"[0-9]", "", identifier.rpartition("@")[0].partition("+")[0]))
        self.add_person(chosen)
        for words in others:
            first, last = words[0], words[-1]
            spellings = {b"".join(words), first + last, last + first}
            if words is others[0] or not chosen:
                spellings |= {first[:1] + last, last + first[:1], first + last[:1]}
            if words is others[0] and not chosen:
                spellings |= {first, last}
            if b"".join(mailbox) in spellings or _is_form_of(words, chosen):
                self.add_person(words)
        if _reads_as_name(mailbox) and kind.has_name(identifier):
            self.add_person(mailbox)

    def add_person(self, words: Phrase) -> None:
        if len(words) < 2 or len(words[0]) == 1 or len(words[-1]) == 1:
            self.shared_names.add(words)  # "Ann" and "A. Lee" are many people.
            return
        first, *middle, last = words
        self.phrases |= {words, (last, first, *middle)}
        if len(first.decode()) > 1:  # Not a Chinese name, whose every character is a word here.
            self.phrases |= {(first, last), (last, first)}
            if len(first + last) >= _LEAST_JOINED:
                self.phrases.add((first + last,))


def _reads_as_name(mailbox: Phrase) -> bool:
    """As ann.lee@ does, and red.wine@ does not."""
    words = {word.decode() for word in mailbox}
    ordinary = (words & word_list("common")) - word_list("given") - word_list("family")
    return len(mailbox) > 1 and bool(words & word_list("given")) and not ordinary


def _is_form_of(words: Phrase, name: Phrase) -> bool:
    """As "A. Lee" and "Ann B. Lee" are of "Ann Lee"."""
    return (
        bool(name)
        and words[-1] == name[-1]
        and (name[0].startswith(words[0]) or words[0].startswith(name[0]))
    )
