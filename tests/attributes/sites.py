"""Invented sites. Each shows things of one vertical in a template and wording of its own."""
# ruff: noqa: E501, SIM905

import json
import random
from dataclasses import dataclass

GIVEN = "Ann Boris Carla Dmitri Elena Farid Greta Hugo Ines Jonas Kemal Lucy Marco Nadia Oscar Priya".split()
FAMILY = "Lee Novak Ortiz Petrov Quinn Rossi Singh Tanaka Usman Vogel Walsh Young Adler Brandt Costa".split()
FIRST = "Silent Golden Broken Little Hidden Northern Crooked Last Painted Winter Copper Distant".split()
SECOND = "Harbour Garden Lantern River Orchard Bridge Kingdom Window Meadow Compass Tower Island".split()
MONTHS = "January February March April May June July August September October November December".split()
TOWNS = ["Austin, TX", "Boise, ID", "Dayton, OH", "Eugene, OR", "Fresno, CA", "Tampa, FL", "Reno, NV"]


def person(r):
    return f"{r.choice(GIVEN)} {r.choice(FAMILY)}"


def heading(r):
    return f"The {r.choice(FIRST)} {r.choice(SECOND)}" + r.choice(["", "", f" of {r.choice(FAMILY)}"])


def book(r, style):
    year, month, day = r.randint(1990, 2024), r.randint(1, 12), r.randint(1, 28)
    dates = [f"{MONTHS[month - 1]} {day}, {year}", f"{year}-{month:02}-{day:02}", f"{month}/{day}/{year}"]
    wanted = {
        "title": (None, heading(r)),
        "author": (
            ["Author", "Written by", "By"],
            list({person(r): 0 for _ in range(r.choice([1, 1, 2, 3]))}),
        ),
        "publisher": (
            ["Publisher", "Published by", "Imprint"],
            f"{r.choice(FAMILY)} {r.choice(['Press', 'Books'])}",
        ),
        "date": (["Publication date", "Released", "Published"], dates[style % 3]),
        "price": (["Price", "Our price", "You pay"], f"${r.randint(5, 40)}.{r.choice([49, 95, 99])}"),
    }
    return wanted, {
        "Translator": person(r),
        "List price": f"${r.randint(41, 60)}.00",
        "Pages": r.randint(90, 900),
    }


def player(r, style):
    feet, inches, pounds = r.choice([6, 6, 7]), r.randint(0, 11), r.randint(170, 290)
    team = f"{r.choice(TOWNS)[:-4]} {r.choice(['Hawks', 'Bears', 'Wolves', 'Tigers', 'Comets'])}"
    wanted = {
        "name": (None, person(r)),
        "team": (["Team", "Club", "Plays for"], team),
        "height": (
            ["Height", "Ht", "Height"],
            [f"{feet}-{inches}", f"{feet}' {inches}\"", f"{feet} ft {inches} in"][style % 3],
        ),
        "weight": (
            ["Weight", "Wt", "Weight"],
            [f"{pounds}", f"{pounds} lbs.", f"{pounds} pounds"][style % 3],
        ),
    }
    return wanted, {
        "Born": r.choice(TOWNS),
        "Coach": person(r),
        "Age": r.randint(19, 38),
        "Games": r.randint(9, 600),
    }


def restaurant(r, style):
    a, b, c = r.randint(200, 989), r.randint(200, 989), r.randint(1000, 9999)
    wanted = {
        "name": (None, f"{r.choice(FIRST)} {r.choice(SECOND)} {r.choice(['Cafe', 'Grill', 'Bistro'])}"),
        "address": (
            ["Address", "Location", "Find us"],
            f"{r.randint(2, 999)} {r.choice(FAMILY)} {r.choice(['St', 'Ave', 'Road'])}",
        ),
        "phone": (["Phone", "Tel", "Call"], [f"({a}) {b}-{c}", f"{a}-{b}-{c}", f"{a}.{b}.{c}"][style % 3]),
        "cuisine": (
            ["Cuisine", "Food", "Category"],
            r.sample(["Thai", "Italian", "Mexican", "Seafood", "French", "Indian"], r.choice([1, 1, 2])),
        ),
    }
    return wanted, {
        "Fax": f"({a}) {b}-{c - 7}",
        "Chef": person(r),
        "Parking": r.choice(["Street", "Valet", "None"]),
    }


