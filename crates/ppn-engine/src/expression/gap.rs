//! How far a condition is from holding.

use super::operator::{Binary, Unary};
use super::tree::Node;

impl Node {
    /// For a condition made of inequalities, a number that is positive while it does not hold.
    pub(crate) fn gap(&self) -> Option<Self> {
        let (op, [a, b]) = match self {
            Self::Unary(Unary::Not, x) => return Some(Self::unary(Unary::Negate, x.gap()?)),
            Self::Binary(op, operands) => (op, &**operands),
            _ => return None,
        };
        let minus = |a: &Self, b: &Self| Self::binary(Binary::Subtract, a.clone(), b.clone());
        match op {
            Binary::Less | Binary::LessOrEqual => Some(minus(a, b)),
            Binary::Greater | Binary::GreaterOrEqual => Some(minus(b, a)),
            Binary::And => Some(Self::binary(Binary::Max, a.gap()?, b.gap()?)),
            Binary::Or => Some(Self::binary(Binary::Min, a.gap()?, b.gap()?)),
            _ => None,
        }
    }

    /// Whether a condition is one comparison, or the negation of one.
    pub(crate) fn is_comparison(&self) -> bool {
        match self {
            Self::Unary(Unary::Not, x) => x.is_comparison(),
            Self::Binary(op, _) => !matches!(op, Binary::And | Binary::Or),
            _ => false,
        }
    }
}
