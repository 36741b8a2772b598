"""The S3 client for inputs and tables. s3fs reads the credentials once, and a run can outlast them."""

from typing import Any

from fsspec.asyn import sync_wrapper
from s3fs import S3FileSystem

from ibex.archive.remote.replies import STALE_CREDENTIALS


class RenewingS3(S3FileSystem):
    async def _call_s3(self, *arguments: Any, **keywords: Any) -> Any:
        try:
            return await super()._call_s3(*arguments, **keywords)
        except OSError as error:
            code = getattr(error.__cause__, "response", {}).get("Error", {}).get("Code")
            # The answer to HEAD has no body to name the cause.
            if code not in (*STALE_CREDENTIALS, "InvalidAccessKeyId", "400"):
                raise
        await self.set_session(refresh=True)
        return await super()._call_s3(*arguments, **keywords)

    call_s3 = sync_wrapper(_call_s3)  # Open files use this, and the inherited one skips the method above.
