"""The relay's process."""

import asyncio
import contextlib
import gc
import socket
import sys
from pathlib import Path

import uvicorn

from gillie.core.errors import GillieError
from gillie.relay.options import Options
from gillie.relay.places import claim, explaining, refuse_unmoved
from gillie.relay.site import Site, report, site
from gillie.relay.store import BROKEN
from gillie.wire.listening import address_of, listen

_TIDY_SECONDS = 60


class _Server(uvicorn.Server):
    def __init__(self, relay: Site, greeting: str) -> None:
        options = uvicorn.Config(
            relay,
            http="h11",
            ws="none",
            lifespan="off",
            interface="asgi3",
            log_config=None,
            log_level="critical",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=130,  # longer than a proxy's, so that it never sends on a closing connection
            timeout_graceful_shutdown=2,
            backlog=4096,
        )
        super().__init__(options)
        self._relay, self._greeting = relay, greeting

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._tidying = asyncio.create_task(self._tidy())
        # A full collection walks every connection's objects, and all deliveries wait for it.
        gc.collect()
        gc.freeze()
        gc.set_threshold(20_000, 20, 50)
        print(self._greeting, flush=True)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._tidying.cancel()
        self._relay.office.presence.close()
        await super().shutdown(sockets)
        with contextlib.suppress(*BROKEN):
            self._relay.close()

    async def _tidy(self) -> None:
        while True:
            try:
                await self._relay.tidy()
            except BROKEN as error:
                report(error)
            await asyncio.sleep(_TIDY_SECONDS)


def serve(folder: Path | None, database: str, options: Options) -> None:
    """With a database, the folder is not used."""
    _allow_many_connections()
    with contextlib.ExitStack() as stack:
        try:
            if folder and database:
                refuse_unmoved(folder)
            elif folder:
                stack.enter_context(claim(folder, "stop it, or give another --data"))
            listener = stack.enter_context(listen(options.host, options.port))
            with explaining():
                relay = site(database or folder or "", options)
        except (OSError, *BROKEN) as error:
            cause = getattr(error, "strerror", None) or error
            raise GillieError(f"The relay cannot use {folder} ({cause}): give another --data.") from None
        greeting = f"The relay is running at {address_of(listener)} (Ctrl-C stops it)."
        asyncio.run(_Server(relay, greeting).serve([listener]))


def _allow_many_connections() -> None:
    if sys.platform != "win32":
        import resource

        allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        for wanted in (65_536, 10_240, most):  # macOS refuses more than the second
            with contextlib.suppress(ValueError, OSError):
                return resource.setrlimit(resource.RLIMIT_NOFILE, (max(allowed, wanted), most))
    return None
