"""Things and people to put on invented pages. Their names come from the real pages of one fold."""

import html
from dataclasses import dataclass
from random import Random

from ibex.web.lexicon import plain, word_list
from scripts.training.names import invented_ids
from scripts.training.names.phrases import FORMATS, any_chemical, options
from scripts.training.names.texts import SiteTexts

_CHEMICALS = options("""
    Acetone|Ethanol|Methanol|Toluene|Xylene|Benzene|Phenol|Glycerol|Urea|Sucrose|Caffeine|Formaldehyde|Ammonia
    Sodium chloride|Potassium iodide|Calcium carbonate|Magnesium sulfate|Copper(II) sulfate|Silver nitrate|Zinc oxide
    Citric acid|Acetic acid|Boric acid|Oxalic acid|Sulfuric acid|Hydrochloric acid|Salicylic acid|Stearic acid
    Hydrogen peroxide|Titanium dioxide|Ethyl acetate|Propylene glycol|Diethyl ether|Benzyl alcohol|Dimethyl sulfoxide
    1-Butanol|2-Propanol|1,2-Dichloroethane|4-Nitrophenol|N,N-Dimethylaniline|tert-Butyl bromide|L-Lysine|D-Glucose
    Poly(vinyl alcohol)|Sodium dodecyl sulfate|Iron(III) oxide|Ammonium nitrate|Tungsten|Bismuth|Glyphosate|Atrazine
    Natriumhydroxid|Kaliumchlorid|Essigsäure|Weinsäure|Acide lactique|Chlorure de zinc|Ácido fosfórico|Kwas mrówkowy
    Nitrato di sodio|Zoutzuur|Хлорид бария|氢氧化钠|乙酸乙酯|硫酸铜|Ibuprofen|Limonene|Triethanolamine|Pyridine|Hexane
""")
_GRADES = (", ACS reagent, ≥99.5%", ", 99%", " p.a.", " 500 g", ", technical grade, 1 L", " for synthesis")
_LABELS = {
    "isbn": options("ISBN|ISBN:|ISBN-13:|ISBN"),
    "gtin": options("EAN|EAN:|GTIN:|UPC:|Barcode:"),
    "cas": options("CAS|CAS No.|CAS:|CAS number:|CAS-Nr."),
    "doi": options("DOI:|doi:|DOI"),
    "stand_in": options("ISSN|ISSN:"),
}
_JOBS = options("""
    Lecturer|Senior Research Fellow|Head of Sales|Treasurer|Office Manager|Geschäftsführer|Chargée de mission|Editor
    Professor of History|Team Lead|PhD Student|Press Officer|Music|Chair|Case Officer|Project Coordinator
""")
_PLACES = options(
    "Gallery|Kitchen|Bakery|Books|Garden|Bistro|Inn|Dental|Yoga|Motors|Lodge|Cafe|Hall|Pottery|Wines"
)


@dataclass(frozen=True)
class Thing:
    kind: str
    id: str  # As printed.
    label: str
    name: str
    printed: str  # Its name in HTML, perhaps with a format or a grade.

    @property
    def canonical(self) -> str:
        return self.id.zfill(14) if self.kind == "gtin" else self.id


class Things:
    def __init__(self, texts: SiteTexts, fold: int, chance: Random) -> None:
        self.chance = chance
        pools = {
            kind: texts.pool(fold, kind) for kind in ("book", "paper", "product", "source", "organisation")
        }
        pools |= {kind: texts.pool(fold, kind) for kind in ("heading", "menu", "lower_case", "person")}
        # Many books are called something that any heading might be.
        phrases = [
            each for each in pools["heading"] if 1 < each.count(" ") < 5 and each.replace(" ", "").isalpha()
        ]
        short = [each for title in pools["paper"] if 0 < (each := title.partition(":")[0]).count(" ") < 7]
        pools["book"] += [each.title() for each in chance.sample(phrases, min(len(phrases), 80)) + short[:80]]
        self._pools = {
            kind: [
                each
                for each in pool
                if len(each) > 2 and not {"@", "<", "&", "|"} & set(each) and "10." not in each
            ]
            for kind, pool in pools.items()
        }
        self._given, self._family = (
            sorted(filter(str.isascii, word_list(kind))) for kind in ("given", "family")
        )
        self._common = sorted(word for word in word_list("common") if word.isascii() and len(word) > 3)

    def text(self, kind: str) -> str:
        return " ".join(self.chance.choice(self._pools[kind] or self._pools["heading"]).split())

    def thing(self, kind: str) -> Thing:
        chance = self.chance
        pool = {"isbn": "book", "gtin": "product", "doi": "paper"}.get(kind) or chance.choice(
            ["source", "product"]
        )
        chemical = chance.choice([chance.choice(_CHEMICALS), any_chemical(chance), any_chemical(chance)])
        name = chemical if kind == "cas" else self.text(pool)[:200].strip(" .")
        if kind == "isbn":
            name = name.partition(" (")[0].partition(" [")[0]
            if ":" not in name and chance.random() < 0.3:  # A short title can pass for a label or an author.
                name = f"{' '.join(self.text(pool).partition(':')[0].split()[-chance.randint(1, 3) :]).title()}: {name}"
        tail = {"cas": chance.choice(_GRADES), "isbn": f" ({chance.choice(FORMATS[:3])})"}.get(kind, "")
        printed = html.escape(name + tail * (chance.random() < 0.15), quote=False)
        return Thing(kind, getattr(invented_ids, kind)(chance), chance.choice(_LABELS[kind]), name, printed)

    def person(self) -> tuple[str, str]:
        """A given and a family name. The lists lack many real ones, so some are made up."""
        chance = self.chance
        given, family = chance.choice(self._given), chance.choice(self._family)
        if chance.random() < 0.5:
            family = family[:4] + chance.choice(self._family)[-5:]
        if chance.random() < 0.2:
            given = given[:3] + chance.choice(self._given)[-3:]
        return given.title(), family.title()

    def author(self) -> str:
        return " ".join(self.person())

    def job(self) -> str:
        return self.chance.choice(_JOBS)

    def business(self) -> str:
        if self.chance.random() < 0.5:
            return f"{self.chance.choice(self._common).title()} {self.chance.choice(_PLACES)}"
        name = self.text("organisation")
        return name if name.count(" ") in (1, 2) and name.replace(" ", "").isalpha() else self.business()

    def word(self) -> str:
        return self.chance.choice(self._common)

    def mailbox(self, given: str, family: str, style: int) -> str:
        given, family, number = plain(given), plain(family), self.chance.randint(1, 9999)
        forms = [
            f"{given}.{family}",
            given[0] + family,
            f"{given[0]}.{family}",
            given,
            family,
            given + family,
        ]
        forms += [
            f"{given[0]}{family[0]}{number % 99}",
            given[0] + family[0],
            f"u{number}",
            f"{family}{given[0]}",
        ]
        return forms[style % len(forms)]
