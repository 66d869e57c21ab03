//! A condition on the variables, split into a box and the rest.
//!
//! Densities reason about a box exactly, whereas any other condition can only be tried at points.

use std::sync::Arc;

use super::operator::Binary;
use super::program::Program;
use super::tree::{Input, Node};

/// A condition on the variables.
#[derive(Clone, Debug)]
pub(crate) struct Event {
    limits: Vec<Limit>,
    /// What the limits leave unsaid.
    pub(crate) rest: Option<Arc<Program>>,
}

/// An upper or lower limit on one variable, the same for every particle.
#[derive(Clone, Debug)]
struct Limit {
    variable: usize,
    is_upper: bool,
    is_strict: bool,
    value: Node,
}

impl Limit {
    fn of(op: Binary, operands: &[Node; 2]) -> Option<Self> {
        let (is_less, is_strict) = match op {
            Binary::Less => (true, true),
            Binary::LessOrEqual => (true, false),
            Binary::Greater => (false, true),
            Binary::GreaterOrEqual => (false, false),
            _ => return None,
        };
        let (variable, value, is_upper) = match operands {
            [Node::Input(Input::Column(variable)), value] => (*variable, value, is_less),
            [value, Node::Input(Input::Column(variable))] => (*variable, value, !is_less),
            _ => return None,
        };
        value.is_scalar().then(|| Self {
            variable,
            is_upper,
            is_strict,
            value: value.clone(),
        })
    }
}

impl Event {
    pub(crate) fn new(condition: Node) -> Self {
        let mut limits = Vec::new();
        let rest = take_limits(condition, &mut limits).map(|rest| Arc::new(Program::new(&rest)));
        Self { limits, rest }
    }

    /// The parts that are the same for every particle.
    pub(super) fn scalars(&self) -> impl Iterator<Item = &Node> {
        let limits = self.limits.iter().map(|limit| &limit.value);
        limits.chain(self.rest.iter().flat_map(|rest| &rest.scalars))
    }

    /// The closed box within the limits. An end is NaN if one of its limits is.
    pub(crate) fn bounds<E>(
        &self,
        dimension: usize,
        read: &mut impl FnMut(&Input) -> Result<f64, E>,
    ) -> Result<Vec<(f64, f64)>, E> {
        let mut bounds = vec![(f64::NEG_INFINITY, f64::INFINITY); dimension];
        for limit in &self.limits {
            let (value, (min, max)) = (limit.value.value(read)?, &mut bounds[limit.variable]);
            // Strictness matters to a point mass.
            match (limit.is_upper, limit.is_strict) {
                (true, true) => *max = Binary::Min.apply(*max, value.next_down()),
                (true, false) => *max = Binary::Min.apply(*max, value),
                (false, true) => *min = Binary::Max.apply(*min, value.next_up()),
                (false, false) => *min = Binary::Max.apply(*min, value),
            }
        }
        Ok(bounds)
    }
}

/// Moves to `limits` those that `condition` joins by `and`, and gives what is left of it.
fn take_limits(condition: Node, limits: &mut Vec<Limit>) -> Option<Node> {
    match condition {
        Node::Binary(Binary::And, operands) => (*operands)
            .into_iter()
            .filter_map(|operand| take_limits(operand, limits))
            .reduce(|a, b| Node::binary(Binary::And, a, b)),
        Node::Binary(op, ref operands) if let Some(limit) = Limit::of(op, operands) => {
            limits.push(limit);
            None
        }
        other => Some(other),
    }
}
