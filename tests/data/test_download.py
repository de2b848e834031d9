"""Downloads, against a server on this machine."""

import gzip
import hashlib
import http.server
import random
import socket
import subprocess
import threading
import time
import zipfile
from email.utils import formatdate
from types import SimpleNamespace
from typing import NamedTuple

import pytest
from urllib3.util import retry

from isnn.data import download, transfer
from isnn.data.catalogue import BLOB_IDS
from isnn.errors import InputError, RunError

CONTENT = b"hello world\n"
FILES = {"edge_list.txt": "3b18e512dba79e4c8300dd08aeb37f8e728b8dad"}  # the id that git's own manual shows for it
LARGE = random.Random(0).randbytes(1 << 20)
QUARTER = len(LARGE) // 4


@pytest.fixture
def pauses(monkeypatch):
    """The seconds that a download would have slept."""
    slept = []
    monkeypatch.setattr(retry, "time", SimpleNamespace(sleep=slept.append, time=time.time))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    return slept


class Reply(NamedTuple):
    """A file as a server sends it: perhaps only so many bytes before the line drops, and perhaps ignoring Range."""

    body: bytes = b""
    status: int = 200
    headers: dict | None = None
    drops_after: int | None = None
    ranges: bool = True


SILENCE = Reply(status=0)
"""The line drops before the server says anything."""


@pytest.fixture
def serve(pauses):
    """Starts a server that gives each request the next reply. It returns its URL, and each request's path and range."""
    replies, requests = [], []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append((self.path, self.headers["Range"]))
            reply = replies.pop(0)
            if reply is SILENCE:
                return
            body, status, headers = reply.body, reply.status, {"ETag": f'"{hash(reply.body)}"'} | (reply.headers or {})
            same_file = self.headers["If-Range"] in (None, headers["ETag"])
            if status == 200 and reply.ranges and self.headers["Range"] and same_file:
                start = int(self.headers["Range"].removeprefix("bytes=").removesuffix("-"))
                headers["Content-Range"] = f"bytes {start}-{len(body) - 1}/{len(body)}"
                body, status = body[start:], 206 if start < len(body) else 416
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body[: reply.drops_after])

        def log_message(self, *arguments):
            pass

    def start(*given):
        replies.extend(one if isinstance(one, Reply) else Reply(one) for one in given)
        return f"http://127.0.0.1:{server.server_port}/", requests

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield start
        server.shutdown()


def fetch_large(url, folder):
    download.fetch_by_sha256(url, folder / "file", hashlib.sha256(LARGE).hexdigest())
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == {"file": LARGE}


def ranges(requests):
    return [int(asked[6:-1]) if asked else 0 for _, asked in requests]


def test_the_checksum_is_gits_blob_id(tmp_path):
    (path := tmp_path / "file").write_bytes(bytes(range(256)) * 999)
    assert download.blob_id(path) == subprocess.check_output(["git", "hash-object", path], text=True).strip()
    assert list(BLOB_IDS) == ["ppi_bp", "hpo_metab", "hpo_neuro", "em_user"]


@pytest.mark.parametrize("first", [[], [Reply(CONTENT, drops_after=5), Reply(status=503)], [b"", b"wrong"]])
def test_a_download_is_retried_until_it_is_right(tmp_path, serve, capsys, first):
    url, requests = serve(*first, CONTENT)
    download.fetch_dataset(url, "toy", FILES, tmp_path)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"edge_list.txt": CONTENT}
    assert [path for path, _ in requests] == ["/toy/edge_list.txt"] * (len(first) + 1)
    assert "%|" not in capsys.readouterr().err


