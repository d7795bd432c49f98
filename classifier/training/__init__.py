"""Data sets, sampling, training loops, calibration and evaluation."""
