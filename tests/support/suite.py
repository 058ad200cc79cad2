"""Which tests run: slow ones only with --slow, and in CI none may be skipped."""

import os

import pytest

pytest_plugins = [
    "tests.support.ntfy",
    "tests.support.mail",
    "tests.support.oauth",
    "tests.support.engines",
    "tests.support.synapse",
]


def pytest_addoption(parser):
    parser.addoption(
        "--slow", action="store_true", help="also run the slow suites, the real model's among them"
    )


def pytest_collection_modifyitems(config, items):
    slow = [item for item in items if item.get_closest_marker("slow")]
    if not config.getoption("--slow"):
        config.hook.pytest_deselected(items=slow)
        items[:] = [item for item in items if item not in slow]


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
