"""A small harvest whose contents the tests know."""

import random

import dask.dataframe as dd
import pandas as pd
from stdnum import ean

from ibex.web import registrable_domain
from scripts.maintenance.invented_harvest import SCHEMAS, store

TYPES = ["isbn", "gtin", "cas", "doi", "email"]
# Company prefix -> (brand, GS1 country)
COMPANIES = {
    "4006381": ("Stabilo", "Germany"),
    "704461": ("Dr. Fjord", "Norway"),
    "0036000": ("Softex", "United States"),
    "5000159": ("Chocco", "United Kingdom"),
}
SITES = {
    "www.shop.co.uk": "United Kingdom",
    "outlet.shop.co.uk": "United Kingdom",
    "rival.uk": "United Kingdom",
    "ann@mail.example@Laden.DE:8080": "Germany",
    "store.com": "unknown",
    "startup.io": "unknown",
    "tienda.com.co": "Colombia",
    "lavka.xn--p1ai": "Russia",
    "192.0.2.7": "unknown",
}
TOWERS = "9780261102361"
HOSTILE = {
    "50-00-0": "=cmd()|' /C calc'!A0",
    "58-08-2": "\x1b[2J\x9b31mCaffeine\r\n\u202e",
    "7732-18-5": "</td><script>document.title='run'</script>",
}
PEOPLE = {
    "ann@uni.example": "Ann Lee",
    "a.lee@lab.example": "ANN LEE",
    "ann.b@uni.example": "Ann van der Berg",
    "jr@uni.example": "Émile Lee, Jr.",
    "j@lab.example": "J. Lee",
    "info@uni.example": None,
    "bob@lab.example": "Bob bob@lab.example",
    "eve@lab.example": "Eve eve%40lab.example",
    "x@uni.example": "<img src=x onerror=document.title='run'>",
}


def checked(body):
    return body + ean.calc_check_digit(body)


def make():
    """Rows of entities and of mentions, and each product's (company prefix, country)."""
    draw = random.Random(6)
    products = {checked("0000004012345"): (None, "Germany"), checked("0140000012345"): ("1400000", "unknown")}
    names = {("gtin", gtin): "ann@mail.example sells" for gtin in products}
    for (prefix, (brand, country)), count in zip(COMPANIES.items(), (30, 12, 7, 3), strict=True):
        for serial in range(count):
            gtin = checked(f"{serial % 2}{prefix}{serial:0{12 - len(prefix)}}")
            products[gtin] = prefix, country
            names["gtin", gtin] = (
                f"Refill {serial} by {brand}" if serial % 5 == 4 else f"{brand} N{serial} pack"
            )
    for start, count in {"9780": 4, "9781": 5, "9783": 6, "97910": 2, "97899937": 1}.items():
        names |= {("isbn", checked(start.ljust(11, "5") + str(n))): f"Book {n}" for n in range(count)}
    names |= {("doi", f"10.{1000 + n % 3}/a@b.example/{n}."): None if n % 4 else "Towers" for n in range(10)}
    names |= {("isbn", TOWERS): "The Two Towers", ("doi", "10.1000/xyz"): "Café society’s towers"}
    names |= {("cas", cas): name for cas, name in HOSTILE.items()}
    names |= {("email", address): name for address, name in PEOPLE.items()}

    entities, mentions = [], []
    for (kind, key), name in names.items():
        urls = [
            f"https://{draw.choice(list(SITES))}/{draw.randrange(9)}?to=ann@mail.example"
            for _ in range(draw.choice([1, 1, 2, 6]))
        ]
        if key == TOWERS:
            urls = [f"https://books{n}.example/towers" for n in range(10)]
        # The first page was captured twice.
        mentions += [(kind, key, url, registrable_domain(url), True) for url in [urls[0], *urls]]
        confidence = name and draw.choice([0.6, 0.5, 0.7, 0.89, 0.9, 1.0])
        sites = set(map(registrable_domain, urls))
        entities.append((kind, key, name, confidence, len(set(urls)), len(sites), urls[-1]))
    return frame("entities", entities), frame("mentions", mentions), products


def frame(table, rows):
    return pd.DataFrame(rows, columns=list(SCHEMAS[table]))


def save(folder, job="harvest", types=TYPES, **frames):
    store(folder, job, {name: dd.from_pandas(rows, npartitions=1) for name, rows in frames.items()}, types)
    return folder


ENTITIES, MENTIONS, PRODUCTS = make()
