"""What `costcast doctor` checks for Excel. Each check gives its finding, or raises with the fix."""

import ctypes
import sys
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

from pyopenvba.exceptions import PyOpenVBAError

from costcast.errors import UnavailableError
from costcast_addin.client import INSTALL_ADVICE
from costcast_addin.excel.installer import addin_path, find_launch, is_current
from costcast_addin.excel.modules import STORE_EXCEL, Launch, build_stamp

_OFFICE = r"Microsoft\Office\16.0"
_DEFENDER = r"Microsoft\Windows Defender\Windows Defender Exploit Guard\ASR\Rules"
# Intune writes all its rules in one value, as `id=1|id=2`.
_INTUNE = (r"Microsoft\Windows Defender\Policy Manager", "ASRRules")
_STORE_APPS = (
    r"Software\Classes\Local Settings\Software\Microsoft\Windows\CurrentVersion\AppModel"
    r"\Repository\Packages"
)
# A key below Software or its Policies, a value that stops the add-in when it is 1, and the fix.
_BLOCKS = [
    (
        _DEFENDER,
        "d4f940ab-401b-4efc-aadc-ad5f3c50688a",
        'Defender\'s rule "Block all Office applications from creating child processes" is on. '
        f"Ask your IT department to exclude {sys.executable} from it.",
    ),
    (
        _DEFENDER,
        "92e97fa1-2edf-4476-bdd6-9dd0b4dddc7b",
        'Defender\'s rule "Block Win32 API calls from Office macros" is on. Ask your IT '
        "department to exclude Costcast.xlam from it.",
    ),
    (rf"{_OFFICE}\Common", "VBAOff", "VBA is turned off. Ask your IT department to turn it on."),
    (
        rf"{_OFFICE}\Excel\Security\Trusted Locations",
        "AllLocationsDisabled",
        "Excel trusts no folder. Clear Disable all Trusted Locations in its Trust Center.",
    ),
    (
        rf"{_OFFICE}\Excel\Security",
        "DisableAllAddins",
        "Excel loads no add-in. Clear Disable all Application Add-ins in its Trust Center.",
    ),
]


def check_addin() -> str:
    path = addin_path()
    with suppress(OSError, BadZipFile, PyOpenVBAError):
        if is_current(path, find_launch()):
            return str(path)
    state = "is damaged, or for another Python or release" if path.exists() else "is not there"
    raise UnavailableError(f"{path} {state}. {INSTALL_ADVICE}")


def check_link() -> str:
    state, detail, *_ = ask_python(find_launch(), "calculate", [build_stamp(), "", "", False, ()])
    if state == "down":
        raise UnavailableError(detail)
    return "xlwings' DLL and COM server reach the engine"


def check_policies() -> str:
    by_intune = {rule.strip() for rules in _values(*_INTUNE) for rule in rules.lower().split("|")}
    fixes = [
        fix for key, name, fix in _BLOCKS if "1" in _values(key, name) or f"{name}=1" in by_intune
    ]
    if any(app.startswith("Microsoft.Office.Desktop.Excel_") for app in _store_apps()):
        fixes.append(STORE_EXCEL)
    if fixes:
        raise UnavailableError(" ".join(fixes))
    return "no setting in the registry blocks the add-in"


def _values(key: str, name: str) -> list[str]:
    """From the user's and the computer's settings and policies."""
    values: list[str] = []
    if sys.platform == "win32":
        import winreg

        for root in (winreg.HKEY_CURRENT_USER, winreg.HKEY_LOCAL_MACHINE):
            for top in ("Software", r"Software\Policies"):
                with suppress(OSError), winreg.OpenKey(root, rf"{top}\{key}") as found:
                    values.append(str(winreg.QueryValueEx(found, name)[0]))
    return values


def _store_apps() -> list[str]:
    """The packages that this user has from the Microsoft Store."""
    apps: list[str] = []
    if sys.platform == "win32":
        import winreg

        with suppress(OSError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, _STORE_APPS) as found:
            apps = [winreg.EnumKey(found, n) for n in range(winreg.QueryInfoKey(found)[0])]
    return apps


class _Variant(ctypes.Structure):
    _fields_ = (("kind", ctypes.c_ushort * 4), ("value", ctypes.c_void_p * 2))


def ask_python(launch: Launch, procedure: str, arguments: list[Any]) -> Any:
    """Call a function of udfs.py as the VBA does. The COM server ends when this process does."""
    if sys.platform != "win32":
        raise UnavailableError("xlwings' COM server needs Windows.")
    import pythoncom
    from win32com.client import dynamic

    name = f"xlwings{8 * ctypes.sizeof(ctypes.c_void_p)}-{version('xlwings')}.dll"
    result = _Variant()
    try:
        dll = ctypes.WinDLL(str(Path(launch.dll_folder, name)))
        if dll.XLPyDLLActivateAuto(ctypes.byref(result), launch.command.encode("mbcs"), 1):
            raise OSError(ctypes.wstring_at(result.value[0]))
        server = pythoncom.ObjectFromAddress(result.value[0], pythoncom.IID_IDispatch)
        call = partial(dynamic.Dispatch(server).CallUDF, "costcast_addin.excel.udfs", procedure)
        if (reply := call(arguments)) != ("start", ""):
            return reply
        with suppress(pythoncom.com_error):
            dynamic.Dispatch("WScript.Shell").Run(launch.start_command, 0, True)
        return call(arguments)
    except (OSError, pythoncom.com_error) as failure:
        raise UnavailableError(
            f"xlwings could not start or call Python ({failure}). Run "
            f'`"{sys.executable}" -m pip install --force-reinstall xlwings pywin32`.'
        ) from None
