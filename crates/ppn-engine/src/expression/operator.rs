//! What each operator and function does to a number.
//!
//! A truth value is 1 or 0, or NaN if it is undecided. Every operator passes NaN on, except that
//! `and` and `or` ignore an operand that cannot change their result (Kleene's logic).

/// An operator or function of one argument.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Unary {
    Negate,
    Not,
    Square,
    Abs,
    Sqrt,
    Exp,
    Ln,
    /// A function with no vector form.
    Scalar(fn(f64) -> f64),
}

/// An operator or function of two arguments.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Min,
    Max,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    Unequal,
    And,
    Or,
    /// A function with no vector form.
    Scalar(fn(f64, f64) -> f64),
}

impl Unary {
    #[inline(always)]
    pub(super) fn apply(self, x: f64) -> f64 {
        match self {
            Self::Negate => -x,
            Self::Not => 1.0 - x,
            Self::Square => x * x,
            Self::Abs => x.abs(),
            Self::Sqrt => x.sqrt(),
            Self::Exp => x.exp(),
            Self::Ln => x.ln(),
            Self::Scalar(f) => f(x),
        }
    }
}

impl Binary {
    #[inline(always)]
    pub(super) fn apply(self, a: f64, b: f64) -> f64 {
        let strict = |value| {
            if a.is_nan() | b.is_nan() {
                f64::NAN
            } else {
                value
            }
        };
        let truth = |holds| strict(if holds { 1.0 } else { 0.0 });
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Power => strict(a.powf(b)),
            Self::Min => strict(if a < b { a } else { b }),
            Self::Max => strict(if a > b { a } else { b }),
            Self::Less => truth(a < b),
            Self::LessOrEqual => truth(a <= b),
            Self::Greater => truth(a > b),
            Self::GreaterOrEqual => truth(a >= b),
            Self::Equal => truth(a == b),
            Self::Unequal => truth(a != b),
            Self::And if a == 0.0 || b == 0.0 => 0.0,
            Self::And => strict(1.0),
            Self::Or if a == 1.0 || b == 1.0 => 1.0,
            Self::Or => strict(0.0),
            Self::Scalar(f) => f(a, b),
        }
    }

    /// Whether a left operand of `a` is the result, whatever the right operand.
    pub(super) fn is_settled_by(self, a: f64) -> bool {
        match self {
            Self::And => a == 0.0,
            Self::Or => a == 1.0,
            _ => false,
        }
    }
}

/// `if(condition, a, b)`.
#[inline(always)]
pub(super) fn select(condition: f64, a: f64, b: f64) -> f64 {
    if condition == 1.0 {
        a
    } else if condition == 0.0 {
        b
    } else {
        f64::NAN
    }
}
