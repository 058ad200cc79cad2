"""Telling common programs to use the proxy, and to trust its certificates."""

_PROXY = ("http_proxy", "https_proxy", "all_proxy")
_CERTIFICATE = (
    "SSL_CERT_FILE",  # OpenSSL, Python, uv, Go
    "CURL_CA_BUNDLE",
    "GIT_SSL_CAINFO",
    "REQUESTS_CA_BUNDLE",
    "PIP_CERT",
    "NODE_EXTRA_CA_CERTS",
    "npm_config_cafile",
    "CARGO_HTTP_CAINFO",
    "DENO_CERT",
    "AWS_CA_BUNDLE",
)


def environment(port: int, certificate: str) -> dict[str, str]:
    """The certificate's path is as the command sees it."""
    names = (*_PROXY, *map(str.upper, _PROXY), "npm_config_proxy", "npm_config_https_proxy")
    return {
        **dict.fromkeys(names, f"http://127.0.0.1:{port}"),
        **dict.fromkeys(("no_proxy", "NO_PROXY"), ""),
        **dict.fromkeys(_CERTIFICATE, certificate),
        "NODE_USE_ENV_PROXY": "1",
    }
