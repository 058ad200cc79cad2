"""Reading an upload that a stand-in was sent."""

import re


def form_of(seen):
    """Each field's text, or a file's bytes."""
    boundary = seen.headers["Content-Type"].partition("boundary=")[2].encode()
    form = {}
    for part in seen.body.split(b"--" + boundary)[1:-1]:
        head, _, content = part.removesuffix(b"\r\n").partition(b"\r\n\r\n")
        name = re.search(rb'; name="(\w+)"', head)[1].decode()
        form[name] = content if b"; filename=" in head else content.decode()
    return form
