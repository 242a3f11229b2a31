"""What either method hands back."""

from dataclasses import dataclass

from costcast.indices.backtest import Backtest
from costcast.indices.paper.study import Study
from costcast.indices.projection import Projection


@dataclass(frozen=True, eq=False)
class Result:
    """`shares` is each candidate's part in the projection, from 0 to 1, by name."""

    projection: Projection
    backtest: Backtest
    shares: dict[str, float]
    study: Study | None
