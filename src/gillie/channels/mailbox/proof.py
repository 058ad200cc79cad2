"""Whether a mail is from whom it says. Anyone can write any header but the one that the server adds last."""

import re

from gillie.text.mail.head import Head
from gillie.text.mail.headers import Headers

_VERIFIERS = {"imap.gmail.com": "mx.google.com", "imap.fastmail.com": "messagingengine.com"}
_VERIFIERS |= {"imap.mail.me.com": "icloud.com"}
# These write headers about other checks first, and always one about the sender after them.
_SPLITTING = ("messagingengine.com", "icloud.com")

Results = list[tuple[str, str, dict[str, str]]]  # each a method, its result and its properties


def usual_verifier(imap_host: str) -> str:
    return _VERIFIERS.get(imap_host) or re.sub(r"^(?:imap|mail)\.(?=.+\.)", "", imap_host)


def doubt(headers: Headers, head: Head, own: str, verifier: str) -> str:
    """Why the sender is not proven, if so. It is shown to the owner, and quotes nothing of the mail."""
    if headers.count("from") != 1 or len(headers.people("from")) != 1:
        return "It does not name exactly one sender."
    # Or whoever got a signed mail from the owner could send it on to Gillie.
    if headers.count("to") > 1 or headers.count("cc") > 1 or not _is_for(head, own):
        return f"It is not addressed to {own} in To or Cc."
    server, results = _servers_own(headers, verifier.lower())
    if not _within(server, verifier.lower()):
        return (
            f"Its first Authentication-Results header is not from {verifier}. If the mailbox's server "
            "writes another name there, give that as the field verifier."
        )
    if not _aligned(results, head.sender.address.rpartition("@")[2].lower()):
        return "The mailbox's server found no DMARC, DKIM or SPF proof for the sender's domain."
    return ""


def _servers_own(headers: Headers, verifier: str) -> tuple[str, Results]:
    """Never past the first that judges the sender, since the sender's own may come right after it."""
    for server, results in map(_read, headers.every("authentication-results")):
        judges = any(method in ("dmarc", "dkim", "spf") for method, _, _ in results)
        aside = results and not judges and any(_within(verifier, each) for each in _SPLITTING)
        if not (aside and _within(server, verifier)):
            return server, results
    return "", []


def _is_for(head: Head, own: str) -> bool:
    return any(
        own in (e.address.lower(), re.sub(r"\+[^@]*", "", e.address.lower())) for e in head.to + head.cc
    )


def _aligned(results: Results, domain: str) -> bool:
    def of(value: str) -> str:
        return value.rpartition("@")[2]

    verdicts = [(result, about) for method, result, about in results if method == "dmarc"]
    if any(result != "none" for result, _ in verdicts):
        return all(result == "pass" and about.get("header.from") == domain for result, about in verdicts)
    passed = [(method, about) for method, result, about in results if result == "pass"]
    signers = [of(e.get("header.d") or e.get("header.i", "")) for method, e in passed if method == "dkim"]
    senders = [of(about.get("smtp.mailfrom", "")) for method, about in passed if method == "spf"]
    return any("." in each and _within(domain, each) for each in signers) or domain in filter(None, senders)


def _within(name: str, domain: str) -> bool:
    return bool(domain) and (name == domain or name.endswith(f".{domain}"))


def _read(value: str) -> tuple[str, Results]:
    """Servers repeat a sender's words in comments and in quotes, so neither counts."""
    value = value.lower()
    if "\\" in value or re.search(r'"[^"]*[;()][^"]*"@', value):
        return "", []
    value = re.sub(r'"[^"]*"', "_", value)
    for _ in range(5):
        value = re.sub(r"\([^()]*\)", " ", value)
    if re.search(r'[()"]', value):
        return "", []
    server, *clauses = value.split(";")
    pairs = (re.findall(r"(?<!\S)([\w./-]{1,40}) ?= ?(\S+)", each) for each in clauses)
    results = [(each[0][0], each[0][1], dict(each[:0:-1])) for each in pairs if each]
    return "".join(server.split()[:1]), results
