//! Evaluates an expression for a block of particles at a time, on the vector path.

use fearless_simd::{Level, dispatch};
use particle_density::kernels;

use super::block::{BLOCK, Block};
use super::operator::{Binary, Unary, select};
use super::tree::{Input, Node};

/// An expression as code for a machine whose stack holds blocks.
#[derive(Clone, Debug, Default)]
pub(crate) struct Program {
    code: Vec<Instruction>,
    /// The parts that are the same for every particle, and so are evaluated only once.
    pub(super) scalars: Vec<Node>,
    height: usize,
}

#[derive(Clone, Copy, Debug)]
enum Operand {
    Column(usize),
    Scalar(usize),
    /// The block that is written.
    Target,
    /// The block above it.
    Above,
}

/// Works in place on the block at `level` of the stack.
#[derive(Clone, Copy, Debug)]
struct Instruction {
    level: usize,
    action: Action,
}

#[derive(Clone, Copy, Debug)]
enum Action {
    Load(Operand),
    Unary(Unary),
    Binary(Binary, Operand, Operand),
    /// Chooses between the two blocks above the target.
    Select,
}

/// The blocks in which a [`Program`] works. They can be reused, for any program.
pub(crate) type Stack = Vec<Block>;

impl Program {
    pub(crate) fn new(tree: &Node) -> Self {
        let mut program = Self::default();
        program.emit(tree, 0);
        program
    }

    /// Works out the `scalars` for [`Program::run`], asking `read` for all but the columns.
    pub(crate) fn prepare<E>(
        &self,
        scalars: &mut Vec<f64>,
        read: &mut impl FnMut(&Input) -> Result<f64, E>,
    ) -> Result<(), E> {
        scalars.clear();
        for scalar in &self.scalars {
            scalars.push(scalar.value(read)?);
        }
        Ok(())
    }

    /// Fills `out` with the values for a block of particles.
    pub(crate) fn run<'a>(
        &self,
        scalars: &[f64],
        stack: &mut Stack,
        column: &dyn Fn(usize) -> &'a [f64],
        out: &mut [f64],
    ) {
        if stack.len() < self.height {
            stack.resize_with(self.height, Block::default);
        }
        dispatch!(Level::new(), _simd => self.execute(scalars, stack, column, out));
    }

    /// As [`run`](Self::run), for any number of particles.
    pub(crate) fn run_all(
        &self,
        scalars: &[f64],
        stack: &mut Stack,
        columns: &[impl AsRef<[f64]>],
        out: &mut [f64],
    ) {
        for (start, out) in (0..).step_by(BLOCK).zip(out.chunks_mut(BLOCK)) {
            let block = start..start + out.len();
            self.run(
                scalars,
                stack,
                &|j| &columns[j].as_ref()[block.clone()],
                out,
            );
        }
    }

    fn emit(&mut self, node: &Node, level: usize) {
        let action = match node {
            Node::Unary(op, x) if !node.is_scalar() => {
                self.emit(x, level);
                Action::Unary(*op)
            }
            Node::Binary(op, operands) if !node.is_scalar() => {
                let left = self.leaf(&operands[0]).unwrap_or_else(|| {
                    self.emit(&operands[0], level);
                    Operand::Target
                });
                let is_taken = matches!(left, Operand::Target);
                let right = self.leaf(&operands[1]).unwrap_or_else(|| {
                    self.emit(&operands[1], level + usize::from(is_taken));
                    if is_taken {
                        Operand::Above
                    } else {
                        Operand::Target
                    }
                });
                Action::Binary(*op, left, right)
            }
            Node::If(operands) if !node.is_scalar() => {
                for (offset, operand) in operands.iter().enumerate() {
                    self.emit(operand, level + offset);
                }
                Action::Select
            }
            _ => Action::Load(self.leaf(node).unwrap_or(Operand::Target)),
        };
        self.height = self.height.max(level);
        self.code.push(Instruction { level, action });
    }

    /// `node` as an operand, if it needs no block of the stack.
    fn leaf(&mut self, node: &Node) -> Option<Operand> {
        if let Node::Input(Input::Column(index)) = node {
            return Some(Operand::Column(*index));
        }
        node.is_scalar().then(|| {
            self.scalars.push(node.clone());
            Operand::Scalar(self.scalars.len() - 1)
        })
    }

    #[inline(always)]
    fn execute<'a>(
        &self,
        scalars: &[f64],
        stack: &mut [Block],
        column: &dyn Fn(usize) -> &'a [f64],
        out: &mut [f64],
    ) {
        let len = out.len();
        for &Instruction { level, action } in &self.code {
            // The bottom of the stack is `out` itself, which saves a copy.
            let (below, above) = stack.split_at_mut(level);
            let target = below
                .last_mut()
                .map_or(&mut *out, |block| &mut block[..len]);
            let values = |operand| match operand {
                Operand::Column(index) => Values::Each(column(index)),
                Operand::Scalar(index) => Values::Same(scalars[index]),
                Operand::Target => Values::Own,
                Operand::Above => Values::Each(&above[0][..len]),
            };
            match action {
                Action::Load(operand) => match values(operand) {
                    Values::Each(values) => target.copy_from_slice(values),
                    Values::Same(value) => target.fill(value),
                    Values::Own => {}
                },
                Action::Unary(op) => map(op, target),
                Action::Binary(op, left, right) => zip(op, target, values(left), values(right)),
                Action::Select => {
                    for ((x, &a), &b) in target.iter_mut().zip(&*above[0]).zip(&*above[1]) {
                        *x = select(*x, a, b);
                    }
                }
            }
        }
    }
}

