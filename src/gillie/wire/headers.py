"""The headers under which the app is served, by the daemon and by a relay alike."""

_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; "
        b"connect-src 'self'; font-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'none'; "
        b"media-src data:; frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"x-dns-prefetch-control", b"off"),
    (b"referrer-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"cross-origin-opener-policy", b"same-origin"),
]


def page_headers(path: str, status: int) -> list[tuple[bytes, bytes]]:
    lasting = path.startswith("/assets/") and status == 200
    return [*_HEADERS, (b"cache-control", b"max-age=31536000, immutable" if lasting else b"no-store")]
