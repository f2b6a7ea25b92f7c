//! Trains domain-decomposed physics-informed networks on a problem.
