//! The one language of guards, dynamics and regions. The crate's front page describes it.

mod affine;
mod block;
mod error;
mod event;
mod function;
mod gap;
mod lexer;
mod operator;
mod parser;
mod program;
mod reads;
#[cfg(test)]
mod tests;
mod tree;

pub(crate) use affine::Form;
pub(crate) use block::{BLOCK, Block};
pub use error::ExpressionError;
pub(crate) use event::Event;
pub(crate) use parser::{CLOCK_NAMES, Scope, Type, parse};
pub(crate) use program::{Program, Stack};
pub(crate) use reads::Reads;
pub(crate) use tree::{Input, Node, Statistic};
