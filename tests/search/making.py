"""An invented crawl, and short ways to make and search an index."""

import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import psutil
from click.testing import CliRunner

import ibex
from ibex.ids.gs1 import check_digit
from ibex_cli.main import main


def html(title, body, lang="en"):
    return f'<html lang="{lang}"><head><title>{title}</title></head><body>{body}</body></html>'


BOOK = {
    "@context": "https://schema.org",
    "@type": "Book",
    "name": "The Salt Orchard",
    "isbn": "9780261102361",
    "author": {"@type": "Person", "name": "Mira Voss"},
}
LONG_NAME = "Nine long winters on the northern marshes with a punt, a dog and a map that never got dry"


def gtin(number):
    return f"4006381{number:05}" + check_digit(f"4006381{number:05}")


def marked_up(title, kind, field, things, text=""):
    """A page of things, by their IDs."""
    data = [
        {"@context": "https://schema.org", "@type": kind, "name": name, field: id}
        for id, name in things.items()
    ]
    script = f'<script type="application/ld+json">{json.dumps(data)}</script>'
    return html(title, f"{script}<h1>{title}</h1><p>{text}</p>")


CASES = [
    "Felt Sleeve - Tablet 9 | Grey",
    "Felt Sleeve - Phone 16 Pro Max | Grey",
    "Felt Sleeve - Phone 16 Pro | Grey",
    "Felt Sleeve - Phone 16 Pro | Ochre",
]
MENU = " ".join(f"Aisle{n}" for n in range(80))
LIME = "Slaked lime for mortar and limewash, sieved twice, packed dry in paper sacks and sent by freight."
SHOP = [
    (
        "https://felt.example/sleeves",
        marked_up("Sleeves", "Product", "gtin13", {gtin(n): name for n, name in enumerate(CASES)}),
    ),
    (
        "https://shoes.example/swift",
        marked_up(
            "Swift Runner 41", "Product", "gtin13", {gtin(100 + n): "Swift Runner 41" for n in range(30)}
        ),
    ),
    ("https://shelf.example/war", marked_up("War", "Book", "isbn", {"9780446556248": "War"})),
    ("https://shelf.example/york", marked_up("New York", "Book", "isbn", {"9780385521383": "New York"})),
    ("https://shelf.example/winters", marked_up("Winters", "Book", "isbn", {"9780307268198": LONG_NAME})),
    (
        "https://shelf.example/tide",
        marked_up("Tide Tables", "Book", "isbn", {"9780060652920": "Tide Tables"}),
    ),
    (
        f"https://list.example/{'shelf-' * 30}7",
        html("Also bought", f'<p>{MENU}</p><p><a href="/dp/0060652926">Tide Tables</a> $9</p>'),
    ),
    (
        "https://past.example/",
        html("History", "<p>The New York Times on the Cold War, and on chocolate.</p>"),
    ),
    ("https://chem.example/a", html("Permanganate", "<p>CAS 7722-64-7, once called chameleon mineral.</p>")),
    ("https://chem.example/b", html("Oxidisers", "<p>CAS 7722-64-7 is no mineral, nor any chameleon.</p>")),
    *[(f"https://lime.example/{n}", html("Slaked lime", f"<p>{LIME} {n} kg</p>")) for n in range(1, 8)],
    (
        "https://lime.example/putty",
        html("Slaked lime", "<p>Putty matures under water; plasterers prize old tubs.</p>"),
    ),
    ("https://netz.example/5g", html("Funk", "<p>Das neue Netz für 5G wird in München gebaut.</p>", "de")),
    (
        "https://netz.example/bahn",
        html("Bahn", "<p>Das Netz der Bahn wächst, sagt Trump in München.</p>", "de"),
    ),
    ("https://news.example/trump", html("Visit", "<p>Trump flew to München, and then to 北京.</p>")),
    ("https://daxue.example/", html("大学", "<p>我们明天去北京大学参观图书馆。</p>", "zh")),
]
KILN = "<h1>Firing a kiln</h1><p>Stoneware needs a slow firing, and the glaze melts near the end of it.</p>"
PAGES = [
    (
        "https://books.example/salt-orchard",
        html(
            "The Salt Orchard | Books",
            f'<script type="application/ld+json">{json.dumps(BOOK)}</script><h1>The Salt Orchard</h1>'
            "<p>A novel of the coast, by Mira Voss.</p><p>ISBN: 978-0-261-10236-1</p>",
        ),
    ),
    (
        "https://club.example/june",
        html("June reading", "<p>This month we read ISBN 0261102362 together.</p>"),
    ),
    ("https://farm.example/salt", html("Road salt", "<p>Salt harms an orchard: 261 of 978 trees died.</p>")),
    ("https://pots.example/kiln", html("Firing a kiln | Pots", KILN)),
    ("https://mirror.example/copies/pots/kiln", html("Firing a kiln | Mirror", KILN)),
    (
        "https://www.pots.example/blog/news",
        html(
            "News",
            '<nav><a href="/about">Menuword</a></nav><p>The melts of spring flooded our glaze shed.</p>'
            '<p>See the <a href="https://pots.example/kiln?utm_source=x">ceramics handbook</a>.</p>',
        ),
    ),
    ("https://pots.example/tools/wheelbarrow", html("Tools", "<p>It carries clay.</p>")),
    (
        "https://staff.example/people/ann.lee@staff.example",
        html(
            "Ann Lee ann.lee@staff.example",
            "<p>Ann Lee, geologist. Write to ann.lee@staff.example today.</p>",
        ),
    ),
    (
        'https://odd.example/"><script>document.title="run"</script>',
        html(
            "&lt;img src=x onerror=\"document.title='run'\"&gt; oddity",
            "<p>An oddity: &lt;script&gt;document.title='run'&lt;/script&gt; \x1b[31m red</p>",
        ),
    ),
    *[
        (
            f"https://birds.example/{n}",
            html(f"Heron {n}", f"<p>A heron stood in pond number {n} all day.</p>"),
        )
        for n in range(25)
    ],
    *SHOP,
]


def write_jsonl(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def index_of(folder, documents, **options):
    """Documents are texts, or dicts, by ID."""
    records = [{"_id": k, **(v if isinstance(v, dict) else {"text": v})} for k, v in documents.items()]
    ibex.search.build_index(write_jsonl(folder / "documents.jsonl", records), out=folder / "index", **options)
    return ibex.search.open_index(folder / "index")


def found(index, query, **options):
    return [hit.id for hit in index.search(query, **options).hits]


def marked(hit):
    return [text for text, is_marked in hit.pieces() if is_marked]


@contextmanager
def serving(folder, *flags):
    """Yields the address of `ibex serve`, and checks that it leaves no process behind."""
    words = [Path(sys.executable).with_name("ibex"), "serve", folder, "--port", "0", "--workers", "1", *flags]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            children = psutil.Process(server.pid).children()
            server.terminate()
    assert server.returncode == 0
    alive = psutil.wait_procs(children, timeout=3)[1]
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in alive)


def command(*words):
    return CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)
