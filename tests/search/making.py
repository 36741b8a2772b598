"""An invented crawl, and short ways to make and search an index."""

import json

from click.testing import CliRunner

import ibex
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


def command(*words):
    return CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)
