"""Encodings, workbooks and zips, whole and broken."""

import subprocess
import sys
import zipfile
from datetime import date

import docx
import openpyxl
import pytest

from costcast.calendar.periods import parse_period
from costcast.errors import InputError
from costcast.imports.indices.index_file import read_indices
from costcast.limits import FILE_BYTES
from costcast.tables.options import ReadOptions
from index_files import workbook
from needs import program, shared

TEXT = "Datum;Straßen für Façaden\n01.01.2024;1,5\n01.02.2024;1,234\n"
ROWS = [
    [],
    ["Prices"],
    ["Datum", "Straßen für Façaden"],
    [date(2024, 1, 1), 1.5],
    [date(2024, 2, 1), 1.234],
]
SERIES = {"Straßen für Façaden": {parse_period("2024-01"): 1.5, parse_period("2024-02"): 1.234}}


def read(path, **options):
    return read_indices(path, ReadOptions(**options)).series


def test_rows_keep_their_numbers_in_a_sheet_that_starts_further_in(tmp_path):
    rows = [[]] * 3 + [[None, None, *row] for row in (*ROWS[2:], [], [date(2024, 3, 1), "n/a"])]
    file = read_indices(workbook(tmp_path / "a.xlsx", Data=rows), ReadOptions())
    assert (file.series, file.left_out) == (SERIES, [(8, "no value")])


@pytest.mark.parametrize(
    "content",
    [
        'period,"A\nB",C\n2024-01,"1\n",2\n',
        'period,A B,C\n2024-01,"1\n",2,,\n',
        'Pipe of 12" and 6"\nperiod,A B,C\n2024-01,1,2\n',
        "\n" * 300 + "A title\n" * 70 + "period,A B,C\n2024-01,1,2\n",
    ],
)
def test_line_breaks_in_cells_and_above_the_table(tmp_path, content):
    (path := tmp_path / "a.csv").write_text(content + '2024-02,"3\n",4\n')
    found = {name: list(values.values()) for name, values in read(path).items()}
    assert found == {"A B": [1, 3], "C": [2, 4]}


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(tmp_path, encoding):
    (path := tmp_path / "a.txt").write_text(TEXT, encoding)
    assert read(path) == SERIES


def converted(source, kind):
    profile = f"-env:UserInstallation={(source.parent / 'profile').as_uri()}"
    command = [program("soffice", "libreoffice"), profile, "--headless", "--convert-to", kind]
    subprocess.run(
        [*command, source], cwd=source.parent, check=True, capture_output=True, timeout=120
    )
    return source.with_suffix(f".{kind}")


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["xls", "ods"])
def test_workbooks_saved_by_libreoffice(tmp_path, kind):
    assert read(converted(workbook(tmp_path / "a.xlsx", Data=ROWS), kind)) == SERIES


def with_strays(folder, **strays):
    book = openpyxl.load_workbook(path := workbook(folder / "a.xlsx", Data=ROWS))
    for address, value in strays.items():
        book["Data"][address] = value
    book.save(path)
    return path


def megabytes_to_read(path):
    """The peak of a fresh process, which on Linux does not inherit that of the tests."""
    if sys.platform != "linux":
        pytest.skip("Memory is measured on Linux.")
    script = (
        "import pathlib, sys; from costcast.imports.indices.index_file import *;"
        "from costcast.tables.options import ReadOptions;"
        "read_indices(pathlib.Path(sys.argv[1]), ReadOptions());"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    return int(subprocess.check_output([sys.executable, "-c", script, path])) / 1000


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "strays"),
    [
        ("xlsx", {"XFD6000": "x"}),
        ("xlsx", {"XFD1048576": 7, "XFA4": 3, "B900000": 5}),
        ("xlsx", {"B1500": 5, "EZ4": 3}),
        ("ods", {"XFD6000": "x", "B900000": 5}),
        ("xls", {"IV65536": 7, "IT4": "x"}),
    ],
)
def test_stray_cells_are_passed_over_in_little_memory(tmp_path, kind, strays):
    path = with_strays(tmp_path, **strays)
    path = path if kind == "xlsx" else converted(path, kind)
    assert megabytes_to_read(path) < 300
    assert read(path) == SERIES


def test_a_published_stray_cell():
    assert megabytes_to_read(shared("faults/stray-cell.xlsx")) < 300
    assert list(read(shared("faults/stray-cell.xlsx"))) == ["clean"]


