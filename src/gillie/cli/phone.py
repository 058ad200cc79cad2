"""Commands for an Android phone."""

import cyclopts

from gillie.app import App
from gillie.cli.screen_use import give_back
from gillie.cli.terminal import FAILED, JsonFlag, one_line, opened, plain, print_json, tell
from gillie.desk import screens

phone = cyclopts.App(name="phone", help="Let Gillie operate the apps of an Android phone.")


@phone.default
@phone.command
async def status(*, json: JsonFlag = False) -> int:
    """List the connected phones, and try the one in use."""
    async with opened() as app:
        status = await _show(app, json)
        if not (json or app.config().phone.enabled):
            tell("To have Gillie's app on your phone instead: gillie device invite --phone")
        return status


@phone.command
async def on(*, json: JsonFlag = False) -> int:
    """Turn it on."""
    async with opened() as app:
        await screens.switch_phone(app, True)
        tell("Gillie may now see the phone's screen and ask to use its apps. Screenshots go to the model.")
        return await _show(app, json)


@phone.command
async def off(*, json: JsonFlag = False) -> int:
    """Turn it off."""
    async with opened() as app:
        await screens.switch_phone(app, False)
        return await _show(app, json)


@phone.command
async def pair(address: str, code: str, /, *, json: JsonFlag = False) -> None:
    """Pair with a phone over Wi-Fi, once.

    Parameters
    ----------
    address
        As the phone shows it under Wireless debugging, Pair device with pairing code.
    code
        The six digits beside it.
    """
    async with opened() as app:
        await screens.pair(app, address, code)
    if json:
        print_json({"paired": True})
    else:
        tell("Paired. Now run gillie phone connect, with the address on the Wireless debugging page itself.")


@phone.command
async def connect(address: str, /, *, json: JsonFlag = False) -> int:
    """Connect to a paired phone over Wi-Fi, and use it.

    Parameters
    ----------
    address
        As the phone shows it under Wireless debugging. Its port is not the one for pairing.
    """
    async with opened() as app:
        await screens.connect(app, address)
        return await _show(app, json)


@phone.command
async def use(serial: str = "", /, *, json: JsonFlag = False) -> int:
    """Choose among several phones.

    Parameters
    ----------
    serial
        As gillie phone lists it. With none, whichever is the only one.
    """
    async with opened() as app:
        await screens.use_phone(app, serial)
        return await _show(app, json)


@phone.command(name="hand-back")
async def hand_back(*, json: JsonFlag = False) -> int:
    """Give control back to Gillie."""
    async with opened() as app:
        await give_back(app, "phone")
        return await _show(app, json)


async def _show(app: App, as_json: bool) -> int:
    standing = await screens.phone(app)
    if as_json:
        print_json(standing)
    else:
        for each in standing["devices"]:
            chosen = "(chosen)" * (each["serial"] == standing["device"])
            print(one_line(f"{each['serial']} {each['model']}: {each['state']} {chosen}"))
        print(plain(standing["detail"] + " You have control." * standing["taken"]))
    return FAILED if standing["state"] == "failed" else 0
