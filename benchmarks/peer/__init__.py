"""The paper's benchmarks in jitted JAX and in eager PyTorch: what Seamline is timed against."""
