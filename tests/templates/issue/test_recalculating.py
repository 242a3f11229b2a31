"""Following a workbook's formulas to its total, and copying it to another edition."""

import zipfile
from dataclasses import replace
from datetime import date

import openpyxl
import pytest
from pytest import approx

from costcast import InputError, UnavailableError
from costcast_templates.issue import basis_of, export_values, pinned_copy, preview_move
from estimates import COST, SHEET, YEAR, estimate, parts, patch
from workbooks import values

LINE = (f"ESCALATE(1000,{YEAR})", COST)
TOTAL = [("Costcast_Total", "='Bob''s'!$Z$1")]


@pytest.fixture
def write(first, dearer, tmp_path):
    def write(cells, names=(), pin=first.pin, **options):
        return estimate(tmp_path / "plan.xlsx", pin, cells, [*TOTAL, *names], **options)

    return write


def assert_moves(path, before=COST):
    found = preview_move(path)
    assert (found.before, found.after) == approx((before, 1.1 * before), abs=0.006)
    assert found.notes == []


def moved(path, *edition):
    copy = pinned_copy(path, *edition)
    path.with_name("moved.xlsx").write_bytes(copy.workbook)
    return path.with_name("moved.xlsx"), copy.notes


@pytest.mark.parametrize(
    "formula",
    [
        f"[1]!ESCALATE(1000,{YEAR})",
        rf"'C:\Users\Zoë O''Neil\Costcast.xlam'!ESCALATE(1000,{YEAR})",
        f"Costcast.xlam!escalate( 1000, {YEAR}, , , )",
        f"_xlfn.SINGLE([1]!ESCALATE(A1,{YEAR},,,,,[0]!Costcast_Edition))",
        f"_xludf.ESCALATE(Cost,{YEAR},B9)",
        "Escalated",
        "A1*Factor",
        f"SUM(ESCALATE(A1:A2,{YEAR}))",
        f"INDEX(ESCALATEFLOW(A1,{YEAR},),ROWS(ESCALATEFLOW(A1,{YEAR},)),5)",
        "SUM(B:B)",
        "SUM('Bob''s:Last'!B1)",
        'SUMIF(A1:A2,">0",B1:B2)',
        "ROUND(VLOOKUP(1000,A1:B2,2,FALSE),8)",
        'INDIRECT("B"&1)',
        "OFFSET(A1,0,1)",
        "_xlfn.LET(_xlpm.cost,B1,_xlpm.cost)",
        "B1*C1",
        "Leftward",
        'IFERROR(ESCALATE(1,"Glass","2025-Q4","2026-Q4"),B1)',
    ],
)
def test_the_forms_that_programs_save(write, formula):
    cells = {"A1": 1000, "B1": LINE, "C1": ("THEIRMACRO()", 1), "Y1": ("B1", COST)}
    names = [("Cost", "='Bob''s'!$A$1"), ("Factor", f"=[1]!ESCALATE(1,{YEAR})")]
    names += [("Escalated", "=Cost*Factor"), ("Leftward", "='Bob''s'!XFD1")]
    cells["Z1"] = (formula, COST)
    assert_moves(write(cells, names, more=lambda book, _: book.add_worksheet("Last")))


def test_shared_formulas(write):
    cells = {"A1": 1000, "A2": 2000, "B1": (f"ESCALATE($A1,{YEAR})", COST), "B2": ("0", 2 * COST)}
    path = write(cells | {"Z1": ("B1+B2", 3 * COST)})
    first = (SHEET, "<f>ESCALATE", '<f t="shared" ref="B1:B2" si="0">ESCALATE')
    assert_moves(patch(path, first, (SHEET, "<f>0</f>", '<f t="shared" si="0"/>')), 3 * COST)


@pytest.mark.parametrize(
    ("array", "total"),
    [("{=ESCALATE(A3:A4,%s)}", "B3+B4"), ("=ESCALATE(A3:A4,%s)", "SUM(_xlfn.ANCHORARRAY(B3))")],
)
def test_array_formulas(write, array, total):
    cells = {"A3": 1000, "A4": 2000, "B3:B4": (array % YEAR, COST), "B4": 2 * COST}
    path = write(cells | {"A1": ("B4", 2 * COST), "Z1": (f"{total}+A1", 5 * COST)})
    assert_moves(path, 5 * COST)
    assert values(moved(path)[0])["Bob's", "B4"] == approx(2.2 * COST)


@pytest.mark.parametrize("array", ["{=%s}", "=%s"])
def test_a_long_chain_of_arrays_in_any_order(write, array):
    cells = {"Y1:Y2": (array % f"ESCALATE({{1000;1000}},{YEAR})", COST), "Y2": COST}
    for own, source in zip("XWVUTSRQPO", "YXWVUTSRQP", strict=True):
        cells |= {f"{own}1:{own}2": (array % f"{source}2*{{1;1}}", COST), f"{own}2": COST}
    assert_moves(write(cells | {"Z1": ("O2", COST)}))


def test_a_table(write):
    def table(_, sheet):
        columns = [{"header": "Base cost"}, {"header": "Escalated"}]
        sheet.add_table("A1:B3", {"name": "Lines", "columns": columns, "data": [[1000], [1000]]})
        for row in (1, 2):
            sheet.write_formula(
                row, 1, f"ESCALATE(Lines[[#This Row],[Base cost]],{YEAR})", None, COST
            )

    assert_moves(write({"Z1": ("SUM(Lines[Escalated])", 2 * COST)}, more=table), 2 * COST)


def test_1904_dates(write):
    formula = 'ESCALATE(1000,"Concrete",A1,DATE(YEAR(A1)+1,11,1))'
    assert_moves(write({"A1": date(2025, 11, 1), "Z1": (formula, COST)}, date_1904=True))


