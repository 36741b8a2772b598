"""Write the names of the months that the article extractor reads dates by.

They are those of the Unicode Common Locale Data Repository (Unicode licence), as the Babel library has it.
"""

from pathlib import Path

from babel import Locale

from ibex.web.lexicon import plain

TARGET = Path(__file__).parents[2] / "ibex/web/lexicon/months.txt"
# Where two languages give one word to different months, the earlier language keeps it.
LANGUAGES = """en de de_AT fr es es_PE pt it nl pl ru uk tr cs sk ro hu el sv da nb fi id ms fil ca gl eu
bg sr sr_Latn sl hr lt lv et sq sw af ar ar_SY ar_MA ar_DZ he fa ur hi mr ne bn gu pa ta te kn ml th ka hy
kk az"""
# Spellings that pages use and the repository lacks.
INFORMAL = {
    2: "feber फरवरी",
    3: "maerz mrz",
    4: "ابريل إبريل",
    8: "اغسطس",
    9: "सितम्बर",
    10: "اكتوبر अक्टूबर अक्तूबर",
    11: "नवम्बर ноя",
    12: "दिसम्बर",
}


def main() -> None:
    months = {plain(name): month for month, names in INFORMAL.items() for name in names.split()}
    for language in LANGUAGES.split():
        for context in Locale.parse(language).months.values():
            for width in ("wide", "abbreviated"):
                for month, name in context[width].items():
                    word = plain(name.removeprefix("de ").removeprefix("d’").rstrip(".॰"))
                    if len(word) > 1 and not any(each.isdigit() or each.isspace() for each in word):
                        months.setdefault(word, month)
                        if language == "he":
                            months.setdefault(f"ב{word}", month)  # "In", which Hebrew joins to the word.
    lines = [" ".join(sorted(word for word in months if months[word] == month)) for month in range(1, 13)]
    TARGET.write_text("\n".join([*lines, ""]), "utf-8")


if __name__ == "__main__":
    main()
