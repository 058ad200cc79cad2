"""A quick round of `python -m bench.bad_input parsers`, and the inputs that have broken a parser."""

from datetime import date

import pytest

from gillie.core.errors import GillieError
from gillie.times import periods
from tests.support import fuzzing, samples


@pytest.mark.parametrize("name", fuzzing.PARSERS)
def test_a_damaged_sample_is_read_or_refused(name):
    assert fuzzing.faults(name, 40) == {}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("WebDAV", samples.WEBDAV[0].replace("//dav.example/p", "//[dav/p")),
        ("IMAP", '* LIST "' + '\\"' * 150_000),
        ("bank tables", samples.BANK[0].replace("\n", "\na)b\n", 1)),
        ("periods", "9999-12-31"),
        ("mail searches", "before:9999-12-31 after:0001-01-01"),
        ("OFX", "<OFX><" + "a" * 300_000),
        ("OFX", samples.OFX[0].replace("&#39;", f"&#{'9' * 5000};")),
        ("feeds", samples.FEEDS[1].replace("News", f"&#{'9' * 5000};")),
    ],
    ids=lambda value: value[:14],
)
def test_what_once_broke_a_parser(name, text):
    assert fuzzing.fault_of(name, text.encode()) == ""


def test_figures_of_any_script_are_read_as_numbers():
    assert periods.span("2025年٣月", fuzzing.NOW) == (date(2025, 3, 1), date(2025, 3, 31))


def test_a_zip_whose_list_points_before_its_start_is_refused():
    packed = fuzzing.PARSERS["ZIPs"].samples[0]
    with pytest.raises(GillieError, match="damaged"):
        fuzzing.PARSERS["ZIPs"].read(packed[:-6] + (1 << 20).to_bytes(4, "little") + packed[-2:])


def test_a_crash_and_a_hang_are_noticed(monkeypatch):
    def read(data):
        while data == b"hang":
            pass
        return data.decode()

    monkeypatch.setitem(fuzzing.PARSERS, "frail", fuzzing.Parser(read, [b"sound"], ()))
    assert any("UnicodeDecodeError" in fault for fault in fuzzing.faults("frail", 100))
    if hasattr(fuzzing.signal, "SIGVTALRM"):
        monkeypatch.setattr(fuzzing, "PROCESSOR_SECONDS", 0.05)
        assert fuzzing.fault_of("frail", b"hang").startswith("Hang")
