"""`config.toml`: read again when it changes, checked before it is written, never a reason to stop."""

import contextlib
import json
import os
import re
import tomllib
from collections.abc import Iterator, Mapping, MutableMapping
from pathlib import Path
from typing import Any, Literal, get_origin

from pydantic import BaseModel, ValidationError

from gillie.core.errors import GillieError, StorageError
from gillie.core.records import Json
from gillie.core.settings import Settings
from gillie.home.files import storing, write_atomically
from gillie.home.folder import Home
from gillie.home.locks import lock
from gillie.text.decoding import decode

# A setting that an upgrade retires goes here: its old dotted name, and its new one or None.
RETIRED: Mapping[str, str | None] = {}


class BadConfig(GillieError):
    def __init__(self, where: str, fault: str) -> None:
        super().__init__(f"{where} has a mistake ({fault}): correct it, then try again.")
        self.fault = fault


class Config:
    def __init__(
        self, home: Home, environment: Mapping[str, str], retired: Mapping[str, str | None] = RETIRED
    ) -> None:
        self._home, self._environment, self._retired = home, environment, retired
        self._path = str(home.config)
        self._last_good = home.config.with_name("config.good.toml")
        self.fixed = dict(_from_environment(environment))
        self.warnings: list[str] = []
        self._settings = self._load()
        self._stamp = self._look()

    def __call__(self) -> Settings:
        if (stamp := self._look()) != self._stamp:
            self._stamp = stamp
            try:
                self._settings = self._load()
            except GillieError as error:
                self.warnings = [str(error)]
        return self._settings

    def update(self, changes: Mapping[str, Any]) -> Settings:
        """Set dotted names, or remove them with None. Comments and `${VAR}` references stay."""
        for name in changes:
            if name not in NAMES:
                raise GillieError(f"There is no setting called {name}: {_instead_of(name)}")
        with lock(self._home.lock("config")):
            text = self._read()
            self._parse(text, str(self._home.config))
            text = _edit(text, changes)
            self._validate(self._parse(text, "That change"), "That change")
            self._write(text)
        self._settings, self._stamp = self._load(), self._look()
        return self._settings

    def _look(self) -> tuple[int, ...]:
        try:
            status = os.stat(self._path)  # noqa: PTH116 (this runs many times in each step)
        except OSError:
            return ()
        return status.st_mtime_ns, status.st_size, status.st_ino

    def _read(self) -> str:
        with storing(self._home.config):
            return decode(self._home.config.read_bytes()) if self._home.config.exists() else ""

    def _write(self, text: str) -> None:
        with storing(self._home.config):
            write_atomically(self._home.config, text.encode())

    def _load(self) -> Settings:
        where = str(self._home.config)
        try:
            text = self._migrate(self._read())
            values = self._parse(text, where)
            self._validate(values, where)
        except BadConfig as error:
            if not self._last_good.exists():
                raise
            values = self._parse(decode(self._last_good.read_bytes()), str(self._last_good))
            self.warnings = [
                f"{where} has a mistake ({error.fault}), so Gillie uses the last good settings "
                "until you correct it."
            ]
        else:
            self._keep_good(text)
            self.warnings = [
                f"{where} has an unknown setting, {name}, which is ignored: check its spelling."
                for name in _unknown(values)
            ]
        for name, value in self.fixed.items():
            _put(values, name, value)
        return self._validate(values, "The environment", as_variables=True)

    def _keep_good(self, text: str) -> None:
        with contextlib.suppress(OSError):  # a full disk is reported by whatever needs to write
            if not text:
                self._last_good.unlink(missing_ok=True)
            elif not self._last_good.exists() or self._last_good.read_bytes() != text.encode():
                write_atomically(self._last_good, text.encode())

    def _migrate(self, text: str) -> str:
        if not self._retired:
            return text
        values = dict(flatten(self._parse(text, str(self._home.config), expand=False)))
        old = {name: values[name] for name in self._retired if name in values}
        if not old:
            return text
        moved = {new: value for name, value in old.items() if (new := self._retired[name])}
        migrated = _edit(text, {k: v for k, v in moved.items() if k not in values} | dict.fromkeys(old))
        with contextlib.suppress(StorageError), storing(self._home.root):
            write_atomically(self._home.config.with_name("config.before-upgrade.toml"), text.encode())
            self._write(migrated)
        return migrated

    def _parse(self, text: str, where: str, expand: bool = True) -> Json:
        try:
            values = tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            raise BadConfig(where, str(error).replace("(", "").replace(")", "")) from None
        return {key: self._expand(value) for key, value in values.items()} if expand else values

    def _expand(self, value: Any) -> Any:
        """Fill in `${VAR}`. Rules are left alone: a pattern for a command may hold just that."""
        if isinstance(value, str):
            return re.sub(r"\$\{(\w+)\}", lambda found: self._environment.get(found[1], ""), value)
        if isinstance(value, dict):
            return {key: each if key == "rules" else self._expand(each) for key, each in value.items()}
        return [self._expand(each) for each in value] if isinstance(value, list) else value

    def _validate(self, values: Json, where: str, as_variables: bool = False) -> Settings:
        try:
            settings = Settings.model_validate(values)
        except ValidationError as error:
            first = error.errors()[0]
            name = ".".join(map(str, first["loc"]))
            message = first["msg"].removeprefix("Value error, ").removeprefix("Input ")
            raise BadConfig(where, f"{variable(name) if as_variables else name}: {message}") from None
        if fault := "workspace" in values and _unusable(settings.workspace, self._home):
            raise BadConfig(where, f"{variable('workspace') if as_variables else 'workspace'}: {fault}")
        return settings


