"""HTTP/1.1 and HTTPS servers on loopback: one that answers by a function, git's, and a package index."""

import base64
import ensurepip
import gzip
import hashlib
import io
import os
import ssl
import subprocess
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from gillie.sentinel.proxy import Authority

# `python PIP install …` works in an environment that has no pip of its own.
PIP = next(Path(ensurepip.__file__).parent.glob("_bundled/pip-*.whl"), Path("/nowhere")) / "pip"
PLAIN_GIT = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "GIT_TERMINAL_PROMPT": "0"}


class PublicAuthority(Authority):
    """Plays the authorities that the system trusts. Another process needs `SSL_CERT_FILE=certificate`."""

    def trust(self, monkeypatch):
        roots = ssl.create_default_context(cafile=self.certificate)
        monkeypatch.setattr("gillie.wire.http._trusted_roots", lambda: roots)
        return self


class Seen(NamedTuple):
    method: str
    path: str
    headers: object
    body: bytes
    client: tuple  # the same for requests on one connection


class Server:
    """`respond(seen)` gives a status (or one with its reason), headers, and bytes or chunks."""

    def __init__(self, respond, tls=None, host="127.0.0.1"):
        self.respond, self.requests = respond, []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.owner = self
        self._server.handle_error = lambda request, address: None
        if tls:
            self._server.socket = tls.wrap_socket(
                self._server.socket, server_side=True, do_handshake_on_connect=False
            )
        self.port = self._server.server_port
        self.url = f"{'https' if tls else 'http'}://{host}:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def __getattr__(self, name):
        if name.startswith("do_"):
            return self._answer
        raise AttributeError(name)

    def _answer(self):
        seen = Seen(self.command, self.path, self.headers, self._body(), self.client_address)
        self.server.owner.requests.append(seen)
        status, headers, body = self.server.owner.respond(seen)
        self.send_response(*status if isinstance(status, tuple) else (status,))
        whole = isinstance(body, bytes)
        framing = {"Content-Length": len(body)} if whole else {"Transfer-Encoding": "chunked"}
        for name, value in (framing | headers).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "HEAD":
            return
        if whole:
            self.wfile.write(body)
            return
        for chunk in body:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
        self.wfile.write(b"0\r\n\r\n")

    def _body(self):
        if not self.headers["Transfer-Encoding"]:
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        chunks = []
        while chunk := self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2]:
            chunks.append(chunk)
        return b"".join(chunks)


def git_repository(folder, password=None):
    """Answers git's smart HTTP for a repository at any path, whose one commit has a `README`."""

    def git(*arguments, **options):
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments]
        environment = os.environ | PLAIN_GIT | options.pop("env", {})
        return subprocess.run(
            command, cwd=folder, env=environment, check=True, capture_output=True, **options
        )

    folder.mkdir(parents=True)
    (folder / "README").write_text("read me\n")
    git("init", "-b", "main")
    git("add", "README")
    git("commit", "-m", "Begin")

    def respond(seen):
        given = base64.b64decode((seen.headers["Authorization"] or "").removeprefix("Basic "))
        if password and given.partition(b":")[2] != password.encode():
            return 401, {"WWW-Authenticate": 'Basic realm="git"'}, b""
        service = "receive-pack" if seen.path.endswith("receive-pack") else "upload-pack"
        version = {"GIT_PROTOCOL": seen.headers["Git-Protocol"] or ""}
        if seen.method == "GET":
            line = f"# service=git-{service}\n".encode()
            refs = git(service, "--stateless-rpc", "--advertise-refs", ".", env=version).stdout
            body = b"%04x%s0000%s" % (len(line) + 4, line, refs)
            return 200, {"Content-Type": f"application/x-git-{service}-advertisement"}, body
        wanted = gzip.decompress(seen.body) if seen.headers["Content-Encoding"] else seen.body
        body = git(service, "--stateless-rpc", ".", input=wanted, env=version).stdout
        return 200, {"Content-Type": f"application/x-git-{service}-result"}, body

    return respond


def package_index():
    """Answers as an index at `/simple/` with the one package `tiny`, whose `ANSWER` is 42."""
    files = {
        "tiny.py": "ANSWER = 42\n",
        "tiny-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: tiny\nVersion: 1.0\n",
        "tiny-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    record = "tiny-1.0.dist-info/RECORD"
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, text in (files | {record: "".join(f"{name},,\n" for name in (*files, record))}).items():
            archive.writestr(name, text)
    wheel, name = packed.getvalue(), "tiny-1.0-py3-none-any.whl"
    link = f'<!DOCTYPE html><a href="/files/{name}#sha256={hashlib.sha256(wheel).hexdigest()}">{name}</a>'
    pages = {
        "/simple/tiny/": (200, {"Content-Type": "text/html"}, link.encode()),
        f"/files/{name}": (200, {"Content-Type": "application/zip"}, wheel),
    }
    return lambda seen: pages.get(urlsplit(seen.path).path, (404, {}, b""))
