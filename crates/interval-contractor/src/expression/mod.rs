//! Expressions written with Rust's operators.

mod constraint;
mod operation;

use std::fmt;
use std::ops::{Add, Div, Mul, Neg, Sub};
use std::sync::Arc;

use crate::{Error, Interval};
use operation::Operation;

pub use constraint::Constraint;

/// The variables of a box of `N` sides, as in `let [x, y] = variables();`.
pub fn variables<const N: usize>() -> [Variable; N] {
    std::array::from_fn(|index| Variable {
        index,
        dimension: N,
    })
}

/// A variable of a box. It has the operators and the methods of an [`Expression`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variable {
    index: usize,
    dimension: usize,
}

impl Variable {
    /// The variables of a box whose dimension is known only at run time.
    pub fn all(dimension: usize) -> Vec<Self> {
        (0..dimension)
            .map(|index| Self { index, dimension })
            .collect()
    }
}

/// A real function of a box's variables.
///
/// `+`, `-`, `*` and `/` join variables, expressions, numbers and intervals. An interval stands for
/// an unknown constant. To use an expression twice, borrow or clone it, which copies nothing. Any
/// depth is fine.
#[derive(Clone)]
pub struct Expression(Arc<Node>);

struct Node {
    kind: Kind,
    operands: Vec<Expression>,
}

enum Kind {
    Variable(Variable),
    /// A number that is not finite is reported when the constraint is made.
    Constant(Result<Interval, Error>),
    Operation(Operation),
}

/// Dropping the operands in place would recurse as deep as the expression is.
impl Drop for Node {
    fn drop(&mut self) {
        let mut orphans = std::mem::take(&mut self.operands);
        while let Some(Expression(orphan)) = orphans.pop() {
            if let Some(mut node) = Arc::into_inner(orphan) {
                orphans.append(&mut node.operands);
            }
        }
    }
}

impl fmt::Debug for Expression {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Expression").finish_non_exhaustive()
    }
}

impl Expression {
    fn new(kind: Kind, operands: Vec<Self>) -> Self {
        Self(Arc::new(Node { kind, operands }))
    }

    fn unary(operation: Operation, operand: impl Into<Self>) -> Self {
        Self::new(Kind::Operation(operation), vec![operand.into()])
    }

    fn binary(operation: Operation, left: impl Into<Self>, right: impl Into<Self>) -> Self {
        Self::new(Kind::Operation(operation), vec![left.into(), right.into()])
    }

    /// The constraint that `self − other` lies in `gap`.
    fn compare(self, other: Self, gap: Interval) -> Result<Constraint, Error> {
        match &other.0.kind {
            // An interval is the target of an equation, but an unknown limit in an inequality.
            &Kind::Constant(Ok(value)) if gap == Interval::ZERO || value.width() == 0.0 => {
                Constraint::new(&self, value + gap)
            }
            _ => Constraint::new(&(self - other), gap),
        }
    }
}

impl From<Variable> for Expression {
    fn from(variable: Variable) -> Self {
        Self::new(Kind::Variable(variable), Vec::new())
    }
}

impl From<f64> for Expression {
    fn from(value: f64) -> Self {
        let point = Interval::point(value).map_err(|_| Error::Constant { found: value });
        Self::new(Kind::Constant(point), Vec::new())
    }
}

impl From<Interval> for Expression {
    fn from(value: Interval) -> Self {
        Self::new(Kind::Constant(Ok(value)), Vec::new())
    }
}

impl From<&Self> for Expression {
    fn from(expression: &Self) -> Self {
        expression.clone()
    }
}

macro_rules! methods {
    ($type:ty, $self:ident: $receiver:ty) => {
        impl $type {
            methods!(@unary $self: $receiver, sqr Sqr "The square.");
            methods!(@unary $self: $receiver, sqrt Sqrt "The square root, defined from 0 on.");
            methods!(@unary $self: $receiver, abs Abs "The absolute value.");
            methods!(@unary $self: $receiver, exp Exp "The exponential.");
            methods!(@unary $self: $receiver, ln Ln "The natural logarithm, defined above 0.");

            /// The n-th power. A negative power is not defined at 0.
            #[must_use]
            pub fn powi($self: $receiver, n: i32) -> Expression {
                let operation = if n == 2 { Operation::Sqr } else { Operation::Powi(n) };
                Expression::unary(operation, $self)
            }

            /// The lesser of the two.
            #[must_use]
            pub fn min($self: $receiver, other: impl Into<Expression>) -> Expression {
                Expression::binary(Operation::Min, $self, other)
            }

            /// The greater of the two.
            #[must_use]
            pub fn max($self: $receiver, other: impl Into<Expression>) -> Expression {
                Expression::binary(Operation::Max, $self, other)
            }

            /// The constraint `lower` ≤ self ≤ `upper`.
            ///
            /// # Errors
            /// The bounds must hold a number, constants must be finite, and there must be
            /// variables, all of one dimension.
            pub fn within($self: $receiver, lower: f64, upper: f64) -> Result<Constraint, Error> {
                $self.equals(Interval::new(lower, upper)?)
            }

            /// The constraint self = `other`, or self ∈ `other` for an interval.
            ///
            /// # Errors
            /// As [`within`](Self::within).
            pub fn equals($self: $receiver, other: impl Into<Expression>) -> Result<Constraint, Error> {
                Expression::from($self).compare(other.into(), Interval::ZERO)
            }

            /// The constraint self ≤ `other`, where an interval is an unknown limit.
            ///
            /// # Errors
            /// As [`within`](Self::within).
            pub fn at_most($self: $receiver, other: impl Into<Expression>) -> Result<Constraint, Error> {
                Expression::from($self).compare(other.into(), -Interval::NON_NEGATIVE)
            }

            /// The constraint self ≥ `other`, where an interval is an unknown limit.
            ///
            /// # Errors
            /// As [`within`](Self::within).
            pub fn at_least($self: $receiver, other: impl Into<Expression>) -> Result<Constraint, Error> {
                Expression::from($self).compare(other.into(), Interval::NON_NEGATIVE)
            }
        }
    };
    (@unary $self:ident: $receiver:ty, $name:ident $operation:ident $doc:literal) => {
        #[doc = $doc]
        #[must_use]
        pub fn $name($self: $receiver) -> Expression {
            Expression::unary(Operation::$operation, $self)
        }
    };
}

methods!(Variable, self: Self);
methods!(Expression, self: &Self);

macro_rules! operators {
    ($($type:ty),*) => {$(
        impl Neg for $type {
            type Output = Expression;

            fn neg(self) -> Expression {
                Expression::unary(Operation::Neg, self)
            }
        }

        operators!(@binary $type: Add add, Sub sub, Mul mul, Div div);
    )*};
    (@binary $type:ty: $($operator:ident $method:ident),*) => {$(
        operators!(@one [T: Into<Expression>] $type, T, $operator $method);
        operators!(@one [] f64, $type, $operator $method);
        operators!(@one [] Interval, $type, $operator $method);
    )*};
    (@one [$($generics:tt)*] $left:ty, $right:ty, $operator:ident $method:ident) => {
        impl<$($generics)*> $operator<$right> for $left {
            type Output = Expression;

            fn $method(self, other: $right) -> Expression {
                Expression::binary(Operation::$operator, self, other)
            }
        }
    };
}

operators!(Variable, Expression, &Expression);
