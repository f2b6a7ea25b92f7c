"""Gradient surgery in TorchJD and conflictfree, for timings and for reference values."""
