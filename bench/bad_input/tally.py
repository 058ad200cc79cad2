"""What a server answered, and what was wrong with that."""

from collections import Counter

from tests.support import bad_requests


class Tally:
    def __init__(self, server):
        self._server, self._statuses, self._operations, self._faults = server, Counter(), set(), set()

    def count(self, name, status):
        self._operations.add(name)
        self._statuses[status] += 1

    def take(self, name, answer, given):
        self.count(name, answer.status_code)
        kind = "".join(answer.headers.get("content-type", ()))  # schemathesis gives a list
        self.fault(name, bad_requests.fault_in(answer.status_code, kind, answer.content), given)

    def fault(self, name, fault, given=None):
        if fault and (name, fault) not in self._faults:
            self._faults.add((name, fault))
            print(f"{name}: {fault}, on {given!a:.1000}", flush=True)

    def figures(self):
        statuses = self._statuses
        yield f"{self._server}: operations", len(self._operations), None
        yield f"{self._server}: requests", statuses.total(), None
        yield f"{self._server}: accepted", sum(n for status, n in statuses.items() if status < 400), None
        yield f"{self._server}: turned away at the door", statuses[401], None
        yield f"{self._server}: 5xx, hangs, bad answers and losses", len(self._faults), 0
