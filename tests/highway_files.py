"""Making a highway estimate, and pasting a schedule into it."""

import openpyxl

from costcast.editions.pins import Pins
from costcast_templates.templates.catalogue import new_workbook

TAB, DAY = "data/formats/bid_tabs/michigan_2024-12-06.xlsx", "2025-06-15"
LINES = "Lines and their trades"


def pasted(template, rows, path, columns="ABDC"):
    """The rows, of an item, quantity, own price and unit, in place of the example's."""
    book = openpyxl.load_workbook(template)
    for number, row in enumerate([*rows, *[()] * 20], 6):
        for column, value in zip(columns, (*row, *[None] * 4), strict=False):
            book["Items"][f"{column}{number}"] = value
    book.save(path)
    return path


def made(workspace, folder):
    path = folder / "made.xlsx"
    path.write_bytes(new_workbook("highway-estimate", Pins(workspace).edition()))
    return path
