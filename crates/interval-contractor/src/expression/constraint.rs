//! The forward–backward contractor.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Expression, Kind, Operation};
use crate::contractor::contract_by_narrowing;
use crate::error::{check_dimension, common_dimension};
use crate::{Contractor, Error, Interval};

/// The forward–backward contractor (HC4-revise) for f(x) ∈ target, made by
/// [`Expression::within`] and its like.
///
/// It evaluates f over the box, and carries the target back to the variables by the reverse
/// operations, in time linear in the size of f. Equal sub-expressions are one node, and `e * e` is
/// a square. Where a variable occurs twice, a [`FixedPoint`](crate::FixedPoint) may gain more.
///
/// A point at which f is not defined is not a solution. With interval constants in f, a point is
/// kept if some of their values make it a solution, and is inner only if all do.
#[derive(Clone, Debug)]
pub struct Constraint {
    dimension: usize,
    target: Interval,
    /// Each variable's node and its index in the box.
    inputs: Vec<(usize, usize)>,
    /// Operands come before their operations.
    steps: Vec<Step>,
    /// By node, its image over the box. The last node is f.
    images: Vec<Interval>,
    /// By node, the part of its image that the backward pass has left.
    kept: Vec<Interval>,
}

#[derive(Clone, Copy, Debug)]
struct Step {
    operation: Operation,
    a: usize,
    b: usize,
    result: usize,
}

/// What makes two nodes the same.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Variable(usize),
    Number(u64),
    /// Two intervals are two unknowns, even with the same bounds.
    Unknown(usize),
    Step(Operation, usize, usize),
}

impl Constraint {
    pub(super) fn new(function: &Expression, target: Interval) -> Result<Self, Error> {
        let (mut inputs, mut steps, mut images) = (Vec::new(), Vec::new(), Vec::new());
        let (mut by_address, mut by_key) = (HashMap::new(), HashMap::new());
        let mut dimensions = Vec::new();
        let address = |expression: &Expression| Arc::as_ptr(&expression.0);
        let mut pending = vec![function];
        while let Some(&expression) = pending.last() {
            let operands = &expression.0.operands;
            if let Some(operand) = operands
                .iter()
                .find(|e| !by_address.contains_key(&address(e)))
            {
                pending.push(operand);
                continue;
            }
            pending.pop();
            let (next, mut image) = (images.len(), Interval::ENTIRE);
            let key = match &expression.0.kind {
                Kind::Variable(variable) => {
                    dimensions.push(variable.dimension);
                    Key::Variable(variable.index)
                }
                Kind::Constant(value) => {
                    image = value.clone()?;
                    if image.lower() == image.upper() {
                        Key::Number(image.lower().to_bits())
                    } else {
                        Key::Unknown(next)
                    }
                }
                &Kind::Operation(operation) => {
                    let [a, b] =
                        [0, operands.len() - 1].map(|k| by_address[&address(&operands[k])]);
                    match operation {
                        Operation::Mul if a == b => Key::Step(Operation::Sqr, a, a),
                        Operation::Add | Operation::Mul | Operation::Min | Operation::Max
                            if a > b =>
                        {
                            Key::Step(operation, b, a)
                        }
                        _ => Key::Step(operation, a, b),
                    }
                }
            };
            let node = *by_key.entry(key).or_insert_with_key(|key| {
                match *key {
                    Key::Variable(index) => inputs.push((next, index)),
                    Key::Step(operation, a, b) => steps.push(Step {
                        operation,
                        a,
                        b,
                        result: next,
                    }),
                    Key::Number(_) | Key::Unknown(_) => {}
                }
                images.push(image);
                next
            });
            by_address.insert(address(expression), node);
        }
        Ok(Self {
            dimension: common_dimension(dimensions.into_iter())?.ok_or(Error::NoVariable)?,
            target,
            inputs,
            steps,
            kept: images.clone(),
            images,
        })
    }

    /// The image of f, and whether f is defined all over the box.
    fn forward(&mut self, bounds: &[Interval]) -> Result<(Interval, bool), Error> {
        check_dimension(self.dimension, bounds.len())?;
        let images = &mut self.images[..];
        for &(node, j) in &self.inputs {
            images[node] = bounds[j];
        }
        let mut is_total = true;
        for step in &self.steps {
            let (a, b) = (images[step.a], images[step.b]);
            is_total &= step.operation.is_total(a, b);
            images[step.result] = step.operation.forward(a, b);
        }
        let image = images[images.len() - 1];
        Ok((image, is_total && !image.is_empty()))
    }

    /// Fills `kept` for f ∈ `target`, and says whether anything is left.
    fn backward(&mut self, target: Interval, is_total: bool) -> bool {
        let kept = &mut self.kept[..];
        kept.copy_from_slice(&self.images);
        kept[kept.len() - 1].meet(target)
            && self.steps.iter().rev().all(|step| {
                let z = kept[step.result];
                if is_total && z == self.images[step.result] {
                    return true;
                }
                let (a, b) = step.operation.backward(kept[step.a], kept[step.b], z);
                kept[step.a].meet(a) && kept[step.b].meet(b)
            })
    }
}

impl Contractor for Constraint {
    fn dimension(&self) -> usize {
        self.dimension
    }

    fn contract(&mut self, bounds: &mut [Interval]) -> Result<(), Error> {
        contract_by_narrowing(self, bounds)
    }

    fn narrow(&mut self, bounds: &mut [Interval]) -> Result<bool, Error> {
        let (image, is_total) = self.forward(bounds)?;
        if is_total && image.is_subset(self.target) {
            return Ok(true);
        }
        let is_left = self.backward(self.target, is_total);
        for &(node, j) in &self.inputs {
            bounds[j] = self.kept[node];
        }
        Ok(is_left)
    }

    fn narrow_complement(&mut self, bounds: &mut [Interval]) -> Result<bool, Error> {
        let (image, is_total) = self.forward(bounds)?;
        // The reverse operations would drop the points outside the domain, which are no solutions.
        if !is_total || self.target.is_empty() {
            return Ok(true);
        }
        let (lower, upper) = (self.target.lower(), self.target.upper());
        let below = (image.lower() < lower).then_some(Interval::raw(image.lower(), lower));
        let above = (image.upper() > upper).then_some(Interval::raw(upper, image.upper()));
        let mut is_left = false;
        for miss in [below, above].into_iter().flatten() {
            if self.backward(miss, true) {
                for &(node, j) in &self.inputs {
                    let earlier = if is_left { bounds[j] } else { Interval::EMPTY };
                    bounds[j] = earlier.hull(self.kept[node]);
                }
                is_left = true;
            }
        }
        Ok(is_left)
    }

    fn variables(&self) -> Vec<usize> {
        self.inputs.iter().map(|&(_, j)| j).collect()
    }
}
