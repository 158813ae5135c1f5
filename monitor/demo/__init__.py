"""The demonstration: an embedded broker and simulated machines around the real daemon."""
