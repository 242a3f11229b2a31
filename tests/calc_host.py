"""Headless LibreOffice Calc with the add-in, in a private profile that leaves the user's alone."""

import json
import os
import re
import subprocess
import sys
import textwrap
import uuid
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter

from costcast_addin.client import Client
from costcast_addin.libreoffice.installer import find_soffice
from needs import need

ALWAYS_RECALCULATE = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Calc/Formula/Load">
<prop oor:name="OOXMLRecalcMode" oor:op="fuse"><value>0</value></prop></item></oor:items>"""

CONNECT = """
import json, os, sys, time, uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException

local = uno.getComponentContext()
resolver = local.ServiceManager.createInstance("com.sun.star.bridge.UnoUrlResolver")
deadline = time.monotonic() + 60
while True:
    try:
        context = resolver.resolve(f"uno:pipe,name={sys.argv[1]};urp;StarOffice.ComponentContext")
        break
    except NoConnectException:
        if time.monotonic() > deadline:
            raise
        time.sleep(0.05)
desktop = context.getByName("/singletons/com.sun.star.frame.theDesktop")
paths = sys.argv[2:]

def load(path):
    hidden = PropertyValue(Name="Hidden", Value=True)
    return desktop.loadComponentFromURL(uno.systemPathToFileUrl(path), "_blank", 0, (hidden,))

try:
{body}
    print(json.dumps(result), flush=True)
finally:
    desktop.terminate()
os._exit(0)  # UNO's bridge can crash a Python that shuts down while the office does.
"""

# Loading a file as a component runs it in LibreOffice's Python.
RUN_INSIDE = """
loader = context.ServiceManager.createInstance("com.sun.star.loader.Python")
loader.activate("inside", "", uno.systemPathToFileUrl(paths[0]), None)
result = json.load(open(paths[0] + ".json"))
"""
INSIDE = """
import json, pathlib, traceback, uno, unohelper
context = uno.getComponentContext()
desktop = context.getByName("/singletons/com.sun.star.frame.theDesktop")
context.ServiceManager.createInstance("costcast.Menu")

def load(path):
    return desktop.loadComponentFromURL(uno.systemPathToFileUrl(path), "_blank", 0, ())

try:
    exec(pathlib.Path(__file__).with_suffix(".body").read_text("utf-8"))
    outcome = {"result": result}
except Exception:
    outcome = {"failure": traceback.format_exc()}
pathlib.Path(__file__ + ".json").write_text(json.dumps(outcome))
g_ImplementationHelper = unohelper.ImplementationHelper()
g_ImplementationHelper.addImplementation(object, "inside", ())
"""

EDITING = """
result = {{}}
for case, edits in {edits}.items():
    document = load(paths[0])
    document.enableAutomaticCalculation(False)
    for address, typed in edits.items():
        name, cells = address.split("!")
        sheet = document.Sheets[name]
        cells = sheet.getCellRangeByName(cells)
        if typed is None:
            sheet.Rows.insertByIndex(cells.RangeAddress.StartRow, 1)
        elif typed == "":
            cells.clearContents(1 + 2 + 4 + 16)
        else:
            cells.getCellByPosition(0, 0).setFormula(str(typed).lstrip("'"))
            if str(typed).startswith("'"):
                cells.getCellByPosition(0, 0).String = typed[1:]
    document.calculateAll()
    result[case] = {{
        name: document.Sheets[name].getCellRangeByName("A1:P50").getDataArray()
        for name in {sheets}
    }}
    document.close(True)
