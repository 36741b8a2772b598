"""Small invented pages of each type, in many languages. The labelled sets hold large English sites."""

import re
from collections.abc import Iterator
from random import Random

from faker import Faker

from ibex.articles.training.examples import Example
from ibex.web import Page

# Model-written: the cart's button, a price, "read more", "reply", "posts", "by", "comments" and a password.
_WORDS = {
    "en_US": "Add to cart|${}|Read more|Reply|Posts|By|Comments|Password",
    "en_PH": "Add to basket|£{}|Continue reading|Quote|Joined|Written by|Leave a comment|Log in",
    "de_DE": "In den Warenkorb|{} €|Weiterlesen|Antworten|Beiträge|Von|Kommentare|Passwort",
    "fr_FR": "Ajouter au panier|{} €|Lire la suite|Répondre|Messages|Par|Commentaires|Mot de passe",
    "es_ES": "Añadir al carrito|{} €|Leer más|Responder|Mensajes|Por|Comentarios|Contraseña",
    "it_IT": "Aggiungi al carrello|€ {}|Leggi tutto|Rispondi|Messaggi|Di|Commenti|Accedi",
    "pt_BR": "Adicionar ao carrinho|R$ {}|Leia mais|Responder|Mensagens|Por|Comentários|Senha",
    "nl_NL": "In winkelwagen|€ {}|Lees meer|Reageer|Berichten|Door|Reacties|Wachtwoord",
    "pl_PL": "Do koszyka|{} zł|Czytaj dalej|Odpowiedz|Posty|Autor:|Komentarze|Hasło",
    "ru_RU": "В корзину|{} ₽|Подробнее|Ответить|Сообщений|Автор:|Комментарии|Пароль",
    "zh_CN": "加入购物车|¥{}|阅读全文|回复|帖子|作者：|评论|密码",
    "ja_JP": "カートに入れる|¥{}|続きを読む|返信|投稿|著者：|コメント|パスワード",
}
_WEIGHT = 0.2  # Beside a real page.
_TYPES = ("article", "article", "article", "forum", "product", "collection", "listing", "other")


def invented_pages(count: int) -> Iterator[Example]:
    fakers = {locale: Faker(locale) for locale in _WORDS}
    for number in range(count):
        random, page_type = Random(number), _TYPES[number % len(_TYPES)]
        locale = random.choice(list(_WORDS))
        fakers[locale].seed_instance(number)
        site = _Site(random, fakers[locale], _WORDS[locale])
        html = site.around(getattr(site, page_type)())
        path = random.choice(("", "index.php?id=7", f"{random.randrange(999)}.html", "local", "a/b-c-d"))
        page = Page.from_text(html, f"https://site{number}.example/{path}")
        yield Example(page, "\n".join(site.content) or None, page_type=page_type, content_weight=_WEIGHT)


