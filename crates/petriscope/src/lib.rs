//! Model files, logs and result tables for the petriscope libraries.

mod error;
mod examples;
mod model;
mod table;

pub use error::Error;
pub use examples::Example;
pub use model::Model;
