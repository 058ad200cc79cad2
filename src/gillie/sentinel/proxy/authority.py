"""Gillie's own certificate authority. Only the commands that it runs are told to trust it."""

import time
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from gillie.core.errors import StorageError
from gillie.core.records import new_id
from gillie.home.files import storing, write_atomically
from gillie.home.locks import lock

if TYPE_CHECKING:
    import ssl

_DAY = 86_400


class Authority:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._public, self._key = folder / "certificate.pem", folder / "key.pem"
        self._context = lru_cache(maxsize=64)(self._new_context)

    @property
    def certificate(self) -> Path:
        """The public half. The authority is made when this is first asked for."""
        if not self._exists():
            self._make()
        return self._public

    def context(self, host: str) -> "ssl.SSLContext":
        """For the server's side of a connection that a command makes to `host`."""
        return self._context(host, self.certificate.read_bytes(), int(time.time() // _DAY))

    def _exists(self) -> bool:
        return self._public.exists() and self._key.exists()

    def _make(self) -> None:
        from gillie.sentinel.proxy.certificates import new_authority

        with storing(self._folder):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with lock(self._folder / "lock"):
                if not self._exists():
                    certificate, key = new_authority()
                    self._public.unlink(missing_ok=True)  # a crash must not leave halves of two
                    write_atomically(self._key, key)
                    write_atomically(self._public, certificate, 0o644)

    def _new_context(self, host: str, authority: bytes, day: int) -> "ssl.SSLContext":
        """`day` is for the cache, which must not outlast a certificate."""
        import ssl

        from gillie.sentinel.proxy.certificates import issue

        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.set_alpn_protocols(["http/1.1"])
        chain = self._folder / f"{new_id(8)}.tmp"  # `ssl` reads keys from files alone
        with storing(self._folder):
            try:
                chain.touch(0o600)
                chain.write_bytes(issue(host, authority, self._key.read_bytes()))
                context.load_cert_chain(chain)
            except ValueError as error:
                raise StorageError(
                    f"The certificates in {self._folder} are damaged: delete that folder to get new ones."
                ) from error
            finally:
                chain.unlink(missing_ok=True)
        return context
