"""Builds Costcast.xlam, and puts it in the XLSTART folder, which Excel trusts and opens."""

import io
import os
import sys
import tempfile
from importlib.metadata import distribution, files
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from pyopenvba import ExcelFile

from costcast.errors import UnavailableError
from costcast.workspace.files import write_whole
from costcast_addin.excel.modules import Launch, vba_modules
from costcast_addin.excel.ribbon import ADDIN_NAME, ribbon_xml

_CLOSE_EXCEL = "Close Excel, which holds it while it runs, and try again."
_TEMPLATE = "xlwings/quickstart_addin_ribbon.xlam"
_RIBBON = "customUI/customUI.xml"
# xlwings' VBA is removed. It takes its interpreter and import path from whichever workbook is
# active, and any cell could call its RunPython.
_DROPPED = ("xlwings", "Dictionary", "RibbonMyAddin")


def install() -> str:
    """Install or replace the add-in, and return a message for the user."""
    content, path = build_xlam(find_launch()), addin_path()
    try:
        write_whole(path, content)
    except UnavailableError:
        raise UnavailableError(f"{path} cannot be written. {_CLOSE_EXCEL}") from None
    return f"Installed {path}. Start Excel, and click Self-test on its Costcast tab."


def uninstall() -> str:
    """Remove the add-in if it is there, and return a message for the user."""
    try:
        addin_path().unlink()
    except FileNotFoundError:
        return "Costcast was not installed in Excel."
    except OSError:
        raise UnavailableError(f"{addin_path()} cannot be removed. {_CLOSE_EXCEL}") from None
    return "Removed Costcast from Excel."


def addin_path() -> Path:
    return Path(os.environ["APPDATA"], "Microsoft", "Excel", "XLSTART", ADDIN_NAME)


def find_launch() -> Launch:
    if "WindowsApps" in Path(sys.base_prefix).parts:
        raise UnavailableError(
            "This Python is from the Microsoft Store, which hides its files from Excel. Install "
            "Python from python.org (for yourself, it needs no administrator), then Costcast in it."
        )
    dlls = [Path(file.locate()) for file in files("xlwings") or () if file.match("xlwings*.dll")]
    if not dlls or not all(dll.exists() for dll in dlls):
        raise UnavailableError(
            "xlwings' DLLs are missing. A virus scanner may have removed them. Run "
            f'`"{sys.executable}" -m pip install --force-reinstall xlwings`.'
        )
    return Launch(_in_code_page(sys.executable), str(dlls[0].parent.resolve()))


def _in_code_page(python: str) -> str:
    """xlwings' DLL takes its command in Windows' code page, which a user's name may not fit."""
    import win32api

    spellings: list[str] = [python, win32api.GetShortPathName(python)]
    for spelling in spellings:
        if spelling.encode("mbcs", "replace").decode("mbcs") == spelling:
            return spelling
    raise UnavailableError(
        f"Excel cannot start {python}: its path has letters outside Windows' system language. "
        r"Install Costcast in a folder with a plain name, such as C:\Users\Public\Costcast."
    )


def build_xlam(launch: Launch) -> bytes:
    built = io.BytesIO()
    with tempfile.TemporaryDirectory() as folder:
        with_vba = Path(folder, ADDIN_NAME)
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
