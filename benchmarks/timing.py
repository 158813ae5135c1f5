"""How a call is timed."""

import time
from collections.abc import Callable


def best_seconds(run: Callable[[], object], budget_s: float = 1.0) -> float:
    """The least CPU time of one run, repeated until the budget is spent."""
    spent: list[float] = []
    while sum(spent) < budget_s:
        start = time.process_time()
        run()
        spent.append(time.process_time() - start)
    return min(spent)
