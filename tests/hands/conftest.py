"""The tools with the real handles, and a web site on loopback."""

import inspect
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from gillie.app import App
from gillie.core.settings import Settings
from gillie.hands.tools import tools


class Hands:
    """Calls a tool as the gate would after a yes."""

    def __init__(self, root):
        self.workspace, self.outside = root / "workspace", root / "outside"
        self.workspace.mkdir()
        places = {"GILLIE_HOME": str(self.outside / "home"), "GILLIE_WORKSPACE": str(self.workspace)}
        self.app, self.settings = App(places), Settings()
        self.home, self.vault, self.folders = self.app.home, self.app.vault, self.app.folders
        self.context = self.app.sentinel.handles.context("main", "key", permit=lambda effect: None)
        self.tools = {tool.name: tool for tool in tools(lambda: self.settings)}

    def put(self, name, content=b""):
        path = self.workspace / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def describe(self, name, **arguments):
        tool = self.tools[name]
        return tool.describe(self.context, **tool.parameters.read(arguments))

    def verify(self, name, action):
        return self.tools[name].verify(self.context, action)

    async def call(self, name, **arguments):
        tool, action = self.tools[name], self.describe(name, **arguments)
        result = tool.function(self.context, **tool.parameters.read(arguments))
        result = await result if inspect.isawaitable(result) else result
        assert result.failed or tool.verify is None or self.verify(name, action)
        return result

    async def read(self, content, name="file"):
        self.put(name, content)
        return await self.call("read_file", path=name)


@pytest.fixture
def hands(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    made = Hands(tmp_path.resolve())
    yield made
    made.app.journal.close()


class Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        status, headers, body = self.server.pages.get(urlsplit(self.path).path, (404, {}, b""))
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Pages)
        self.url, self.pages, self.requests = f"http://127.0.0.1:{self.server_port}", {}, []

    def offer(self, body, media_type="text/html", *, path="/page", status=200, **headers):
        headers |= {"Content-Type": media_type} if media_type else {}
        self.pages[path] = (status, headers, body.encode() if isinstance(body, str) else body)
        return self.url + path


@pytest.fixture
def site():
    with Site() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
