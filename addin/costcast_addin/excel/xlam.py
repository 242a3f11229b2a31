"""Builds Costcast.xlam from the add-in template of the installed xlwings."""

import io
import tempfile
from importlib.metadata import distribution
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from pyopenvba import ExcelFile

from costcast_addin.excel.modules import Launch, vba_modules
from costcast_addin.excel.ribbon import ribbon_xml

_TEMPLATE = "xlwings/quickstart_addin_ribbon.xlam"
_RIBBON = "customUI/customUI.xml"
# xlwings' VBA goes. It takes its interpreter and import path from whichever workbook is active,
# and any cell could call its RunPython.
_DROPPED = ("xlwings", "Dictionary", "RibbonMyAddin")


def build_xlam(launch: Launch) -> bytes:
    built = io.BytesIO()
    with tempfile.TemporaryDirectory() as folder:
        with_vba = Path(folder, "Costcast.xlam")
        with ExcelFile(str(distribution("xlwings").locate_file(_TEMPLATE))) as template:
            project = template.vba_project()
            for name in _DROPPED:
                project.delete_module(name)
            template.remove_reference("MSForms")
            for name, source in vba_modules(launch).items():
                add = template.set_module if name in project.module_names() else project.add_module
                add(name, source.replace("\n", "\r\n"))
            template.save(with_vba)
        with ZipFile(with_vba) as parts, ZipFile(built, "w", ZIP_DEFLATED) as package:
            for name in parts.namelist():
                package.writestr(name, ribbon_xml() if name == _RIBBON else parts.read(name))
    return built.getvalue()


def is_current(path: Path, launch: Launch) -> bool:
    """Whether a file holds the VBA that a build would give now."""
    with ExcelFile(path) as built:
        found = {name: source.replace("\r", "") for name, source in built.vba_modules().items()}
    return all(source in found.get(name, "") for name, source in vba_modules(launch).items())
