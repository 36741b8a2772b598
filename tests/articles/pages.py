"""Invented pages, with the clutter that real ones have."""

PARAGRAPHS = [
    "The harbour board voted on Tuesday to rebuild the northern pier, which has stood closed since a winter "
    "storm tore away its outer third and scattered the timbers along the beach.",
    "Engineers told the meeting that the piles are sound, but that the deck must be replaced from end to "
    "end, a job that they expect to take fourteen months in fair weather.",
    "Fishing crews, who have had to land their catch ten miles down the coast, welcomed the decision, "
    "although several said that the help had come two seasons too late for them.",
    "The money will come from mooring fees and a regional grant. Work is due to start in the spring, once "
    "the terns that nest on the old lamp tower have been counted.",
]
TITLE = "Harbour board votes to rebuild the northern pier"
COMMENT = (
    "I have walked on that pier for forty years and I do not believe a word of this, because the board "
    "promised the very same thing before the last election and nothing at all came of it."
)
COOKIES = (
    "We and our partners use cookies to store information on your device, to measure our audience and to "
    "show you personal advertising. You can withdraw your consent at any time in the settings."
)
TEASER = "A bakery on the high street has won a national prize for its rye loaf, beating six hundred rivals."
PLEA = "The Courier is owned by its readers, and every story that you read here was paid for by one of them."


def paragraphs(texts):
    return "".join(f"<p>{text}</p>" for text in texts)


def teasers(count, text=TEASER):
    return "".join(
        f'<article class="card"><h2><a href="/story-{n}">Another story from the town, number {n}</a></h2>'
        f'<p>{text} ({n})</p><a href="/story-{n}">Read more</a></article>'
        for n in range(count)
    )


def site(main, *, title=TITLE, head="", lang="en", after=""):
    menu = "".join(f'<li><a href="/{name}">{name}</a></li>' for name in ("News", "Sport", "Arts", "Weather"))
    return f"""<!doctype html><html lang="{lang}"><head><meta charset="utf-8">
    <title>{title} | Coast Courier</title><meta property="og:site_name" content="Coast Courier">{head}</head>
    <body><div class="cookie-notice"><p>{COOKIES}</p><button>Accept</button></div>
    <header><a href="/">Coast Courier</a><nav><ul>{menu}</ul></nav></header>
    <main>{main}{after}</main>
    <footer><p>Copyright Coast Courier. All rights reserved.</p><a href="/terms">Terms</a></footer>
    </body></html>"""


def article(*, title=TITLE, byline="", body=None, tail="", comments=3, **page):
    said = "".join(
        f'<li class="comment"><span class="comment-author">Reader {n}</span> '
        f'<time datetime="2024-06-0{n % 9 + 1}">June {n % 9 + 1}, 2024</time><p>{COMMENT} ({n})</p></li>'
        for n in range(comments)
    )
    return site(
        f'<article><h1>{title}</h1>{byline}<div class="entry">{body or paragraphs(PARAGRAPHS)}</div>{tail}'
        "</article>",
        title=title,
        after=f'<aside class="related"><h3>Related</h3>{teasers(3)}</aside>'
        f'<section id="comments"><h3>Comments</h3><ol>{said}</ol></section>',
        **page,
    )


def with_plea(number):
    """This site ends each article with a plea, which its owner does not want in the body."""
    texts = [f"{text} It was item {number}." for text in PARAGRAPHS[: 2 + number % 3]]
    html = article(
        body=f'{paragraphs(texts)}<p class="end">{PLEA}</p>', byline="<p>By Ann Lee, 5 May 2024</p>"
    )
    return html, "\n\n".join(texts)
