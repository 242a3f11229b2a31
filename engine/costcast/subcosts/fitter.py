"""A stored history of costs by trade, passed to `fit_subcosts` at a Refresh."""

from typing import Any

import pandas as pd

from costcast.errors import InputError, quoted
from costcast.names import plain, suggestion
from costcast.places import Places
from costcast.projects.model import ProjectModel
from costcast.subcosts.fit import fit_subcosts
from costcast.workspace.fitters import HistoryFitter

# An attribute names the place if this share of the projects have a factor for its value.
_LEAST_PLACED = 0.6


class SubcostFitter(HistoryFitter):
    def fit_table(
        self, table: pd.DataFrame, long_run_rate: float, **shared: Any
    ) -> ProjectModel[Any]:
        return fit_subcosts(
            table,
            costs=list(self.data.amounts),
            size=self.data.size_name,
            long_run_rate=long_run_rate,
            place=self._place(),
            location_factors=self.location_factors,
            **shared,
        )

    def _place(self) -> str | None:
        """The attribute that the settings name, or else the one whose values have factors."""
        attributes, named = self.data.attributes, plain(self.choices.place or "")
        if named and named != "none":
            if found := [name for name in attributes if plain(name) == named]:
                return found[0]
            raise InputError(
                f"The settings name the place column {quoted(self.choices.place)}, which the "
                f"history lacks.{suggestion(named, attributes)} Correct the name."
            )
        places, shares = Places({} if named else self.location_factors), {}
        for name, values in attributes.items():
            if texts := [each for each in values if isinstance(each, str)]:
                shares[name] = sum(bool(places.match(each)) for each in texts) / len(values)
        best = max(shares, key=shares.__getitem__, default=None)
        return best if best and shares[best] >= _LEAST_PLACED else None
