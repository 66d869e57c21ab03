//! Expressions that are affine in the variables and draws.

use nalgebra::DVector;

use super::operator::{Binary, Unary};
use super::tree::{Input, Node};

/// The value of an expression over all the particles.
#[derive(Clone, Debug)]
pub(crate) enum Form {
    /// The same for each.
    Scalar(f64),
    /// The coefficient of each column, and then the constant term.
    Affine(DVector<f64>),
}

impl Form {
    /// The column with this index, of `width`.
    pub(crate) fn column(index: usize, width: usize) -> Self {
        Self::Affine(DVector::from_fn(width + 1, |i, _| f64::from(i == index)))
    }

    /// The coefficient of each of `width` columns, and then the constant term.
    pub(crate) fn coefficients(self, width: usize) -> DVector<f64> {
        match self {
            Self::Scalar(value) => DVector::zeros(width).push(value),
            Self::Affine(coefficients) => coefficients,
        }
    }

    fn combine(op: Binary, a: Self, b: Self) -> Option<Self> {
        use Form::{Affine, Scalar};
        Some(match (op, a, b) {
            (_, Scalar(a), Scalar(b)) => Scalar(op.apply(a, b)),
            (Binary::Multiply, Scalar(c), Affine(x)) | (Binary::Multiply, Affine(x), Scalar(c)) => {
                Affine(c * x)
            }
            (Binary::Divide, Affine(x), Scalar(c)) => Affine(x / c),
            (Binary::Add, Affine(x), y) | (Binary::Add, y, Affine(x)) => {
                Affine(y.coefficients(x.len() - 1) + x)
            }
            (Binary::Subtract, a, b) => {
                let negated = Self::combine(Binary::Multiply, Scalar(-1.0), b)?;
                Self::combine(Binary::Add, a, negated)?
            }
            _ => return None,
        })
    }
}

impl Node {
    /// The form of the expression, if it is affine. `read` gives that of each input.
    pub(crate) fn form(&self, read: &impl Fn(&Input) -> Option<Form>) -> Option<Form> {
        match self {
            Self::Constant(value) => Some(Form::Scalar(*value)),
            Self::Input(input) => read(input),
            Self::Unary(op, x) => match (op, x.form(read)?) {
                (_, Form::Scalar(x)) => Some(Form::Scalar(op.apply(x))),
                (Unary::Negate, Form::Affine(x)) => Some(Form::Affine(-x)),
                _ => None,
            },
            Self::Binary(op, operands) => {
                Form::combine(*op, operands[0].form(read)?, operands[1].form(read)?)
            }
            Self::If(operands) => match operands[0].form(read)? {
                Form::Scalar(1.0) => operands[1].form(read),
                Form::Scalar(0.0) => operands[2].form(read),
                _ => None,
            },
        }
    }
}
