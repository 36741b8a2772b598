"""Words that pages in the main languages put around names."""

import re

from ibex.web import letters


def _keys(phrases: str) -> frozenset[str]:
    return frozenset(letters(phrase) for phrase in phrases.split(","))


# A label or column header that announces the thing's name.
NAME_LABELS = _keys(
    """
    name, full name, title, book, book title, article title, paper, product, product name,
    product title, item, item name, substance, substance name, chemical, chemical name, compound,
    compound name, ingredient, ingredients, component, components,
    common name, material, contact, contact person,
    contact name, person, titel, buchtitel, produkt, produktname, artikel, artikelname, bezeichnung,
    artikelbezeichnung, produktbezeichnung, stoff, stoffname, substanz, ansprechpartner,
    ansprechpartnerin, nom, titre, produit, désignation, libellé, nom du produit, nombre, título,
    producto, sustancia, nome, titolo, prodotto, sostanza, produto, naam, productnaam, nazwa, tytuł,
    nazwa produktu, název, namn, navn, nimi, название, наименование, заглавие, имя, фио, товар, 名称,
    名稱, 品名, 商品名, 商品名称, 产品名称, 中文名, 中文名称, 书名, 書名, 姓名, 氏名, 名前, タイトル,
    제목, 상품명, 이름
    """
)
# On a paper's page, these announce the book that its ISBN belongs to.
VOLUME_LABELS = _keys(
    """
    published in, appears in, appeared in, part of, in book, in proceedings, proceedings, conference,
    erschienen in, enthalten in, publié dans, publicado en, pubblicato in, publicado em
    """
)
GIVEN_NAMES = _keys("first name, first, given name, forename, vorname, prénom, nombre, nome, voornaam, imię")
FAMILY_NAMES = _keys(
    "last name, last, surname, family name, nachname, name, nom, apellidos, cognome, achternaam, nazwisko"
)
# A label or column header that announces something else.
OTHER_LABELS = _keys(
    """
    author, authors, by, editor, editors, publisher, published, imprint, journal, source, series,
    format, binding, language, pages, year, date, price, brand, manufacturer, vendor, supplier,
    category, categories, type, genre, subject, keywords, size, pack size, weight, colour, color,
    grade, purity, formula, molecular formula, synonyms, synonym, appearance, availability, stock,
    sku, model, cat no, item no, quantity, role, position, job title, department, room, office,
    phone, address, site, location, edition, translator, autor, autoren, verlag, herausgeber, reihe,
    sprache, einband, preis, marke, hersteller, kategorie, farbe, gewicht, summenformel, synonyme,
    funktion, abteilung, auteur, auteurs, éditeur, collection, langue, prix, marque, fabricant,
    editorial, idioma, precio, marca, autore, editore, prezzo, uitgever, taal, prijs, merk,
    wydawnictwo, cena, producent, автор, издательство, цена, 作者, 出版社, 著者, 品牌, 分子式
    """
)
# Whole texts that name nothing.
FILLER = (
    _keys(
        """
        add to cart, add to basket, add to bag, buy, buy now, order now, read more, learn more, more,
        more info, details, view details, view, quick view, view product, product details,
        product information, product description, description, specifications, specification,
        technical details, technical data, additional information, overview, features, about this book,
        about this item, book details, reviews, share, home, menu, search, new, sale, in stock,
        out of stock, sold out, default title, here, click here, link, download, download pdf, pdf, html,
        abstract, full text, free full text, references, bibliography, notes, citation, cite,
        cite this article, how to cite, crossref, cross ref, pubmed, pubmed abstract, pubmed central,
        crossref full text, google scholar, scopus, web of science, view article, view at publisher,
        article, doi, isbn, ean, upc, gtin, cas, cas no, cas number, barcode, email, et al, ibid,
        paperback, hardcover, hardback, ebook, kindle, print, online, cover, image, related products,
        related items, identifiers, properties, in den warenkorb, weiterlesen, mehr, beschreibung,
        produktdetails, produktinformationen, technische daten, eigenschaften, literatur, quellen,
        angaben zum buch, detailansicht, detail page, taschenbuch, ajouter au panier, en savoir plus,
        caractéristiques, fiche technique, añadir al carrito, descripción, ficha técnica,
        aggiungi al carrello, descrizione, in winkelwagen, do koszyka, opis, в корзину, описание,
        характеристики, also bought, customers also bought, readers also bought, also available,
        you may also like, you might also like, by the same author, recommended for you, similar products
        """
    )
    | NAME_LABELS
    | OTHER_LABELS
)
FORMATS = (
    r"paperback|hardcover|hardback|softcover|mass market|board book|e-?book|kindle|audio ?"
    r"(?:book|cd|compact disc|mp3(?: cd)?)|(?:un)?abridged|(?:library|spiral|leather) b(?:inding|ound)"
    r"|large print"
    r"|taschenbuch|gebunden\w*|broschiert|kartoniert|hörbuch|broché|relié|poche|tapa (?:blanda|dura)"
    r"|copertina \w+"
    r"|gebonden|capa (?:comum|dura)|(?:english|german|french|spanish|italian) edition|平装|精装|平裝|精裝"
)
GRADES = (
    r"acs|usp|nf|fcc|bp|ep|ph\.? ?eur\.?|p\.\s?a\.?|hplc|reagent\w*|(?:[\w-]+ )?grade|"
    r"(?:extra |ultra ?)?pure|purum|puriss\.?|technical"
    r"|tech\.?|analytical|certified|for \w+|powder|crystals?|crystalline|granular|flakes|pellets|solution"
    r"|reinst|rein|anhydrous|wasserfrei|anhydre|anhidro|bezwodn[ay]"
    r"|technisch|zur \w+|für \w+|pulver|lösung|czyst[ay]|cz\.?d\.?a\.?|cz\.?|techniczn[ay]|roztwór|pur[oa]?"
    r"|pour \w+|para \w+|чда|хч|осч|техническ\w+"
)
_ONLY_FORMAT = re.compile(rf"(?:(?:{FORMATS})\W*)+(?:\w+)?", re.IGNORECASE)


def names_a_format(text: str) -> bool:
    """As a link to another edition does: "Large Print Paperback"."""
    return bool(_ONLY_FORMAT.fullmatch(text))
