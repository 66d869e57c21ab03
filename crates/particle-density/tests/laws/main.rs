//! The crate against closed forms, quadrature and algebraic laws.

mod algebra;
mod atoms_and_opinions;
mod clouds;
mod compound;
mod conjunction;
mod disjunction;
mod distributions;
mod far_tails;
mod information;
mod kernel_density;
mod limits;
mod literal;
mod many_parts;
mod oracle;
mod particles;
mod predicates;
mod regions;
mod renewal;
mod resampling;
#[cfg(feature = "serde")]
mod serial;
mod testimony;
mod updates;