def car(r, style):
    city, litres, cylinders = r.randint(14, 33), r.randint(16, 50) / 10, r.choice([4, 6, 8])
    engines = [
        f"{litres}L V{cylinders}",
        f"{litres}-liter, {cylinders}-cylinder",
        f"Gas V{cylinders}, {litres}L",
    ]
    economy = [
        f"{city} MPG City / {city + 7} MPG Hwy",
        f"{city}/{city + 7} mpg",
        f"{city} city, {city + 7} highway",
    ]
    wanted = {
        "model": (
            None,
            f"{r.choice([2022, 2023])} {r.choice(FAMILY)} {r.choice(SECOND)} {r.choice(['Sedan', 'GT', 'LX'])}",
        ),
        "price": (["MSRP", "Starting at", "Retail price"], f"${r.randint(18, 70)},{r.randint(100, 995)}"),
        "engine": (["Engine", "Motor", "Engine type"], engines[style % 3]),
        "fuel_economy": (["Fuel economy", "MPG", "Gas mileage"], economy[style % 3]),
    }
    return wanted, {
        "Invoice": f"${r.randint(15, 60)},{r.randint(100, 995)}",
        "Transmission": f"{r.randint(5, 8)}-speed automatic",
        "Seats": r.choice([2, 5, 7]),
    }


def links(value):
    return ", ".join(f'<a href="#">{item}</a>' for item in value) if isinstance(value, list) else value


def plain(value):
    return ", ".join(value) if isinstance(value, list) else value


def each(pattern, show=links):
    return lambda facts: "".join(pattern.format(label, show(value)) for label, value in facts)


LAYOUTS = {
    "table": lambda facts: "<table>" + each("<tr><th>{}</th><td>{}</td></tr>")(facts) + "</table>",
    "inline": each("<p>{}: {}</p>", plain),
    "terms": lambda facts: "<dl>" + each("<dt>{}</dt><dd>{}</dd>")(facts) + "</dl>",
    "breaks": each("<b>{}:</b> {}<br>"),
    "cells": each('<div class="row"><div class="k">{}</div><div class="v">{}</div></div>'),
    "headers": lambda facts: (
        f"<table><tr>{each('<th>{0}</th>')(facts)}</tr><tr>{each('<td>{1}</td>')(facts)}</tr></table>"
    ),
    "line": lambda facts: "<p>" + each("{}: {} | ", plain)(facts)[:-3] + "</p>",
    "bare": each("<div>{1}</div>"),
}


@dataclass
class Site:
    pages: list[tuple[str, str]]
    labels: list[tuple[str, str, str]]

    def __add__(self, other):
        return Site(self.pages + other.pages, self.labels + other.labels)


def frame(host, title, main, r):
    menu = "".join(
        f'<li><a href="/{word}">{word}</a></li>' for word in ("Home", "Browse", "About", "Contact")
    )
    return (
        f"<html><head><title>{title} | {host}</title></head><body><div class='top'><ul>{menu}</ul></div>{main}"
        f"<div class='foot'>Questions? (800) 555-0100<p>Updated 1/{r.randint(1, 2)}/2026</p></div></body></html>"
    )


