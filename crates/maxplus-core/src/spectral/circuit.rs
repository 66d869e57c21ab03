//! A circuit with its totals.

use super::integer::{Integer, TooNarrow, widening};
use super::network::{Network, Step, nodes_and_arcs};
use crate::{Direction, Error, Weight};

/// A circuit that passes through no node twice.
#[derive(Clone, Debug, PartialEq)]
pub struct Circuit<W = f64> {
    nodes: Vec<usize>,
    arcs: Vec<usize>,
    weight: W,
    tokens: u64,
    ratio: f64,
}

impl<W: Weight> Circuit<W> {
    /// A circuit of a network whose weights were oriented by `D`.
    pub(super) fn new<D: Direction>(network: &Network, steps: &[Step]) -> Result<Self, Error> {
        let (exact, rounded, tokens, ratio) = widening!(totals(network, steps));
        let weight = W::from_total(exact, rounded).filter(|weight| weight.is_finite());
        let (nodes, arcs) = nodes_and_arcs(steps);
        Ok(Self {
            nodes,
            arcs,
            weight: D::orient(weight.ok_or(Error::Overflow)?),
            tokens,
            ratio: D::orient(ratio),
        })
    }

    /// The nodes in the order of travel, from the least. The first is not repeated.
    pub fn nodes(&self) -> &[usize] {
        &self.nodes
    }

    /// The arc that leaves each of the nodes, by its place in the input.
    pub fn arcs(&self) -> &[usize] {
        &self.arcs
    }

    /// The sum of the weights. Floats are rounded only at the end.
    pub fn weight(&self) -> W {
        self.weight
    }

    /// The sum of the tokens, which is at least 1.
    pub fn tokens(&self) -> u64 {
        self.tokens
    }

    /// The exact sum of the weights over that of the tokens, rounded.
    pub fn ratio(&self) -> f64 {
        self.ratio
    }
}

/// The weight as an integer and as a float, the tokens and the ratio.
fn totals<Z: Integer>(
    network: &Network,
    steps: &[Step],
) -> Result<(Option<i64>, f64, u64, f64), TooNarrow> {
    let ratio = network.ratio::<Z>(steps)?;
    let (digits, shift) = ratio.weight.leading();
    let whole = shift == 0 && network.unit == 0;
    Ok((
        i64::try_from(digits).ok().filter(|_| whole),
        ratio.weight.quotient(1, network.unit),
        ratio.tokens,
        network.to_f64(ratio.weight, ratio),
    ))
}
