"""The VBA of Costcast.xlam: the .bas files, a wrapper for each formula, and where Python is."""

import re
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from importlib.resources import files
from typing import NamedTuple

from costcast.formulas.declarations import FORMULAS
from costcast.formulas.signature import Formula
from costcast.limits import CALL_CELLS
from costcast_addin.client import DOCTOR_ADVICE
from costcast_addin.excel.ribbon import ribbon_xml
from costcast_addin.workbook import PIN_NAME

STORE_EXCEL = (
    "Excel from the Microsoft Store cannot call Python. Uninstall that Office, and install the "
    "same from your account at office.com."
)
_PIECES_A_LINE = 12  # VBA takes 1,023 characters a line, and 25 lines a statement.


class Launch(NamedTuple):
    """Windows paths: of the interpreter, and of the folder that holds xlwings' DLLs."""

    python: str
    dll_folder: str

    @property
    def command(self) -> str:
        """The DLL fills in the class id. -P keeps a workbook's folder off the import path."""
        return f'"{self.python}" -P -m costcast_addin.excel $(CLSID)'

    @property
    def start_command(self) -> str:
        """It starts the server, and ends once that answers."""
        return f'"{self.python}" -P -m costcast_addin.excel start'


def vba_modules(launch: Launch) -> dict[str, str]:
    """Each module's source by its name, in ASCII, since VBA stores it in a code page."""
    settings = {
        "PythonCommand": _literal(launch.command),
        "StartCommand": _literal(launch.start_command),
        "StoreExcel": _literal(STORE_EXCEL),
        "DoctorAdvice": _literal(DOCTOR_ADVICE),
        "DllFolder": _literal(launch.dll_folder),
        "BuildStamp": _literal(build_stamp()),
        "NameOfPin": _literal(PIN_NAME),
        "CallCells": str(CALL_CELLS),
        "FormulaNames": f"Array({', '.join(map(_literal, FORMULAS))})",
    }
    functions = [
        f"Public Function {name}() As Variant\n    {name} = {value}\nEnd Function\n"
        for name, value in settings.items()
    ]
    head = "Option Explicit\nOption Private Module\n"
    return _portable_modules() | {"CostcastSettings": "\n".join([head, *functions, _help()])}


@cache
def build_stamp() -> str:
    """Stands for all in the add-in that must match the installed Python."""
    return sha256(repr([_portable_modules(), _help(), ribbon_xml()]).encode()).hexdigest()[:12]


def _portable_modules() -> dict[str, str]:
    written = {
        file.name.removesuffix(".bas"): file.read_text("ascii")
        for file in sorted((files("costcast_addin.excel") / "vba").iterdir(), key=str)
    }
    written["CostcastWindows"] = written["CostcastWindows"].replace("{xlwings}", version("xlwings"))
    wrappers = "\n".join(["Option Explicit\n", *map(_wrapper, FORMULAS.values())])
    return written | {"CostcastFormulas": wrappers}


def _wrapper(formula: Formula) -> str:
    """A required argument that is left out still reaches the engine, which gives the reason."""
    names = [argument.name for argument in formula.arguments]
    parameters = ", ".join(f"Optional {name} As Variant" for name in names)
    return (
        f"Public Function {formula.name}({parameters}) As Variant\n"
        f'    {formula.name} = FormulaValue("{formula.name}", Array({", ".join(names)}))\n'
        "End Function\n"
    )


def _help() -> str:
    """The texts of the function wizard."""
    calls = [
        f'    Application.MacroOptions Macro:="\'" & ThisWorkbook.Name & "\'!{formula.name}", _\n'
        f'        Description:={_literal(formula.help)}, Category:="Costcast", _\n'
        "        ArgumentDescriptions:=Array( _\n"
        + ", _\n".join(f"            {_literal(each.help)}" for each in formula.arguments)
        + ")\n"
        for formula in FORMULAS.values()
    ]
    return f"Public Sub DescribeFormulas()\n{''.join(calls)}End Sub\n"


def _literal(text: str) -> str:
    pieces = []
    for plain, other in re.findall(r"([ -~]+)|(.)", text):
        units = memoryview(other.encode("utf-16-le")).cast("H")
        pieces += ['"' + plain.replace('"', '""') + '"'] if plain else [f"ChrW({n})" for n in units]
    starts = range(0, len(pieces), _PIECES_A_LINE)
    return " & _\n        ".join(" & ".join(pieces[at : at + _PIECES_A_LINE]) for at in starts)
