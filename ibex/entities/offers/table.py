"""The columns of the table of offers."""

import pyarrow as pa

OFFERS = pa.schema(
    dict.fromkeys(("url", "domain", "date"), pa.string())
    | {"main": pa.bool_()}
    | dict.fromkeys(("type", "id", "name", "sku", "brand"), pa.string())
    | dict.fromkeys(("price", "list_price"), pa.float64())
    | dict.fromkeys(("currency", "availability", "image"), pa.string())
    | {"confidence": pa.float64()}
)
