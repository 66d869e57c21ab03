//! The max-plus semiring, its matrices and timed event graphs.