def test_a_terminal_gets_a_progress_bar(tmp_path, serve, capsys, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    download.fetch_dataset(serve(CONTENT)[0], "toy", FILES, tmp_path)
    assert "100%|" in capsys.readouterr().err


def test_a_line_that_keeps_dropping_gets_each_byte_once_and_never_runs_out_of_attempts(tmp_path, serve, pauses):
    url, requests = serve(*[Reply(LARGE, drops_after=1 << 16)] * 16)
    fetch_large(url, tmp_path)
    assert ranges(requests) == list(range(0, len(LARGE), 1 << 16))
    assert not pauses


def test_it_backs_off_for_an_hour_and_the_next_call_goes_on_from_there(tmp_path, serve, pauses):
    url, requests = serve(Reply(LARGE, drops_after=QUARTER), *[Reply(status=503)] * 37, LARGE)
    with pytest.raises(RunError, match=f"503.*The {QUARTER:,} bytes so far are kept"):
        fetch_large(url, tmp_path)
    assert pauses[:7] == [2, 4, 8, 16, 32, 64, 120] and sum(pauses) == pytest.approx(3600, abs=60)
    assert not (tmp_path / "file").exists()
    fetch_large(url, tmp_path)
    assert ranges(requests) == [0, *[QUARTER] * 38]


@pytest.mark.parametrize("headers", [{}, {"Retry-After": "1"}])
def test_it_outlasts_half_an_hour_of_throttling(tmp_path, serve, pauses, headers):
    url, _ = serve(*[Reply(status=429, headers=headers)] * 22, LARGE)
    fetch_large(url, tmp_path)
    assert sum(pauses) > 30 * 60


def test_a_server_that_has_answered_is_waited_for_when_it_falls_silent(tmp_path, serve, pauses):
    url, requests = serve(Reply(LARGE, drops_after=QUARTER), *[SILENCE] * 10, LARGE)
    fetch_large(url, tmp_path)
    assert ranges(requests) == [0, *[QUARTER] * 11] and sum(pauses) > 5 * 60


def test_replies_that_bring_nothing_end_the_download_and_keep_what_has_come(tmp_path, serve):
    url, requests = serve(Reply(LARGE, drops_after=QUARTER), *[Reply(LARGE, drops_after=0)] * 3)
    with pytest.raises(RunError, match=f"The {QUARTER:,} bytes so far are kept"):
        fetch_large(url, tmp_path)
    assert len(requests) == 4


def test_it_waits_as_long_as_the_server_asks(tmp_path, serve, pauses, caplog):
    date = formatdate(time.time() + 200, usegmt=True)
    asked = [(429, "90"), (503, date), (403, "30"), (429, "soon")]
    url, _ = serve(*(Reply(status=status, headers={"Retry-After": value}) for status, value in asked), LARGE)
    fetch_large(url, tmp_path)
    assert pauses == [90, pytest.approx(200, abs=20), 30, 8]
    assert "again in 90 s" in caplog.text
    with pytest.raises(RunError, match="asks for a wait of more than an hour"):
        fetch_large(serve(Reply(status=429, headers={"Retry-After": "86400"}))[0], tmp_path)


@pytest.mark.parametrize(
    ("replies", "expected"),
    [
        pytest.param([Reply(LARGE, drops_after=QUARTER), Reply(LARGE, ranges=False)], [0, QUARTER], id="no ranges"),
        pytest.param([Reply(LARGE[::-1], drops_after=QUARTER), LARGE], [0, QUARTER], id="the file changed"),
        pytest.param(
            [Reply(LARGE[::-1], 200, {"ETag": 'W/"1"'}, QUARTER), LARGE, LARGE], [0, QUARTER, 0], id="it changed unseen"
        ),
        pytest.param(
            [Reply(LARGE, drops_after=QUARTER), Reply(LARGE, 206, {"Content-Range": "bytes 0-9/10"}), LARGE],
            [0, QUARTER, 0],
            id="the wrong part",
        ),
        pytest.param(
            [Reply(gzip.compress(LARGE), 200, {"Content-Encoding": "gzip"}, drops) for drops in (QUARTER, None)],
            [0, 0],
            id="compressed on the way",
        ),
    ],
)
def test_parts_that_do_not_belong_together_are_never_joined(tmp_path, serve, replies, expected):
    url, requests = serve(*replies)
    fetch_large(url, tmp_path)
    assert ranges(requests) == expected


def test_a_download_that_was_stopped_while_it_was_checked_is_not_fetched_again(tmp_path, serve):
    url, requests = serve(LARGE, LARGE)
    with pytest.raises(ZeroDivisionError):
        download.fetch(url, tmp_path / "file", lambda path: 1 / 0)
    fetch_large(url, tmp_path)
    assert ranges(requests) == [0, len(LARGE)]


@pytest.mark.parametrize("breaks", [[QUARTER] * 3, [QUARTER, 2 * QUARTER, 3 * QUARTER]])
def test_a_server_that_cannot_resume_gets_three_tries_and_the_message_says_what_to_do(tmp_path, serve, breaks):
    url, requests = serve(*(Reply(LARGE, drops_after=place, ranges=False) for place in breaks))
    with pytest.raises(RunError, match=r"(?s)can't resume.*upstream_archive") as failure:
        download.fetch_archive(url, tmp_path / "upstream.zip")
    assert len(requests) == 3
    assert "kept" not in str(failure.value) and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("reply", "cause", "count"), [(b"", "empty", 3), (b"<html>", "checksum", 3), (Reply(status=404), "404", 1)]
)
def test_a_bad_download_leaves_what_was_there(tmp_path, serve, reply, cause, count):
    url, requests = serve(*[reply] * 3)
    (tmp_path / "edge_list.txt").write_text("before")
    with pytest.raises(RunError, match=f"{url}toy/edge_list.txt.*{cause}"):
        download.fetch_dataset(url, "toy", FILES, tmp_path)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"edge_list.txt": "before"}
    assert len(requests) == count


