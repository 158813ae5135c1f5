"""A stream's real sample rate, from its timestamps or, without them, from when its messages arrive."""

import math

from monitor.streams.pace import FASTEST_RATIO, SLOWEST_RATIO
from monitor.streams.packet import Packet

WRONG = 0.02  # a smaller error is within a bearing's slip
RESTART_S = 600.0
ARRIVALS_NOTICE_S, ARRIVALS_TRUST_S = 10.0, 60.0
ARRIVALS_RANGE = 0.15  # beyond it, lost messages or a replay are likelier than a poor oscillator


class RateMeter:
    """Fits a line to the time gained against the seconds counted, over gap-free packets."""

    def __init__(self) -> None:
        self.stated = 0.0
        self.measured: float | None = None  # only when it is surely not the stated rate
        self.trusted = False
        self._restart(0.0)

    def _restart(self, time: float) -> None:
        self._start, self._counted_s, self._count, self._whole = time, 0.0, 0, True
        self._mean_x = self._mean_y = self._xx = self._xy = self._yy = 0.0

    def add(self, packet: Packet, follows: bool) -> float:
        """The rate to analyse this packet at."""
        if abs(packet.rate - self.stated) > 0.01 * packet.rate:
            self.stated, self.measured, self.trusted, follows = packet.rate, None, False, False
        if not follows or self._counted_s > RESTART_S:
            self._restart(packet.time)
        elapsed_s = packet.time - self._start
        x, y = self._counted_s, elapsed_s - self._counted_s
        self._count += 1
        dx, dy = x - self._mean_x, y - self._mean_y
        self._mean_x += dx / self._count
        self._mean_y += dy / self._count
        self._xx += dx * (x - self._mean_x)
        self._xy += dx * (y - self._mean_y)
        self._yy += dy * (y - self._mean_y)
        self._whole &= packet.time.is_integer()
        self._counted_s += packet.duration_s
        if self._count >= (3 if packet.stamped else 5) and x >= 1 and (packet.stamped or elapsed_s > ARRIVALS_NOTICE_S):
            self._judge(x, packet.stamped)
        return self.measured if self.measured and self.trusted else packet.rate

    def _judge(self, counted_s: float, stamped: bool) -> None:
        error = self._xy / self._xx
        scatter_s = math.sqrt(max(self._yy - error * self._xy, 0) / (self._count - 2))
        # Judged against the whole drift, so that one step of the clock does not pass for a rate.
        # A few points can lie on a line by chance.
        doubt = ((10 if self._count >= 8 else 1000) * scatter_s + (1 / 3 if self._whole else 0)) / counted_s
        if abs(error) + doubt < WRONG:
            self.measured, self.trusted = None, False
        elif (
            abs(error) >= WRONG
            and doubt < abs(error) / 3
            and FASTEST_RATIO < 1 + error < (SLOWEST_RATIO if stamped else 1e3)
        ):
            measured = self.stated / (1 + error)
            if self.measured is None or abs(measured - self.measured) > max(doubt / 3, 5e-4) * measured:
                self.measured = round(measured, 1)
            self.trusted = stamped or (abs(error) < ARRIVALS_RANGE and (self.trusted or counted_s >= ARRIVALS_TRUST_S))

    def note(self) -> str | None:
        if self.measured is None:
            return None
        rates = f"{self.measured:.0f} Hz, not the stated {self.stated:.0f} Hz"
        if self.trusted:
            return f"The real sample rate is {rates}; the real one is used."
        return f"Samples arrive at {rates}: messages are being lost, or the rate is wrong."
