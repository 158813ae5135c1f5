"""Span to Reading: a pure, seeded function of the samples."""