def test_with_no_server_it_fails_within_seconds_and_says_what_to_do(tmp_path, pauses):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}"
        with pytest.raises(RunError, match=f"(?s){url}/toy/edge_list.txt.*data_mirror.*make demo"):
            download.fetch_dataset(url, "toy", FILES, tmp_path)
        assert "no server answers" in transfer.why_unreachable(url)
    assert sum(pauses) < 5


def test_a_source_can_be_checked_without_a_download(serve):
    url, _ = serve(CONTENT, Reply(status=404))
    assert [transfer.why_unreachable(url) for _ in range(2)] == [None, "the server says 404 Not Found"]


def test_a_folder_is_a_mirror_and_is_verified_too(tmp_path):
    mirror, out = tmp_path / "mirror", tmp_path / "out"
    with pytest.raises(InputError, match=f"no file {mirror}/toy/edge_list.txt"):
        download.fetch_dataset(str(mirror), "toy", FILES, out)
    (mirror / "toy").mkdir(parents=True)
    (mirror / "toy/edge_list.txt").write_text("other")
    with pytest.raises(RunError, match="checksum"):
        download.fetch_dataset(str(mirror), "toy", FILES, out)
    (mirror / "toy/edge_list.txt").write_bytes(CONTENT)
    download.fetch_dataset(str(mirror), "toy", FILES, out)
    assert (out / "edge_list.txt").read_bytes() == CONTENT


def test_the_upstream_archive_gives_the_feature_file_too(tmp_path, serve):
    with zipfile.ZipFile(tmp_path / "source.zip", "w") as archive:
        for name in ("data/toy/edge_list.txt", "data/toy/gin_embeddings.pth", "data/other/edge_list.txt"):
            archive.writestr(name, CONTENT if "toy/edge" in name else name)
    whole = (tmp_path / "source.zip").read_bytes()
    download.fetch_archive(serve(whole[:-30], whole)[0], tmp_path / "upstream.zip")
    download.extract_dataset(tmp_path / "upstream.zip", "toy", FILES | {"gin_embeddings.pth": None}, tmp_path / "out")
    assert (tmp_path / "out/gin_embeddings.pth").read_text() == "data/toy/gin_embeddings.pth"
    assert (tmp_path / "out/edge_list.txt").read_bytes() == CONTENT
    for dataset, cause in (("other", "checksum"), ("absent", "has no absent/edge_list.txt")):
        with pytest.raises(RunError, match=cause):
            download.extract_dataset(tmp_path / "upstream.zip", dataset, FILES, tmp_path / dataset)