def _unusable(workspace: str, home: Home) -> str:
    path = Path(os.path.expanduser(workspace))  # noqa: PTH111 (Path's raises for an unknown user)
    if "\0" in workspace or not path.is_absolute():
        return "should be a full path, such as ~/Gillie"
    if Path(os.path.realpath(path)).is_relative_to(home.root):
        return "should be outside the home"
    nearest = next(filter(os.path.lexists, (path, *path.parents)), path)
    return "" if os.path.isdir(nearest) else f"{nearest} should be a folder"  # noqa: PTH112 (never raises)


def _names(model: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, field in model.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel):
            yield from _names(field.annotation, f"{name}.")
        else:
            yield prefix + name, field.annotation


NAMES = dict(_names(Settings))


def variable(name: str) -> str:
    return "GILLIE_" + name.replace(".", "_").upper()


def from_text(name: str, text: str) -> Any:
    """A setting's value, as typed in a command or a variable. Validation reports what does not fit."""
    kind = NAMES.get(name)
    if name == "workspace" and text and not text.startswith(("~", "$")):
        return str(Path(text).absolute())
    if kind is str or get_origin(kind) is Literal:
        return text
    if get_origin(kind) is tuple and not text.startswith("["):
        return [part.strip() for part in text.split(",") if part.strip()]
    try:
        return json.loads(text)
    except ValueError:
        return text


def _from_environment(environment: Mapping[str, str]) -> Iterator[tuple[str, Any]]:
    for name in NAMES:
        if text := environment.get(variable(name), "").strip():
            yield name, from_text(name, text)


def flatten(values: Json, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, dict) and prefix + key not in NAMES:
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _instead_of(name: str) -> str:
    import difflib

    near = [each for each in sorted(NAMES) if each.endswith(f".{name}")]
    near = near or difflib.get_close_matches(name[:80], NAMES, n=1, cutoff=0.75)
    return f"did you mean {' or '.join(near)}?" if near else "gillie config lists them."


def _unknown(values: Json) -> list[str]:
    return [name for name, _ in flatten(values) if name not in NAMES]


def _put(values: MutableMapping[str, Any], name: str, value: Any) -> None:
    *sections, key = name.split(".")
    for section in sections:
        if value is None and section not in values:
            return
        if not isinstance(values.get(section), MutableMapping):
            values[section] = {}
        values = values[section]
    if value is None:
        values.pop(key, None)
    else:
        values[key] = value


def _edit(text: str, changes: Mapping[str, Any]) -> str:
    import tomlkit

    document = tomlkit.parse(text)
    for name, value in changes.items():
        try:
            _put(document, name, value)
        except ValueError:
            raise BadConfig("That change", f"{name}: cannot hold such a value") from None
    return tomlkit.dumps(document)
