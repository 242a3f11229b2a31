"""What `costcast doctor` checks for Excel. Each check gives its finding, or raises with the fix."""

import sys
from contextlib import suppress
from zipfile import BadZipFile

from pyopenvba.exceptions import PyOpenVBAError

from costcast.errors import UnavailableError
from costcast_addin.excel.installer import addin_path, find_launch
from costcast_addin.excel.modules import build_stamp
from costcast_addin.excel.probe import ask_python
from costcast_addin.excel.xlam import is_current

_OFFICE = r"Microsoft\Office\16.0"
_DEFENDER = r"Microsoft\Windows Defender\Windows Defender Exploit Guard\ASR\Rules"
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
    raise UnavailableError(f"{path} {state}. Close Excel and run `costcast install`.")


def check_link() -> str:
    state, detail, *_ = ask_python(find_launch(), "calculate", [build_stamp(), "", "", False, ()])
    if state == "down":
        raise UnavailableError(detail)
    return "xlwings' DLL and COM server reach the engine"


def check_policies() -> str:
    if fixes := [fix for key, name, fix in _BLOCKS if _is_set(key, name)]:
        raise UnavailableError(" ".join(fixes))
    return "no setting in the registry blocks the add-in"


def _is_set(key: str, name: str) -> bool:
    if sys.platform != "win32":
        return False
    import winreg

    for root in (winreg.HKEY_CURRENT_USER, winreg.HKEY_LOCAL_MACHINE):
        for top in ("Software", r"Software\Policies"):
            with suppress(OSError), winreg.OpenKey(root, rf"{top}\{key}") as found:
                if str(winreg.QueryValueEx(found, name)[0]) == "1":
                    return True
    return False
