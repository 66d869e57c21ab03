//! Expressions that are affine in the variables and draws.

use nalgebra::DVector;

use super::operator::{Binary, Unary};
use super::tree::{Input, Node};

impl Node {
    /// The coefficient of each of `width` columns and then the constant term, if the expression is
    /// affine in the columns. `read` supplies every other input.
    pub(crate) fn affine(
        &self,
        width: usize,
        read: &impl Fn(&Input) -> f64,
    ) -> Option<DVector<f64>> {
        let term =
            |index, value| DVector::from_fn(width + 1, |i, _| if i == index { value } else { 0.0 });
        let scalar = |node: &Self| {
            let value = || node.value(&mut |input| Ok::<_, ()>(read(input))).ok();
            node.is_scalar().then(value).flatten()
        };
        if let Some(value) = scalar(self) {
            return Some(term(width, value));
        }
        let form = |node: &Self| node.affine(width, read);
        match self {
            Self::Input(Input::Column(index)) => Some(term(*index, 1.0)),
            Self::Unary(Unary::Negate, x) => Some(-form(x)?),
            Self::Binary(op, operands) => match (op, &**operands) {
                (Binary::Add, [a, b]) => Some(form(a)? + form(b)?),
                (Binary::Subtract, [a, b]) => Some(form(a)? - form(b)?),
                (Binary::Multiply, [a, b]) if a.is_scalar() => Some(scalar(a)? * form(b)?),
                (Binary::Multiply, [a, b]) => Some(scalar(b)? * form(a)?),
                (Binary::Divide, [a, b]) => Some(form(a)? / scalar(b)?),
                _ => None,
            },
            Self::If(operands) => match scalar(&operands[0])? {
                1.0 => form(&operands[1]),
                0.0 => form(&operands[2]),
                _ => None,
            },
            _ => None,
        }
    }
}
