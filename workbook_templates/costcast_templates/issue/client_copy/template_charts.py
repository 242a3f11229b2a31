"""A template's charts without their spare rows, which a copy with values only cannot fill."""

from costcast.formulas.cells import is_blank
from costcast_templates.builder.book import WORKINGS_NOTE
from costcast_templates.xlsx.areas import Area
from costcast_templates.xlsx.package import Element, drop
from costcast_templates.xlsx.workbook import SavedWorkbook


def drop_spare_points(book: SavedWorkbook, chart: Element) -> None:
    """Only of a chart that reads the Workings sheet. A stretching one takes its text labels."""
    labels, values = (_sources(book, chart, part) for part in ("cat", "val"))
    if not labels or not values:
        return
    names = next(iter(labels.values()))
    if book.subtitle(names.sheet) != WORKINGS_NOTE:
        return
    if (axis := chart.find(".//{*}dateAx")) is not None:
        column = max(area.right for area in values.values()) + 1
        names = names._replace(left=column, right=column)
        axis.tag = axis.tag.replace("dateAx", "catAx")
        for unit in axis.xpath("*[contains(local-name(), 'Unit')]"):
            drop(unit)
    used = [place.row for place in names.places() if not is_blank(book.values.get(place))]
    for formula, area in (dict.fromkeys(labels, names) | values).items():
        formula.text = area.prefix + area._replace(bottom=max(used, default=area.top)).address


def _sources(book: SavedWorkbook, chart: Element, part: str) -> dict[Element, Area]:
    formulas = chart.iterfind(f".//{{*}}{part}/*/{{*}}f")
    return {each: area for each in formulas if (area := book.area(each.text or ""))}
