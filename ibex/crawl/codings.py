"""Undoes the compression of a body, up to a limit of size."""

import io
import zlib

from urllib3 import HTTPResponse
from urllib3.exceptions import DecodeError


class BadCoding(Exception):
    pass


def decoded(body: bytes, coding: str, limit: int) -> bytes:
    """At most `limit` bytes of the content. A `body` of that size is known to be only a beginning."""
    try:
        if body and coding.lower() in ("gzip", "x-gzip"):
            # aiohttp and urllib3 both take half a gzip stream for a whole one.
            inflater = zlib.decompressobj(wbits=31)
            content = inflater.decompress(body, limit)
            if not inflater.eof and max(len(body), len(content)) < limit:
                raise BadCoding
            return content
        if body and coding:  # Some servers send a coding that was not asked for.
            stream = HTTPResponse(io.BytesIO(body), {"Content-Encoding": coding}, preload_content=False)
            return stream.read(limit)
    except (zlib.error, DecodeError) as error:
        raise BadCoding from error
    return body[:limit]
