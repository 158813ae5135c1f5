"""What the daemon asks of its workers. The analysis is imported there, so the daemon itself stays small."""

from monitor.diagnosis.setup import Setup
from monitor.records import Precedent, Reading, Span


def read(span: Span, setup: Setup, precedent: Precedent | None) -> Reading:
    from monitor.diagnosis.analysis import analyse

    return analyse(span, setup, precedent)


def rehearse(setup: Setup) -> float:
    """Proves the models and compiles the kernels. Returns the seconds of signal that a site model's window needs."""
    from monitor.diagnosis.analysis import warm_up
    from monitor.diagnosis.site import window_s

    warm_up(setup)
    return window_s(setup.site_model) if setup.site_model else 0.0
