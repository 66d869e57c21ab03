//! Plausible Petri nets: tokens and densities in one net.
