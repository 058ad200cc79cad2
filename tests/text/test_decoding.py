import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gillie.text.decoding import decode, detect_encoding, is_text

CODE_PAGES = [
    ("gbk", "周五下午去看牙医"),
    ("gbk", "系统找不到指定的路径。"),
    ("gbk", "name,city\n张伟,北京\n"),
    ("big5", "星期五下午去看牙醫"),
    ("shift_jis", "金曜日に歯医者へ行く"),
    ("shift_jis", "こんにちは"),
    ("euc_jp", "金曜日に歯医者へ行きます。"),
    ("iso2022_jp", "金曜日に歯医者へ行く"),
    ("cp949", "금요일에 치과에 갑니다"),
    ("cp1251", "Привет, мир"),
    ("cp1251", "Купить молоко"),
    ("cp866", "Не удается найти указанный файл."),
    ("cp1252", "café"),
    ("cp1252", "Größe: 5 €"),
    ("cp1252", "It’s “fine” – really"),
    ("cp1252", "Total: £12.50"),
    ("cp1252", "name;city\nJosé;São Paulo\nZoë;Köln\n"),
    ("cp1252", "name,amount\nAlice,12\nHélène Noël,14\n"),
    ("cp1252", "Call Muñoz today"),
    ("cp1252", "place,heat\nOslo,20°C\n"),
    ("cp850", "Das System kann den angegebenen Pfad nicht öffnen, bitte überprüfen."),
    ("cp1250", "Zażółć gęślą jaźń, proszę"),
]


@pytest.mark.parametrize(("encoding", "text"), CODE_PAGES)
def test_short_text_in_a_code_page(encoding, text):
    data = text.encode(encoding)
    assert is_text(data)
    assert decode(data) == text
    assert text.encode(detect_encoding(data)) == data


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("text", ["hi", "Привет", "周五下午去看牙医\n", "a,b\r\n1,😀\r\n", "你好\n"])
def test_unicode_with_and_without_a_mark(text, encoding, mark):
    data = (mark + text).encode(encoding)
    assert is_text(data)
    assert decode(data) == text
    assert detect_encoding(data) == encoding


@pytest.mark.parametrize(
    ("encoding", "system"),
    [("gbk", "系统找不到指定的路径。"), ("cp1251", "Не удается найти указанный файл.")],
)
def test_a_stream_may_mix_utf8_lines_with_a_code_page(encoding, system):
    data = "完成 ✓\r\n".encode() + f"{system}\r\n".encode(encoding) + "Готово, café\n".encode()
    assert decode(data) == f"完成 ✓\r\n{system}\r\nГотово, café\n"


def test_a_line_that_is_utf8_by_chance_stays_in_its_code_page():
    text = "今天要买的东西\n茅台\n还有两斤苹果\n"
    assert "茅台".encode("gbk").decode()
    assert decode(text.encode("gbk")) == text


def test_damage_to_utf8_costs_only_the_damaged_character():
    data = "周五下午去看牙医".encode()
    assert decode(data[:-1]) == "周五下午去看牙\ufffd"
    assert decode(data[:6] + b"\xff" + data[6:]) == "周五\ufffd下午去看牙医"


@pytest.mark.parametrize(
    "text", ["a.txt\0b.txt\0", "\x1b[31mred\x1b[0m\n", "hello\0world!", "ab\x01\x02cdefgh"]
)
def test_control_characters_do_not_make_it_utf16(text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize(
    ("data", "declared", "text"),
    [
        ("Ж".encode("koi8-r"), "KOI8-R", "Ж"),
        ("镕".encode("gbk"), '"gb2312"', "镕"),
        ("“a”".encode("cp1252"), "iso-8859-1", "“a”"),
        ("Größe".encode(), "iso-8859-1", "Größe"),
        ("Купить молоко".encode("cp1251"), "utf-8", "Купить молоко"),
        ("茅台".encode("gbk"), "gbk", "茅台"),
        ("牙医".encode("utf-16-le"), "utf-16le", "牙医"),
        ("牙医".encode("utf-16-le"), "utf-16", "牙医"),
        (b'<meta charset="koi8-r">\xf6', "", '<meta charset="koi8-r">Ж'),
        *((b"caf\xe9", name, "café") for name in ("unknown-8bit", "zlib", "unicode_escape", "a\0", "idna")),
    ],
)
def test_a_declared_charset_counts_where_the_bytes_bear_it_out(data, declared, text):
    assert decode(data, declared) == text


@pytest.mark.parametrize("data", [b"\x7fELF\x02\x01\x01" + bytes(57), bytes(range(256)) * 4, bytes(100)])
def test_binary_data_is_not_text(data):
    assert not is_text(data)


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.binary(max_size=40), st.sampled_from(["", "utf-16", "gbk", "utf-8", "nonsense"]))
def test_any_bytes_give_text_that_can_be_stored(data, declared):
    text = decode(data, declared)
    assert text.encode().decode() == text


@settings(max_examples=200, derandomize=True, database=None)
@given(st.text(st.characters(exclude_categories=["C"]) | st.just("\n")))
def test_utf8_is_always_read_as_utf8(text):
    assert decode(text.encode()) == text
