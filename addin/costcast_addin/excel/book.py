"""The buttons' view of Excel, through COM. Pins and dialogs go through the add-in's VBA."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from costcast_addin.excel.ribbon import ADDIN_NAME
from costcast_addin.workbook import PIN_NAME, PREVIOUS_PIN_NAME, ActionError, Block, Cell

_INFORMATION, _YES_OR_DEFAULT_NO, _YES = 0x40, 0x124, 6
_FOLDER_PICKER, _TOP = 4, -4160


def _run(excel: Any, macro: str, *arguments: object) -> Any:
    return excel.Run(f"'{ADDIN_NAME}'!{macro}", *arguments)


class ExcelBook:
    def __init__(self, book: Any) -> None:
        self._book, self._excel = book, book.Application

    def name(self) -> str:
        return str(self._book.Name)

    def is_open(self) -> bool:
        return any(book == self._book for book in self._excel.Workbooks)

    def pin(self) -> str | None:
        return _run(self._excel, "PinOf", self._book) or None

    def move_pin(self, pin: str) -> bool:
        return bool(_run(self._excel, "MovePin", self._book, pin))

    def previous_pin(self) -> str | None:
        return next((name.RefersTo.strip('="') for name in self._previous_pins()), None)

    def keep_previous_pin(self, pin: str | None) -> None:
        for name in self._previous_pins():
            name.Delete()
        if pin:
            self._book.Names.Add(PREVIOUS_PIN_NAME, '="' + pin.replace('"', "") + '"')

    def recalculate(self) -> None:
        _run(self._excel, "RecalculateBook", self._book)

    def copy_suffix(self) -> str:
        return Path(self.name()).suffix.lower() or ".xlsx"

    def save_copy(self, path: Path) -> None:
        self._book.SaveCopyAs(str(path))

    def active_cell(self) -> Cell:
        cell, array = self._active(), self._array()
        place = None if array is None else (cell.Row - array.Row, cell.Column - array.Column)
        typed = (cell if array is None else array.Cells(1, 1)).Formula
        return Cell(cell.Address.replace("$", ""), str(typed), str(cell.Text), place)

    def recalculate_active_cell(self) -> None:
        array = self._array()
        _run(self._excel, "TraceCells", self._active() if array is None else array)

    def selected_table(self) -> Block:
        cell, block = self._active(), self._excel.ActiveWindow.RangeSelection
        if block.Areas.Count > 1:
            raise ActionError("The selection is in several parts. Select one table.")
        if block.CountLarge == 1:
            block = cell.CurrentRegion
        size = (block.Rows.Count, block.Columns.Count)
        return Block(cell.Worksheet.Name, block.Row - 1, block.Column - 1, *size)

    def enter(self, formula: str) -> None:
        cell = self._active()
        if cell.Worksheet.ProtectContents and cell.Locked:
            raise ActionError("The cell is protected. Unprotect its sheet, or select another.")
        # Formula would stop a table from spilling, but an Excel before 2021 has nothing else.
        setattr(cell, "Formula2" if hasattr(cell, "Formula2") else "Formula", formula)
        cell.FunctionWizard()

    def add_sheet(self, name: str, rows: Sequence[Sequence[str]]) -> None:
        if self._book.ProtectStructure:
            raise ActionError("The workbook is protected, and takes no new sheet. Unprotect it.")
        sheets = self._book.Sheets
        sheet = sheets.Add(None, sheets(sheets.Count))
        sheet.Name = name
        block = sheet.Range(sheet.Cells(1, 1), sheet.Cells(len(rows), 2))
        block.Value2 = [[text and f"'{text}" for text in row] for row in rows]
        sheet.Cells(1, 1).ColumnWidth, sheet.Cells(1, 2).ColumnWidth = 36, 110
        block.WrapText, block.VerticalAlignment = True, _TOP
        for number, (_, statement) in enumerate(rows, 1):
            sheet.Cells(number, 1).Font.Bold = not statement

    def sheet_names(self) -> list[str]:
        return [sheet.Name for sheet in self._book.Sheets]

    def _previous_pins(self) -> list[Any]:
        return [name for name in self._book.Names if name.Name == PREVIOUS_PIN_NAME]

    def _active(self) -> Any:
        cell = self._excel.ActiveCell
        if cell is None:
            raise ActionError("No cell is selected. Select one on a worksheet.")
        return cell

    def _array(self) -> Any:
        """The array formula or the spilled range that holds the active cell, if one does."""
        cell = self._active()
        if getattr(cell, "HasSpill", False):
            return cell.SpillParent.SpillingToRange
        return cell.CurrentArray if cell.HasArray else None


class ExcelDesktop:
    def __init__(self, excel: Any, waiting: list[Callable[[], None]]) -> None:
        """VBA comes back for each step in `waiting`."""
        self._excel, self._waiting = excel, waiting

    def tell(self, message: str) -> None:
        _run(self._excel, "ShowMessage", message, _INFORMATION)

    def confirm(self, question: str) -> bool:
        return bool(_run(self._excel, "ShowMessage", question, _YES_OR_DEFAULT_NO) == _YES)

    def show_progress(self, message: str | None) -> None:
        self._excel.StatusBar = message[:250] if message else False

    def ask_new_file(self, stem: str, suffix: str) -> str | None:
        kinds = f"Excel Workbook (*{suffix}), *{suffix}"
        return self._excel.GetSaveAsFilename(stem + suffix, kinds) or None

    def ask_folder(self) -> str | None:
        dialog = self._excel.FileDialog(_FOLDER_PICKER)
        return str(dialog.SelectedItems.Item(1)) if dialog.Show() else None

    def open_file(self, path: str) -> None:
        self._excel.Workbooks.Open(path)

    def open_page(self, link: str) -> None:
        _run(self._excel, "ShowPage", link)

    def later(self, step: Callable[[], None]) -> None:
        self._waiting.append(step)
        _run(self._excel, "ResumeSoon")

    def try_formulas(self, pin: str, formulas: Sequence[str]) -> list[Any]:
        book = self._excel.Workbooks.Add()
        try:
            book.Names.Add(PIN_NAME, f'="{pin}"')
            sheet = book.Worksheets(1)
            cells = [sheet.Cells(row, 1) for row in range(1, len(formulas) + 1)]
            for cell, formula in zip(cells, formulas, strict=True):
                cell.Formula = formula
            sheet.Calculate()
            return [cell.Value2 if type(cell.Value2) is float else cell.Text for cell in cells]
        finally:
            book.Close(False)
