//! What can be wrong with an expression.

use std::fmt::Display;

use super::parser::{MAX_DEPTH, MAX_LENGTH};
use crate::names::UnknownName;

/// A fault in the text of an expression. It prints with the column of the fault.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("column {column}: {problem}")]
pub struct ExpressionError {
    column: usize,
    problem: Box<Problem>,
}

impl ExpressionError {
    /// Where the fault starts, in characters from 1.
    pub fn column(&self) -> usize {
        self.column
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Problem {
    #[error("expected {expected}, found {found}")]
    Expected { expected: String, found: String },
    #[error(transparent)]
    Unknown(#[from] UnknownName),
    #[error("comparisons do not chain; write `a < b and b < c`")]
    ChainedComparison,
    #[error("`{0}` reads the marking, which only a guard can do")]
    OutsideGuard(String),
    #[error("`{0}` is a variable; a guard reads it through a place, as in `mean(PLACE, {0})`")]
    BareVariable(String),
    #[error("the net has several variables; say which, as in `{0}(PLACE, VARIABLE)`")]
    WhichVariable(String),
    #[error("`probability` cannot be nested")]
    NestedProbability,
    #[error("the expression is more than {MAX_DEPTH} operations deep")]
    TooDeep,
    #[error("the expression is more than {MAX_LENGTH} characters long")]
    TooLong,
    #[error("`dt` needs the stepped clock, and this net's is continuous")]
    NoStepLength,
    #[error(
        "on the continuous clock `t` must stand alone on one side of a comparison, as in \
         `t >= 100`; any other use needs the stepped clock"
    )]
    MixedTime,
}

impl Problem {
    pub(super) fn expected(expected: &str, found: impl Display) -> Self {
        Self::Expected {
            expected: expected.to_owned(),
            found: found.to_string(),
        }
    }

    pub(super) fn at(self, column: usize) -> ExpressionError {
        ExpressionError {
            column,
            problem: Box::new(self),
        }
    }
}
