//! Formulas for PDEs: parsing, differentiation and compilation.
