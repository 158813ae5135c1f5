"""Files, manifests and the simulator."""
