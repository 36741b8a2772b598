"""Valid identifiers, drawn at random. Each function has its type's name."""

from random import Random

from ibex.ids.gs1 import check_digit


def _digits(chance: Random, count: int) -> str:
    return "".join(chance.choices("0123456789", k=count))


def gtin(chance: Random) -> str:
    body = chance.choice("345678") + _digits(chance, 11)
    return body + check_digit(body)


def isbn(chance: Random) -> str:
    body = "978" + chance.choice("0123") + _digits(chance, 8)
    return body + check_digit(body)


def doi(chance: Random) -> str:
    return f"10.{chance.randint(1000, 9999)}/{chance.choice(['j.', 's', 'abc.', 'res-'])}{_digits(chance, 7)}"


def cas(chance: Random) -> str:
    body = str(chance.randint(5000, 9_999_999))
    check = sum(weight * int(digit) for weight, digit in enumerate(body[::-1], start=1)) % 10
    return f"{body[:-2]}-{body[-2:]}-{check}"


def stand_in(chance: Random) -> str:
    return f"{_digits(chance, 4)}-{_digits(chance, 4)}"
