"""The server, its pages and what is uploaded to them, at their limits."""

import json
import socket

import docx
import pytest
import xlsxwriter

from commands import add_settings
from costcast import limits
from costcast.imports.places import import_places
from costcast.limits import LimitError
from costcast_server.pages.documents import read_document
from costcast_server.pages.pasted_schedule import read_pasted
from costcast_templates.xlsx.workbook import SavedWorkbook
from importer import Importer
from journal_inputs import file_of
from workbooks import rewrite_part

LINE = [1000, "Concrete", "2024-Q1", "2028-Q1", "P80"]


def test_a_request_past_the_limit_is_refused_before_it_is_read(server):
    with socket.create_connection(("127.0.0.1", server.port), timeout=10) as link:
        headers = f"Host: 127.0.0.1:{server.port}\r\nContent-Length: 200000000"
        link.sendall(f"POST /api/v1/calc HTTP/1.1\r\n{headers}\r\n\r\n".encode())
        assert b" 413 " in link.recv(100)


def test_a_result_past_the_limit_is_refused_before_it_is_worked_out(server):
    arguments = [[[1]] * 2000, "Concrete", "2024-Q1", [[45000] * 2000]]
    assert (
        "limit is 1,000,000"
        in server.post("calc", formula="ESCALATE", args=arguments)["value"]["reason"]
    )


@pytest.mark.parametrize("name", ["../../costcast", "..%2F..%2Fcostcast", "%00", "C:%5Cx"])
def test_no_name_reaches_a_path(server, name):
    pin = server.post("calc", formula="PRICEINDEX", args=LINE[1:3])["edition"]
    for path in (f"/{pin}/indices/{name}", f"/{pin.split('/')[0]}/{name}/", f"/static/{name}"):
        assert server.send("GET", path)[0] == 404
    body = {"formula": "PRICEINDEX", "args": LINE[1:3], "edition": f"{pin.split('/')[0]}/{name}"}
    assert json.loads(server.send("POST", "/api/v1/calc", body)[1])["value"]["error"] == "#N/A"


@pytest.mark.parametrize(
    "call",
    [
        {"formula": "ESCALATETOTAL", "args": [[[1]] * 400_000, *LINE[1:]]},
        {"formula": "ESCALATE", "args": [[[1]] * 600, "Concrete", "2024-Q1", [[45000] * 600]]},
    ],
)
def test_the_limit_holds_for_a_batch_as_a_whole(server, call):
    status, text, _ = server.send("POST", "/api/v1/batch", {"calls": [call] * 3})
    assert status == 400
    assert "limit is 1,000,000" in text


def test_cells_are_counted_before_they_are_parsed_and_commas_in_text_are_none(server):
    status, text, _ = server.send("POST", "/api/v1/calc", b"[" + b"1," * 1_100_000)
    assert (status, "limit is 1,000,000" in text) == (400, True)
    name = '\\"' + "," * 1_100_000 + "\\"
    answer = server.post("calc", formula="PRICEINDEX", args=[name, "2024-Q1"])
    assert "No trade is named" in answer["value"]["reason"]


def own_pages(server):
    return (
        "/w/" + server.post("calc", formula="PRICEINDEX", args=LINE[1:3])["edition"].split("/")[0]
    )


def test_a_form_with_too_many_files_says_what_to_do(server):
    part = b'--x\r\nContent-Disposition: form-data; name="files"; filename="a.csv"\r\n\r\n1\r\n'
    headers = {"Content-Type": "multipart/form-data; boundary=x"}
    body = part * 1001 + b"--x--\r\n"
    status, text, _ = server.send("POST", f"{own_pages(server)}/import", body, **headers)
    assert (status, "1,000 files and fields. Go back" in text) == (413, True)


def test_the_browser_refuses_an_upload_past_the_limit_and_then_takes_another(
    server, page, tmp_path
):
    with (large := tmp_path / "large.csv").open("wb") as file:
        file.truncate(150_000_000)
    (small := tmp_path / "small.csv").write_text(file_of("bids", 0))
    page.goto(server.link(f"{own_pages(server)}/data"))
    files, preview = page.locator("[type=file]"), page.get_by_role("button", name="Preview")
    files.set_input_files(large)
    preview.click()
    assert "150 MB, and the limit is 100 MB" in files.evaluate("input => input.validationMessage")
    files.set_input_files(small)
    preview.click()
    page.wait_for_url("**/import")


def test_a_pasted_schedule_with_a_far_off_cell_is_refused():
    with pytest.raises(LimitError, match="100,001 rows and 16,384 columns"):
        read_pasted("Curb\t300\n" * 100_000 + "\t" * 16_383 + "x", None)


@pytest.mark.parametrize(
    ("cell", "count"),
    [(b"<c><v>1</v></c>", 3_000_000), (b'<c><f t="array" ref="A2:A999999">1</f></c>', 4)],
)
def test_a_workbook_of_too_many_cells_is_refused_before_it_is_read(tmp_path, cell, count):
    with xlsxwriter.Workbook(path := tmp_path / "large.xlsx") as book:
        book.add_worksheet().write(0, 0, 1)
    rewrite_part(
        path, "xl/worksheets/sheet1.xml", b"</row>", b"</row><row>%s</row>" % (cell * count)
    )
    with pytest.raises(LimitError, match="cells in use, and the limit is 3,000,000"):
        SavedWorkbook(path)


@pytest.mark.parametrize(("count", "reason"), [(9000, "200,000 characters"), (40_000, "is 30 MB")])
def test_a_long_word_file_is_refused_before_all_of_it_is_read(tmp_path, count, reason):
    docx.Document().save(path := tmp_path / "report.docx")
    paragraph = b"<w:p><w:r><w:t>%s</w:t></w:r></w:p>" % (b"Resurfacing " * 80)
    rewrite_part(path, "word/document.xml", b"<w:body>", b"<w:body>" + paragraph * count)
    with pytest.raises(LimitError, match=reason):
        read_document(path.name, path.read_bytes())


def test_a_table_of_projects_has_a_limit_on_its_cells(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "HISTORY_CELLS", 16)
    team = Importer(tmp_path)
    assert len(team.add("bids", file_of("bids", 0, 4)).ids) == 4
    assert "20 cells, and the limit is 16" in team.refusal("bids", file_of("bids", 0, 5))


def test_the_limit_on_places_holds_for_all_imports_together(tmp_path):
    team, towns = Importer(tmp_path), (f"Town{number} = 1" for number in range(limits.PLACES))
    add_settings(team.workspace.folder, "\n".join(["[places]", *towns]))
    with pytest.raises(LimitError, match="5,001 places"):
        import_places(team.workspace, tmp_path, {"Boston": 1.2}, replace=False, accept=False)
