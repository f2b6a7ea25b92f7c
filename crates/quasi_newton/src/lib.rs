//! Optimizers over slices: Adam, the self-scaled Broyden family, L-BFGS.
