//! Intervals, interval max-plus matrices and contractors.