#[derive(Clone, Copy)]
enum Values<'a> {
    Each(&'a [f64]),
    Same(f64),
    /// Those that the target holds.
    Own,
}

/// Repeats `$body` with `$op` fixed to each listed variant, so that its loops have no branch.
macro_rules! specialise {
    ($op:ident in $kind:ident::{$($variant:ident),*} => $body:expr) => {
        match $op {
            $($kind::$variant => {
                let $op = $kind::$variant;
                $body
            })*
            _ => $body,
        }
    };
}

#[inline(always)]
fn map(op: Unary, target: &mut [f64]) {
    match op {
        Unary::Exp => kernels::exp(target),
        Unary::Ln => kernels::ln(target),
        _ => specialise!(op in Unary::{Negate, Not, Square, Abs, Sqrt} => for x in target {
            *x = op.apply(*x);
        }),
    }
}

#[inline(always)]
fn zip(op: Binary, target: &mut [f64], left: Values<'_>, right: Values<'_>) {
    use Values::{Each, Own, Same};
    specialise!(op in Binary::{
        Add, Subtract, Multiply, Divide, Min, Max,
        Less, LessOrEqual, Greater, GreaterOrEqual, Equal, Unequal, And, Or
    } => match (left, right) {
        (Own, Each(b)) => for (x, &b) in target.iter_mut().zip(b) { *x = op.apply(*x, b) },
        (Each(a), Own) => for (x, &a) in target.iter_mut().zip(a) { *x = op.apply(a, *x) },
        (Own, Same(b)) => for x in target { *x = op.apply(*x, b) },
        (Same(a), Own) => for x in target { *x = op.apply(a, *x) },
        (Each(a), Same(b)) => for (x, &a) in target.iter_mut().zip(a) { *x = op.apply(a, b) },
        (Same(a), Each(b)) => for (x, &b) in target.iter_mut().zip(b) { *x = op.apply(a, b) },
        (Each(a), Each(b)) => for ((x, &a), &b) in target.iter_mut().zip(a).zip(b) {
            *x = op.apply(a, b);
        },
        (Own, Own) | (Same(_), Same(_)) => unreachable!("no such instruction is emitted"),
    });
}
