"""`gillie setup`: choose a model, by answering questions in a terminal or with flags in a script."""

import contextlib
import getpass
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from gillie.app import App
from gillie.cli.terminal import JsonFlag, interactive, opened, plain, print_json, read_input, tell
from gillie.core.errors import GillieError, ModelError
from gillie.core.records import Json
from gillie.core.values import frozen
from gillie.models.catalogue import PROVIDERS
from gillie.models.endpoint import clean_address, provider_of
from gillie.models.local import Progress
from gillie.models.local.catalogue import find, gigabytes
from gillie.models.setup import Setup
from gillie.sentinel.vault import LONGEST_SECRET

_MOST_LISTED = 12


@frozen
class Choice:
    provider: str
    model: str = ""
    base_url: str = ""
    key: str = ""


async def setup(
    model: str = "",
    /,
    *,
    base_url: str = "",
    key_stdin: bool = False,
    list: bool = False,  # noqa: A002
    json: JsonFlag = False,
) -> None:
    """Choose a model. It is tried first, and saved only if it answers.

    Parameters
    ----------
    model
        provider:model, or a provider alone for its first model; `local` downloads one for this computer.
    base_url
        The server's address, where it is not the provider's usual one.
    key_stdin
        Read the API key from standard input, and keep it in the vault.
    list
        Change nothing: show the provider's models, or with no provider what was found.
    """
    provider, _, name = model.partition(":")
    if not provider and (base_url or key_stdin):
        raise GillieError("Name the model that this is for, as in: gillie setup custom:NAME --base-url URL.")
    if base_url and not _is_address(base_url):
        raise GillieError(
            "That is no web address: write it in full, as in --base-url http://127.0.0.1:8080/v1."
        )
    choice = Choice(provider, name, base_url, _key_from_input() if key_stdin else "")
    async with opened() as app:
        chooser = Setup(app.models, app.config)
        if provider == "custom" and not (base_url or app.config().base_url or (interactive() and not name)):
            raise GillieError("Say where its server is, as in --base-url http://127.0.0.1:8080/v1.")
        if list and provider:
            names = await chooser.names(provider, base_url, choice.key)
            print_json(names) if json else print(plain("\n".join(names)))
        elif interactive() and not (list or json or name):
            _report(app, await _converse(app, chooser, choice), as_json=False)
        elif provider:
            _report(app, await _apply(app, chooser, choice), json)
        else:
            _show(await chooser.overview(), json)


def _key_from_input() -> str:
    key = getpass.getpass("API key: ") if interactive() else read_input(LONGEST_SECRET).strip()
    if not key:
        raise GillieError("No key came on standard input: pipe it in, or leave out --key-stdin.")
    return key


def _report(app: App, notices: Sequence[str], as_json: bool) -> None:
    model = app.config().model
    if as_json:
        print_json({"model": model, "notices": notices})
    else:
        print(plain("\n".join([*notices, f"Gillie now uses {model}."])))
        tell('Run gillie to open the app, or ask right here: gillie ask "TEXT"')
        if not app.memory.facts.name():
            tell("To give your agent a name of its own: gillie memory name NAME")


def _show(found: Json, as_json: bool) -> None:
    if as_json:
        print_json(found)
        return
    for label, choice in _offers(found):
        address = f" --base-url {choice.base_url}" if choice.base_url else ""
        print(plain(f"{label}\n    gillie setup {choice.provider}{address}"))
    print(f"Another provider ({', '.join(each['id'] for each in found['providers'])})")
    print("    gillie setup PROVIDER:MODEL --key-stdin [--base-url URL]")


def _offers(found: Json) -> list[tuple[str, Choice]]:
    """What needs no typing, the readiest first."""
    offers = [
        (f"{each['name']}, with the key in the {each['key']}", Choice(each["id"]))
        for each in found["providers"]
        if each["key"] and each["base_url"]
    ]
    offers += [
        (
            f"{each['name']}, running at {each['base_url']}",
            Choice(each["provider"], base_url=each["base_url"]),
        )
        for each in found["servers"]
    ]
    if (local := found["local"])["available"]:
        size = (
            f"a download of {gigabytes(local['download_bytes'])}" if local["download_bytes"] else "installed"
        )
        offers.append((f"{local['name']} on this computer, with no key ({size})", Choice("local")))
    return [*offers, ("A ChatGPT plan", Choice("chatgpt"))]


