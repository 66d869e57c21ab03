//! The algebra of scalars and of dense and sparse matrices.

mod closure;
mod dense;
mod product;
mod residuation;
mod scalars;
#[cfg(feature = "serde")]
mod serialization;
mod sparse;
mod values;
