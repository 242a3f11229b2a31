"""Charts that hold the points they show, and read no cell or file."""

from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from costcast_templates.issue.client_copy.paths import without_paths
from costcast_templates.issue.client_copy.styles import Styles
from costcast_templates.issue.client_copy.template_charts import drop_spare_points
from costcast_templates.issue.client_copy.visibility import Visibility
from costcast_templates.xlsx.areas import Area, Place
from costcast_templates.xlsx.package import TRUE, Element, add_child, drop, tag
from costcast_templates.xlsx.translation import Translation
from costcast_templates.xlsx.workbook import SavedWorkbook, Value, escaped

_DRAWING = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_REFERENCES = ("{*}numRef", "{*}strRef", "{*}multiLvlStrRef")
_AHEAD_IN_AXIS = ("{*}axPos", "{*}majorGridlines", "{*}minorGridlines", "{*}title")
_UNSEEN = ("{*}externalData", "{*}pivotSource", "{*}pivotFmts", "{*}printSettings")


class Charts(NamedTuple):
    book: SavedWorkbook
    visibility: Visibility
    styles: Styles

    def freeze(self) -> None:
        """While the cells that they read are still there."""
        package = self.book.package
        for part in package.parts_of_type("chart+xml", "chartex+xml"):
            root = package.edit(part)
            drop_spare_points(self.book, root)
            for series in root.iter("{*}ser"):
                _spell_labels(series)
            # Extensions keep the series that were filtered out of a chart, with their values.
            unseen = [e for e in root.iter("{*}ext") if any(map(_is_source, e.iter()))]
            for element in [*unseen, *root.iter(*_UNSEEN)]:
                drop(element)
            skips_hidden = root.find(".//{*}plotVisOnly[@val='0']") is None
            for reference in list(root.iter(*_REFERENCES)):
                self._freeze(reference, skips_hidden)
            for series in list(root.iter("{*}ser")):
                if series.find("{*}val/*/{*}ptCount[@val='0']") is not None:
                    drop(series)
            _fix_number_formats(root)
            for formula in list(root.iter("{*}f", "{*}nf")):
                self._freeze_new_kind(formula)

    def _freeze(self, reference: Element, skips_hidden: bool) -> None:
        holder = reference.getparent()
        number_format = reference.findtext("*/{*}formatCode") or "General"
        points = self._points(reference.findtext("{*}f") or "", skips_hidden)
        if points is None:
            values = _cached(reference)
        else:
            values = [self._value(cells) for cells in points]
            if points and number_format == "General":
                number_format = self.styles.number_format(points[0][0])
        drop(reference)
        if tag(holder) == "tx":
            _write_text(holder, " ".join(filter(None, map(_spelt, values))))
        elif tag(holder) in ("cat", "xVal") and any(isinstance(v, str) and v for v in values):
            _write_points(add_child(holder, "strLit"), list(map(_spelt, values)))
        else:
            literal = add_child(holder, "numLit")
            add_child(literal, "formatCode").text = number_format
            _write_points(literal, [_spelt(v) if isinstance(v, float) else "" for v in values])

    def _freeze_new_kind(self, formula: Element) -> None:
        """Waterfalls, treemaps and the other kinds that came with Excel 2016."""
        holder, points = formula.getparent(), self._points(formula.text or "", True)
        if points is not None and tag(formula) == "f" and tag(holder) in ("numDim", "strDim"):
            for level in holder.findall("{*}lvl"):
                drop(level)
            for cells in reversed(list(zip(*points, strict=False))):
                level = add_child(holder, "lvl")
                level.set("ptCount", str(len(cells)))
                if tag(holder) == "numDim":
                    level.set("formatCode", self.styles.number_format(cells[0]))
                for number, value in enumerate(map(self.book.values.get, cells)):
                    if tag(holder) == "strDim" or isinstance(value, float):
                        add_child(level, "pt").set("idx", str(number))
                        level[-1].text = _spelt(value)
        elif tag(holder) == "txData" and holder.find("{*}v") is None:
            words = (_spelt(self._value(cells)) for cells in points or [])
            add_child(holder, "v").text = " ".join(words)
        drop(formula)

    def _points(self, formula: str, skips_hidden: bool) -> list[list[Place]] | None:
        """The cells of each point, or None if only the chart's own copy of them can tell."""
        source = Translation(self.book, Place(next(iter(self.book.sheets)), 1, 1), formula)
        if source.obstacle or source.others or source.calls or not source.reads:
            return None
        points = [cells for area in source.reads for cells in self._slices(area)]
        if skips_hidden:
            points = [[p for p in cells if not self.visibility.is_folded(p)] for cells in points]
        return [cells for cells in points if cells]

    def _slices(self, area: Area) -> Iterator[list[Place]]:
        """A block of labels has several levels for each point, along its longer side."""
        is_down, area = area.shape[0] >= area.shape[1], self.book.used(area)
        if is_down:
            lines = [area._replace(top=n, bottom=n) for n in range(area.top, area.bottom + 1)]
        else:
            lines = [area._replace(left=n, right=n) for n in range(area.left, area.right + 1)]
        return (list(line.places()) for line in lines)

    def _value(self, cells: list[Place]) -> Value:
        values = [self.book.values.get(place) for place in cells]
        return values[0] if len(values) == 1 else " ".join(filter(None, map(_spelt, values)))


