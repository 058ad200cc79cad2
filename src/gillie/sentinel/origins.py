"""Where a target is, and who came up with it. Plain code works this out, never the model."""

import re
from pathlib import Path

from gillie.core.actions import Effect, Kind, Origin, Place
from gillie.core.gate import Scene
from gillie.sentinel import addresses
from gillie.sentinel.folders import RealFolders


def locate(effect: Effect, scene: Scene, folders: RealFolders) -> Effect:
    if effect.kind == Kind.RUN:
        return effect
    if effect.kind in (Kind.READ, Kind.WRITE, Kind.DELETE):
        path = Path(effect.target)
        place = folders.place(path, changed=effect.kind != Kind.READ)
        origin = _who_named_path(path, scene) if place == Place.OUTSIDE else Origin.MODEL
    else:
        private = addresses.site(effect.target) and addresses.looks_private(effect.target)
        place = Place.LOCAL_NETWORK if private else effect.place
        origin = _who_named_address(effect, scene)
    return Effect(kind=effect.kind, target=effect.target, place=place, origin=origin)


def _who_named_address(effect: Effect, scene: Scene) -> Origin:
    def among(words: set[str]) -> bool:
        return any(addresses.names(word, effect.target) for word in words)

    if effect.origin == Origin.COMMAND:  # typing an address is no leave for what a program sends to it
        return Origin.COMMAND
    if effect.origin == Origin.OWNER or any(among(addresses.mentioned(text)) for text in scene.typed):
        return Origin.OWNER
    if effect.origin == Origin.REDIRECT:
        return Origin.REDIRECT
    if among(set(scene.links)):
        return Origin.SEARCH
    name = (addresses.site(effect.target).partition("://")[2] or effect.target).casefold()
    elsewhere = any(name in text.casefold() for text in scene.untrusted)
    return Origin.UNTRUSTED if elsewhere and not _any_holds(name, scene) else Origin.MODEL


def _any_holds(name: str, scene: Scene) -> bool:
    """As a whole word or part of a path. Scripts without spaces have no such bounds."""
    whole = re.compile(rf"(?<![a-z0-9_.-]){re.escape(name)}(?![a-z0-9_-]|\.[a-z0-9])")
    return any(whole.search(text.casefold()) for text in scene.typed)


def _who_named_path(path: Path, scene: Scene) -> Origin:
    """By its last part, which survives every way of writing the rest."""
    name = path.name.casefold()
    if name and _any_holds(name, scene):
        return Origin.OWNER
    return Origin.UNTRUSTED if any(name in text.casefold() for text in scene.untrusted) else Origin.MODEL
