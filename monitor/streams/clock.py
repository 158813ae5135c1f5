"""From a sender's clock to the times that are published: its own where they can be right, and always increasing."""

from collections import Counter

from monitor.records import Span
from monitor.streams.pace import MOST_JITTER_S
from monitor.streams.packet import Packet

EARLIEST = 978307200.0  # 2001; clocks that were never set start at 1970 or 2000
FURTHEST_AHEAD_S = 366 * 86400.0  # a replay runs ahead of the wall clock
LIVE_AFTER_S = 30.0
STEP_S = 60.0
LIVE_LEAD_S = 2.0
LEAST_STEP_S = 0.001
SLEW = 0.025  # covers every error of rate that is too small to be corrected


def plausible(time: float, now: float) -> bool:
    return EARLIEST <= time <= max(now, EARLIEST) + FURTHEST_AHEAD_S


class Clock:
    def __init__(self, counters: Counter[str]) -> None:
        self._counters = counters
        self.offset_s = 0.0  # published time less the sender's
        self._last: tuple[float, float, float] | None = None  # the sender's time, its duration, when it arrived
        self._end = float("-inf")
        self._skew_s = 0.0  # the sender's clock less ours
        self._skew_since: float | None = None
        self._jumped_ahead = False
        self._last_span = (float("-inf"), float("-inf"))  # its published time, and its arrival

    def place(self, packet: Packet, follows: bool, duration_s: float) -> float:
        """The published time of a packet's first sample."""
        skew_s = packet.time + duration_s - packet.received
        earliest = self._end
        if follows and self._last:
            last_time, last_duration_s, _ = self._last
            if packet.time - last_time > last_duration_s / 2:  # not in a rush, so a slow clock may pull time back
                earliest -= SLEW * last_duration_s
        else:
            self.offset_s = self._offset_after_break(packet, skew_s, duration_s)
        if self._skew_since is None or abs(skew_s - self._skew_s) > STEP_S / 2:
            self._skew_s, self._skew_since = skew_s, packet.received
        time = max(packet.time + self.offset_s, earliest)
        self._last, self._end = (packet.time, duration_s, packet.received), time + duration_s
        return time

    def date_span(self, span: Span, stamp: float | None, arrived: float) -> float:
        """Counting an undated backlog's samples runs into the future. That lead is capped, and then given back."""
        time, (last_time, last_arrived) = span.time, self._last_span
        if stamp is None or not plausible(stamp, arrived):
            if (waited_s := arrived - last_arrived) < span.duration_s / 2:
                latest = arrived + STEP_S
            else:
                latest = max(arrived + LIVE_LEAD_S, last_time + min(waited_s, span.duration_s) / 2)
            time = max(min(time, latest), last_time + LEAST_STEP_S)
        self._last_span = time, arrived
        return time

    def _offset_after_break(self, packet: Packet, skew_s: float, duration_s: float) -> float:
        last_received = self._last[2] if self._last else packet.received
        # A sender that has kept pace with the wall clock cannot suddenly have data from the future.
        was_live = self._skew_since is not None and last_received - self._skew_since >= LIVE_AFTER_S
        if was_live and not self._jumped_ahead and skew_s > max(self._skew_s, 0) + STEP_S:
            self._jumped_ahead = True
            self._counters["clock_steps"] += 1
        self._jumped_ahead &= skew_s > STEP_S
        if not packet.stamped or self._jumped_ahead or not plausible(packet.time, packet.received):
            return max(-skew_s, self._end - packet.time)
        if packet.time >= self._end - min(MOST_JITTER_S, duration_s / 2):
            return 0.0
        # The clock went back. Go on from where the trend is, and keep the lengths of later gaps.
        still_behind = self._last and EARLIEST <= self._last[0] < packet.time < self._end - STEP_S
        if still_behind and self._end <= packet.time + self.offset_s < packet.received + FURTHEST_AHEAD_S:
            return self.offset_s
        return self._end + max(packet.received - last_received - duration_s, 0) - packet.time
