"""State counts as mCRL2's tools print them.

lpsreach counts in floating point. It prints six significant digits without the zeros at their end;
with --print-exact it prints all digits of a count below 2**63, of which 53 bits mean something.
"""

import re
import sys
from decimal import Context, Decimal
from typing import NamedTuple

_NUMBER = r"(\d{1,400}(?:\.\d{1,20})?(?:e\+?\d{1,3})?|inf)(?:\[\d+\])?"
_FINAL = re.compile(
    rf"number of states = {_NUMBER} \(time"
    r"|Done with state space generation \((?:\d+ levels?, )?(\d{1,20}) states? "
)
_SO_FAR = re.compile(rf"explored +{_NUMBER} states after")
_SIGNIFICANT = 6
_EXACT_BELOW = 1 << 53
_NOISE_BITS = 51  # a sum of floats may be off in the last two of its bits


class Count(NamedTuple):
    """A printed count, which stands for a range of numbers."""

    text: str

    @property
    def exact(self) -> bool:
        return self.text.isdigit() and int(self.text) < _EXACT_BELOW

    def order(self, states: int) -> int:
        """0 if the true count could be `states`, -1 if it is smaller, and 1 if it is larger."""
        if self.text == "inf":
            return 0 if states > sys.float_info.max else 1
        printed = Decimal(self.text)
        noise = 0 if states < _EXACT_BELOW else states >> _NOISE_BITS
        low, high = Decimal(states - noise), Decimal(states + noise)
        if not self.text.isdigit():
            rounding = Context(prec=max(_SIGNIFICANT, len(printed.as_tuple().digits)))
            low, high = rounding.plus(low), rounding.plus(high)
        return (printed > high) - (printed < low)


def final_counts(log: str) -> list[Count]:
    """The result of each run of lpsreach or `lps2lts -v` in their output."""
    return [Count(symbolic or explicit) for symbolic, explicit in _FINAL.findall(log)]


def count_so_far(log: str) -> Count | None:
    """The last lower bound that `lpsreach -v` has printed."""
    return next(map(Count, reversed(_SO_FAR.findall(log))), None)
