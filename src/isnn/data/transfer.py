"""Brings one URL to the disk, over a line that drops and from a server that throttles."""

import logging
import re
from collections.abc import Callable
from pathlib import Path

import requests
from requests.adapters import HTTPAdapter
from tqdm import tqdm
from urllib3 import BaseHTTPResponse
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from isnn.errors import RunError
from isnn.io.files import digest, read_if_intact, read_json, write_json

log = logging.getLogger(__name__)

# A server that sends the wrong file, sends nothing or can't resume is unlikely to do better in a few minutes.
_HOPELESS_ATTEMPTS = 3
_LONGEST_RETRY_AFTER_SECONDS = 3600
_CONNECT_AND_READ_SECONDS = (10, 60)
# A range counts the bytes as they are sent, so they must not be compressed on the way.
_AS_STORED = {"Accept-Encoding": "identity"}


class _AnnouncedRetry(Retry):
    """urllib3's back-off, which here also tells the user of each pause."""

    # GitHub throttles with a 403 too.
    RETRY_AFTER_STATUS_CODES = Retry.RETRY_AFTER_STATUS_CODES | {403}

    def get_retry_after(self, response: BaseHTTPResponse) -> float:
        """A server may lengthen a pause. It may not shorten one, or the attempts would run out too soon."""
        try:
            asked = super().get_retry_after(response) or 0
        except InvalidHeader:
            asked = 0
        if asked > _LONGEST_RETRY_AFTER_SECONDS:
            raise requests.RequestException("the server asks for a wait of more than an hour")
        return max(asked, self.get_backoff_time())

    def sleep(self, response: BaseHTTPResponse | None = None) -> None:
        if response is None:
            log.warning(f"The server does not answer. Trying again in {self.get_backoff_time():.0f} s.")
        else:
            log.warning(f"The server says {response.status}. Trying again in {self.get_retry_after(response):.0f} s.")
        super().sleep(response)


# The pauses double up to two minutes, and add up to an hour. GitHub may throttle for half of that.
_PATIENT = _AnnouncedRetry(
    total=36, backoff_factor=1, backoff_max=120, status_forcelist={408, 429, *range(500, 600)}, raise_on_status=False
)
# A server that never answers is unlikely to do so in a few minutes.
_UNTIL_ANSWERED = _PATIENT.new(connect=2, read=2, other=2)


