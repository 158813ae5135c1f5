"""What one sensor's envelope spectra were while it was sound, and what they have been lately."""

from dataclasses import dataclass

import msgspec
import numpy as np
from numpy.typing import NDArray

from monitor.dsp.jit import jit
from monitor.dsp.order_axis import ORDERS, WIDTHS
from monitor.records import OrderSpectra

Rows = NDArray[np.float32]

AVERAGED_READINGS = (5, 30)
_WANDER, _UNCONFIRMED_WANDER = 0.006, 0.025  # of a peak's order from one reading to the next, as a share
_TALL = 7.0  # times the noise floor: noise is this high at one point in a thousand
_NEW_PEAK = 0.1  # of the noise floor: less is not counted, however long it is averaged
_DOUBT = 1.5  # standard errors of the baseline
_QUIETER = 1.4  # the noise floor falls this far by chance
_UNSTEADINESS = 0.1  # of a steady peak's power, from one reading to the next
_LARGEST_STEP = 1.15  # that a peak may take once the baseline's time is over
_HANN_BINS = 1.5


@dataclass
class _Usual:
    readings: int
    unconfirmed: int  # of them, those at a speed that the vibration did not confirm
    envelope: Rows
    log_noise: Rows
    correction: float = 0.0  # their mean of that which the vibration made to the stated speed


@dataclass(frozen=True, eq=False)
class Comparison:
    """One reading's spectra beside the baseline's. All are power over the noise floor."""

    spectra: OrderSpectra
    usual: Rows
    allowed: Rows  # the most that a sound machine is expected to show
    looks: Rows  # the independent values that a point of one reading is worth: the shape of its gamma distribution
    noise_ratio: float  # of the first band's power to the baseline's


class SpectralMemory:
    def __init__(self, saved: bytes | None = None) -> None:
        self._usual: dict[str, _Usual] = {}  # by speed range and sample rate
        self.excess: Rows | None = None  # over the baseline, for each of AVERAGED_READINGS
        self.averaged = 0
        self.changes = 0  # since it was made
        if saved:
            usual, excess, self.averaged = msgspec.msgpack.decode(saved)
            for key, (readings, unconfirmed, envelope, log_noise, mean) in usual.items():
                self._usual[key] = _Usual(readings, unconfirmed, _rows(envelope), _rows(log_noise, 1).ravel(), mean)
            self.excess = _rows(excess).reshape(len(AVERAGED_READINGS), -1, len(ORDERS)) if excess else None

    def saved(self) -> bytes:
        usual = {
            key: (own.readings, own.unconfirmed, own.envelope.tobytes(), own.log_noise.tobytes(), own.correction)
            for key, own in self._usual.items()
        }
        return msgspec.msgpack.encode((usual, b"" if self.excess is None else self.excess.tobytes(), self.averaged))

    def readings(self, key: str) -> int:
        return self._usual[key].readings if key in self._usual else 0

    def learn(self, key: str, spectra: OrderSpectra, *, freely: bool) -> None:
        """Unless it learns `freely`, a reading evens out the noise but cannot lift a peak by much."""
        blank = np.ones_like(spectra.envelope), np.zeros_like(spectra.noise_g2)
        own = self._usual.setdefault(key, _Usual(0, 0, *blank))
        self.changes += 1
        own.readings += 1
        own.unconfirmed += not spectra.speed_is_sure
        own.correction += (_correction(spectra) - own.correction) / own.readings
        _blend(own.envelope, spectra.envelope, _reach(_WANDER), 1 / own.readings, freely or own.readings <= 2)
        own.log_noise += (np.log(spectra.noise_g2 + np.float32(1e-37)) - own.log_noise) / own.readings

    def compare(self, key: str, spectra: OrderSpectra, tolerated: float) -> Comparison | None:
        """None until two readings are learnt. A sound bearing's own peaks may grow to `tolerated` times their power."""
        if (own := self._usual.get(key)) is None or own.readings < 2:
            return None
        sure = spectra.speed_is_sure and own.unconfirmed <= own.readings / 5
        # An unusual speed that was found in the signal may be a neighbour's, which would move every peak.
        sure &= spectra.measured or abs(_correction(spectra) - own.correction) < 2 * _WANDER
        noise_ratios = spectra.noise_g2 / np.exp(own.log_noise) + np.float32(1e-12)
        # Fresh grease lowers the noise floor, and peaks that were always there then stand higher above it.
        uncovered = np.maximum(1 / (_QUIETER * noise_ratios), 1) ** 2
        cells = (np.maximum(WIDTHS * spectra.turns / _HANN_BINS, 1) * (1 + spectra.axes) / 2).astype(np.float32)
        reach = _reach(_WANDER if sure else _UNCONFIRMED_WANDER)
        usual, allowed, looks = _limits(own.envelope, own.readings, cells, reach, tolerated, uncovered)
        return Comparison(spectra, usual, allowed, looks, float(noise_ratios[0]))

    def average(self, comparison: Comparison) -> None:
        if self.excess is None:
            self.excess = np.zeros((len(AVERAGED_READINGS), *comparison.usual.shape), np.float32)
        self.averaged += 1
        self.changes += 1
        excess = comparison.spectra.envelope - comparison.usual
        for average, readings in zip(self.excess, AVERAGED_READINGS, strict=True):
            average += (excess - average) * np.float32(1 / min(self.averaged, readings))

    def forget_averages(self) -> None:
        self.excess, self.averaged, self.changes = None, 0, self.changes + 1

    def keep_only(self, keys: set[str]) -> None:
        self._usual = {key: own for key, own in self._usual.items() if key in keys}

    def rescale(self, ratio: float) -> None:
        for own in self._usual.values():
            own.log_noise += np.float32(2 * np.log(ratio))