class _Site:
    def __init__(self, random: Random, faker: Faker, words: str) -> None:
        self._random, self._faker, self.content = random, faker, list[str]()
        self._buy, self._price_form, self._more, self._reply, *others = words.split("|")
        self._posts, self._by, self._comments, self._password = others
        self._title = self._line(50)

    def around(self, main: str) -> str:
        random = self._random
        links = [f'<a href="/{n}">{self._faker.word()}</a>' for n in range(random.randrange(3, 14))]
        menu = random.choice(("<nav>{}</nav>", '<div class="menu">{}</div>', "<div>{}</div>", ""))
        menu = menu.format(random.choice((" | ", "<br>", "<li>")).join(links))
        main = self._maybe(f"<h1>{self._title}</h1>", 0.85) + main
        frames = ("{}<main>{}</main>", '{}<div id="content">{}</div>', "<table><td>{}<td>{}</table>", "{}{}")
        html = self._maybe(f"<title>{self._title} | {self._faker.company()}</title>", 0.85)
        html += self._maybe(f'<meta property="og:site_name" content="{self._faker.company()}">')
        html += self._maybe(f'<div class="cookies"><p>{self._line(200)}</p><button>OK</button></div>', 0.3)
        html += random.choice(frames).format(menu, main)
        html += self._maybe(
            f'<footer><p>© {self._faker.company()}</p><a href="/t">{self._line(12)}</a></footer>'
        )
        return html if random.random() < 0.6 else re.sub(r' (?:class|id)="[^"]*"', "", html)

    def article(self) -> str:
        byline = self._maybe(f'<p class="byline">{self._by} {self._faker.name()}, {self._faker.date()}</p>')
        said = "".join(
            f'<li class="comment"><span class="author">{self._faker.name()}</span> '
            f"<time>{self._faker.date()}</time><p>{self._line(250)}</li>"
            for _ in range(self._some(2, 80))
        )
        comments = self._maybe(f'<div id="comments"><h3>{self._comments}</h3><ol>{said}</ol></div>', 0.4)
        return (
            self._random.choice(("<article>{}</article>", "{}")).format(
                byline + self._prose(self._some(2, 30))
            )
            + comments
        )

    def forum(self) -> str:
        return "".join(
            f'<div class="post"><div class="user"><a href="/u/{n}">{self._faker.user_name()}</a><br>'
            f'{self._posts}: {self._some(1, 9000)}</div><div class="date">{self._faker.date()}</div>'
            f'{self._prose(self._some(1, 3))}<a href="/r/{n}">{self._reply}</a></div>'
            for n in range(self._some(2, 30))
        )

    def product(self) -> str:
        button = self._random.choice(("<button>{}</button>", '<a class="btn" href="/cart">{}</a>'))
        offer = f'<img src="a"><p class="price">{self._price()}</p>{button.format(self._buy)}'
        return offer + self._prose(self._some(1, 40))

    def collection(self) -> str:
        name, button = (
            self._random.choice(("<h3>{}</h3>", "{}")),
            self._maybe(f"<button>{self._buy}</button>"),
        )
        price = self._random.choice(('<div class="price">{}</div>', " {} ", "<p>{}</p>"))
        cards = (
            f'<li class="product"><a href="/p/{n}"><img src="a">{name.format(self._kept(40))}</a>'
            f"{price.format(self._price())}{button}</li>"
            for n in range(self._some(5, 80))
        )
        return f"<ul>{''.join(cards)}</ul>"

    def listing(self) -> str:
        random, more = self._random, self._maybe(f'<a href="/more">{self._more}</a>')
        heading = random.choice(('<h2><a href="/s">{}</a></h2>', '<a href="/s">{}</a> ', "<h3>{}</h3>"))
        paragraphs, is_dated = random.choice((0, 1, 1, 3)), random.random() < 0.5
        if "href" not in heading:
            paragraphs, more = 1, f'<a href="/s">{self._more}</a>'
        return "".join(
            f'<div class="item">{heading.format(self._kept(60))}{self._faker.date() * is_dated}'
            f"{self._prose(paragraphs)}{more}</div>"
            for _ in range(self._some(5, 30))
        )

    def other(self) -> str:
        fields = ("E-mail", self._password, *self._faker.words(self._some(1, 5)))
        return f"<form>{''.join(f'<p>{name}: <input></p>' for name in fields)}<button>OK</button></form>"

    def _prose(self, count: int) -> str:
        texts = [self._kept(self._some(150, 600)) for _ in range(count)]
        if self._random.random() < 0.2:
            return f"<div>{'<br><br>'.join(texts)}</div>"
        return f'<div class="text">{"".join(f"<p>{text}</p>" for text in texts)}</div>'

    def _price(self) -> str:
        self.content.append(self._price_form.format(f"{self._some(2, 900)}.{self._random.randrange(10, 99)}"))
        return self.content[-1]

    def _kept(self, most: int) -> str:
        self.content.append(self._line(most))
        return self.content[-1]

    def _line(self, most: int) -> str:
        text = self._faker.text(most).replace("\n", " ")
        return text if most > 100 else text.rstrip(".。")

    def _some(self, least: int, most: int) -> int:
        return int(least * (most / least) ** self._random.random())

    def _maybe(self, html: str, chance: float = 0.5) -> str:
        return html * (self._random.random() < chance)
