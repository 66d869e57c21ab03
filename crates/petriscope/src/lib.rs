//! Estimation and reasoning for discrete event systems under uncertainty.
