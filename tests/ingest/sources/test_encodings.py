"""Encoding detection, and the `encoding` option."""

import pytest

from graphsec.errors import InputError
from graphsec.ingest.sources.io import streams

HEADER = "network,id,text\n"
ASCII_ROW = "x,1,plain\n"


def format_csv(text, ascii_row_count=0):
    return f"{HEADER}{ASCII_ROW * ascii_row_count}x,2,{text}\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("año", "cp1252"),
        ("Größe", "cp1252"),
        ("转发微博", "gb18030"),
        ("Привет всем", "cp1251"),
        ("é", "utf-8"),
        ("🌧", "utf-8"),
        ("<meta charset=latin1> é", "utf-8"),
        ("plain", "utf-16"),
        ("plain", "utf-16-le"),
        ("plain", "utf-32"),
    ],
)
def test_encoding_is_detected_from_a_short_text_and_noted(write_and_read, text, encoding):
    result = write_and_read(format_csv(text).encode(encoding))
    assert result["text"] == [text]
    assert result.count_notes(f"read as {encoding};") == result.count_notes("`encoding`") == 1


def test_ascii_file_has_no_encoding_note(write_and_read):
    assert write_and_read(format_csv("plain")).count_notes("`encoding`") == 0


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("ascii_row_count", [8_000, 50_000])
def test_encoding_is_detected_after_an_ascii_prefix(write_and_read, encoding, ascii_row_count):
    data = format_csv("Café à Genève", ascii_row_count).encode(encoding)
    assert write_and_read(data)["text"][-1] == "Café à Genève"


def test_first_utf8_character_may_span_two_chunks(write_and_read):
    text = "a" * (streams.HEAD_BYTES - len(format_csv(""))) + "é"
    assert write_and_read(format_csv(text))["text"] == [text]


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
@pytest.mark.parametrize("offset", range(3))
def test_sample_may_end_within_a_character(write_and_read, encoding, offset):
    text = "雨" + "a" * offset + "今天北京下了很大的雨" * 1000
    assert write_and_read(format_csv(text).encode(encoding))["text"] == [text]


@pytest.mark.parametrize(("text", "encoding"), [("ąę", "cp1250"), ("città è là", "cp1252")])
def test_encoding_option_overrides_detection(write_and_read, text, encoding):
    result = write_and_read(format_csv(text).encode(encoding), encoding=encoding)
    assert (result["text"], result.count_notes("`encoding`")) == ([text], 0)


def test_invalid_byte_is_replaced_if_the_encoding_option_is_utf8(write_and_read):
    data = format_csv("大家注意安全").encode() + b"x,3,cut \xe4\xb8\n"
    assert write_and_read(data, encoding="utf-8")["text"] == ["大家注意安全", "cut \ufffd"]


def test_invalid_byte_after_the_sample_is_replaced(write_and_read):
    text = "大家注意安全" * 1000
    assert write_and_read(format_csv(text).encode() + b"x,3,cut \xe4\xb8\n")["text"] == [
        text,
        "cut \ufffd",
    ]


def test_text_that_is_invalid_in_the_requested_encoding_raises(write_and_read):
    with pytest.raises(InputError, match="not valid gbk; set `encoding`"):
        write_and_read(format_csv("é").encode("cp1252"), encoding="gbk")
