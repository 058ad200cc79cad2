"""The child process: a line of JSON and a document come in, and one JSON object goes out."""

import base64
import faulthandler
import json
import sys
from collections.abc import Iterable
from typing import Any

from gillie.core.errors import ToolError


def main() -> None:
    job = json.loads(sys.stdin.buffer.readline())
    _limit(job["seconds"], job["memory"])
    # openpyxl loads numpy if it can, which is slow and reserves memory for every core.
    sys.modules["numpy"] = None  # type: ignore[assignment]
    output, sys.stdout = sys.stdout, sys.stderr  # a library's prints must not mix with the answer
    try:
        answer = _answer(job, sys.stdin.buffer.read())
    except ToolError as error:
        answer = {"error": str(error)}
    except MemoryError:
        answer = {"error": "needs too much memory to read. Ask for a smaller copy."}
    except ImportError as error:
        answer = {"error": f"needs the library {error.name}. Ask the owner to install Gillie again."}
    except Exception:  # each parser has its own errors, and bad files bring out the unplanned ones too
        answer = {"error": "is damaged and cannot be read. Ask for another copy."}
    output.buffer.write(json.dumps(answer, ensure_ascii=False).encode(errors="replace"))
    output.flush()


def _limit(seconds: float, memory: int) -> None:
    # The parent keeps the time. This ends a child whose parent was killed.
    faulthandler.dump_traceback_later(seconds + 5, exit=True)
    if sys.platform == "linux":  # other systems do not enforce it
        import resource

        _, hard = resource.getrlimit(resource.RLIMIT_AS)
        memory = memory if hard == resource.RLIM_INFINITY else min(memory, hard)
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def _answer(job: dict[str, Any], data: bytes) -> dict[str, Any]:
    if job["kind"] == "image":
        from gillie.text.parsers import image

        text, picture = image.read(data)
        return {"text": f"{job['name']}: {text}", "images": [picture]}
    if job["kind"] == "picture":
        from gillie.text.parsers import image

        return {"data": base64.b64encode(image.converted(data, job["form"], job["side"])).decode()}
    if job["kind"] in ("fill", "filled"):
        from gillie.text.parsers import form

        if job["kind"] == "filled":
            return {"text": form.filled(data)}
        copy, text = form.fill(data, job["values"])
        return {"text": text, "data": base64.b64encode(copy).decode()}
    if job["kind"] == "pdf":
        from gillie.text.parsers import pdf

        lines = pdf.read(data)
    elif job["kind"] == "office":
        from gillie.text.parsers import office

        lines = office.read(data)
    else:
        from gillie.text.parsers import page

        lines = page.read(data, job["name"])
    return _part(lines, job["part"], job["size"])


def _part(lines: Iterable[str], part: int, size: int) -> dict[str, Any]:
    """One part of the text. What lies beyond it is not parsed."""
    kept, length = [], -1
    for line in lines:
        kept.append(line)
        if (length := length + len(line) + 1) > part * size:
            break
    last = max(-(-length // size), 1)
    if part > last > 1:
        raise ToolError(f"has only {last} parts.")
    part = min(part, last)
    return {"text": "\n".join(kept)[(part - 1) * size : part * size], "part": part, "more": part < last}


if __name__ == "__main__":
    main()
