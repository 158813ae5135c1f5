"""A span's findings as sentences that an analyst can check against a spectrum."""

from monitor.bearings import Bearing
from monitor.diagnosis.general.family import NOISE_PEAK_DB, Family
from monitor.diagnosis.peaks import Peaks
from monitor.diagnosis.setup import Setup
from monitor.records import Fault

ESTIMATED = "The bearing's orders are estimated"
_ORDER_NAMES = {"outer_race": "BPFO", "inner_race": "BPFI", "rolling_element": "twice BSF", "cage": "FTF"}
MAY_BE_TONES = "They may come from tones that beat with each other, as a drive's do."
MAY_BE_HARMONIC = "They may be harmonics of the shaft, as from a rub or from vanes."
MAY_BE_BELT = "A belt can draw the same peaks as a cage."


def frequency(part: Fault, hz: float, shaft_hz: float | None) -> str:
    """Such as "BPFO (152.3 Hz, 3.07x)"."""
    if part != "unlocated" and shaft_hz:
        return f"{_ORDER_NAMES[part]} ({hz:.1f} Hz, {hz / shaft_hz:.2f}x)"
    return f"{hz:.1f} Hz ({hz / shaft_hz:.2f}x)" if shaft_hz else f"{hz:.1f} Hz"


def peaks_at(where: str, harmonics: int) -> str:
    """The subject and verb of a sentence."""
    if harmonics <= 1:
        return f"An envelope peak at {where} is"
    return f"Envelope peaks at {where} and {harmonics - 1} harmonic{'s' * (harmonics > 2)} are up to"


def band(band_hz: tuple[float, float]) -> str:
    return f"the {band_hz[0]:.0f}-{band_hz[1]:.0f} Hz band"


def estimated(bearing: Bearing) -> tuple[str, ...]:
    if not bearing.approximate:
        return ()
    fit = f", and the signal fits {bearing.elements} rolling elements" if bearing.elements else ""
    return (f"{ESTIMATED}{fit}.",)


def found(peaks: Peaks, family: Family, part: Fault, bearing: Bearing | None) -> str:
    where = frequency(part, family.hz, peaks.shaft.hz if peaks.shaft else None)
    if family.is_blurred:
        kurtosis = float(peaks.spectra.kurtosis.max())
        rhythm = f"Short runs of impacts repeat at about {where}" if bearing else "Impacts come and go"
        sharpness = f"The envelope's kurtosis is {kurtosis:.0f}, where noise has 2."
        return f"{rhythm}, too briefly to make sharp peaks. {sharpness}"
    height = f"{family.prominence_db:.0f} dB above the noise floor in {band(family.band_hz)}"
    misfit = " This fits none of the bearing's orders: check its designation and the speed."
    return f"{peaks_at(where, family.harmonics)} {height}.{misfit if bearing and part == 'unlocated' else ''}"


def sound(peaks: Peaks, strongest: Family) -> str:
    if strongest.prominence_db < NOISE_PEAK_DB:
        return "The envelope spectrum has no unexplained peak."
    where = frequency("unlocated", strongest.hz, peaks.shaft.hz if peaks.shaft else None)
    return (
        f"The envelope has peaks at {where}, {strongest.prominence_db:.0f} dB above the noise floor, "
        "of a kind that sound machines also show."
    )


def may_be(source: str) -> str:
    return f"These peaks may be the {source}. A tachometer would tell them apart."


def may_be_shaft(hz: float) -> str:
    return f"These peaks may be only the shaft's, if it turns at {60 * hz:.0f} rpm."


def caveats(peaks: Peaks, setup: Setup, named: Bearing | None) -> tuple[str, ...]:
    sentences = list(estimated(named)) if named else []
    if peaks.drift:
        change = "rose" if peaks.drift > 0 else "fell"
        sentences.append(f"The speed {change} by {abs(peaks.drift):.1%} during the measurement.")
    if not peaks.shaft:
        sentences.append(
            "The shaft speed is not known: give it, so that damage can be told from the shaft's own peaks."
        )
    elif not setup.bearings:
        sentences.append("The bearing is not known: give its designation, so that a damaged part can be named.")
    return tuple(sentences)
