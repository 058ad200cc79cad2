"""What each of the browser's tools looks at, says it would do, and does."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from gillie.agent.conversations import Conversations
from gillie.core.actions import Action, Kind, Risk
from gillie.core.errors import Quoting, ToolError
from gillie.core.handles import Context
from gillie.core.labels import PRIVATE, UNTRUSTED
from gillie.core.tools import Result
from gillie.core.values import frozen
from gillie.hands.browser import describing, logins
from gillie.hands.browser.client import Browser
from gillie.hands.browser.programs import program
from gillie.hands.browser.talk import Aim, Download, Gesture, Sight
from gillie.hands.files import places
from gillie.hands.files.walk import missing
from gillie.hands.kit import Kit
from gillie.hands.resident import Lost
from gillie.hands.watching import handing_over
from gillie.hands.web import fetch
from gillie.home.files import replacing
from gillie.home.status import is_file
from gillie.sentinel.addresses import site
from gillie.sentinel.scrubbing import HIDDEN, SHORTEST, Redactor

LONGEST_TEXT = 20_000
MOST_FILES = 20
SEEN = PRIVATE | UNTRUSTED  # the profile is signed in as the owner
# No letters and no paste, which would get round the judgement of what is typed.
KEYS = (
    *("Enter", "Tab", "Shift+Tab", "Escape", "Space", "Backspace", "Delete", "Home", "End"),
    *("ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "PageUp", "PageDown"),
)
TAKEN = "You have the browser. Hand it back when I should go on."


@frozen
class Aimed:
    gesture: Gesture
    aim: Aim


class Steps:
    def __init__(self, kit: Kit) -> None:
        self._kit, self.browser = kit, Browser(kit)

    async def is_taken(self, context: Context) -> bool:
        program(self._kit.config().browser.program)
        return await self.browser.is_taken(context)

    async def hand_over(self, context: Context, why: str = TAKEN) -> Result:
        reply, conversations = self._kit.journal.find(context.reply), Conversations(self._kit.journal)
        if not reply or conversations.charter(conversations.run(reply.run)).post not in ("chat", "task"):
            raise ToolError("The owner has control of the browser just now, so do without it.")
        await self.browser.ask("hand_over", context)
        return handing_over("browser", why)

    async def show(self, method: str, context: Context, /, **given: Any) -> Result:
        sight = Sight.model_validate(await self.browser.ask(method, context, **given))
        return Result(
            sight.text,
            SEEN,
            images=(sight.screenshot,) if sight.screenshot else (),
            picture=sight.picture,
            sight=sight.mark if method != "read" else "",
            failed=sight.failed,
            checked=sight.checked,
        )

    async def open(self, context: Context, url: str, new_tab: bool = False, referer: str = "") -> Result:
        private = await context.net.admit(url)
        return await self.show("open", context, url=url, private=private, new_tab=new_tab, referer=referer)

    async def fetch(self, context: Context, url: str, part: int) -> Result:
        await context.net.admit(url)
        cookies = await self.browser.ask("cookies", context, url=url)
        header = "; ".join(f"{name}={value}" for name, value in cookies.items())
        page = await context.net.get(url, headers=fetch.ACCEPTED, cookies=header, limit=fetch.LARGEST)
        hide = Redactor({value: HIDDEN for value in cookies.values() if len(value) >= 2 * SHORTEST})
        result = await fetch.read_page(page, part)
        return replace(result, text=hide.text(result.text), labels=SEEN)

    async def aim(self, context: Context, /, **given: Any) -> Aimed:
        gesture = _checked(Gesture(**given))
        found = await self.browser.ask("aim", context, gesture=gesture.model_dump())
        return Aimed(gesture, Aim.model_validate(found))

    def describe(self, context: Context, said: str = "") -> Action:
        gesture, aim = context.observed.gesture, context.observed.aim
        if gesture.motion == "sign_in":
            gesture = gesture.model_copy(update={"values": (self._login(gesture, aim).user,)})
        if gesture.motion != "upload":
            return describing.action_of(gesture, aim, said)
        paths = [context.folders.resolve(each) for each in gesture.values]
        action = describing.action_of(gesture, aim, said, [places.effect(Kind.READ, each) for each in paths])
        stamps = {str(path): _stamp(context, path) for path in paths if not context.folders.off_limits(path)}
        return action.model_copy(update={"facts": action.facts | stamps})

    async def act(self, context: Context) -> Result:
        action, gesture, aim = context.action, context.observed.gesture, context.observed.aim
        assert action
        if action.risk == Risk.READ:
            link, page = aim.element.link, aim.element.url.partition("#")[0]
            return await self.open(context, link, aim.element.apart, page * (site(page) == site(link)))
        admitted = {
            each.target: await context.net.admit(each.target, sends=each.kind == Kind.SEND)
            for each in action.effects
            if each.kind != Kind.READ
        }
        if gesture.motion == "sign_in":
            gesture = gesture.model_copy(update={"values": self._login(gesture, aim)[1:]})
        if gesture.motion == "upload":
            files = tuple(each.target for each in action.effects if each.kind == Kind.READ)
            gesture = gesture.model_copy(update={"values": files})
        judged = aim.model_dump(exclude={"picture"})
        try:
            return await self.show(
                "act", context, gesture=gesture.model_dump(), judged=judged, admitted=admitted
            )
        except Lost as error:
            return Result(
                f"The browser broke ({error}): outcome unknown. Look before you repeat it.", unknown=True
            )

    async def download(self, context: Context, name: str) -> Download:
        return Download.model_validate(await self.browser.ask("download", context, name=name))

    def describe_saving(self, context: Context, path: str) -> Action:
        found, folders = context.observed, context.folders
        place = folders.resolve(path or f"downloads/{Path(found.name).name}")
        if folders.off_limits(place):
            return places.unseen(f"Save {places.show(folders, place)}", Kind.WRITE, place)
        if places.look(folders, place):
            raise Quoting(f"{places.show(folders, place)} is there already. Give another path.")
        places.check_parents(folders, place)
        return Action(
            summary=f"Save a download from {site(found.url) or 'the page'} as {places.show(folders, place)}",
            risk=Risk.WRITE,
            effects=(places.effect(Kind.WRITE, place),),
            facts={"after": found.hash},
            labels=tuple(SEEN),
        )

    def save(self, context: Context) -> Result:
        assert context.action
        place = Path(context.action.effects[0].target)
        with places.explained(context.folders, place), Path(context.observed.path).open("rb") as source:
            place.parent.mkdir(parents=True, exist_ok=True)
            with replacing(place, place.parent, 0o666) as file:
                shutil.copyfileobj(source, file)
        return Result(f"Saved {places.show(context.folders, place)} ({context.observed.size:,} bytes).", SEEN)

    def _login(self, gesture: Gesture, aim: Aim) -> logins.Login:
        place, leads = site(aim.element.url), site(aim.element.leads)
        known = [each for each in logins.every(self._kit.handles.vault.all()) if each.site == place]
        if not known:
            raise Quoting(f"No password is stored for {place}. Use browser_hand_over.")
        if leads not in ("", place):
            raise Quoting(f"This form would send the password to {leads}. Use browser_hand_over.")
        if len(chosen := [each for each in known if gesture.text in ("", each.user)]) != 1:
            raise Quoting(f"Say which user: {', '.join(each.user for each in known)}.")
        return chosen[0]


def _checked(gesture: Gesture) -> Gesture:
    if gesture.motion == "key":
        known = {each.casefold(): each for each in KEYS}
        if not (key := known.get(name := gesture.text.strip().casefold()) or known.get(f"arrow{name}")):
            raise ToolError(f"The keys are: {', '.join(KEYS)}. For text, use browser_type.")
        gesture = gesture.model_copy(update={"text": key})
    if len(gesture.text) > LONGEST_TEXT:
        raise ToolError(f"Type at most {LONGEST_TEXT:,} characters at once.")
    if gesture.motion == "upload" and not 0 < len(gesture.values) <= MOST_FILES:
        raise ToolError(f"Give 1 to {MOST_FILES} files.")
    if not gesture.target.strip() and gesture.motion not in ("key", "sign_in"):
        raise ToolError("Give the target: a ref from the page, such as e12.")
    if gesture.motion == "drag" and not gesture.to.strip():
        raise ToolError("Say where to drag it: a ref, or x,y.")
    return gesture.model_copy(update={"target": gesture.target.strip(), "to": gesture.to.strip()})


def _stamp(context: Context, path: Path) -> str:
    if not (status := places.look(context.folders, path)):
        raise ToolError(missing(context.folders, path))
    if not is_file(status):
        raise ToolError(f"{places.show(context.folders, path)} is a folder. Give the files in it.")
    return places.stamp(status)
