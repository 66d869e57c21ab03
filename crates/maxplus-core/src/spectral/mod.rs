//! Cycle ratios, cycle times, eigenvectors and critical graphs.

mod circuit;
mod classes;
mod critical;
mod digraph;
mod dyadic;
mod howard;
mod integer;
mod network;
mod normalized;
mod potential;
mod spectrum;

pub use circuit::Circuit;
pub use critical::CriticalGraph;
pub use digraph::Digraph;
pub(crate) use dyadic::Dyadic;
pub use potential::CycleTime;
pub use spectrum::Spectrum;
