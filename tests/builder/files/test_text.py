import os

import pytest

from builder.files.notes import collect_notes
from builder.files.text import decode, read_text, write_text
from contract import limits
from contract.errors import BadInput

WESTERN = "city,price\r\nZürich,€5 – “café”\r\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((WESTERN, name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")),
        ("é", "cp1252"),
        ("город,сумма\nМосква,сто рублей за один заказ\nКазань,двести рублей\n", "cp1251"),
        ("名前,住所\n山田太郎,東京都のどこかに住んでいます\n", "cp932"),
    ],
)
def test_text_is_the_same_in_any_encoding(text, encoding):
    assert decode(text.encode(encoding), "a.csv") == text


@pytest.mark.parametrize("data", [b"PK\x03\x04abc", b"%PDF-1.7", bytes(range(256)), bytes(100), b"\xff\xfea"])
def test_what_is_not_text_is_refused_by_name(data):
    with pytest.raises(BadInput, match=r"^a\.csv is"):
        decode(data, "a.csv")


def test_a_missing_or_huge_file_is_refused(tmp_path, monkeypatch):
    with pytest.raises(BadInput, match="Cannot read"):
        read_text(tmp_path / "a")
    write_text(tmp_path / "a", "12345")
    monkeypatch.setattr(limits, "UPLOAD_BYTES", 4)
    with pytest.raises(BadInput, match="limit"):
        read_text(tmp_path / "a")


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    write_text(tmp_path / "a", "old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(BadInput, match="No space left"):
        write_text(tmp_path / "a", "new")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a", "old")]


def test_text_that_is_cut_within_a_letter_is_refused():
    with pytest.raises(BadInput, match="is damaged, or not in the encoding utf-8: see byte 23"):
        decode("Zoë,Köln\nJosé,São,J".encode() + b"\xe9", "a.csv")


def test_a_guessed_encoding_is_noted_and_a_stated_one_is_not():
    with collect_notes() as notes:
        assert decode("Plzeň".encode("cp1250"), "a.csv", "windows-1250") == decode("Plzeň".encode(), "b.csv")
        assert decode(WESTERN.encode("cp1252"), "c.csv") == WESTERN
    assert notes == ["c.csv is not UTF-8, and was read as Windows-1252."]


def test_a_page_is_read_in_the_encoding_that_it_declares():
    page = '<meta charset="iso-8859-15"><p>Un œuf coûte 5 €</p>'
    assert decode(page.encode("iso-8859-15"), "page.html") == page


@pytest.mark.parametrize("text", ["name\rCafé", "name\rJürgen Müller", "name\rFrançois à Orléans"])
@pytest.mark.parametrize("encoding", ["mac_roman", "cp1252"])
def test_accents_from_a_mac_and_from_windows_are_told_apart(text, encoding):
    assert decode(text.encode(encoding), "it") == text
