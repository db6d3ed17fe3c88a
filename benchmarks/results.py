"""Both sides of a row together: their ratio, and whether our answer is right."""

from typing import NamedTuple

from benchmarks.measurements import Measurement
from benchmarks.rows import Row
from benchmarks.suite import HEAVY_SECONDS
from wms_symbolic.batch.comparing.printed_counts import Count

LINEARISATION = "linearisation"
BISIMILAR = "bisimilar"


class Result(NamedTuple):
    """A side is None if it has not been measured. `cause` is why two counts differ, if known.

    `reach` is our own search of the model, for a row that is set beside it.
    """

    row: Row
    ours: Measurement | None
    peer: Measurement | None = None
    cause: str = ""
    reach: Measurement | None = None

    @property
    def finished(self) -> bool:
        return self.ours is not None and self.ours.status == "done"

    @property
    def difference(self) -> str:
        """Empty if our answer is that of the table and of mCRL2, as far as those have one."""
        if self.ours is None or not self.finished:
            return ""
        answer, others = self.ours.answer, []
        if not _same(answer, self.row.expected):
            others.append(f"the table has {self.row.expected}")
        if self.peer and not _same(answer, self.peer.answer, printed=True):
            others.append(f"mCRL2 has {self.peer.answer}")
        return ", ".join([f"we have {answer}", *others]) if others else ""

    @property
    def wrong(self) -> bool:
        """A difference without a known cause, or a run of ours that broke."""
        broke = self.ours is not None and self.ours.status == "failed"
        return broke or (bool(self.difference) and not self.cause)

    @property
    def ratio(self) -> float | None:
        """mCRL2's time over ours, where at least one has an answer.

        A side without an answer counts as having needed its whole time limit.
        """
        ours, peer = self.ours, self.peer
        if not (ours and peer and peer.status in ("done", "timeout")):
            return None
        if self.finished:
            return peer.seconds / ours.seconds
        return peer.seconds / ours.timeout if peer.status == "done" else None

    @property
    def searches(self) -> float | None:
        """Our time over that of `reach`. Without an answer, our whole time limit counts."""
        if not (self.ours and self.reach and self.reach.status == "done"):
            return None
        return (self.ours.seconds if self.finished else self.ours.timeout) / self.reach.seconds

    @property
    def bound(self) -> str:
        """`<` or `>` if the true ratio is below or above `ratio`."""
        return "<" if not self.finished else ">" if self.peer and self.peer.status != "done" else ""

    @property
    def heavy(self) -> bool:
        """Whether the row counts in means."""
        return (
            self.ratio is not None and self.peer is not None and self.peer.seconds >= HEAVY_SECONDS
        )

    @property
    def lost(self) -> bool:
        """Whether mCRL2 has an answer sooner, or its cut-off is too low to rule that out."""
        return self.ratio is not None and (not self.finished or self.ratio < 1)


def _same(ours: str, other: str, printed: bool = False) -> bool:
    """A count that mCRL2 has printed may be rounded; in a table, such a one has an exponent."""
    if other and ours.isdigit() and (printed or "e+" in other):
        return Count(other).order(int(ours)) == 0
    return other in ("", ours)
