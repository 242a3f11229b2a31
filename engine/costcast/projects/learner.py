"""The interface between a method and the code that tests, calibrates and stores it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from costcast.arrays import Array
from costcast.projects.attributes import Attribute
from costcast.projects.encoding import Encoder, Features
from costcast.projects.models.ensemble import PointModel


@dataclass(frozen=True)
class Subject:
    """What sets lump sums, sub-costs and bid ratios apart.

    rule: the name of the rule that takes the median of value over size.
    persistence: for how many years the history's trend carries on; 0 for a level that reverts.
    drift: the variance of the log price level that a year adds.
    is_ratio: whether the answer is value over size, and not the value.
    follows_index: whether the index or steady rate alone moves the answer beyond the history.
    rule_projects: the length of history at which the rules start with half of the weight.
    may_be_capped: whether an owner may limit the value to a share of the size.
    """

    rule: str
    persistence: float
    drift: float
    is_ratio: bool = False
    follows_index: bool = False
    rule_projects: int = 10
    may_be_capped: bool = False


@dataclass(frozen=True)
class TrainingSample:
    """Training rows, oldest first. target: (n, 1 + trades), as `PointModel` returns it.

    `features.rows` holds the raw sizes, dates and values, for a method with its own encoding.
    outlier_weights: (n,), a weight of 1, or less for a likely outlier.
    sibling_shares: (n,), one over the number of rows in each row's family of siblings.
    """

    subject: Subject
    attributes: tuple[Attribute, ...]
    encoder: Encoder
    features: Features
    target: Array
    outlier_weights: Array
    sibling_shares: Array | float = 1.0

    @property
    def weights(self) -> Array:
        """(n,): how much each row counts."""
        return self.outlier_weights * self.sibling_shares


# Fits a method's candidates, always under the same names. It is called once for each back-test
# block and once for the whole history, perhaps in another process. One candidate is used as it is;
# several are weighted by the back-test, whose prior weights are on the first two and the rules.
Learner = Callable[[TrainingSample], Mapping[str, PointModel]]