def test_a_pin_in_a_cell(write, first, dearer):
    cells = {"A1": first.pin, "A2": ('"On "&A1', f"On {first.pin}")}
    cells["Z1"] = (f"ESCALATE(1000,{YEAR},,,,,A1)", COST)
    path = write(cells, [("Costcast_Edition", "='Bob''s'!$A$1")], pin=None)
    assert_moves(path)
    assert list(values(moved(path)[0]).values()) == [
        dearer.pin,
        approx(1.1 * COST),
        f"On {dearer.pin}",
    ]


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        ("IFERROR(THEIRMACRO(B1),0)", "C1 has the function THEIRMACRO"),
        ("B1*[2]Rates!A1", r"C1 has the reference \[2\]Rates!A1"),
        ("IFERROR(B1+C1,0)", "a circular reference"),
    ],
)
def test_what_cannot_be_followed_is_never_guessed(write, formula, reason):
    path = write({"B1": LINE, "C1": (formula, COST), "Z1": ("IFERROR(C1,0)", COST)})
    with pytest.raises(UnavailableError, match=reason):
        preview_move(path)
    assert preview_move(path, cell="Bob's!B1").after == round(1.1 * COST, 2)
    copy, (note,) = moved(path)
    assert values(copy) == {("Bob's", "B1"): approx(1.1 * COST)}
    assert "Bob's!C1, Bob's!Z1" in note


def test_a_total_that_leaves_out_hidden_rows_is_followed_or_refused(write):
    cells = {"B1": LINE, "B2": LINE, "B3": ("SUBTOTAL(9,B1:B2)", 2 * COST)}
    assert_moves(write(cells | {"Z1": ("SUBTOTAL(9,B1:B3)", 2 * COST)}), 2 * COST)
    hidden = {"more": lambda _, sheet: sheet.set_row(1, options={"hidden": True})}
    with pytest.raises(UnavailableError, match="hidden rows"):
        preview_move(write(cells | {"Z1": ("SUBTOTAL(109,B1:B2)", COST)}, **hidden))


def test_stale_stored_values_are_named(write):
    (note,) = preview_move(write({"Z1": (LINE[0], 999)})).notes
    assert "Bob's!Z1 (999, not 1,040.60401)" in note


def test_a_workbook_that_was_never_calculated(write):
    assert_moves(write({"A1": ("500*2", 0), "Z1": (f"ESCALATE(A1,{YEAR})", 0)}))


def test_a_trade_that_the_new_edition_lacks(first, then, write):
    then(replace(first.panel("us").outlook, names=("Cement", "Steel")), number=3)
    path = write({"Z1": LINE})
    with pytest.raises(UnavailableError, match=r'Z1 is #N/A on edition .* named "Concrete"'):
        preview_move(path)
    assert "errors on this edition: Bob's!Z1" in moved(path)[1][0]


@pytest.mark.parametrize("pin", [None, "w00000000/e1-0000000000"])
def test_a_copy_holds_no_old_number(write, dearer, pin):
    def chart(book, sheet):
        drawn = book.add_chart({"type": "bar"})
        drawn.add_series({"values": "='Bob''s'!$Z$1:$Z$1", "values_data": [COST]})
        sheet.insert_chart("A5", drawn)

    path = write({"Z1": LINE, "A1": ('"Say "&TEXT(Z1,"0.00")', "Say 1040.60")}, pin=pin, more=chart)
    copy, notes = moved(path, dearer.pin)
    assert not [name for name, content in parts(copy).items() if b"1040.6" in content]
    assert (list(values(copy).values()), notes) == (["Say 1144.66", approx(1.1 * COST)], [])
    book = openpyxl.load_workbook(copy)
    assert book.defined_names["Costcast_Edition"].value == f'"{dearer.pin}"'
    assert book.active["Z1"].value == f"={LINE[0]}"


@pytest.mark.parametrize("read", [preview_move, pinned_copy, basis_of, export_values])
def test_files_that_are_refused(write, tmp_path, read):
    whole = write({"Z1": LINE}).read_bytes()
    files = {"cut.xlsx": whole[:-200], "text.xlsx": b"a,b", "empty.xlsx": b"", "old.xls": whole}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
        with pytest.raises(InputError, match=r"is damaged|is not an \.xlsx"):
            read(tmp_path / name)
    with pytest.raises(InputError, match="cannot be read"):
        read(tmp_path / "absent.xlsx")
    with pytest.raises(InputError, match="is damaged"):
        read(patch(write({"Z1": LINE}), (SHEET, "</sheetData>", "")))
    with pytest.raises(InputError, match="no Costcast formula"):
        read(write({"Z1": 1}))


def test_a_file_past_the_limit(tmp_path):
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as big:
        big.writestr(SHEET, bytes(201_000_000))
    with pytest.raises(InputError, match=r"201\.0 MB unpacked, and the limit is 200 MB"):
        export_values(tmp_path / "big.xlsx")


@pytest.mark.parametrize(
    "formula",
    ["B{r}*A$1/1000", "AVERAGE(B$1:B{r})", "ABS($B$1:$B$3)*C{r}", "Leftward"],
)
def test_a_copy_of_a_formula_reads_its_own_row(write, formula):
    """It is not parsed, but takes the translation of the formula above it."""
    cells = {"Z1": ("SUM(D1:D3)", 0)}
    for row in (1, 2, 3):
        cells |= {f"A{row}": 1000 * row, f"B{row}": (f"ESCALATE(A{row},{YEAR})", 0), f"C{row}": 1}
        cells[f"D{row}"] = (formula.format(r=row), 0)
    found = preview_move(write(cells, [("Leftward", "='Bob''s'!$B1")]))
    assert found.before == approx((4.5 if "B$1:B" in formula else 6) * COST, abs=0.006)