def site(vertical, host, layout, style=0, count=10, lacking=(), markup=None, path="item", name_tag="h1"):
    """`lacking` names attributes that the site never shows. `markup` turns a page's values into JSON-LD."""
    r = random.Random(f"{host}{path}")
    result = Site([], [])
    for number in range(count):
        url = f"https://{host}/{path}/{number}"
        wanted, others = vertical(r, style)
        wanted = {key: fact for key, fact in wanted.items() if key not in lacking}
        name = next(iter(wanted.values()))[1]
        facts = [(labels[style % 3], value) for labels, value in wanted.values() if labels]
        facts += others.items() if layout != "bare" else ()
        random.Random(host).shuffle(facts)
        related = "".join(
            f"<li><a href='#'>{next(iter(vertical(r, style)[0].values()))[1]}</a> <i>${r.randint(5, 40)}.99</i></li>"
            for _ in range(r.randint(3, 5))
        )
        reviews = "".join(
            f"<div class='review'><b>{person(r)}</b> <span>{r.choice(MONTHS)} {r.randint(1, 28)}, 2025</span>"
            f"<p>I thought of the {r.choice(SECOND).lower()} for {r.randint(2, 99)} days after this.</p></div>"
            for _ in range(r.randint(0, 4))
        )
        main = (
            f"<div class='{path}'><{name_tag}>{name}</{name_tag}><div class='{layout}'>{LAYOUTS[layout](facts)}</div></div>"
            f"<div class='more'><h3>See also</h3><ul>{related}</ul></div><div class='talk'>{reviews}</div>"
        )
        values = {key: value for key, (_, value) in wanted.items()}
        if markup:
            main += f'<script type="application/ld+json">{json.dumps(markup(values))}</script>'
        result.pages.append((url, frame(host, name, main, r)))
        for key, value in values.items():
            result.labels += [(url, key, item) for item in (value if isinstance(value, list) else [value])]
    return result


def other_pages(vertical, host, lists=6):
    """Pages of the same site that are about no one thing: lists of things, and pages of prose."""
    r = random.Random(host)
    pages = []
    for number in range(lists):
        things = [list(vertical(r, 0)[0].values()) for _ in range(8)]
        cards = "".join(
            f"<div class='card'><h2><a href='#'>{thing[0][1]}</a></h2>"
            + "".join(f"<p><b>{labels[0]}:</b> {links(value)}</p>" for labels, value in thing[1:])
            + "</div>"
            for thing in things
        )
        title = f"{SECOND[number % len(SECOND)]} Picks"
        pages.append((f"https://{host}/list/{number}", frame(host, title, f"<h1>{title}</h1>{cards}", r)))
    for title in ("About Us", "Privacy Policy", "Terms of Use"):
        main = f"<div class='text'><h1>{title}</h1><p>All that there is to say on {title.lower()} is here.</p></div>"
        pages.append((f"https://{host}/{title[:5].lower()}", frame(host, title, main, r)))
    return Site(pages, [])


# No value has a caption, so a rule must hold a path. {own} is a class name that differs on each page.
AWKWARD = {
    "implied-tbody": "<table class=a><tr><td>{other}<td>{value}</table>",
    "written-tbody": "<table class=a><tbody><tr><td>{other}<td>{value}</tbody></table>",
    "both-tbodies": "<table class=a><tr><td><table><tbody>\n<tr><td>{other}<td>{value}</tbody></table></table>",
    "no-steady-names": "<div class={own}><table><tr><td class={own}>{other}<td class={own}><u>{value}</u></table></div>",
    "headers-above": "<table class=a><thead><tr><th>{own}<th>x{own}<tbody><tr><td>{other}<td>{value}</table>",
    "comments": "<p class=a>{other}<!-- --> <!-- -->now<br>Out <!-- -->{value}<!-- --> here</p>",
    "preformatted": "<pre class=a>{other}\n   Out {value} here\n</pre>",
    "rare-tags": "<x-card><small id=b7><time>{other}</time><time>{value}</time></small></x-card>",
    "choices": "<p class=a><select><option>{other}</select><span>{other}</span><span>{value}</span>",
    "old-date": "<p class=a>{other} {value} {other}</p>",
}


def awkward_sites(numbers):
    """One site for each piece of markup, with the pages of the given numbers."""
    result = Site([], [])
    for name, markup in AWKWARD.items():
        for number in numbers:
            r = random.Random(f"{name}{number}")
            url, title, other = f"https://{name}.example/{number}", heading(r), person(r)
            value = f"{r.choice(MONTHS)} {r.randint(1700, 1899)}" if name == "old-date" else person(r)
            main = markup.format(value=value, other=other, own=f"c{'abcdefghi'[number]}")
            result.pages.append((url, f"<title>{title}</title><body><h1>{title}</h1>{main}"))
            result.labels += [(url, "title", title), (url, "value", value)]
    return result
