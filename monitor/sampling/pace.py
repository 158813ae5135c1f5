"""How far a sender's timestamps stray from its sample count, learnt from the stream itself."""

from collections import deque
from collections.abc import Sequence
from itertools import pairwise
from statistics import median_low

from monitor.sampling.packet import Packet

MOST_JITTER_S = 1.5  # a timestamp further back than this is a step of the clock
LEAST_TOLERANCE_S = 0.0015  # for times rounded to milliseconds
SLOWEST_RATIO = 1.5  # beyond it, missing messages explain the timestamps better than a slower rate
FASTEST_RATIO = 0.2  # below it, the timestamps tell when messages were sent, not when samples were taken
REMEMBERED, FEW = 32, 8

Step = tuple[float, float, bool]  # seconds by the timestamps, seconds by the samples, whether the time is whole


def _step(before: Packet, after: Packet) -> Step:
    return after.time - before.time, before.duration_s, after.time.is_integer()


class SenderPace:
    def __init__(self) -> None:
        self._steps: deque[Step] = deque(maxlen=REMEMBERED)
        self._unreviewed = self._judged_by = 0
        self.jitter_s = 0.0
        self.shows_order = True  # false once jitter can put one message's time after the next one's
        self.ratio = 1.0  # seconds by the timestamps for one second of samples, where that is steady

    def advance_s(self, packet: Packet) -> float:
        """How much later the next packet's time should be."""
        return packet.duration_s * (self.ratio if FASTEST_RATIO < self.ratio < SLOWEST_RATIO else 1)

    def tolerance_s(self, packet: Packet) -> float:
        return max(LEAST_TOLERANCE_S, 0.02 * packet.duration_s, self.jitter_s)

    def follows(self, before: Packet, after: Packet) -> bool:
        advance_s, tolerance_s = self.advance_s(before), self.tolerance_s(before)
        least_s = advance_s if self.ratio > FASTEST_RATIO else 0.0
        return least_s - tolerance_s <= after.time - before.time <= advance_s + tolerance_s and after.matches(before)

    def smoothed(self, packet: Packet, counted: float) -> float:
        """The time that counting samples gives a packet, as far as its stamp allows."""
        ratio = self.ratio if self._judged_by >= 4 or not self._steps else self._steps[-1][0] / self._steps[-1][1]
        tells_time = ratio > FASTEST_RATIO
        latest = packet.time + self.jitter_s if tells_time else counted
        return max(min(counted, latest), packet.time - self.jitter_s)

    def learn(self, before: Packet, after: Packet) -> None:
        self._steps.append(_step(before, after))
        self._unreviewed += 1
        if self._unreviewed >= REMEMBERED or self._judged_by < len(self._steps) <= FEW:
            self.review(())

    def review(self, ahead: Sequence[Packet]) -> None:
        """Judges anew, by the past and by packets that are still held."""
        self._unreviewed = 0
        steps = [*self._steps, *(_step(*pair) for pair in pairwise(ahead[: 2 * REMEMBERED]))]
        self._judged_by = len(steps)
        if not steps:
            return
        ratios = [stamped_s / counted_s for stamped_s, counted_s, _ in steps]
        usual = median_low(ratios)
        alike = sum(abs(ratio - usual) < 0.05 * max(usual, 1) for ratio in ratios)
        whole_seconds = all(whole for *_, whole in steps) and any(0 <= s < c - 1e-3 for s, c, _ in steps)
        self.ratio = usual if len(steps) >= 4 and alike > 0.7 * len(steps) and (usual or not whole_seconds) else 1.0
        expected = self.ratio if self.ratio < SLOWEST_RATIO else 1.0
        errors = [stamped_s - expected * counted_s for stamped_s, counted_s, _ in steps]
        # Lost messages only ever make timestamps late. Early ones are jitter, which is as large both ways.
        early_s = max((-error for error in errors if -MOST_JITTER_S < error < 0), default=0.0)
        typical_s = median_low(map(abs, errors))
        young = len(steps) < FEW and typical_s > 1e-4
        message_s = median_low(counted_s for _, counted_s, _ in steps)
        scatter_s = min(0.45 * message_s, 0.5, 0.5 if young else 8 * typical_s)
        self.jitter_s = max(1.25 * early_s, scatter_s, 1.0 if whole_seconds else 0.0)
        self.shows_order = max(early_s, 3.5 * typical_s) <= 0.42 * message_s and not whole_seconds