class Transfer:
    """What has arrived is kept in a hidden file beside the target, which a later attempt or a later call continues."""

    def __init__(self, url: str, target: Path) -> None:
        self.url = url
        self.target = target
        self.part = target.with_name(f".{target.name}.download")
        self.note = target.with_name(f".{target.name}.download.json")
        self.retry = _UNTIL_ANSWERED
        # How often the server sent the file from its start, when a part of it was here already.
        self.restarts = 0

    @property
    def received(self) -> int:
        return self.part.stat().st_size if self.part.exists() else 0

    def complete(self, check: Callable[[Path], str | None]) -> None:
        """Give the file its name once it is whole and `check` finds no fault in it."""
        log.info(f"Downloading {self.url}")
        for _ in range(_HOPELESS_ATTEMPTS):
            self._receive_all()
            fault = check(self.part)
            if not fault:
                self.part.replace(self.target)
                self.note.unlink(missing_ok=True)
                return
            self._discard()
            log.warning(f"{self.url} gave the wrong file: {fault}.")
        raise self._failure(f"it is the wrong file: {fault}")

    def _receive_all(self) -> None:
        """Resume a reply that breaks off, for as long as that gets further."""
        furthest = self.received
        stalls = 0
        while True:
            try:
                return self._receive()
            except requests.RequestException as error:
                cause = str(error)
            stalls = 0 if self.received > furthest else stalls + 1
            furthest = max(furthest, self.received)
            if self.restarts + 1 >= _HOPELESS_ATTEMPTS:
                self._discard()
                raise self._failure(f"the transfer keeps breaking off, and the server can't resume it ({cause})")
            if stalls >= _HOPELESS_ATTEMPTS:
                raise self._failure(cause)
            log.warning(f"Resuming {self.url}, after {self.received:,} bytes, as it broke off: {cause}")

    def _receive(self) -> None:
        note = read_if_intact(self.note, read_json) or {}
        start = self.received if note.get("source") == digest(self.url) else 0
        headers = dict(_AS_STORED)
        if start:
            headers["Range"] = f"bytes={start}-"
        if start and note["version"]:
            # With this, a server whose file has changed sends all of the new one.
            headers["If-Range"] = note["version"]
        with requests.Session() as session, self._ask(session, headers) as reply:
            if start and reply.status_code == 416:
                return  # Nothing is left to send, and the check tells whether the file is right.
            if not reply.ok:
                raise self._failure(_refusal(reply))
            is_part = reply.status_code == 206
            size = self._size_of_same_file(reply, start, note.get("size")) if is_part else self._begin(reply)
            # With `disable=None`, only a terminal gets the bar.
            bar = tqdm(
                desc=self.target.name, total=size, initial=self.received, unit="B", unit_scale=True, disable=None
            )
            with bar, self.part.open("ab") as file:
                for chunk in reply.iter_content(1 << 16):
                    bar.update(file.write(chunk))
        if size and self.received < size:
            raise requests.ConnectionError(f"the reply ended after {self.received:,} of {size:,} bytes")

    def _ask(self, session: requests.Session, headers: dict[str, str]) -> requests.Response:
        """Return the server's reply, after any back-off. Its body is still to be read."""
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=self.retry))
        try:
            reply = session.get(self.url, headers=headers, stream=True, timeout=_CONNECT_AND_READ_SECONDS)
        except requests.RequestException as error:
            raise self._failure(str(error)) from None
        # The server is there, so a later silence is the line's fault, and will pass.
        self.retry = _PATIENT
        return reply

    def _begin(self, reply: requests.Response) -> int | None:
        """Start from nothing, and note which file this is. Return its size, if the server gives it."""
        if self.received:
            self.restarts += 1
        self._discard()
        self.part.parent.mkdir(parents=True, exist_ok=True)
        if reply.headers.get("Content-Encoding", "identity") != "identity":
            return None
        length = reply.headers.get("Content-Length", "")
        tag = reply.headers.get("ETag", "W/")
        version = reply.headers.get("Last-Modified") if tag.startswith("W/") else tag
        size = int(length) if length.isdecimal() else None
        write_json(self.note, {"source": digest(self.url), "version": version, "size": size})
        return size

    def _size_of_same_file(self, reply: requests.Response, start: int, size: int | None) -> int:
        sent = re.fullmatch(r"bytes (\d+)-\d+/(\d+)", reply.headers.get("Content-Range", ""))
        if not start or not sent or int(sent[1]) != start or size not in (None, int(sent[2])):
            self._discard()
            raise requests.ConnectionError("the server sent another part than was asked for")
        return int(sent[2])

    def _discard(self) -> None:
        self.part.unlink(missing_ok=True)
        self.note.unlink(missing_ok=True)

    def _failure(self, cause: str) -> RunError:
        kept = f" The {self.received:,} bytes so far are kept. Run it again to resume." if self.received else ""
        return RunError(f"Could not download {self.url}: {cause}.{kept}")


def why_unreachable(url: str) -> str | None:
    """Ask for a file without reading it, and say what went wrong, if anything did."""
    try:
        with requests.get(url, headers=_AS_STORED, stream=True, timeout=_CONNECT_AND_READ_SECONDS[0]) as reply:
            return None if reply.ok else _refusal(reply)
    except requests.RequestException as error:
        return f"no server answers ({type(error).__name__})"


def _refusal(reply: requests.Response) -> str:
    return f"the server says {reply.status_code} {reply.reason}"
