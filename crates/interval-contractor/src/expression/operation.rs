//! Each operation of an expression, forward and in reverse. A unary one ignores `b`.

use crate::Interval;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Operation {
    Add,
    Sub,
    Mul,
    Div,
    Min,
    Max,
    Neg,
    Sqr,
    Sqrt,
    Abs,
    Exp,
    Ln,
    Powi(i32),
}

impl Operation {
    #[inline]
    pub(super) fn forward(self, a: Interval, b: Interval) -> Interval {
        match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div => a / b,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Neg => -a,
            Self::Sqr => a.sqr(),
            Self::Sqrt => a.sqrt(),
            Self::Abs => a.abs(),
            Self::Exp => a.exp(),
            Self::Ln => a.ln(),
            Self::Powi(n) => a.powi(n),
        }
    }

    /// Whether it is defined at every point of the operands.
    #[inline]
    pub(super) fn is_total(self, a: Interval, b: Interval) -> bool {
        match self {
            Self::Div => !b.contains(0.0),
            Self::Sqrt => a.lower() >= 0.0,
            Self::Ln => a.lower() > 0.0,
            Self::Powi(n) => n >= 0 || !a.contains(0.0),
            _ => true,
        }
    }

    /// What is left of the operands, given that the result lies in `z`.
    #[inline]
    pub(super) fn backward(self, a: Interval, b: Interval, z: Interval) -> (Interval, Interval) {
        match self {
            Self::Add => (a.add_rev(b, z), b.add_rev(a, z)),
            Self::Sub => (a.intersection(z + b), b.add_rev(z, a)),
            Self::Mul => {
                let a = a.mul_rev(b, z);
                (a, b.mul_rev(a, z))
            }
            Self::Div => {
                let b = b.mul_rev(z, a);
                (a.intersection(z * b), b)
            }
            Self::Min => (a.min_rev(b, z), b.min_rev(a, z)),
            Self::Max => (a.max_rev(b, z), b.max_rev(a, z)),
            Self::Neg => (-z, b),
            Self::Sqr => (a.sqr_rev(z), b),
            Self::Sqrt => (a.sqrt_rev(z), b),
            Self::Abs => (a.abs_rev(z), b),
            Self::Exp => (a.exp_rev(z), b),
            Self::Ln => (a.ln_rev(z), b),
            Self::Powi(n) => (a.powi_rev(n, z), b),
        }
    }
}
