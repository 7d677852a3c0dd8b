import csv
import io
import unicodedata

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spoofmap.core.errors import SpoofmapError
from spoofmap.core.support import delimited as tables

CLEAN = "name,value\nJosé 1,1.5\nb,-0.25\n"


def read(data):
    data = data if isinstance(data, bytes) else data.encode()
    table = tables.read_table(data, name="t.csv", header=lambda cells: "name" in cells, needs="a name")
    return dict(zip(table.cells.name, tables.numbers(table, table.cells.value), strict=True))


@pytest.mark.parametrize(
    "data",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        unicodedata.normalize("NFD", CLEAN),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("-", "−"),
        "sep=;\r\nname;value\r\nJosé 1;1,5\r\n;\r\nb;-2,5E-01\r\n;\r\n",
        'Export 3, final\n\nname,value,\n"José 1","1,5",\n   \nb,"-0,25",',
        'name value\n"José 1"  1.5 \n\n  b -0.25\n',
    ],
)
def test_spellings_read_as_the_clean_file(data):
    assert read(data) == {"José 1": 1.5, "b": -0.25}


@settings(max_examples=200)
@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\r\ufeff"), min_size=1))
def test_utf8_is_never_taken_for_another_encoding(text):
    assert tables.read_text(f"a{text}".encode(), name="t") == unicodedata.normalize("NFC", f"a{text}")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "t.csv is empty"),
        ("name,value\n", "no rows"),
        ("a,b\n1,2\n", "starts with 'a,b'. It needs a name"),
        ("Title\nname,value\na,1\n\nb,1,5\n", "line 5: there are more cells"),
        ("Title\nname,value\na,1\nb,1,5,6\n", "line 4: there are more cells"),
        ("name,value\na,1,5,6\nb,1\n", "line 2: there are more cells"),
        ('name,value\n"a,1\n', "never closed"),
        ("name;value\na;1.5\nb;2,5\n", "line 3: '2,5' has a comma"),
        ("name;value\na;999\nb;1,200\n", "line 3: '1,200' may have a decimal comma or a thousands comma"),
        ("name;value\na;1.234.567\n", "line 2: '1.234.567' is not a number"),
        (b"PK\x03\x04\x00\x00\x08", "save a workbook as CSV"),
    ],
)
def test_faults_are_named_with_their_line(data, message):
    with pytest.raises(SpoofmapError, match=message):
        read(data)


def test_a_table_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(tables, "MAX_TABLE_BYTES", 10)
    with pytest.raises(SpoofmapError, match="too large"):
        read(CLEAN)


def test_formulas_are_written_as_text_and_read_back_as_they_were():
    names = ["=1+1", "@SUM(A1)", "+cmd|x", "-a.wav", "real/a-1.wav", "-3.5", "-"]
    text = tables.to_csv(pd.DataFrame({"name": names, "value": -1.5, "=x": pd.Categorical(["\t=2"] * 7)}))
    header, *rows = csv.reader(io.StringIO(text))
    assert header == ["name", "value", "'=x"]
    assert [row[0] for row in rows] == ["'=1+1", "'@SUM(A1)", "'+cmd|x", "'-a.wav", "real/a-1.wav", "-3.5", "-"]
    assert rows[0][1:] == ["-1.5", "'\t=2"]
    assert list(read(text)) == names


@pytest.mark.parametrize("count", [0, 5])
def test_features_are_written_with_every_digit_and_their_names_as_text(count):
    names = ["=1+1", 'a "b", c.wav', "two\nlines", "é.wav", "plain.wav"][:count]
    numbers = np.float32(np.random.default_rng(0).normal(size=(count, 3)) * [1e-9, 1, 1e9])
    table = pd.DataFrame(numbers, columns=["a", "b", "=c"])
    table.insert(0, "path", names)
    quick, plain = (list(csv.reader(io.StringIO(write(table)))) for write in (tables.features_csv, tables.to_csv))
    assert quick[0] == plain[0]
    assert [row[0] for row in quick] == [row[0] for row in plain]
    assert np.array_equal(np.float32([row[1:] for row in quick[1:]]).reshape(count, 3), numbers)
