"""What each preset holds."""

import re
from collections.abc import Container, Mapping
from typing import NamedTuple

from costcast.errors import InputError, Remedy, UnavailableError, quoted
from costcast.names import suggestion


class Preset(NamedTuple):
    """`fred` has labels by FRED id, under what those series cover, and `macro` has FRED ids.

    `building` is GENESIS's code for the kind of building whose trades come too, with German CPI.
    """

    fred: Mapping[str, Mapping[str, str]]
    macro: Mapping[str, str]
    building: str | None = None

    @property
    def labels(self) -> dict[str, str]:
        return {series: label for group in self.fred.values() for series, label in group.items()}

    @property
    def covers(self) -> dict[str, str]:
        return {series: covers for covers, group in self.fred.items() for series in group}

    def only(self, ids: Container[str]) -> "Preset":
        """The preset without its other FRED price series."""
        kept = {
            covers: {series: label for series, label in group.items() if series in ids}
            for covers, group in self.fred.items()
        }
        return self._replace(fred=kept)


_US_SERIES = {
    "Contractors' prices for nonresidential work, with labour, overhead and profit": {
        "PCU23811X23811X": "Concrete contractors",
        "PCU23816X23816X": "Roofing contractors",
        "PCU23821X23821X": "Electrical contractors",
        "PCU23822X23822X": "Plumbing and HVAC contractors",
    },
    "Contractors' prices for a whole building, with labour, overhead and profit": {
        "WPU801": "New nonresidential building",
        "WPU801101": "New warehouse",
        "WPU801102": "New school",
        "WPU801103": "New office building",
        "WPU801104": "New industrial building",
        "WPU801105": "New health care building",
    },
    "Contractors' prices for work on existing buildings, with labour, overhead and profit": {
        "WPU802": "Nonresidential maintenance and repair",
    },
    "Goods and services that contractors buy, without labour, equipment, imports or profit": {
        "WPUIP231200": "Nonresidential construction inputs",
        "WPUIP231231": "Highway and street inputs",
        "WPUIP231100": "Residential construction inputs",
    },
    "Prices that firms charge for a service": {
        "WPU3012": "Truck freight",
        "WPU443": "Construction equipment rental",
        "WPU4531": "Architectural services",
        "WPU4532": "Engineering services",
    },
    "Dollars an hour for non-supervisory workers, seasonally adjusted, without benefits": {
        "CES2000000008": "Construction wages",
    },
    "Producers' prices for materials or equipment alone, without installation": {
        "WPUSI012011": "Construction materials",
        "WPU057303": "No. 2 diesel",
        "WPU058102": "Asphalt",
        "WPU062101": "Architectural coatings",
        "WPU0721": "Plastic construction products",
        "WPUSI004011": "Lumber and plywood",
        "WPU0811": "Softwood lumber",
        "WPU083": "Plywood",
        "WPU1017": "Steel mill products",
        "WPU101706": "Steel pipe and tube",
        "WPU102501": "Aluminum mill shapes",
        "WPU102502": "Copper and brass mill shapes",
        "WPU1026": "Nonferrous wire and cable",
        "WPU1073": "Sheet metal products",
        "WPU107405": "Fabricated structural metal",
        "WPU1074051": "Bar joists and rebar",
        "WPU107408": "Ornamental and architectural metal",
        "WPU1079": "Prefabricated metal buildings",
        "WPU112": "Construction machinery",
        "WPU1142": "Elevators and escalators",
        "WPU114802": "Unitary air conditioners",
        "WPU1174": "Transformers",
        "WPU1175": "Switchgear",
        "WPU1311": "Flat glass",
        "WPU1321": "Sand, gravel and crushed stone",
        "WPU1322": "Cement",
        "WPU1331": "Concrete block and brick",
        "WPU1332": "Concrete pipe",
        "WPU1333": "Ready-mix concrete",
        "WPU1334": "Precast concrete",
        "WPU1335": "Prestressed concrete",
        "WPU1342": "Brick and structural clay tile",
        "WPU134401": "Ceramic tile",
        "WPU1361": "Asphalt roofing",
        "WPU137": "Gypsum products",
        "WPU13710102": "Gypsum building materials",
        "WPU1392": "Insulation",
        "WPU1394": "Paving mixtures",
    },
}
# Producer prices are not seasonally adjusted, so neither is the CPI that deflates them.
_US_MACRO = {"cpi": "CPIAUCNS", "gdp": "GDPC1", "rate": "TB3MS"}
_GERMAN_MACRO = {"gdp": "CLVMNACSCAB1GQDE", "rate": "IR3TIB01DEM156N"}

PRESETS = {
    "us-ppi": Preset(_US_SERIES, _US_MACRO),
    "de-office": Preset({}, _GERMAN_MACRO, "BPNG1"),
    "de-residential": Preset({}, _GERMAN_MACRO, "BPNBK"),
    "de-industrial": Preset({}, _GERMAN_MACRO, "BPNG2"),
    "fred": Preset({}, _US_MACRO),
}


def preset_name(typed: str) -> str:
    if (name := typed.strip().lower()) not in PRESETS:
        raise UnavailableError(
            f"No preset is named {quoted(typed)}.{suggestion(typed, PRESETS)} The presets are "
            f"{', '.join(PRESETS)}."
        )
    return name


def fred_id(typed: str) -> str:
    if not re.fullmatch(r"[A-Z0-9_]{1,50}", series := typed.strip().upper()):
        raise InputError(
            f"{quoted(typed)} is no FRED id. Give the letters and digits that follow a series' "
            "title on FRED, such as WPU1081.",
            Remedy("Repeat --series for each.", "Put a space between two ids."),
        )
    return series
