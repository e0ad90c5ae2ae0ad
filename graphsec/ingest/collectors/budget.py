"""The limits on the number and the cost of one call's requests. A mill is 0.001 US dollars."""

import math
from dataclasses import dataclass

MILLS_PER_DOLLAR = 1000


class BudgetExceededError(Exception):
    """The next request would exceed the limit of the option `option_name`."""

    def __init__(self, option_name: str) -> None:
        super().__init__(option_name)
        self.option_name = option_name


@dataclass
class Budget:
    """The limits of one call, and its usage so far."""

    max_requests: int
    max_mills: int = 0
    request_count: int = 0
    spent_mills: int = 0

    @property
    def remaining_mills(self) -> int:
        return self.max_mills - self.spent_mills

    def check_request(self, max_cost_mills: int) -> None:
        """Raise a `BudgetExceededError` if one more request could exceed either limit."""
        if self.request_count >= self.max_requests:
            raise BudgetExceededError("requests")
        if max_cost_mills > self.remaining_mills:
            raise BudgetExceededError("budget")

    def charge_request(self, max_cost_mills: int) -> None:
        """Count one request at its maximum cost. `refund_mills` corrects that afterwards."""
        self.request_count += 1
        self.spent_mills += max_cost_mills

    def refund_mills(self, mills: int) -> None:
        self.spent_mills -= mills


def convert_to_mills(dollars: float) -> int:
    """Return `dollars` in mills, rounded down after removing floating-point error."""
    return math.floor(round(dollars * MILLS_PER_DOLLAR, 6))
