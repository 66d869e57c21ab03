//! The crate against closed forms, quadrature and algebraic laws.

mod algebra;
mod conjunction;
mod disjunction;
mod distributions;
mod information;
mod literal;
mod oracle;
mod particles;
mod predicates;
mod regions;
mod renewal;
