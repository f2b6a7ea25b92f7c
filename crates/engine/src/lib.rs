//! Evaluates networks and loss terms with their gradients, natively or on libtorch.
