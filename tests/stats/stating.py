"""Pages that state brands, prices, publishers and years."""

import json

from tests.stats.known import checked

# Company prefix -> the brand of each of its products
BRANDS = {
    "4006381": ["Stabilo", "Stabilo", "Schwan", None],
    "704461": ["STABILO®", None],
    "0036000": ["Softex", "Hardex"],
    "5000159": [None] * 5,
}
PAPERS = {
    "10.1000/a1": ("Heron Press", 2019),
    "10.1000/a2": ("Heron Press", 2019),
    "10.1000/a3": ("Egret Books", 2021),
    "10.1000/a4": (None, None),
    "10.1001/b1": (None, 1998),
}


def _script(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def pages():
    for prefix, brands in BRANDS.items():
        for serial, brand in enumerate(brands):
            name, gtin = f"Dark Pen {prefix} no. {serial}", checked(f"{prefix}{serial:0{12 - len(prefix)}}")
            offer = {"@type": "Offer", "price": "2.50", "priceCurrency": "EUR"}
            data = {"@type": "Product", "name": name, "gtin13": gtin, "brand": brand, "offers": offer}
            host = "www.pens.example" if serial else "outlet.rival.example"
            yield f"https://{host}/{gtin}", f"<meta charset=utf-8>{_script(data)}<h1>{name}</h1><p>2.50 €"
    # One page with the most offers, and none with an identifier.
    sizes = [
        {"@type": "Offer", "sku": f"S{n}", "price": f"{n}.00", "priceCurrency": "EUR"} for n in range(1, 13)
    ]
    data = {"@type": "Product", "name": "Wool Socks", "offers": sizes}
    yield "https://socks.example/wool", f"{_script(data)}<h1>Wool Socks</h1>"
    for doi, (publisher, year) in PAPERS.items():
        title = f"Crabs of salt marsh {doi[-2:]}"
        tags = {"doi": doi, "title": title, "publisher": publisher, "publication_date": year}
        head = "".join(f'<meta name="citation_{tag}" content="{text}">' for tag, text in tags.items() if text)
        yield f"https://journal.example/{doi[-2:]}", f"{head}<h1>{title}</h1>"
