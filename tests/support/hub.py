"""A stand-in for the model hub, on loopback."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COMMIT = "c0ffee".ljust(40, "0")


class Hub:
    """Serves `files`, by (repository, name), and refuses everything else."""

    def __init__(self):
        self.files = {}
        self.ranges = []  # (name, first byte) of each download
        self.refusal = 403
        self.claimed_size = None
        self.damage = False
        self.ignores_ranges = False
        self.break_after = None  # bytes of each answer, after which the connection ends
        self.stall_after = None  # the same, but it stays open until the hub closes
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.hub = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def publish(self, entry, content):
        for name in entry.files:
            self.files[entry.repository, name] = content if name == entry.weights else b"projector"

    def environment(self, folder):
        """Entries that send every download here, and keep its files in the folder."""
        return {
            "HF_ENDPOINT": self.url,
            "HF_HOME": str(folder / "hf"),
            "HF_HUB_CACHE": str(folder / "hf" / "hub"),
            "HF_TOKEN": "",
            "GILLIE_MODELS": str(folder / "models"),
        }

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def _content(self):
        repository, _, rest = self.path.lstrip("/").partition("/resolve/")
        self.name = rest.partition("/")[2]
        content = self.server.hub.files.get((repository, self.name))
        if content is None:
            self._head(self.server.hub.refusal, {"Content-Length": 0})
        return content

    def _head(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def do_HEAD(self):
        if (content := self._content()) is not None:
            size = self.server.hub.claimed_size or len(content)
            tag = f'"{hashlib.sha256(content).hexdigest()}"'
            self._head(200, {"Content-Length": size, "ETag": tag, "X-Repo-Commit": COMMIT})

    def do_GET(self):
        hub = self.server.hub
        if (content := self._content()) is None:
            return
        first = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
        hub.ranges.append((self.name, first))
        body = content if hub.ignores_ranges else content[first:]
        self._head(200 if hub.ignores_ranges else 206, {"Content-Length": len(body)})
        stall = hub.stall_after
        self.wfile.write((bytes(len(body)) if hub.damage else body)[: stall or hub.break_after])
        if stall and len(body) > stall:
            hub.closing.wait()
