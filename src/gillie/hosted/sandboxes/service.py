"""The two routes by which workers start and erase sandboxes."""

import contextlib
import hmac
import logging
import re
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import Annotated

import uvicorn
from pydantic import Field, ValidationError
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from gillie.core.errors import GillieError, TooLarge
from gillie.core.records import Record
from gillie.core.settings import Mode
from gillie.home.files import storing
from gillie.home.locks import try_lock
from gillie.hosted.sandboxes import walls
from gillie.hosted.sandboxes.keeping import Keeper
from gillie.wire import bodies
from gillie.wire.listening import address_of, listen

LARGEST_WISH = 20_000

log = logging.getLogger(__name__)


class _Wish(Record):
    mode: Mode
    zone: Annotated[str, Field(pattern=r"^[\w/+-]{1,64}$")]
    brain: Annotated[str, Field(pattern="^[0-9a-z]{1,64}$")]
    code: Annotated[str, Field(max_length=2_000)] = ""


def site(keeper: Keeper, token: str) -> Starlette:
    async def sandbox(request: Request) -> Response:
        given = request.headers.get("authorization", "").encode()
        if not hmac.compare_digest(given, f"Bearer {token}".encode()):
            return Response(status_code=401)
        if not re.fullmatch("[0-9a-z]{20}", home := request.path_params["home"]):
            return Response(status_code=404)
        try:
            if request.method == "DELETE":
                await keeper.erase(home)
            else:
                wish = await bodies.content(request, LARGEST_WISH, TooLarge())
                await keeper.start(home, _Wish.model_validate_json(wish).model_dump())
        except ValidationError:
            return Response(status_code=400)
        except TooLarge:
            return Response(status_code=413)
        except GillieError as error:
            log.warning("%s", error)
            return Response(status_code=503)
        return Response(status_code=204)

    @contextlib.asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        keeper.resume()
        yield
        await keeper.close()

    return Starlette(
        routes=[Route("/sandboxes/{home}", sandbox, methods=["PUT", "DELETE"])], lifespan=lifespan
    )


async def serve(
    data: Path, host: str, port: int, token: str, idle_seconds: float, on_ready: Callable[[str], None]
) -> None:
    walls.check(data)
    with storing(data):
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
    with try_lock(data / "lock") as alone, listen(host, port) as listener:
        if not alone:
            raise GillieError(f"Another service keeps the sandboxes in {data}: stop it first.")
        options = uvicorn.Config(
            site(Keeper(data, idle_seconds), token), http="h11", ws="none", log_config=None, access_log=False
        )
        on_ready(address_of(listener))
        await uvicorn.Server(options).serve([listener])
