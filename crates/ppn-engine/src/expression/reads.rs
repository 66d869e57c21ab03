//! What a condition reads, and so when its value can change.

use super::ExpressionError;
use super::error::Problem;
use super::operator::Binary;
use super::tree::{Input, Node, Statistic};

/// What the value of a condition depends on.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reads {
    /// The symbolic places whose tokens it counts.
    pub(crate) places: Vec<usize>,
    /// What it compares `t` with.
    pub(crate) deadlines: Vec<Node>,
    /// Whether it can change from one marking to the next for any other reason.
    pub(crate) is_volatile: bool,
    /// Whether it reads `t` other than as one side of a comparison with a deadline.
    mixes_time: bool,
    has_step_length: bool,
}

impl Reads {
    pub(crate) fn of(tree: &Node) -> Self {
        let mut reads = Self::default();
        reads.visit(tree);
        reads.places.sort_unstable();
        reads.places.dedup();
        reads
    }

    /// Refuses a condition whose turning points the continuous clock could not find.
    pub(crate) fn check_continuous(&self) -> Result<(), ExpressionError> {
        match self {
            _ if self.has_step_length => Err(Problem::NoStepLength.at(1)),
            _ if self.mixes_time => Err(Problem::MixedTime.at(1)),
            _ => Ok(()),
        }
    }

    fn visit(&mut self, node: &Node) {
        if let Some(deadline) = deadline(node) {
            let known = self.deadlines.len();
            self.visit(deadline);
            if self.deadlines.len() > known {
                self.mixes_time = true;
            } else {
                self.deadlines.push(deadline.clone());
            }
        } else {
            match node {
                Node::Constant(_) => {}
                Node::Input(input) => self.note(input),
                Node::Unary(_, x) => self.visit(x),
                Node::Binary(_, operands) => operands.iter().for_each(|x| self.visit(x)),
                Node::If(operands) => operands.iter().for_each(|x| self.visit(x)),
            }
        }
        self.is_volatile |= self.mixes_time;
    }

    fn note(&mut self, input: &Input) {
        self.is_volatile |= !matches!(input, Input::Tokens(_));
        match input {
            Input::Tokens(place) => self.places.push(*place),
            Input::Time => self.mixes_time = true,
            Input::StepLength => self.has_step_length = true,
            Input::Statistic(_, Statistic::Probability(event, _)) => {
                event.scalars().for_each(|x| self.visit(x));
            }
            _ => {}
        }
    }
}

/// The other side, if `node` is a comparison with `t` alone on one side.
fn deadline(node: &Node) -> Option<&Node> {
    use Binary::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, Unequal};
    let Node::Binary(Less | LessOrEqual | Greater | GreaterOrEqual | Equal | Unequal, sides) = node
    else {
        return None;
    };
    match &**sides {
        [Node::Input(Input::Time), other] | [other, Node::Input(Input::Time)] => Some(other),
        _ => None,
    }
}
