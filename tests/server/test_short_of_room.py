"""The commands on a machine that is short of memory or of disk, as the system enforces it."""

import sys
import zipfile
from functools import partial

import pytest
import xlsxwriter

from commands import FORECAST, add_settings, run
from workbooks import rewrite_part

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="Needs Linux's resource limits"),
]

CALL = ("calc", *FORECAST)
HEAD = "Contract,Date,Estimate,Low bid\n"
MONTHS = [f"{1990 + n // 12}-{n % 12 + 1:02}" for n in range(400)]


def limited(name, size):
    import resource

    return partial(resource.setrlimit, getattr(resource, name), (size, size))


@pytest.fixture
def capped(own_home, monkeypatch):
    """Runs a command in 600 MB, of which loading the libraries takes a third."""
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    return partial(run, own_home, preexec_fn=limited("RLIMIT_DATA", 600_000_000))


def contracts(count):
    rows = (f"C{n},2024-01-05,{1000 + n},{900 + n + n % 7 * 40}\n" for n in range(count))
    return HEAD + "".join(rows)


def many_projects(path):
    path.write_text(contracts(2_500_000))


def many_series(path):
    own = "".join(f"S@,{month},101.5\n" for month in MONTHS)
    path.write_text(
        "series,period,value\n" + "".join(own.replace("@", str(n)) for n in range(9000))
    )


def many_columns(path):
    head = ",".join(["period", *(f"S{n}" for n in range(12_000))])
    path.write_text("\n".join([head, *(month + ",101.5" * 12_000 for month in MONTHS)]))


def large_file(path):
    with path.open("wb") as file:
        file.truncate(2_000_000_000)


def large_zip(path):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("a.csv", "w") as file,
    ):
        file.writelines([b"1,2\n" * 250_000] * 700)


def far_fields(path):
    """Two of them, because a lone one is passed over."""
    path.write_text(contracts(100_000) + "," * 49_999 + "x,y\n")


def far_cells(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("Bids")
        sheet.write_row(0, 0, HEAD.strip().split(","))
        sheet.write_row("XFC1048576", ["x", "y"])


def many_lines(path):
    path.write_text(contracts(3) + "\n" * 50_000_000)


def many_attributes(path):
    path.write_text(contracts(9).replace("\n", "".join(f",a{n}" for n in range(6000)) + "\n"))


def one_value_filled_across_a_sheet(path):
    cell = 'table:number-columns-repeated="1000" office:value-type="float" office:value="1"'
    row = f'<table:table-row table:number-rows-repeated="90000"><table:table-cell {cell}>'
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            f'<table:table table:name="Bids">{row}</table:table-cell></table:table-row>'
            "</table:table>",
        )


def far_cells_under_a_false_size(path):
    far_cells(path)
    rewrite_part(path, "xl/worksheets/sheet1.xml", b"A1:XFD1048576", b"A1:A1")


@pytest.mark.parametrize(
    ("write", "kind", "reason"),
    [
        (many_projects, "bids", "the limit is 200,000"),
        (many_series, "indices", "the limit is 500"),
        (many_columns, "indices", "12,000 series, and the limit is 500"),
        (large_file, "bids", "2,000.0 MB unpacked, and the limit is 200 MB"),
        (large_zip, "indices", "700.0 MB unpacked, and the limit is 200 MB"),
        (far_fields, "bids", "up to 50,001 fields, and the limit is 100,000,000"),
        (far_cells, "bids", "spreads over 1,048,576 rows and 16,384 columns"),
        (far_cells_under_a_false_size, "bids", "spreads over 1,048,576 rows and 16,384 columns"),
        (one_value_filled_across_a_sheet, "bids", "90,000,000 cells, and the limit is 20,000,000"),
        (many_lines, "bids", "50,000,004 lines, and the limit is 10,000,000"),
        (many_attributes, "bids", "6,004 columns, and the limit is 5,000"),
    ],
)
def test_a_file_past_a_limit_is_refused_in_little_memory(capped, tmp_path, write, kind, reason):
    write(path := tmp_path / "file")
    assert reason in capped("import", kind, path, "--name", "large", status=1)
    path.unlink()


def test_lines_padded_to_the_last_column_take_no_room(capped, tmp_path):
    (path := tmp_path / "a.csv").write_text(contracts(3000).replace("\n", "," * 16_380 + "\n"))
    assert "now holds 3,000 projects" in capped("import", "bids", path, "--name", "padded")


def test_a_call_past_a_limit_is_refused_in_little_memory(capped):
    down, across = ("{" + mark.join(["46000"] * 10_000) + "}" for mark in ";,")
    assert "100,000,000 cells" in capped(
        "calc", "ESCALATE", down, "Concrete", "2026-Q1", across, status=1
    )
    assert "over 15 years" in capped(
        "calc", "ESCALATE", 1, "Concrete", "2026-Q1", "2199-Q1", status=1
    )


@pytest.mark.parametrize("room", [0, 20_000])
def test_a_full_disk_is_named_and_loses_nothing(own_home, tmp_path, room):
    """No file may grow past `room` bytes, so each write fails at once or part of the way."""

    def stored():
        return {p: p.read_bytes() for p in (own_home / "workspace").rglob("*") if p.is_file()}

    (path := tmp_path / "a.csv").write_text(contracts(4000))
    add_settings(own_home / "workspace", "[indices.sample]\nlong_run_rate = 0.06")
    before, value = stored(), run(own_home, *CALL)
    full = partial(run, own_home, preexec_fn=limited("RLIMIT_FSIZE", room))
    assert "has room" in full("import", "bids", path, "--name", "new", status=1)
    assert "has room" in full("refresh", status=1)
    assert stored() == before
    assert full(*CALL) == value
    assert "Published" in run(own_home, "refresh")
