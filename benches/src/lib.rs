//! Benchmarks of the petriscope crates.
