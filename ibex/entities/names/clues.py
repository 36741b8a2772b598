"""What the page says about a passage, as one bit each. The names are those that `explain` shows."""

from types import SimpleNamespace

# Where the passage comes from. A feature tells whether a name is all of such a passage, or a part.
SOURCES = (
    "item_name",
    "outer_item_name",
    "variant_name",
    "field_text",
    "attribute",
    "link_text",
    "link_title",
    "link_image",
    "link_query",
    "link_path",
    "same_line",
    "near_line",
    "same_record",
    "record_start",
    "heading",
    "same_row",
    "near_image",
    "elsewhere",
    "title",
    "title_core",
    "h1",
    "og_title",
    "citation_title",
    "main_item",
    "name_label",
    "name_class",
)
# How a name fits an email address, best first.
FITS = (
    "fits_in_full",
    "fits_initial_and_name",
    "fits_family_name",
    "fits_given_name",
    "fits_initials",
    "fits_host",
    "fits_in_part",
)
OF_SOURCE = (
    "typed_item",
    "other_kind_of_item",
    "above_named_item",
    "above_cited_item",
    "among_variants",
    "part_of_item_name",
    "names_its_host",
)
OF_LINE = ("other_label", "other_class", "in_menu", "field")
OF_TEXT = ("filler", "cut_short")
OF_PERSON = (
    *FITS,
    "fit_unknown",
    "misfit",
    "mailbox_in_parts",
    "mailbox_is_host",
    "both_ends_fit",
    "host_has_name",
    "honorific",
    "part_of_run",
    "whole_line",
    "known_given_name",
    "known_family_name",
    "initial_first",
    "unknown_names",
    "extra_words",
    "common_word",
    "all_capitals",
    "person_item",
    "author_tag",
)
NAMES = SOURCES + OF_SOURCE + OF_LINE + OF_TEXT + OF_PERSON  # All 64 bits of a number are taken.
BITS = {name: 1 << place for place, name in enumerate(NAMES)}
Clue = SimpleNamespace(**BITS)
HEADLINE = Clue.title | Clue.title_core | Clue.h1 | Clue.og_title | Clue.citation_title | Clue.main_item
STATED = Clue.item_name | Clue.outer_item_name | Clue.variant_name | Clue.link_query


def clue_names(bits: int) -> list[str]:
    names = []
    while bits:
        names.append(NAMES[(bits & -bits).bit_length() - 1])
        bits &= bits - 1
    return names
