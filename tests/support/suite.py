"""Which tests run: the slow suites only with --slow or by name, and in CI none may be skipped."""

import os

import pytest

pytest_plugins = [
    "tests.support.ntfy",
    "tests.support.mail",
    "tests.support.oauth",
    "tests.support.engines",
    "tests.support.synapse",
]

# Most of their time goes into starting daemons, browsers, desktops and servers.
SLOW_SUITES = tuple(
    f"tests/{name}"
    for name in (
        *("browser", "channels", "cli", "devices", "doctor/test_outside.py", "hands/browser", "hands/mcp"),
        *("hands/operator", "hosted", "journeys", "serving", "sources", "voice"),
    )
)


def pytest_addoption(parser):
    parser.addoption(
        "--slow", action="store_true", help="also run the slow suites, the real model's among them"
    )


@pytest.hookimpl(tryfirst=True)  # before -m looks at the marks
def pytest_collection_modifyitems(config, items):
    for item in items:
        if item.nodeid.startswith(SLOW_SUITES) or item.get_closest_marker("alone"):
            item.add_marker("slow")
    if not config.getoption("--slow"):
        named = config.args_source == config.ArgsSource.ARGS
        left_out = "alone" if named else "slow"
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker(left_out)])
        items[:] = [item for item in items if not item.get_closest_marker(left_out)]


def _fail_a_skip_in_ci(report):
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"In CI a skip fails: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_a_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_a_skip_in_ci((yield))
