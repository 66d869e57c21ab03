//! An expression with its names resolved, and its value at one point.

use super::event::Event;
use super::operator::{Binary, Unary, select};
use crate::Net;

/// An expression tree, no deeper than the parser allows, so that recursion on it is safe.
#[derive(Clone, Debug)]
pub(crate) enum Node {
    Constant(f64),
    Input(Input),
    Unary(Unary, Box<Node>),
    Binary(Binary, Box<[Node; 2]>),
    If(Box<[Node; 3]>),
}

/// A value that the caller of an evaluation supplies.
#[derive(Clone, Debug)]
pub(crate) enum Input {
    /// A variable or a draw, which differs from particle to particle.
    Column(usize),
    Step,
    Time,
    StepLength,
    /// The tokens of a symbolic place.
    Tokens(usize),
    /// A figure of a numerical place.
    Statistic(usize, Statistic),
}

/// A figure of a density. An index names a variable; without one the figure is joint.
#[derive(Clone, Debug)]
pub(crate) enum Statistic {
    Mean(usize),
    Variance(usize),
    GaussianEntropy(Option<usize>),
    Entropy(Option<usize>),
    /// With the text of the call.
    Probability(Box<Event>, Box<str>),
}

impl Node {
    /// `op(x)`, folded if `x` is constant.
    pub(super) fn unary(op: Unary, x: Self) -> Self {
        match x {
            Self::Constant(x) => Self::Constant(op.apply(x)),
            x => Self::Unary(op, Box::new(x)),
        }
    }

    /// `op(a, b)`, folded if both are constant.
    pub(super) fn binary(op: Binary, a: Self, b: Self) -> Self {
        match (op, a, b) {
            (_, Self::Constant(a), Self::Constant(b)) => Self::Constant(op.apply(a, b)),
            (Binary::Power, a, Self::Constant(2.0)) => Self::unary(Unary::Square, a),
            (_, a, b) => Self::Binary(op, Box::new([a, b])),
        }
    }

    /// The value, asking `read` for only those inputs that can affect it.
    pub(crate) fn value<E>(
        &self,
        read: &mut impl FnMut(&Input) -> Result<f64, E>,
    ) -> Result<f64, E> {
        Ok(match self {
            Self::Constant(value) => *value,
            Self::Input(input) => read(input)?,
            Self::Unary(op, x) => op.apply(x.value(read)?),
            Self::Binary(op, operands) => match operands[0].value(read)? {
                a if op.is_settled_by(a) => a,
                a => op.apply(a, operands[1].value(read)?),
            },
            Self::If(operands) => {
                let [condition, a, b] = &**operands;
                let condition = condition.value(read)?;
                let taken = if condition == 1.0 { a } else { b }.value(read)?;
                select(condition, taken, taken)
            }
        })
    }

    /// Whether the value is the same for every particle.
    pub(super) fn is_scalar(&self) -> bool {
        !self.reads(&|input| matches!(input, Input::Column(_)))
    }

    /// Whether one of its inputs passes `test`.
    pub(crate) fn reads(&self, test: &impl Fn(&Input) -> bool) -> bool {
        match self {
            Self::Constant(_) => false,
            Self::Input(input) => test(input),
            Self::Unary(_, x) => x.reads(test),
            Self::Binary(_, operands) => operands.iter().any(|x| x.reads(test)),
            Self::If(operands) => operands.iter().any(|x| x.reads(test)),
        }
    }
}

impl Input {
    /// How a guard of `net` would name it.
    pub(crate) fn label(&self, net: &Net) -> String {
        let (place, statistic) = match self {
            Self::Column(index) => return net.variables()[*index].clone(),
            Self::Step => return "k".into(),
            Self::Time => return "t".into(),
            Self::StepLength => return "dt".into(),
            Self::Tokens(place) => {
                return format!("tokens({})", net.symbolic_places()[*place].name());
            }
            Self::Statistic(place, statistic) => (net.numerical_places()[*place].name(), statistic),
        };
        let (function, variable) = match statistic {
            Statistic::Mean(variable) => ("mean", Some(*variable)),
            Statistic::Variance(variable) => ("variance", Some(*variable)),
            Statistic::GaussianEntropy(variable) => ("gaussian_entropy", *variable),
            Statistic::Entropy(variable) => ("entropy", *variable),
            Statistic::Probability(_, text) => return text.to_string(),
        };
        match variable.filter(|_| net.variables().len() > 1) {
            Some(variable) => format!("{function}({place}, {})", net.variables()[variable]),
            None => format!("{function}({place})"),
        }
    }
}
