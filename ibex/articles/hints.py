"""What the names in `class`, `id` and `role` say about an element. The models learn how far to trust each."""

import re
from collections.abc import Callable
from string import ascii_letters

from ibex.articles.stems import Stems
from ibex.support.memo import Memo

_STEMS = {
    "article": "article entry ^post$ story artikel beitrag blogpost noticia materia$",
    "content": "content inhalt contenu conteni conteudo",
    "prose": "body prose rich ^rte$ wysiwyg markdown paragraph ^copy$ editor$ texte$ texto$",
    "text": "text",
    "main": "main primary single",
    "lead": "^lead intro ^dek$ ^deck$ standfirst subtitle subhead subline chapo chapeau vorspann abstract",
    "summary": "summary excerpt descr takeaway",
    "title": "title headline heading titel titre titulo",
    "header": "header masthead hero topbar",
    "footer": "foot colophon contentinfo bottom copyright",
    "menu": "nav menu dropdown toolbar ^skip",
    "trail": "crumb pagina pager ^prev ^next$",
    "side": "sidebar side$ ^rail$ complementary secondary",
    "widget": "widget module ^box$ panel",
    "comment": "comment kommentar comentari disqus reply replies respond discussion",
    "related": "related relacion recomm similar popular trending ^more$ readmore latest recent outbrain"
    " taboola yarpp recirc suggest",
    "teaser": "teaser ^card$ ^cards$ ^tile thumb carousel slide swiper ^posts$ ^articles$ ^loop ^feed$",
    "share": "share sharing shariff social facebook ^like$ ^likes$ follow ^print whatsapp",
    "advert": "^ad$ ^ads$ advert sponsor promo banner ^cta$ werb anzeige affiliate publicid",
    "signup": "newsletter subscri signup signin login paywall regist optin donat ^abo$ ^form$ search",
    "consent": "cookie consent gdpr privacy ^cmplz onetrust",
    "popup": "modal popup overlay dialog tooltip lightbox drawer offcanvas",
    "hidden": "hidden ^hide$ ^sr$ reader invisible",
    "caption": "caption credit figure legend bildunter",
    "media": "image ^img photo foto galler video media player picture",
    "quote": "quote tweet twitter instagram embed",
    "meta": "meta info detail byline",
    "author": "author autor auteur writer creator contributor verfasser redakteur signature firma$",
    "byline": "byline ^by$ postedby writtenby",
    "name": "name ^fn$ vcard ^user person profile",
    "bio": "^bio about avatar",
    "date": "date datum ^time timestamp fecha pubdate",
    "published": "publish publicat posted pubdate created submitted",
    "updated": "updat modif edited lastmod revis review aktualis",
    "tags": "^tag$ ^tags$ taglist tagcloud keyword topic schlagw categor ^label$ ^labels$",
    "outline": "^toc$ tableofcontent ^contents$ ^jump anchor",
    "notes": "footnote referenc citation ^source$ ^sources$ biblio",
    "notice": "disclaim disclos notice legal alert ^note$",
    "faq": "faq accordion question answer toggle",
    "button": "button ^btn",
    "product": "product price recipe wprm rating",
}
_LOOK_ALIKES = (
    "commentary correspond authoriz authorit validate candidate ^timeline publisher navy unavail history"
    " domain"
)
# Elements that say the same as a name does, and those whose presence round a text is evidence of its own.
_TAG_HINTS = {
    "nav": "menu",
    "figcaption": "caption",
    "button": "button",
    "dialog": "popup",
    "time": "date",
    "address": "author",
}
_OWN_TAGS = (
    "article",
    "main",
    "aside",
    "header",
    "footer",
    "form",
    "figure",
    "blockquote",
    "table",
    "noscript",
)

HINT_NAMES = (*_STEMS, *(f"<{tag}>" for tag in _OWN_TAGS), "invisible", "articlebody")
HINT = {name: 1 << place for place, name in enumerate(HINT_NAMES)}
TAG_HINTS = {tag: HINT[name] for tag, name in _TAG_HINTS.items()} | {
    tag: HINT[f"<{tag}>"] for tag in _OWN_TAGS
}

_NAMED = (1 << len(_STEMS)) - 1
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_BODY = HINT["content"] | HINT["prose"] | HINT["text"]
_ONLY_LETTERS = bytes(code if chr(code) in ascii_letters else ord(" ") for code in range(256))
_stems = Stems([*_STEMS.values(), _LOOK_ALIKES])
# Blog engines list a post's own tags and state among its classes: "tag-cookies" is no cookie notice.
_POST_PREFIXES = ("tag", "category", "has", "no", "with")
_MAY_BE_ABOUT_THE_POST = _NAMED + 1
_ABOUT_THE_POST = re.compile(rf" (?:{'|'.join(_POST_PREFIXES)})-(?!\S*(?:links|list)(?!\S))\S*")
_ARTICLE, _ARTICLE_BODY = HINT["article"], HINT["articlebody"]


def _word_hints(word: bytes) -> int:
    text = word.decode()
    hints = _stems.bits(text if word.islower() else _CAMEL_HUMP.sub("$^", text)) & _NAMED
    return hints | _MAY_BE_ABOUT_THE_POST if text in _POST_PREFIXES else hints


_hints_of_word = Memo(_word_hints).__getitem__  # On a subclass of dict, quicker than brackets.


def _value_hints(names: str) -> int:
    hints = 0
    for word in names[:1000].encode().translate(_ONLY_LETTERS).split():
        if of_word := _hints_of_word(word):
            hints |= of_word
    if hints & _MAY_BE_ABOUT_THE_POST:
        rest, count = _ABOUT_THE_POST.subn("", f" {names[:1000]}")
        if count:
            return _value_hints(rest)
        hints &= _NAMED
    if hints & _ARTICLE and hints & _BODY:  # Only one name that says both counts, as "post-content" does.
        each = names[:1000].split()
        if len(each) == 1 or any(hints_of(name) & _ARTICLE_BODY for name in each):
            hints |= _ARTICLE_BODY
    return hints


# By an attribute's whole value. Few recur between sites, and a small memo stays in the processor's cache.
hints_of: Callable[[str], int] = Memo(_value_hints, 2000).__getitem__
