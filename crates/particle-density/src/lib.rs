//! Distributions, weighted particles and states of information.
