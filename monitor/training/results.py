"""What training and evaluation found, as plain values for the terminal, JSON, cards and reports."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from monitor.training.recipe import Curve


@dataclass(frozen=True)
class Confusion:
    true: tuple[str, ...]
    said: tuple[str, ...]
    counts: tuple[tuple[int, ...], ...]  # a row for each true class

    @classmethod
    def of(cls, pairs: Iterable[tuple[str, str]], said: Sequence[str]) -> "Confusion":
        counts = Counter(pairs)
        seen = dict.fromkeys(true for true, _ in counts)
        true = (*(name for name in said if name in seen), *(name for name in seen if name not in said))
        return cls(true, tuple(said), tuple(tuple(counts[row, column] for column in said) for row in true))


@dataclass(frozen=True)
class WindowScores:
    """The network alone: its likeliest class for each window, with no abstention."""

    count: int
    accuracy: float | None  # over the windows whose class the model has
    calibration_error: float | None
    part_accuracy: float | None  # over the windows whose damaged part is given
    confusion: Confusion


@dataclass(frozen=True)
class ReadingScores:
    """Verdicts as the daemon would give them, judged by the damaged part."""

    count: int
    right: int
    unlocated: int  # damage found, but not named
    wrong: int
    unknown: int
    false_alarms: int  # a fault for a healthy machine
    false_healthy: int
    confusion: Confusion


@dataclass(frozen=True)
class RecordingResult:
    path: str
    label: str
    verdicts: Mapping[str, int]  # readings of each class
    trained_on: bool


@dataclass(frozen=True)
class Evaluation:
    windows: WindowScores | None  # a model that takes whole spans has none
    readings: ReadingScores
    recordings: tuple[RecordingResult, ...]


@dataclass(frozen=True)
class ClassSummary:
    name: str
    fault: str
    recordings: int
    training: int  # windows
    validation: int
    test: int


@dataclass(frozen=True)
class Training:
    model: str
    card: str
    pipeline: str
    layers: tuple[int, ...]
    rate: float
    window: int
    settings: Mapping[str, Any]
    classes: tuple[ClassSummary, ...]
    curves: tuple[Curve, ...]
    test: Evaluation  # of the model that was written, on the ends of its recordings
    new_recordings: Evaluation | None  # of a twin, on whole recordings kept from it
    notes: tuple[str, ...]
