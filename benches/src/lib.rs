//! Benchmarks of the petriscope crates, and the plain algorithms that they are measured against.

pub mod literal;

/// The README's examples run here, since this package depends on every crate and is not published.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;
