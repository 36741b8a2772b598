"""One thing for sale."""

from dataclasses import dataclass

IN_STOCK, OUT_OF_STOCK = "in_stock", "out_of_stock"


@dataclass(slots=True)
class Offer:
    """The fields are the table's columns that a page decides, in their order."""

    main: bool = False
    type: str | None = None
    id: str | None = None
    name: str | None = None
    sku: str | None = None
    brand: str | None = None
    price: float | None = None
    list_price: float | None = None
    currency: str | None = None
    availability: str | None = None
    image: str | None = None
    confidence: float | None = None
