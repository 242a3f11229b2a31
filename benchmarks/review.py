"""How often the bid review flags real low bids, judged by a model of earlier lettings only."""

import numpy as np
import pandas as pd

import costcast
from bench import DATA, require_data
from costcast.errors import InputError
from costcast.unitprices.predictor import UnitPricePredictor
from costcast.unitprices.review.contracts import contract_of
from costcast.unitprices.review.flags import FlagKind
from costcast.unitprices.review.letting import review_contract
from costcast.unitprices.schedule_reader import ScheduleReader

# By state: the history's first day, and the first day of the lettings that are reviewed.
SPANS = {"michigan": ("2021", "2024"), "colorado": ("2015", "2020")}


def findings(bids: pd.DataFrame, predictor: UnitPricePredictor | None) -> pd.DataFrame:
    """A row for each contract that can be read whole."""
    found, reader = [], predictor and ScheduleReader(predictor)
    for _, rows in bids.groupby(["contract", "letting_date"]):
        try:
            review = review_contract(contract_of(rows), reader)
        except InputError:
            continue
        row = {"lines": len(review.contract.lines), "flags": len(review.flags)}
        row |= {kind.value: review.flagged(kind)[0] for kind in FlagKind}
        inside = np.nan if review.position is None else review.position == "Inside"
        found.append(row | {"could change": len(review.decisive), "inside": float(inside)})
        found[-1] |= {"day": review.contract.day, "at stake": review.at_stake}
    return pd.DataFrame(found)


def report(label: str, found: pd.DataFrame) -> None:
    counts = found.drop(columns=["lines", "inside", "day", "at stake"])
    shares = ", ".join(f"{name} {share:.1%}" for name, share in (counts > 0).mean().items())
    inside = found["inside"].dropna()
    ranges = f" Inside the range: {inside.mean():.1%} of {len(inside):,}." * bool(len(inside))
    stakes = found.sort_values("at stake").groupby("day")["at stake"]
    largest = stakes.tail(3).sum() / found["at stake"].sum()
    print(
        f"{label}: {len(found):,} low bids, {found['lines'].sum():,} lines, "
        f"{found['flags'].sum() / found['lines'].sum():.2%} of lines flagged. "
        f"Low bids with {shares}; three or more flags {(found['flags'] >= 3).mean():.1%}.{ranges} "
        f"Each letting's three largest stakes are {largest:.0%} of all that is at stake."
    )


def main() -> None:
    require_data()
    for state, (first, cut) in SPANS.items():
        bids = pd.read_parquet(DATA / f"items/{state}.parquet")
        bids = bids.rename(columns={"engineers_unit_price": "own_price"})
        past = bids[(bids["letting_date"] >= first) & (bids["letting_date"] < cut)]
        later, predictor = (
            bids[bids["letting_date"] >= cut],
            costcast.fit_unit_prices(past).predictor,
        )
        count = later.groupby(["contract", "letting_date"]).ngroups
        print(f"{state}: {count:,} contracts in {later['letting_date'].nunique()} lettings")
        for history, judge in (("history", predictor), ("no history", None)):
            report(f"  {history}, estimate", findings(later, judge))
            report(f"  {history}, no estimate", findings(later.drop(columns="own_price"), judge))


if __name__ == "__main__":
    main()
