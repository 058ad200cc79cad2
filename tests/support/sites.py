"""A web site on loopback, which notes each request that it gets."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


class Site:
    def __init__(self, tls=None):
        self.pages, self.requests, self.holds = {}, [], {}
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.site = self
        self._server.handle_error = lambda request, address: None
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def page(self, path, body="", status=200, hold=None, **headers):
        """Serve this, and give its address. With `hold`, the answer waits until that event is set."""
        self.holds[path] = hold
        headers = {"Content-Type": "text/plain"} | {
            name.replace("_", "-"): value for name, value in headers.items()
        }
        self.pages[path] = status, headers, body.encode() if isinstance(body, str) else body
        return self.url + path

    @property
    def paths(self):
        return [path for path, _, _ in self.requests]

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_GET(self):
        site = self.server.site
        site.requests.append(
            (self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"] or 0)))
        )
        if hold := site.holds.get(urlsplit(self.path).path):
            hold.wait(60)
        status, headers, body = site.pages.get(urlsplit(self.path).path, (404, {}, b""))
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        self.do_GET()
