"""Installing a plugin as pip would: its files, and a dist-info beside them."""

import json
import re
import shutil
from pathlib import Path

from tests.support.servers import Server
from tests.support.skills import write

MANUAL = (Path(__file__).resolve().parents[2] / "docs" / "plugins.md").read_text(encoding="utf-8")
EXAMPLE = re.search(r"(?s)```python\n(.*?)```", MANUAL)[1]


def install(site, name, source, target=None, package=None, version="1.0", more=None):
    package = package or f"gillie_{name}"
    target = target or f"{package}:plugin"
    uninstall(site, package)
    info = f"{package}-{version}.dist-info"
    files = {
        f"{target.partition(':')[0].replace('.', '/')}.py": source,
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {package}\nVersion: {version}\n",
        f"{info}/entry_points.txt": f"[gillie.plugins]\n{name} = {target}\n",
    }
    write(site, files | (more or {}))


def uninstall(site, package):
    for folder in [*site.glob(f"{package}-*.dist-info"), *site.glob("__pycache__")]:
        shutil.rmtree(folder)


def install_example(site, edit=lambda source: source):
    name, target = re.search(r'entry-points\."gillie\.plugins"\]\n(\w+) = "(.*)"', MANUAL).groups()
    install(site, name, edit(EXAMPLE), target)


class Parcels(Server):
    """The service of the manual's example of a source."""

    SOURCE = re.findall(r"(?s)```python\n(.*?)```", MANUAL)[2]

    def __init__(self):
        super().__init__(self._answer)
        self.token, self.parcels = "the-carriers-token", [{"number": 7, "status": "Delivered next door"}]

    def _answer(self, seen):
        if seen.headers["Authorization"] != f"Bearer {self.token}":
            return 401, {}, b""
        return (200, {}, json.dumps(self.parcels).encode()) if self.parcels else (503, {}, b"")
