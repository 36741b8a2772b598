"""The words of shops, in the languages with most shops. Each pattern is for lower-case text."""

import re

from ibex.entities.facts.labels import labels_of

PRICE_WORDS = (
    r"price|preis|prix|precio|preço|\bpreco|prezzo|prijs|\bpris|\bcena|hinta|fiyat|harga|цена|ціна"
    "|価格|价格|價格|가격"
)
BUY_WORDS = (
    "add to (?:shopping |my )?(?:cart|bag|basket|trolley)|buy now|buy it now|order now|pre-?order"
    "|in den warenkorb|in den einkaufswagen|au panier|al carrito|a la cesta|al carro|ao carrinho|comprar"
    "|al carrello|winkelwagen|winkelmand|do koszyka|do košíku|i varukorg|i kurv|i handlekurv|ostoskoriin"
    "|sepete ekle|kosárba|în coș|į krepšelį|pievienot grozam|lisa korvi|u košaricu|στο καλάθι|vào giỏ"
    "|ke keranjang|ใส่ตะกร้า|إلى السلة|הוספה לסל|в корзину|в количката|купить|купити|до кошика"
    "|カートに|立即购买|立即購買|加入购物车|加入購物車|장바구니"
)
LIST_WORDS = (
    "price ?list|preisliste|liste des? prix|tarifs|lista de pre[cç]"
    "|listino|prijslijst|prislist|cennik|ceník|прайс"
)
LIST = re.compile(LIST_WORDS)
PRICE = re.compile(PRICE_WORDS)
BUY = re.compile(BUY_WORDS)
SOLD_OUT = re.compile(
    "out of stock|sold out|(?:currently|temporarily) (?:unavailable|not available)|no longer available"
    "|not in stock|discontinued|ausverkauft|nicht (?:mehr )?(?:verfügbar|lieferbar|auf lager)|épuisé"
    "|rupture de stock|indisponible|agotado|sin stock|no disponible|esgotado|indisponível|non disponibile"
    "|esaurito|uitverkocht|niet (?:meer )?(?:leverbaar|op voorraad)|niedostępn|brak towaru|vyprodáno"
    "|nedostupn|není skladem|slutsåld|tükendi"
    "|listing (?:has |was )?ended|vergriffen|nicht vorrätig|non disponible|fuera de stock|brak w magazynie"
    "|stoc epuizat|nincs készleten|elfogyott|slut i lager|u[dt]solgt|loppuunmyyty|stokta yok|εξαντλ|hết hàng"
    "|stok habis|สินค้าหมด|غير متوفر|нет в наличии|немає в наявності"
    "|在庫切れ|在庫なし|売り切れ|完売|缺货|缺貨|售完|품절"
)
AVAILABLE = re.compile(
    "(?<!back )(?<!when )(?<!wieder )(?<!nicht )(?<!slut )"
    "(?:in stock|auf lager|lieferbar|en stock|em estoque|op voorraad"
    "|disponibilità immediata|skladem|vorrätig|på lager|i lager|în stoc|stokta var|в наличии|在庫あり)"
)
NOTIFY = re.compile(
    "(?:notify|e-?mail|alert) me|benachrichtig|prévenez-moi|me prévenir|avísame|avise-me|avvisami"
    "|op de hoogte|powiadom|hlídat|bevaka|haber ver|сообщить о|повідомити|入荷|到[货貨]通知"
)
STOCK_LABEL = re.compile(
    "availability|stock status|verfügbarkeit|disponibili[a-zàé]+|beschikbaarheid|dostępność|dostupnost"
    "|lagerstatus|stok durumu|наличие|наявність|在庫数"
)
SOLD_OUT_CLASS = re.compile("out-?_?of-?_?stock|sold-?_?out")
USUAL = re.compile("regular|normal|standard|rrp|msrp|retail")  # As the class of a higher price.
FORMER = re.compile(
    r"\b(?:was|list|rrp|msrp|regular|retail|original|compare|uvp|statt|avant|antes|conseillé|consigliato|de:"
    r"|normalpreis|vorher|habituel|listino|adviesprijs|regularna|původní|старая)|通常価格|定価|原價|原价"
)
STRUCK = re.compile(
    r"strike|line-through|crossed|price[-_]*(?:old|was|compare)"
    r"|(?<!with-)(?<!has-)(?<!no-)(?:old|was|list|original|compare(?:.at)?)[-_]*price"
)
HIDDEN = re.compile(r"(?<![\w:])(?:\w+-)?(?:hidden|hide|d-none)(?![\w-])(?<!overflow-hidden)|display: ?none")
SKU_WORDS = re.compile(
    r"sku|asin|plu\b|dpci|(?:item|article|art\.|product|part|catalog(?:ue)?|cat\.?|stock|style|web|order|internet"
    r"|listing|model|mfr\.?) ?(?:#|n[or]\b|number|code|id\b)|mpn\b|model[oel]{0,2}\b|modèle"
    r"|(?:art(?:ikel|\.)?|bestell?|best\.|vare|produ[ck]t|katalog|hersteller)[- ]?(?:nr|nummer|code|id\b)"
    r"|r(?:é|e|i)f(?:érence|erence|erencia|erência|erimento|erenz)?\b|c(?:ó|o)d(?:igo|ice|e|ul)?\b\.?"
    r"|k(?:ó|o)(?:d|od)(?:as|s|u|e)?\b|код\b|(?:id|nº|n°|nr|numéro|número|numer|číslo|номер)\.? "
    r"(?:d[euo]l? |de l'|dell'|d')?(?:produ|prodotto|art(?:i|í)c|objet|oggetto|towaru|katalog|zboží|товар)\w*"
    r"|(?:katalogové|objednací|obj\.) (?:č|číslo)|каталожен номер|indeks|symbol|šifra|tootekood|artikuls"
    r"|cikkszám|termékkód|tuotenumero|tuotekoodi|κωδικός|артикул|арт\.|mã (?:sản phẩm|sp|hàng)"
    '|รหัสสินค้า|رمز المنتج|מק"ט|(?:商品|产品|產品|管理)(?:番号|コード|编号|編號|编码|id)'
    "|品番|型番|货号|貨號|상품 ?(?:코드|번호)"
)
SKU_LABEL = re.compile(
    rf"(?:\w+ )?(?:{SKU_WORDS.pattern})(?:(?: d[euo]l?)? [^\W\d]+(?= ?:|$))?[\s.:：#\u200e\u200f]*"
)
# In such a label: the code is the maker's, or no product's at all.
MAKERS_CODE = re.compile(
    "mod[eè]l|mpn|mfr|manufact|herstell|fabri[ck]|produ(?:cen|ttore|cător)|výrob|производ|型番"
)
OTHER_CODE = re.compile(
    r"promo|coupon|discount|voucher|\buse\b|with|zip|post|bar|ean|upc|colou?r|\bhs\b|tariff|qr|area"
)
BRAND_WORDS = re.compile("|".join(labels_of("brand")))
MAKER = re.compile("manufact|herstell|fabri[ck]a|produ|výrob|производ|メーカー")
BRANDS = re.compile("brands|designers|marken|marques|marcas|marche|merken|бренды")  # In a retailer's menu.
OF_A_SHELF = re.compile(
    r"sort(?: by|ier|eer|uj)|trier par|ordenar por|ordina per|сортир|filter|filtr|фильтр"
    r"|quick (?:view|add|shop)"
    r"|\d (?:products|items|results|produkte|artikel|produits|productos|produtos)|(?:load|show) more|per page"
)
OF_A_PRODUCT = re.compile(
    "description|descri(?:pci|ç|z)|beschreibung|описание|specification|details|features|quantit|qty|menge|cantidad"
    "|size guide|size chart|write a review|also like|related products|similar|商品説明|規格|规格"
)
# Anywhere on a page.
SOUGHT = (PRICE, BUY, SOLD_OUT, AVAILABLE, NOTIFY, SKU_WORDS, BRAND_WORDS, BRANDS, OF_A_SHELF, OF_A_PRODUCT)

