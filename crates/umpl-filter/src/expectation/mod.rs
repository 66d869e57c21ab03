//! The paper's filters, which invert the conditional expectation of the stamps.

mod bound;
mod equations;
mod filter;
mod lone_sensor;
mod prediction;
mod random_max;
mod tuning;
mod update;

pub use bound::{MomentBound, Offset};
pub use filter::ExpectationFilter;
pub use random_max::RandomMax;
pub use tuning::tune_factors;
