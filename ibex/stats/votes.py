"""Each entity's attributes, chosen by a vote in which a registrable domain has one voice."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from ibex.stats.harvest import Harvest
from ibex.stats.table import Row

Attributes = dict[str, list[str]]
# The values that one page or site gives for an attribute, by their folded form: (spelling, confidence).
Ballot = dict[str, tuple[str, float]]


def own_values(harvest: Harvest, id_type: str, condition: str) -> str:
    """SQL for the values on the pages whose own subject is an ID that meets `condition`."""
    return f"""(
        SELECT id, attribute, domain, url, value, coalesce(confidence, 0) AS confidence
        FROM (SELECT id, domain, url FROM {harvest.mentions(id_type)} WHERE own AND {condition})
        JOIN {harvest.attributes} USING (url) WHERE value <> '')"""


def voted_attributes(harvest: Harvest, id_type: str, condition: str) -> Iterator[tuple[str, Attributes]]:
    """Yield the IDs that have attributes, in order. DuckDB sorts on disk; Python holds one vote at a time."""
    if not harvest.attributes:
        return
    rows = harvest.stream(
        f"FROM {own_values(harvest, id_type, condition)} "
        "ORDER BY id, attribute, domain, url, confidence DESC, value"
    )
    for entity_id, of_entity in groupby(rows, itemgetter(0)):
        yield entity_id, {name: _vote(values) for name, values in groupby(of_entity, itemgetter(1))}


def _vote(rows: Iterable[Row]) -> list[str]:
    """The value that most sites give, with those that half of these sites list beside it (co-authors)."""
    ballots = [_site_ballot(of_site) for _, of_site in groupby(rows, itemgetter(2))]
    if len(ballots) == 1:
        return [spelling for spelling, _ in ballots[0].values()]
    votes: defaultdict[str, list[tuple[str, float]]] = defaultdict(list)
    for ballot in ballots:
        for key, vote in ballot.items():
            votes[key].append(vote)
    ranked = sorted(votes, key=lambda key: (-len(votes[key]), -sum(vote[1] for vote in votes[key]), key))
    winner = ranked[0]
    beside = Counter(key for ballot in ballots if winner in ballot for key in ballot)
    chosen = [key for key in ranked if 2 * beside[key] >= beside[winner]]
    return [_usual_spelling(votes[key]) for key in chosen]


def _site_ballot(rows: Iterable[Row]) -> Ballot:
    """What most of a site's pages say; of equals, the most confident."""
    pages: Counter[frozenset[str]] = Counter()
    best: dict[frozenset[str], Ballot] = {}
    for _, of_page in groupby(rows, itemgetter(3)):
        ballot: Ballot = {}
        for *_, value, confidence in of_page:
            ballot.setdefault(" ".join(value.casefold().split()).strip(".,;: "), (value, confidence))
        values = frozenset(ballot)
        pages[values] += 1
        if values not in best or _confidence(ballot) > _confidence(best[values]):
            best[values] = ballot
    return best[max(best, key=lambda values: (pages[values], _confidence(best[values])))]


def _confidence(ballot: Ballot) -> float:
    return next(iter(ballot.values()))[1]


def _usual_spelling(votes: list[tuple[str, float]]) -> str:
    sites = Counter(spelling for spelling, _ in votes)
    return max(votes, key=lambda vote: (sites[vote[0]], vote[1]))[0]