def _fix_number_formats(root: Element) -> None:
    """Labels and axes take their format from the cells, which the chart no longer reads."""
    axes = {
        axis.find("{*}axId").get("val"): axis
        for axis in root.iter("{*}catAx", "{*}dateAx", "{*}valAx")
    }
    for series in root.iter("{*}ser"):
        plot = series.getparent()
        across = series.findtext("{*}cat/*/{*}formatCode") or series.findtext(
            "{*}xVal/*/{*}formatCode"
        )
        up = series.findtext("{*}val/*/{*}formatCode") or series.findtext("{*}yVal/*/{*}formatCode")
        if plot.find("{*}grouping[@val='percentStacked']") is None:
            for axis, code in zip(plot.findall("{*}axId"), (across, up), strict=False):
                _set_format(axes.get(axis.get("val")), code, *_AHEAD_IN_AXIS)
        for labels in series.iter("{*}dLbls", "{*}dLbl"):
            shown = {tag(each) for each in labels if each.get("val") in TRUE}
            if "showVal" in shown and "showPercent" not in shown:
                _set_format(labels, up, "{*}dLbl", "{*}idx", "{*}layout", "{*}tx")


def _set_format(holder: Element | None, code: str | None, *ahead: str) -> None:
    """Unless it has a format of its own. `ahead` are the elements that must come before it."""
    if holder is None or code in (None, "General"):
        return
    if (own := holder.find("{*}numFmt")) is None:
        place = max(map(holder.index, holder.iterchildren(*ahead)), default=-1) + 1
        own = add_child(holder, "numFmt", place)
    if own.get("sourceLinked", "1") in TRUE:
        own.attrib.update({"formatCode": code, "sourceLinked": "0"})


def _is_source(element: Element) -> bool:
    return tag(element) in ("f", "sqref", "pivotSource")


def _cached(reference: Element) -> list[Value]:
    found: dict[int, list[str]] = {}
    for point in reference.iter("{*}pt"):
        found.setdefault(int(point.get("idx")), []).insert(0, point.findtext("{*}v") or "")
    texts = [" ".join(found.get(number, [])) for number in range(max(found, default=-1) + 1)]
    return [_number(text) if tag(reference) == "numRef" else text for text in texts]


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


def _spelt(value: Value) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    return escaped(without_paths(str(value or "")))


def _write_points(literal: Element, texts: list[str]) -> None:
    add_child(literal, "ptCount").set("val", str(len(texts)))
    for number, text in enumerate(texts):
        if text:
            point = add_child(literal, "pt")
            point.set("idx", str(number))
            add_child(point, "v").text = text


def _write_text(holder: Element, text: str) -> None:
    """A series' name is plain text. A title or a label is a paragraph, in the font that it had."""
    if tag(holder.getparent()) == "ser":
        add_child(holder, "v").text = text
        return
    rich = add_child(holder, "rich")
    for look in holder.getparent().findall("{*}txPr"):
        rich.extend(list(look))
        drop(look)
    if not len(rich):
        rich.extend(etree.Element(_DRAWING + name) for name in ("bodyPr", "p"))
    paragraph = rich.find("{*}p")
    add_child(add_child(paragraph, "r", len(paragraph.findall("{*}pPr"))), "t").text = text


def _spell_labels(series: Element) -> None:
    """Labels that are taken from a range of cells become their text."""
    points = series.iterfind(".//{*}dlblRangeCache/{*}pt")
    texts = {point.get("idx"): point.findtext("{*}v") for point in points}
    for label in series.iter("{*}dLbl"):
        for field in label.findall(".//{*}fld[@type='CELLRANGE']"):
            field.clear()
            field.tag = f"{_DRAWING}r"
            add_child(field, "t").text = texts.get(label.find("{*}idx").get("val"))
