//! The tests of the public API, in one binary so that they are linked once.

mod classes;
mod common;
mod cycle_time;
mod diagnosis;
mod enclosure;
mod estimators;
mod expectation_filter;
mod fit;
mod large_graphs;
mod moment_bad_data;
mod moment_filter;
mod moment_smoother;
mod particle_bad_data;
mod particle_filter;
mod random_max;