def _correction(spectra: OrderSpectra) -> float:
    return spectra.shaft_hz / spectra.stated_hz - 1 if spectra.stated_hz else 0.0


def _rows(data: bytes, points: int = len(ORDERS)) -> Rows:
    return np.frombuffer(data, np.float32).reshape(-1, points).copy()


_REACHES = {share: np.ceil(share * ORDERS / WIDTHS).astype(np.int64) for share in (_WANDER, _UNCONFIRMED_WANDER)}
_reach = _REACHES.__getitem__


@jit(fastmath=True)
def _blend(usual: Rows, envelope: Rows, reach: NDArray[np.int64], share: float, freely: bool) -> None:
    """Tall peaks are widened first, so that one that wanders is remembered at its full height."""
    for row in range(len(usual)):
        values, mean = envelope[row], usual[row]
        widened = values.copy()
        for point in range(len(values)):
            if values[point] > _TALL:
                for near in range(max(point - reach[point], 0), min(point + reach[point] + 1, len(values))):
                    widened[near] = max(widened[near], values[point])
        for point in range(len(values)):
            value = widened[point] if freely else min(widened[point], _LARGEST_STEP * mean[point] + 4)
            mean[point] += np.float32(share) * (value - mean[point])


@jit(fastmath=True)
def _limits(
    mean: Rows, readings: int, cells: Rows, reach: NDArray[np.int64], tolerated: float, uncovered: Rows
) -> tuple[Rows, Rows, Rows]:
    """The usual and the allowed power, and the looks. The margin for the baseline's own noise narrows as it learns."""
    usual, allowed, looks = np.ones_like(mean), np.empty_like(mean), np.empty_like(mean)
    doubt = np.float32(_DOUBT) / np.sqrt(np.float32(readings) * cells)
    one, youth = np.float32(1), np.float32(1 + 1 / readings)
    for row in range(len(mean)):
        peaks, highest = np.zeros(mean.shape[1], np.float32), usual[row]
        for point in range(len(peaks)):
            peak = mean[row, point] - one - doubt[point]
            if peak > 0:
                highest[point] = mean[row, point]
                for near in range(max(point - reach[point], 0), min(point + reach[point] + 1, len(peaks))):
                    peaks[near] = max(peaks[near], peak)
        for point in range(len(peaks)):
            peak = peaks[point]
            grown = max(np.float32(tolerated) * peak + doubt[point], peak + 2 * doubt[point] * np.sqrt(2 * peak))
            limit = one + (np.float32(_NEW_PEAK) + grown) * uncovered[row]
            allowed[row, point] = limit
            scatter = (2 * limit - one) / (limit * limit * cells[point]) + np.float32(_UNSTEADINESS**2)
            looks[row, point] = one / (scatter * youth)
    return usual, allowed, looks
