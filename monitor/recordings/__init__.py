"""Recordings on disk: file readers, manifests and the simulator."""
