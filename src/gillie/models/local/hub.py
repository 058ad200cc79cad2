"""Files from the Hugging Face hub, or from the mirror that HF_ENDPOINT names.

The hub's own client knows the addresses, the token and its cache. It throws a partial file away,
though, so the download itself is done here, where it can be resumed.
"""

import contextlib
import hashlib
import re
import time
from collections.abc import Iterator
from pathlib import Path

import httpx2
import huggingface_hub
from huggingface_hub import constants
from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from gillie.core.errors import ModelError
from gillie.core.values import frozen
from gillie.models.local.pulling import Refused

_REFUSALS = (401, 403, 404, 410, 451)
_FRUITLESS_TRIES = 3


@frozen
class File:
    repository: str
    name: str
    url: str  # names the commit, so that all pieces are of one version
    size: int
    tag: str  # for a large file, its SHA-256
    cached: Path | None  # a copy that another program has downloaded

    def place(self, folder: Path) -> Path:
        version = hashlib.sha256(self.tag.encode()).hexdigest()[:16]
        return folder / f"{version}-{self.name.rpartition('/')[2]}"


def look_up(repository: str, name: str) -> File:
    with _explained(repository):
        facts = huggingface_hub.get_hf_file_metadata(huggingface_hub.hf_hub_url(repository, name))
    if facts.size is None or not facts.etag or not facts.commit_hash:
        raise ModelError(
            f"{constants.ENDPOINT} does not answer like a model hub: check HF_ENDPOINT and your network."
        )
    url = huggingface_hub.hf_hub_url(repository, name, revision=facts.commit_hash)
    cached = huggingface_hub.try_to_load_from_cache(repository, name, revision=facts.commit_hash)
    return File(
        repository, name, url, facts.size, facts.etag, Path(cached) if isinstance(cached, str) else None
    )


def download(file: File, folder: Path) -> Iterator[int]:
    """Complete the file in the folder, yielding how many of its bytes are there."""
    if file.cached:
        yield file.size
        return
    path = file.place(folder)
    path.touch()
    tries = 0
    while (had := path.stat().st_size) < file.size:
        yield had
        with _explained(file.repository):
            try:
                yield from _fetch_rest(file, path, had)
            except httpx2.TransportError:
                time.sleep(0.5)
            tries = 0 if path.stat().st_size > had else tries + 1
            if tries == _FRUITLESS_TRIES:
                raise httpx2.TransportError("the connection keeps breaking")
    if not _is_whole(file, path):
        path.unlink()
        raise ModelError(f"{file.name} arrived damaged and was thrown away: pull the model again.")
    yield file.size


def _fetch_rest(file: File, path: Path, had: int) -> Iterator[int]:
    # The client drops the token where a redirect leads to another host.
    headers = build_hf_headers() | {"Range": f"bytes={had}-", "Accept-Encoding": "identity"}
    seconds = max(60, constants.HF_HUB_DOWNLOAD_TIMEOUT)
    client = huggingface_hub.get_session()
    with client.stream("GET", file.url, headers=headers, follow_redirects=True, timeout=seconds) as answer:
        answer.raise_for_status()
        with path.open("ab" if answer.status_code == 206 else "wb") as out:
            for piece in answer.iter_bytes():
                out.write(piece)
                yield out.tell()
                if out.tell() > file.size:
                    return


def _is_whole(file: File, path: Path) -> bool:
    if path.stat().st_size != file.size:
        return False
    if not re.fullmatch("[0-9a-f]{64}", file.tag):
        return True
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest() == file.tag


@contextlib.contextmanager
def _explained(repository: str) -> Iterator[None]:
    try:
        yield
    except (HfHubHTTPError, httpx2.HTTPStatusError) as error:
        status = error.response.status_code
        if status in _REFUSALS:
            raise Refused(
                f"The model hub refused {repository} ({status}): pull another model from "
                "`gillie model list`, or set HF_ENDPOINT to a mirror."
            ) from error
        raise ModelError(f"The model hub answered {status}: pull again later to carry on.") from error
    except OfflineModeIsEnabled as error:
        raise ModelError("HF_HUB_OFFLINE forbids downloads: unset it, then pull again.") from error
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise ModelError(
            f"The model hub at {constants.ENDPOINT} cannot be reached ({error}): check your network "
            "or set HF_ENDPOINT to a mirror, then pull again to carry on."
        ) from error