def test_a_row_far_below_is_no_stray(tmp_path):
    (values,) = read(with_strays(tmp_path, A5000=date(2024, 3, 1), B5000=2, XFD9000="x")).values()
    assert list(values.values()) == [1.5, 1.234, 2]
    with pytest.raises(InputError, match=r"6,000 rows and 16,384 columns.*Ctrl\+End"):
        read(with_strays(tmp_path, XFC6000="a", XFD6000="b"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "content",
    [
        TEXT + "\n" * 6000 + ";" * 16383 + "7\n",
        TEXT + ";\n" * 6000 + ";7\n",
        TEXT.replace("1,5", "1,5" + ";" * 16000 + "7") + "\n" * 6000,
        (TEXT + "\n" * 200).replace("\n", ";" * 2000 + "\n") + ";" * 2000 + "x\n",
    ],
    ids=["corner", "below", "beside", "padded"],
)
def test_stray_cells_in_text(tmp_path, content):
    (path := tmp_path / "a.csv").write_text(content, "utf-8")
    assert megabytes_to_read(path) < 300
    assert read(path) == SERIES


def test_a_lone_value_at_the_end_of_a_wide_row_is_no_stray(tmp_path):
    header = ",".join(["Date", *(f"S{number}" for number in range(300))])
    (path := tmp_path / "a.csv").write_text(
        f"{header}\n2024-01{',' * 300}50\n2024-02{',51' * 300}\n"
    )
    assert list(read(path)["S299"].values()) == [50, 51]


def test_sheets(tmp_path):
    path = workbook(tmp_path / "a.xlsx", About=[["Source", "us"]], Data=ROWS)
    assert read(path) == SERIES
    workbook(path, Old=[["date", "a"], ["2020-01", 1], ["2020-02", 2]], New=ROWS)
    assert read(path, sheet="new") == SERIES
    with pytest.raises(InputError, match=r"Old, New\. Choose one with the field \WSheet"):
        read(path)
    with pytest.raises(InputError, match=r"no sheet 'Newer'.*Old, New"):
        read(path, sheet="Newer")


def test_an_error_cell_is_refused_by_its_row_on_the_sheet(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Data=[*ROWS, [date(2024, 3, 1), "#DIV/0!"]])
    with pytest.raises(InputError, match="'#DIV/0!' in row 6"):
        read(path)


def test_zips(tmp_path):
    path, book = tmp_path / "a.zip", workbook(tmp_path / "a.xlsx", Data=ROWS).read_bytes()
    assert (
        read(zipped(path, {"d/a.csv": TEXT, "a_MetaData.csv": "", "__MACOSX/._a.csv": ""}))
        == SERIES
    )
    assert read(zipped(path, {"a.xlsx": book})) == SERIES
    with pytest.raises(InputError, match=r"2 tables.*a\.csv, b\.csv"):
        read(zipped(path, {"a.csv": TEXT, "b.csv": TEXT}))


def test_the_size_limit_counts_what_is_unpacked(tmp_path):
    with (large := tmp_path / "a.csv").open("wb") as file:
        file.truncate(FILE_BYTES + 1)
    book = zipped(tmp_path / "a.xlsx", {"[Content_Types].xml": bytes(FILE_BYTES + 1)})
    for path in large, book, zipped(tmp_path / "a.zip", {"a.xlsx": book.read_bytes()}):
        with pytest.raises(InputError, match="the limit is 200 MB"):
            read(path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\n,,\n", "empty"),
        (bytes(range(256)), "neither a workbook nor text"),
        (b"<!DOCTYPE html><p>Not found", "web page"),
        (b"<html><table><tr><td>2024", "web page with a table.*save it as xlsx"),
        (b'<?xml version="1.0"?><data/>', "is XML"),
        (b'{"status": 1}', "is JSON"),
        (b"%PDF-1.7\n\xe2\xe3\0", "is a PDF.*as Excel or CSV"),
        (b"\n%PDF-1.4\nall in plain text", "is a PDF"),
        (b"\x89PNG\r\n\x1a\n\0", "is a picture"),
        (b"\xff\xd8\xff\xe0\0", "is a picture"),
        (b"{\\rtf1 text}", "is a Word"),
        (b"\x1f\x8b\x08\0", "Unpack it"),
        (b"\xd0\xcf\x11\xe0" + "WordDocument\0".encode("utf-16-le"), "is a Word"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage\0".encode("utf-16-le"), "password"),
        (b"PK\3\4 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0 cut short", "damaged"),
    ],
)
def test_broken_files(tmp_path, content, cause):
    (path := tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read(path)


def test_a_missing_file_a_folder_and_an_empty_workbook(tmp_path):
    for path in tmp_path / "absent.csv", tmp_path:
        with pytest.raises(InputError, match="cannot be opened"):
            read(path)
    with pytest.raises(InputError, match="empty"):
        read(workbook(tmp_path / "a.xlsx"))


def test_documents(tmp_path):
    docx.Document().save(path := tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="is a Word"):
        read(path)
    with pytest.raises(InputError, match=r"no tables, among: report\.pdf"):
        read(zipped(path, {"report.pdf": "%PDF-1.7"}))
    with pytest.raises(InputError, match="is a PDF"):
        read(shared("faults/report.pdf"))
