//! Cycle ratios and spectra, against enumeration, Karp's formula and the laws that define them.

mod graphs;
mod large;
mod matrices;
mod oracle;
