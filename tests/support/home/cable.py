"""The network between Gillie and a server on loopback, which a test can cut."""

import contextlib
import socket
import threading


class Cable:
    def __init__(self, port):
        self._port, self._whole, self._ends, self._lock = port, True, [], threading.Lock()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        with self._lock:
            self._whole = False
            while self._ends:
                _end(self._ends.pop())

    def mend(self):
        self._whole = True

    def close(self):
        self.cut()
        _end(self._listener)

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                with self._lock:
                    self._join(near) if self._whole else _end(near)

    def _join(self, near):
        far = socket.create_connection(("127.0.0.1", self._port))
        self._ends += [near, far]
        for source, sink in ((near, far), (far, near)):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=_pour, args=(source, sink), daemon=True).start()


def _pour(source, sink):
    with contextlib.suppress(OSError):
        while data := source.recv(65_536):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)


def _end(end):
    with contextlib.suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
    end.close()
