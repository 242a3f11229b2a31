"""Writes the .oxt file: the declared formulas, and the code that LibreOffice's Python runs."""

import json
import sys
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path
from zipfile import ZipFile

from costcast import __version__
from costcast.formulas.declarations import FORMULAS
from costcast.home import home

IDENTIFIER = "costcast.calc"

# The copies get a package name of their own, since LibreOffice may share the system's Python.
_PACKAGE = "pythonpath/costcast_calc"
_COPIED = ("client.py", "libreoffice/blanks.py", "libreoffice/component.py", "libreoffice/pins.py")
_ENTRY = "from costcast_calc.libreoffice.component import g_ImplementationHelper\n"
_MANIFEST = """<?xml version="1.0" encoding="UTF-8"?>
<manifest:manifest xmlns:manifest="http://openoffice.org/2001/manifest">
  <manifest:file-entry manifest:full-path="formulas.components"
    manifest:media-type="application/vnd.sun.star.uno-components"/>
  <manifest:file-entry manifest:full-path="formulas.idl"
    manifest:media-type="application/vnd.sun.star.uno-typelibrary;type=RDB"/>
</manifest:manifest>
"""
_COMPONENTS = """<?xml version="1.0" encoding="UTF-8"?>
<components xmlns="http://openoffice.org/2010/uno-components">
  <component loader="com.sun.star.loader.Python" uri="./entry.py">
    <implementation name="costcast.Formulas">
      <service name="costcast.Formulas"/>
      <service name="com.sun.star.sheet.AddIn"/>
    </implementation>
  </component>
</components>
"""
_DESCRIPTION = f"""<?xml version="1.0" encoding="UTF-8"?>
<description xmlns="http://openoffice.org/extensions/description/2006">
  <identifier value="{IDENTIFIER}"/>
  <version value="{__version__}"/>
  <display-name><name lang="en">Costcast</name></display-name>
</description>
"""


def write_extension(path: Path) -> None:
    """Write an extension that starts its server with the Python that is running now."""
    settings = {
        "python": sys.executable,
        "home": _portable(home()),
        "formulas": {name: asdict(formula) for name, formula in FORMULAS.items()},
    }
    with ZipFile(path, "w") as archive:
        archive.writestr("META-INF/manifest.xml", _MANIFEST)
        archive.writestr("description.xml", _DESCRIPTION)
        archive.writestr("formulas.idl", _interface())
        archive.writestr("formulas.components", _COMPONENTS)
        archive.writestr("entry.py", _ENTRY)
        archive.writestr(f"{_PACKAGE}/__init__.py", "")
        archive.writestr(f"{_PACKAGE}/libreoffice/__init__.py", "")
        archive.writestr(f"{_PACKAGE}/libreoffice/settings.json", json.dumps(settings))
        for name in _COPIED:
            archive.writestr(f"{_PACKAGE}/{name}", (files("costcast_addin") / name).read_bytes())


def _portable(folder: Path) -> str:
    """With `~` for the user's folder, so that a shared install gives each user their own."""
    if folder.is_relative_to(Path.home()):
        return str("~" / folder.relative_to(Path.home()))
    return str(folder)


def _interface() -> str:
    """IDL source, which LibreOffice reads as a type library with no compiler.

    Calc fills a property-set parameter with the calling document. The other parameters are
    numbered, because IDL reserves words that an argument may be named with.
    """
    methods = [
        f"sequence< sequence< any > > {name}([in] com::sun::star::beans::XPropertySet document"
        + "".join(f", [in] any argument{place}" for place in range(len(formula.arguments)))
        + ");"
        for name, formula in FORMULAS.items()
    ]
    return "\n".join(["module costcast { interface XFormulas {", *methods, "}; };", ""])
