import random

import pytest

from builder.files.yaml_reader import load
from builder.files.yaml_writer import LONG_TEXT, dump
from contract import limits
from contract.errors import BadInput

ODD = [*" \n:#-\"'\\\t\r\x85é😀\ufeff\x00{[,?|\u2028", "---", "\n\n"]


def test_texts_of_any_length_read_back():
    rng = random.Random(0)
    for _ in range(500):
        letters = [*rng.sample(ODD, rng.randint(0, 4)), "a"]
        parts = ["".join(rng.choices(letters, k=rng.randint(0, 5))) for _ in range(3)]
        text = ("w" * rng.choice([0, LONG_TEXT])).join(parts)
        value = {"text": text, "list": [text, {"inner": text}]}
        assert load(dump(value), "The file") == value


def test_a_long_table_is_written_a_row_a_line():
    assert dump({"csv": "a,b\n" * LONG_TEXT}) == "csv: |\n" + "  a,b\n" * LONG_TEXT


def test_a_file_of_countless_empty_lists_is_not_read():
    with pytest.raises(BadInput, match="The file has more than the limit of 3,000,000 lists"):
        load("[" + "[]," * limits.JSON_GROUPS + "[]]", "The file")
