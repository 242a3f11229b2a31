"""A review's findings in words. They state facts, and never what to decide."""

import numpy as np

from costcast.phrases import counted, shortened, some_of
from costcast.unitprices.review import flags
from costcast.unitprices.review.break_even import LARGEST_OVERRUN
from costcast.unitprices.review.contracts import PENNY
from costcast.unitprices.review.flags import FlagKind
from costcast.unitprices.review.letting import COMMON_CHANGE, ContractReview
from costcast_templates.review.common import whole

DEFINITIONS = (
    "A bid is mathematically unbalanced when its prices do not reflect the items' costs, and "
    "materially unbalanced when that leaves a reasonable doubt that it will cost the least in the "
    "end (23 CFR 635.102). This review finds prices to ask about. Whether a bid is unbalanced, "
    "responsive or responsible is for the agency to decide."
)
RULES = (
    "Contracts whose low bidder could change are listed first, and the others by the amount at "
    "stake or the distance outside the expected range, whichever is more.",
    "The reference price is the estimate's, or else the expected P50, or else the other bidders' "
    "median. At stake is the quantity times the distance from that price.",
    f"Penny: a price of {PENNY} or less, where such prices together have {flags.PENNY_SHARE:.0%} "
    f"of the bid or {flags.PENNY_AMOUNT:,} at stake. The other flags need a price outside the "
    f"expected range, and {flags.MATERIAL:.0%} of the bid at stake ({flags.MATERIAL_LUMP_SUM:.0%} "
    "on a lump sum that is high or very low).",
    f"Very low: at most {flags.LOW:.0%} of the reference price and {flags.LOW_OF_OTHERS:.0%} of "
    f"the other bidders' median. High: at least {flags.HIGH:g} times the reference price and "
    f"{flags.HIGH_OF_OTHERS:g} times that median. Front-loaded: the same from "
    f"{flags.FRONT_LOADED:g} times the reference price, on work that is paid early, such as "
    "mobilization, clearing or removal.",
    "Break-even: the change in one line's quantity at which another bid would cost the same as the "
    "low bid. The expected range, P10 to P90, should hold eight in ten low bids.",
)
_LARGEST_EXCESSES, _LARGEST_STAKES = 3, 3


def first_to_read(reviews: list[ContractReview]) -> list[str]:
    """The few contracts of a letting whose flags matter most."""
    said = []
    ranked = sorted(reviews, key=lambda each: -each.at_stake)
    if doubtful := [each.contract.name for each in ranked if each.decisive]:
        said.append(
            f"Read {some_of(doubtful)} first: a change of {COMMON_CHANGE:.0%} or less in a flagged "
            "line's quantity would alter the low bidder."
        )
    if largest := [each for each in ranked[:_LARGEST_STAKES] if each.at_stake]:
        listed = (
            f"{each.contract.name} ({whole(each.at_stake)}, or "
            f"{each.at_stake / each.contract.low_bid:.1%} of its low bid)"
            for each in largest
        )
        said.append(f"The most is at stake on {'; '.join(listed)}.")
    return said


def points(review: ContractReview) -> str:
    """What sets a contract apart, in a few words. Most have nothing."""
    totals, position = review.contract.totals, review.position
    found = {
        "Low bidder could change": review.decisive,
        f"{position} the range": position in ("Above", "Below"),
        "One bid": len(totals) == 1,
        "Tied": len(totals) > 1 and totals[1] == totals[0],
        "See remarks": review.contract.remarks,
    }
    return "; ".join(words for words, holds in found.items() if holds)


def on_totals(review: ContractReview) -> list[str]:
    contract = review.contract
    low, others = contract.low_bid, contract.totals[1:]
    said = f"{contract.bidders[0]} made the {'lowest' if len(others) else 'only'} bid, {low:,.2f}."
    if len(others) and others[0] == low:
        said += f" {contract.bidders[1]} bid the same."
    elif len(others):
        said += f" The second bid is {others[0] - low:,.2f} ({others[0] / low - 1:.1%}) higher."
    if estimate := contract.estimate:
        side = "above" if low > estimate else "below"
        against = f"The low bid is {abs(low / estimate - 1):.1%} {side} the estimate."
    else:
        against = "The tab has no estimate of the whole contract."
    if total := review.expected.total:
        against += (
            f" It is {str(review.position).lower()} the expected range of {whole(total[0])} to "
            f"{whole(total[2])} (P10 to P90), whose P50 is {whole(total[1])}."
        )
    return [said, against]


def on_flags(review: ContractReview) -> list[str]:
    contract = review.contract
    said = [_on_kind(review, kind) for kind in FlagKind if review.flagged(kind)[0]]
    said = said or ["None of the low bidder's prices is flagged."]
    lines = [flag.line for flag in review.flags if flag.kind is FlagKind.PENNY]
    if shared := int(contract.is_penny[lines, 1:].any(axis=1).sum()):
        said.append(f"Another bidder also asks a cent or less on {shared} of the flagged lines.")
    if pennies := int(contract.is_penny[:, 0].sum()) - len(lines):
        unflagged = counted(pennies, "unflagged line")
        said.append(f"The low bidder asks a cent or less on {unflagged}.")
    # Money that is left out of some prices is usually in others.
    excess = np.nan_to_num(review.references.excess)
    largest = [n for n in np.argsort(-excess, kind="stable")[:_LARGEST_EXCESSES] if excess[n] >= 1]
    if largest and review.flags and not review.flagged(FlagKind.HIGH, FlagKind.FRONT_LOADED)[0]:
        listed = (f"{whole(excess[n])} on {shortened(contract.labels[n])}" for n in largest)
        said.append(f"The low bid's largest amounts above the reference are {'; '.join(listed)}.")
    if np.isnan(review.references.prices).all():
        said.append("There is nothing to compare its prices with.")
    return said


def _on_kind(review: ContractReview, kind: FlagKind) -> str:
    contract, (count, stake) = review.contract, review.flagged(kind)
    said = f"The low bid has {counted(count, f'{kind.lower()} price')}"
    if not stake:
        return f"{said}."
    own = [flag for flag in review.flags if flag.kind is kind]
    worth = np.nansum([flag.reference * contract.quantities[flag.line] for flag in own])
    valued = "estimated at" if {flag.source for flag in own} == {"Estimate"} else "valued at"
    return (
        f"{said}, on {'items' if count > 1 else 'an item'} {valued} {whole(worth)}, with "
        f"{whole(stake)} at stake ({stake / contract.low_bid:.1%} of the bid)."
    )


def on_quantities(review: ContractReview) -> list[str]:
    bidders, said = review.contract.bidders, []
    if len(bidders) == 1:
        return ["With one bid, no change in quantities can alter the order."]
    if not review.break_evens:
        said.append(
            "No one line can alter the low bidder, whether its quantity falls to nothing or rises "
            f"by {LARGEST_OVERRUN:.0%}."
        )
    elif count := len(review.decisive):
        said.append(
            f"On {counted(count, 'flagged line')}, a change of {COMMON_CHANGE:.0%} or less in the "
            "quantity would alter the low bidder."
        )
    if joint := review.joint:
        said.append(
            f"If every measured quantity moved by {joint.change:.1%}, each up or down as favors "
            f"{bidders[joint.rival]}, that bid would cost the same as the low bid. Smaller changes "
            "cannot alter the low bidder."
        )
    else:
        said.append("The low bid stays lowest with any quantities from none to double the plan.")
    return said
