//! Gradient surgery for multi-term losses: PCGrad, Norm-PCGrad, ConFIG and IMTL-G.
