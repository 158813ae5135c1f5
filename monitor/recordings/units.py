"""Units as files spell them, in a channel's name or beside it."""

import re
import unicodedata

SECONDS_PER_UNIT = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
_SPELLINGS = {
    "g": r"g'?s?|gn",
    "mg": r"mg|milli.?gs?",
    "m/s2": r"m[/_]?s-?2|m/s/s|m/sec2|mps2|m_per_s2",
    "mm/s2": r"mm[/_]s2",
    "in/s2": r"in[/_]s2",
    "ft/s2": r"ft[/_]s2",
    "m/s": r"m/s",
    "mm/s": r"mm[/_]s",
    "in/s": r"in[/_]s|ips",
    "mm": r"mm",
    "µm": r"[uμ]m",
    "s": r"s|secs?|seconds?",
    "ms": r"ms|msec|millis|milliseconds?",
    "us": r"[uμ]s|usec|micros|microseconds?",
    "ns": r"ns|nanos|nanoseconds?",
    "V": r"v|volts?|voltage",
    "mV": r"mv",
    "Pa": r"pa",
    "counts": r"counts?|lsb|adc",
    "rpm": r"rpm|1/min|r/min",
    "Hz": r"hz",
}


def standard_unit(text: str) -> str | None:
    plain = re.sub(r"[\s^*·]", "", unicodedata.normalize("NFKC", text).lower()).replace("−", "-")
    return next((unit for unit, spelling in _SPELLINGS.items() if re.fullmatch(spelling, plain)), None)


def unit_in(name: str) -> str:
    """The unit in a name like `accel (m/s²)`, `time_ms` or `milli_g`; empty if there is none."""
    name = unicodedata.normalize("NFKC", name)
    endings = [name[match.end() :] for match in re.finditer(r"[\s_./:]", name)]
    # A channel called just `v` is as likely vibration as volts.
    whole = [] if name.lower() == "v" else [name]
    candidates = (*re.findall(r"[(\[]([^()\[\]]+)[)\]]", name), *whole, *endings)
    return next(filter(None, map(standard_unit, candidates)), "")
