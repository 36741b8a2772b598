"""Objects in S3, with the user's AWS settings, or anonymously where there are no credentials."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Any, NamedTuple

from ibex.archive.addresses import file_name, public_uri
from ibex.archive.file_names import GLOB, is_archive_name, is_index_name, is_page_name
from ibex.archive.log import Unreachable
from ibex.archive.remote.replies import KEPT_CONNECTIONS, TIMEOUT_SECONDS, Interrupted, Reply
from ibex.support.extras import missing


class StoredObject(NamedTuple):
    address: str
    size: int
    etag: str
    folder: str  # The one that the search began in.


def require_library() -> None:
    if message := missing("s3"):
        raise Unreachable(message)


def request(address: str, span: str) -> Reply:
    bucket, key = _bucket_and_key(address)
    # RemoteSource does the retrying.
    answer = _call("get_object", tries=1, Bucket=bucket, Key=key, Range=span)
    if "Body" not in answer:
        return _reply(answer)
    from fsspec.asyn import get_loop, sync

    body, loop = answer["Body"], get_loop()
    return replace(
        _reply(answer),
        read=lambda size: _guarded(lambda: sync(loop, body.read, size)),
        close=lambda: loop.call_soon_threadsafe(body.close),
    )


def find_files(url: str) -> list[StoredObject]:
    """The archives and saved pages that a key, a prefix or a glob stands for, or the indexes of `*.cdx`."""
    prefix = GLOB.split(url)[0]
    folder = prefix.rpartition("/")[0] if prefix != url else url.rstrip("/")
    pattern, found = url.rstrip("/").split("/"), []
    for address, size, etag in _list_objects(prefix):
        name = file_name(address)
        is_wanted = is_archive_name(name) or is_page_name(name) or is_index_name(url)
        is_readable = is_wanted and not name.startswith(".")
        if (address == url and name) or (is_readable and _matches(address.split("/"), pattern)):
            found.append(StoredObject(address, size, etag, folder))
    if not found:
        raise Unreachable("no web archive or saved page found")
    return found


def _matches(parts: list[str], pattern: list[str]) -> bool:
    """Whether a path, or a folder above it, matches a glob."""
    if not pattern or not parts:
        return not pattern
    if pattern[0] == "**":
        return _matches(parts, pattern[1:]) or _matches(parts[1:], pattern)
    fits = parts[0] == pattern[0] or fnmatchcase(parts[0], pattern[0])  # A name may hold brackets.
    return fits and _matches(parts[1:], pattern[1:])


def _list_objects(prefix: str) -> Iterator[tuple[str, int, str]]:
    bucket, key = _bucket_and_key(prefix)
    position: dict[str, str] = {}
    try:
        while True:
            answer = _call("list_objects_v2", tries=4, Bucket=bucket, Prefix=key, **position)
            if "Error" in answer:
                raise Unreachable(_reply(answer).cause)
            for entry in answer.get("Contents", ()):
                yield f"s3://{bucket}/{entry['Key']}", entry["Size"], entry["ETag"]
            if not answer.get("IsTruncated"):
                return
            position = {"ContinuationToken": answer["NextContinuationToken"]}
    except Interrupted as error:
        raise Unreachable(str(error)) from None


def _bucket_and_key(address: str) -> tuple[str, str]:
    bucket, _, key = public_uri(address).removeprefix("s3://").partition("/")
    return bucket, key


def _reply(answer: dict[str, Any]) -> Reply:
    about = answer["ResponseMetadata"]
    return Reply(
        about["HTTPStatusCode"], about["HTTPHeaders"], explanation=answer.get("Error", {}).get("Code", "")
    )


def _call(operation: str, tries: int, **arguments: str) -> dict[str, Any]:
    require_library()
    from botocore.exceptions import ClientError, NoCredentialsError

    settings = os.getpid(), *(item for item in os.environ.items() if item[0].startswith("AWS_"))

    def ask(anonymous: bool) -> dict[str, Any]:
        try:
            return _client(anonymous, tries, settings).call_s3(operation, **arguments)
        except NoCredentialsError:
            return ask(anonymous=True)
        except OSError as error:
            if not isinstance(error.__cause__, ClientError):
                raise
            return error.__cause__.response

    answer = _guarded(lambda: ask(anonymous=False))
    if _reply(answer).status in (400, 403):
        # Stale credentials, or those of another provider, must not stand in the way of a public bucket.
        public = _guarded(lambda: ask(anonymous=True))
        return answer if _reply(public).status in (400, 403) else public
    return answer


def _guarded(action: Callable[[], Any]) -> Any:
    from aiohttp import ClientError
    from botocore import exceptions

    try:
        return action()
    except (
        exceptions.ConnectionError,
        exceptions.HTTPClientError,
        exceptions.IncompleteReadError,
        ClientError,
        OSError,
    ) as error:
        raise Interrupted(f"the connection to S3 failed ({type(error).__name__})") from None
    except (exceptions.BotoCoreError, ValueError) as error:
        raise Unreachable(" ".join(str(error).split())) from None


@lru_cache(maxsize=8)
def _client(anonymous: bool, tries: int, settings: object) -> Any:
    """`settings` is only a key: a client is made anew after a fork, or a change of the environment."""
    from ibex.archive.remote.s3_client import RenewingS3

    config = {
        "read_timeout": TIMEOUT_SECONDS,
        "retries": {"mode": "standard", "total_max_attempts": tries},
        "max_pool_connections": KEPT_CONNECTIONS,
    }
    client = RenewingS3(anon=anonymous, config_kwargs=config, skip_instance_cache=True)
    client.retries = 1  # Or its own tries would multiply those of botocore.
    return client
