"""PostgreSQL, Temporal, a relay, the sandboxes, two workers and a gateway, on 127.0.0.1 until Ctrl-C."""

import argparse
import contextlib
import json
import os
import secrets
import signal
import subprocess
import sys
import time
from pathlib import Path

from engines import Missing, Postgres, Temporal, free_port

from gillie.home.files import write_atomically
from gillie.home.locks import try_lock

GILLIE = (sys.executable, "-m", "gillie")
FIRST_PERSON = "you"


def ask(environment, *arguments):
    done = subprocess.run([*GILLIE, *arguments], env=environment, capture_output=True, text=True)
    return sys.exit(done.stderr.strip()) if done.returncode else done.stdout.strip()


def kept_secrets(path):
    if not path.exists():
        made = {name: secrets.token_hex(24) for name in ("GILLIE_HOSTED_SANDBOX_TOKEN", "GILLIE_RELAY_TOKEN")}
        write_atomically(path, json.dumps(made | {"GILLIE_HOSTED_KEY": ask(None, "host", "key")}).encode())
    return json.loads(path.read_bytes())


def start(stack, environment, *arguments):
    """Each service prints one line once it is ready. One that cannot start has said why."""
    command = [*GILLIE, *map(str, arguments)]
    process = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, start_new_session=True)
    stack.enter_context(process)
    stack.callback(process.terminate)
    if not process.stdout.readline():
        sys.exit(f"gillie {arguments[0]} did not start, for the reason above.")
    return process


def start_all(stack, folder, ports):
    postgres, temporal = Postgres(folder / "postgres"), Temporal(folder / "temporal")
    for engine in (postgres, temporal):
        stack.callback(engine.close)
        engine.start()
    relay, sandboxes, gateway = (f"http://127.0.0.1:{each}" for each in ports)
    own = kept_secrets(folder / "secrets.json") | {
        "GILLIE_HOSTED_DATABASE": postgres.url(),
        "GILLIE_HOSTED_RELAY": relay,
        "GILLIE_HOSTED_SANDBOXES": sandboxes,
        "GILLIE_HOSTED_ADDRESS": gateway,
    }
    write_atomically(folder / "env", "".join(f"export {k}={v}\n" for k, v in own.items()).encode())
    bare = {k: v for k, v in os.environ.items() if not (k.startswith("GILLIE_") or k.endswith("_API_KEY"))}
    for_relay = {"GILLIE_RELAY_DATABASE": postgres.url(), "GILLIE_RELAY_TOKEN": own["GILLIE_RELAY_TOKEN"]}
    for_sandboxes = {"GILLIE_HOSTED_SANDBOX_TOKEN": own["GILLIE_HOSTED_SANDBOX_TOKEN"]}
    worker = ("worker", "--temporal", temporal.address, "--cache", folder / "cache")
    running = [
        start(stack, bare | for_relay, "relay", "serve", "--port", ports[0]),
        *(start(stack, os.environ | own, *worker) for _ in range(2)),
        start(
            stack,
            bare | for_sandboxes,
            "host",
            "sandboxes",
            "--data",
            folder / "sandboxes",
            "--port",
            ports[1],
        ),
        start(stack, bare | own, "host", "serve", "--port", ports[2]),
    ]
    known = FIRST_PERSON in [each["name"] for each in json.loads(ask(bare | own, "host", "homes", "--json"))]
    link = ask(bare | own, "host", "invite", FIRST_PERSON, *["--again"] * known)
    print(f"Sign in at {link}", f"The relay is at {relay}, and its token is in {folder / 'env'}.", sep="\n")
    print(f"For gillie host commands, first run: . {folder / 'env'}\nCtrl-C stops everything.", flush=True)
    return [*running, postgres.process, temporal.process]


def main():
    # As root, PostgreSQL runs as another user, who cannot enter root's home.
    usual = Path("/var/lib/gillie-hosted") if os.geteuid() == 0 else Path.home() / ".gillie-hosted"
    parser = argparse.ArgumentParser("scripts/hosted", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=usual, help=f"for all data; {usual}")
    parser.add_argument("--relay-port", type=int, default=8750, help="8750; paired devices remember it")
    parser.add_argument("--port", type=int, default=8753, help="of the pages; 8753")
    given = parser.parse_args()
    folder = given.folder.expanduser().resolve()
    folder.mkdir(mode=0o711, parents=True, exist_ok=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as stack:
        if not stack.enter_context(try_lock(folder / "lock")):
            sys.exit(f"A hosted Gillie is running in {folder} already: stop it first.")
        try:
            running = start_all(stack, folder, (given.relay_port, free_port(), given.port))
        except (Missing, RuntimeError) as error:
            sys.exit(str(error))
        while all(each.poll() is None for each in running):
            time.sleep(1)
        sys.exit("One of the services has ended, so all are stopped: start again.")


if __name__ == "__main__":
    main()
