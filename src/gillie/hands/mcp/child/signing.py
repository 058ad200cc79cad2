"""Signing in with OAuth. The SDK does the protocol; its tokens are kept in the vault."""

import asyncio
import contextlib
import json

from mcp.client.oauth import (
    Challenge,
    InMemoryOAuthStore,
    OAuthApp,
    OAuthError,
    PreRegistrationRequiredError,
    RegisteredClient,
    ServerSettings,
    StoreKey,
    UserAuth,
)

from gillie.core.errors import GillieError
from gillie.core.records import new_id
from gillie.hands.mcp.child.network import Network
from gillie.hands.mcp.records import Server, Setup, filled
from gillie.hands.mcp.store import CLIENT_SECRET, SIGN_IN, Store, entry
from gillie.wire import oauth

SECONDS = 600


class _Tokens(InMemoryOAuthStore):
    """Only this process writes them. What a sign-in needs on its way stays in memory."""

    def __init__(self, store: Store, server: Server) -> None:
        super().__init__()
        self._vault, self._server = store.vault, server

    async def get(self, key: StoreKey) -> str | None:
        return (
            self._vault.get(entry(self._server, SIGN_IN)) if key.kind == "tokens" else await super().get(key)
        )

    async def compare_and_set(
        self, key: StoreKey, expected: str | None, value: str | None, ttl: int | None
    ) -> bool:
        if key.kind != "tokens":
            return await super().compare_and_set(key, expected, value, ttl)
        if self._vault.get(entry(self._server, SIGN_IN)) != expected:
            return False
        tokens = json.loads(value or "{}").get("tokens") or {}
        # Each part is an entry of its own as well, since whole entries are what is scrubbed from results.
        parts = {
            SIGN_IN: value,
            "oauth.access": tokens.get("access_token"),
            "oauth.refresh": tokens.get("refresh_token"),
            "oauth.registered": (tokens.get("client") or {}).get("client_secret"),
        }
        for name, part in ((entry(self._server, name), part) for name, part in parts.items()):
            if not part:
                self._vault.delete(name)
            elif part != self._vault.get(name):
                self._vault.set(name, part)
        return True


def address(setup: Setup) -> str:
    return filled(setup.url, {name: each.token for name, each in setup.secrets.items()})


def auth(store: Store, server: Server, network: Network) -> UserAuth:
    setup, client = server.setup, None
    if setup.client_id:
        secret = store.vault.get(entry(server, CLIENT_SECRET))
        client = RegisteredClient(issuer=setup.issuer, client_id=setup.client_id, client_secret=secret)
    app = OAuthApp(
        "Gillie",
        store=_Tokens(store, server),
        server_settings={address(setup): ServerSettings(client=client)},
        http_client_factory=network.sign_in_client,
    )
    return app.auth(address(setup), user_id="owner")


class SignIn:
    task: asyncio.Task[None]  # ends once the tokens are stored

    def __init__(self, server: Server, user: UserAuth) -> None:
        self._server, self._user, self._session = server, user, new_id()
        self._attempt = oauth.Attempt("/")

    async def begin(self, challenge: Challenge | None, port: int) -> str:
        """The address for the owner to open."""
        with contextlib.ExitStack() as stack:
            stack.callback(self._attempt.close)
            try:
                await self._attempt.listen(port=port)
                back = f"{self._attempt.redirect_uri}{{issuer_hash}}/callback"
                request = await self._user.start_authorization(
                    challenge, session_id=self._session, redirect_uri=back
                )
            except OSError:
                raise GillieError(f"Port {port} is in use: free it, or choose another.") from None
            except PreRegistrationRequiredError as error:
                raise GillieError(self._register(error)) from None
            except OAuthError as error:
                raise failed(self._server, error) from None
            stack.pop_all()
        self._attempt.state = request.state
        self.task = asyncio.create_task(self._finish())
        self.task.add_done_callback(lambda done: done.cancelled() or done.exception())
        self.task.add_done_callback(lambda _: self._attempt.close())
        return request.url

    def paste(self, address: str) -> None:
        self._attempt.paste(address)

    def _register(self, error: PreRegistrationRequiredError) -> str:
        port = self._attempt.redirect_uri.rstrip("/").rpartition(":")[2]
        return (
            f"{error.issuer} takes only clients that you register there. Register one with the redirect "
            f"address {error.redirect_uri}, then run "
            f"`{self._server.command('login')} --client-id ID --port {port}`."
        )

    async def _finish(self) -> None:
        try:
            async with asyncio.timeout(SECONDS):
                await self._attempt.answer()
            back = self._attempt.address
            whole = self._attempt.redirect_uri + back[1:] if back.startswith("/") else back
            await self._user.finish_authorization(whole, session_id=self._session)
        except TimeoutError:
            raise GillieError(
                f"The sign-in was not finished in {SECONDS // 60} minutes: start it again."
            ) from None
        except (OAuthError, oauth.OAuthError) as error:
            raise failed(self._server, error) from None


def failed(server: Server, error: Exception) -> GillieError:
    cause = f"{error}: {error.__cause__}" if error.__cause__ else str(error)
    return GillieError(f"The sign-in at {server.name} failed ({cause[:500].rstrip('.')}): try it again.")
