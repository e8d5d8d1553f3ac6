"""A store in S3, on AWS or at any compatible endpoint. Credentials are boto3's to find."""

import logging
import os
import re
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

import boto3
from boto3.exceptions import RetriesExceededError
from boto3.s3.transfer import TransferConfig
from botocore import exceptions
from botocore.config import Config

from gambol.errors import InputError
from gambol.files import written_whole
from gambol.storage.store import AT_ONCE, Store, Stored, side_by_side

log = logging.getLogger(__name__)

_URL = re.compile(r"s3://(?P<bucket>[\w.-]+)(/(?P<prefix>.*?))?/*", re.IGNORECASE)
_SECONDS_OF_PATIENCE = 300
# A smaller file goes in one request. That is several times quicker than boto3's managed transfers,
# and makes its ETag its MD5, which spares sending it twice.
_IN_PARTS_FROM = 64 * 2**20
_TRANSFERS = TransferConfig(multipart_chunksize=16 * 2**20, max_concurrency=4)
_OUTAGES = (
    exceptions.ConnectionError,
    exceptions.HTTPClientError,
    exceptions.IncompleteReadError,
    RetriesExceededError,
)
_BUSY = (408, 409, 429)
R = TypeVar("R")


class S3Store(Store):
    """Once `check` has passed, or if it is never called, it waits out an outage of minutes."""

    def __init__(self, url: str) -> None:
        if not (parts := _URL.fullmatch(url.strip())):
            raise InputError("An S3 address has the form s3://BUCKET/FOLDER, with no credentials.")
        self.bucket, self._prefix = parts["bucket"], parts["prefix"] or ""
        self.url = f"s3://{self.bucket}/{self._prefix}".rstrip("/")
        self._patience = _SECONDS_OF_PATIENCE
        config = Config(
            connect_timeout=5,
            read_timeout=20,
            retries={"total_max_attempts": 1},
            max_pool_connections=4 * AT_ONCE,
        )
        try:
            self.client = boto3.Session().client("s3", config=config)
        except (exceptions.BotoCoreError, ValueError) as error:
            raise InputError(f"Cannot set up S3: {error}. Check the AWS_ variables.") from error

    def check(self, writing: bool = True) -> "S3Store":
        """Fail at once if the bucket cannot be reached, read or written."""
        self._patience, probe = 0, f"work/check-{uuid4().hex}"
        try:
            self.listing(probe)
            if writing:
                self.write(probe, b"")
                self.delete([probe])
        finally:
            self._patience = _SECONDS_OF_PATIENCE
        return self

    def read(self, key: str) -> bytes | None:
        return self._tagged(key)[0]

    def write(self, key: str, content: bytes) -> None:
        self._ask(lambda: self.client.put_object(**self._at(key), Body=content))

    def swap(self, key: str, old: bytes | None, new: bytes) -> bool:
        held, tag = self._tagged(key)
        if held == old:
            condition = {"IfMatch": tag} if tag else {"IfNoneMatch": "*"}
            self._ask(lambda: self.client.put_object(**self._at(key), Body=new, **condition))
        return self.read(key) == new

    def has(self, key: str) -> bool:
        return self._ask(lambda: self.client.head_object(**self._at(key))) is not None

    def listing(self, folder: str) -> dict[str, Stored]:
        prefix = f"{self._at(folder)['Key']}/".lstrip("/")
        pages = self.client.get_paginator("list_objects_v2")
        found = self._ask(lambda: list(pages.paginate(Bucket=self.bucket, Prefix=prefix))) or ()
        return {
            each["Key"].removeprefix(prefix): Stored(
                each["Size"], each["LastModified"].timestamp(), each["ETag"].strip('"')
            )
            for page in found
            for each in page.get("Contents", ())
            if not each["Key"].endswith("/")
        }

    def delete(self, keys: Iterable[str]) -> None:
        side_by_side(lambda k: self._ask(lambda: self.client.delete_object(**self._at(k))), keys)

    def upload(self, path: Path, key: str) -> None:
        def send() -> None:
            # Through one handle, so that a file that is replaced meanwhile still arrives whole.
            with path.open("rb") as file:
                if os.fstat(file.fileno()).st_size < _IN_PARTS_FROM:
                    self.client.put_object(**self._at(key), Body=file.read())
                else:
                    self.client.upload_fileobj(file, **self._at(key), Config=_TRANSFERS)

        self._ask(send)

    def download(self, key: str, path: Path) -> bool:
        def fetch() -> bool:
            reply = self.client.get_object(**self._at(key))
            with (
                closing(reply["Body"]) as body,
                written_whole(path) as draft,
                draft.open("wb") as file,
            ):
                if reply["ContentLength"] < _IN_PARTS_FROM:
                    file.write(body.read())
                else:
                    self.client.download_fileobj(**self._at(key), Fileobj=file, Config=_TRANSFERS)
            return True

        return bool(self._ask(fetch))

    def _at(self, key: str) -> dict[str, str]:
        return {"Bucket": self.bucket, "Key": "/".join(filter(None, (self._prefix, key)))}

    def _tagged(self, key: str) -> tuple[bytes | None, str | None]:
        def fetch() -> tuple[bytes, str]:
            reply = self.client.get_object(**self._at(key))
            return reply["Body"].read(), reply["ETag"]

        return self._ask(fetch) or (None, None)

    def _ask(self, request: Callable[[], R]) -> R | None:
        """None if the key is absent, or a write's condition does not hold."""
        deadline, warned = time.monotonic() + self._patience, False
        while True:
            try:
                return request()
            except exceptions.ClientError as error:
                reply: Any = error.response
                status, code = reply["ResponseMetadata"]["HTTPStatusCode"], reply["Error"]["Code"]
                if status in (404, 412) and code != "NoSuchBucket":
                    return None
                if status < 500 and status not in _BUSY:
                    raise InputError(self._refusal(code)) from None
            except _OUTAGES:
                pass
            except exceptions.BotoCoreError as error:
                raise InputError(f"Cannot use {self.url}: {error}.") from None
            if time.monotonic() > deadline:
                raise InputError(
                    f"S3 does not answer for {self.url}. Check the network and AWS_ENDPOINT_URL, "
                    "and run again."
                )
            if not warned:
                log.warning("S3 does not answer. Waiting up to %d s for it.", self._patience)
            warned = True
            time.sleep(2)

    def _refusal(self, code: str) -> str:
        # S3's own message may quote the access key.
        if code == "NoSuchBucket":
            return f"There is no bucket {self.bucket}. Create it, or name another."
        return (
            f"S3 refused access to {self.url} ({code}). Check AWS_ACCESS_KEY_ID and "
            "AWS_SECRET_ACCESS_KEY, and that they may read and write there."
        )
