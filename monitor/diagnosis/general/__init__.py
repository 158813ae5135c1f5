"""Diagnosis of a machine never seen before, from its speed and its bearings' geometry."""

from monitor.diagnosis.general.assessment import assess
from monitor.diagnosis.general.limits import obstacle
from monitor.diagnosis.general.picture import EnvelopeSpectrum, envelope_spectrum

__all__ = ["EnvelopeSpectrum", "assess", "envelope_spectrum", "obstacle"]
