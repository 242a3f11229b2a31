"""Puts Costcast.xlam in the user's XLSTART folder, which Excel trusts and opens as it starts."""

import os
import sys
from importlib.metadata import files
from pathlib import Path

from costcast.errors import UnavailableError
from costcast.workspace.files import write_whole
from costcast_addin.excel.modules import Launch
from costcast_addin.excel.ribbon import ADDIN_NAME
from costcast_addin.excel.xlam import build_xlam

_CLOSE_EXCEL = "Close Excel, which holds it while it runs, and try again."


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