"""


class Calc:
    """`Calc(folder)` installs the add-in in a new profile; `home` is a COSTCAST_HOME.

    On Linux, `python_folder` is first on the PATH. The default is as on a desktop.
    """

    def __init__(self, folder, python_folder="/usr/bin"):
        self.soffice = need(find_soffice(), "LibreOffice is not installed")
        self.folder = Path(folder)
        path = [*[str(python_folder)] * (sys.platform == "linux"), *os.get_exec_path()]
        self.environment = {
            **os.environ,
            "PATH": os.pathsep.join(path),
            "COSTCAST_HOME": str(self.folder / "home"),
            "UserInstallation": (self.folder / "profile").as_uri(),
            "UNO_SHARED_PACKAGES_CACHE": (self.folder / "shared").as_uri(),  # Where root installs
        }
        settings = self.folder / "profile" / "user" / "registrymodifications.xcu"
        settings.parent.mkdir(parents=True)
        settings.write_text(ALWAYS_RECALCULATE)
        done = self.installer("install")
        need(not re.search("is too old|has no Python support", done.stderr), done.stderr)
        assert done.returncode == 0, done.stderr

    def installer(self, verb):
        """Run `install` or `uninstall` on this profile."""
        code = f"from costcast_addin.libreoffice.installer import {verb}; print({verb}())"
        return subprocess.run(
            [sys.executable, "-c", code], env=self.environment, capture_output=True, text=True
        )

    def recalculate(self, workbook, home):
        """Open, recalculate and save a copy as .xlsx; return its path. Stops the home's server."""
        saved = self.folder / uuid.uuid4().hex / f"{workbook.stem}.xlsx"
        command = [self.soffice, "--headless", "--convert-to", "xlsx", "--outdir", saved.parent]
        try:
            subprocess.run([*command, workbook], env=self._with(home), check=True, timeout=120)
        finally:
            Client(home, sys.executable).stop()
        return saved

    def script(self, body, home, *paths):
        """Run UNO code, which has `context`, `paths` and `load(path)`, and return its `result`."""
        pythons = [
            *self.soffice.parent.glob("python.exe"),
            *self.soffice.parent.glob("python"),
            *self.soffice.parent.glob("../Resources/python"),
            "/usr/bin/python3",
        ]
        pipe = uuid.uuid4().hex
        code = CONNECT.replace("{body}", textwrap.indent(textwrap.dedent(body), "    "))
        command = [self.soffice, "--headless", "--norestore", f"--accept=pipe,name={pipe};urp;"]
        office = subprocess.Popen(command, env=self._with(home))
        try:
            printed = subprocess.check_output([pythons[0], "-c", code, pipe, *paths], timeout=300)
            office.wait(30)
        finally:
            office.kill()
            office.wait()
            Client(home, sys.executable).stop()
        return json.loads(printed)

    def after_edits(self, workbook, home, edits, sheets):
        """For each case in `edits`, the first 50 rows of the sheets once its entries are typed.

        A case has what to type at each address, in order. None inserts a row there.
        """
        return self.script(EDITING.format(edits=edits, sheets=sheets), home, workbook)

    def script_inside(self, body, home, *paths):
        """As `script`, but in LibreOffice's own process, where the add-in's modules are at hand."""
        inner = self.folder / f"inside_{uuid.uuid4().hex}.py"
        inner.write_text(f"paths = {list(map(str, paths))!r}\n{INSIDE}", "utf-8")
        inner.with_suffix(".body").write_text(textwrap.dedent(body), "utf-8")
        outcome = self.script(RUN_INSIDE, home, inner)
        assert "result" in outcome, outcome["failure"]
        return outcome["result"]

    def _with(self, home):
        return {**self.environment, "COSTCAST_HOME": str(home)}


def write(path, cells, names=(), **options):
    """`cells` is by address; a range's address makes an array formula."""
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd", **options}) as book:
        sheet = book.add_worksheet("Bob's plan")
        for address, content in cells.items():
            (sheet.write_array_formula if ":" in address else sheet.write)(address, content)
        for name in names:
            book.define_name(*name)
    return path


def values(path):
    return openpyxl.load_workbook(path, data_only=True).active


def block(sheet, address):
    return [["" if cell.value is None else cell.value for cell in row] for row in sheet[address]]


def close_to(rows):
    return [[c if isinstance(c, str) else pytest.approx(c, rel=1e-13) for c in r] for r in rows]
