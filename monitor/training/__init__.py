"""Building and judging models; the only code that needs torch."""