async def _apply(app: App, chooser: Setup, choice: Choice) -> list[str]:
    if choice.provider == "local" and (not choice.model or find(choice.model)):
        with _progress() as on_progress:
            return (await chooser.download(choice.model, on_progress))[1]
    await _sign_in(app, choice)
    model = choice.model or next(iter(await chooser.names(choice.provider, choice.base_url, choice.key)), "")
    if not model:
        raise GillieError(f"No model is listed there: name one, as in gillie setup {choice.provider}:NAME.")
    tell(f"Trying {choice.provider}:{model}…")
    return await chooser.choose(f"{choice.provider}:{model}", choice.base_url, choice.key)


async def _sign_in(app: App, choice: Choice) -> None:
    if choice.provider != "chatgpt" or (choice.model and app.models.reach.plan.signed_in):
        return
    url, finished = await app.models.reach.plan.begin()
    tell(f"Continue with ChatGPT in a browser on this computer:\n{url}")
    if interactive():
        import webbrowser

        webbrowser.open(url)
    await finished


@contextlib.contextmanager
def _progress() -> Iterator[Callable[[Progress], None]]:
    from rich import progress
    from rich.console import Console

    columns = (progress.TextColumn("{task.description}"), progress.BarColumn(), progress.DownloadColumn())
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Looking for the model", total=None)
        yield lambda now: bar.update(
            task,
            description=f"{now.state.title()} {now.name}",
            completed=now.done_bytes,
            total=now.total_bytes,
        )


async def _converse(app: App, chooser: Setup, given: Choice) -> list[str]:
    """Ask until a model works. What went wrong is said, and the questions start again."""
    if given.provider:
        return await _apply(app, chooser, await _complete(app, chooser, given, ask_key=False))
    while True:
        found = await chooser.overview()
        offers = _offers(found)
        labels = [label for label, _ in offers]
        picked = await _pick("Which model should Gillie use?", [*labels, "Another provider or server"])
        if ready := picked < len(offers):
            choice = offers[picked][1]
        else:
            providers = found["providers"]
            choice = Choice(providers[await _pick("Which one?", [each["name"] for each in providers])]["id"])
        try:
            return await _apply(app, chooser, await _complete(app, chooser, choice, ask_key=not ready))
        except ModelError as error:
            tell(f"{error}\n")


async def _complete(app: App, chooser: Setup, choice: Choice, ask_key: bool) -> Choice:
    provider = provider_of(choice.provider)
    if provider.id == "local":
        return choice
    await _sign_in(app, choice)
    if provider.variables and not (provider.key_url or choice.base_url):
        address = await _ask_address(provider.base_url or PROVIDERS["llamacpp"].base_url)
        choice, ask_key = replace(choice, base_url=address), True
    if not choice.key and (ask_key or (provider.key_url and not chooser.key_place(provider))):
        hint = f"from {provider.key_url}" if provider.key_url else "or nothing if it needs none"
        choice = replace(choice, key=await _ask(f"API key ({hint})", secret=True))
    names = (await chooser.names(choice.provider, choice.base_url, choice.key))[:_MOST_LISTED]
    picked = await _pick("Which of its models?", [*names, "Another, by name"]) if names else 0
    return replace(choice, model=names[picked] if picked < len(names) else await _ask("The model's name"))


async def _ask_address(usual: str) -> str:
    while not _is_address(address := await _ask("The server's address", usual)):
        print(f"Write it in full, as in {usual}.")
    return address


def _is_address(text: str) -> bool:
    try:
        return bool(clean_address(text))
    except ModelError:
        return False


async def _pick(question: str, labels: Sequence[str]) -> int:
    print(plain("\n".join([question, *(f"{number:>3}  {label}" for number, label in enumerate(labels, 1))])))
    numbers = [str(number) for number in range(1, len(labels) + 1)]
    while (answer := await _ask("Number", "1")) not in numbers:
        print(f"Type a number from 1 to {len(labels)}.")
    return numbers.index(answer)


async def _ask(question: str, default: str = "", secret: bool = False) -> str:
    from prompt_toolkit import PromptSession

    label = f"{question} [{default}]: " if default else f"{question}: "
    try:
        return str(await PromptSession().prompt_async(label, is_password=secret)).strip() or default
    except (EOFError, KeyboardInterrupt):
        raise GillieError(
            "Set-up was left, and nothing has changed: run gillie setup when you are ready."
        ) from None