# What the words beside a price say of it.
BESIDE = tuple(
    map(
        re.compile,
        (
            PRICE_WORDS,
            FORMER.pattern,
            r"\b(?:now|sale|our|your|special|only|jetzt|nur|por|ahora|oferta|offre|vista)\b",
            r"sav(?:e|ing)|\boff\b|spar|économ|econom|ahorr|risparm|discount|descont|rabatt|coupon|%",
            r"ship|deliver|postage|versand|liefer|livraison|env[ií]o|frete|spedizion|consegna|verzend|достав",
            r"month|/mo|\dx|\d x|payments|install?ment|monat|mois|cuota|parcel|juros|rate|financ",
            r"\b(?:over|above|orders?|ab|from|dès|partir|desde|acima|under|up to|spend)\b",
            r"/|\bper\b|\bpro\b|\beach\b",
            r"^(?:/|per|pro|par) ?\d* ?(?:k?g|m?l|m\b|кг|oz|fl|lb|count|unit|st|meal|serving)",
            r"total|cart|basket|warenkorb|panier|carrinho",
            r"\b(?:vat|tax|mwst|tva|ttc|iva|btw|gst|dph|incl|inkl)\b|税込",
            r"\b(?:excl?|ex|ht|netto|bez|without|zzgl|approx\w*|used|gebraucht|million|billion)\b"
            r"|\b30 (?:d|tage|jours|giorni)",  # The law asks for the lowest price of the last 30 days.
            BUY_WORDS,
        ),
    )
)
# And the names of the elements around it. Style sheets are in English everywhere.
AROUND = tuple(
    map(
        re.compile,
        (
            PRICE_WORDS,
            r"old|was|strike|through|compare|original|list-?_?price|rrp|msrp|before|previous|crossed|retail",
            r"regular|normal|standard|base",
            r"sale|special|current|final|now|new|actual|our|best|offer|deal",
            r"main|primary|detail|pdp|single|summary|info|hero",
            r"product|prod|artic|item",
            r"related|recomm|similar|upsell|cross|also|carousel|slid|swiper|recent|sponsor|accessor|bundle|widget",
            r"card|tile|grid|thumb|listing|teaser|loop",
            r"buy|purchase|add-?_?to|atc|action|form",
            r"cart|basket|total|header|drawer|modal|popup",
            r"ship|deliver|install?ment|parcel|month|financ|unit|sav(?:e|ing)|discount|warrant",
            r"hidden|hide|offscreen|sr-only|display: ?none",
            r"large|big|xl|bold|h[123]\b|title|head",
            r"small|mini|-xs|-sm\b|muted|secondary|note",
            r"variant|option|swatch|select",
            r"post|entry|comment|review|descri|story|message",
        ),
    )
)
# A column of such prices reports on a market, and sells nothing.
MARKET = re.compile(r"average|avg|median|share|stock|target|clos|open|last|change|launch|estimat|index")
