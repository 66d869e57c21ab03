//! The form in which the algorithms see a graph, whatever the type of its weights.

use std::cmp::Ordering;

use super::integer::{Integer, TooNarrow};
use crate::components::Components;
use crate::grouping::grouped;
use crate::{Error, Weight};

/// The most nodes, and the most arcs.
const MAX_NODES: usize = 1 << 30;

/// An arc, of weight mantissa · 2^exponent.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Link {
    pub(super) mantissa: i64,
    pub(super) exponent: i32,
    pub(super) to: u32,
    pub(super) tokens: u32,
    /// The arc's place in the input.
    pub(super) index: u32,
}

impl Link {
    /// The absolute value of the weight.
    pub(super) fn size(&self) -> f64 {
        libm::scalbn(self.mantissa.unsigned_abs() as f64, self.exponent)
    }
}

/// An arc with the node that it leaves.
pub(super) type Step = (u32, Link);

/// weight / tokens, with the weight in units of the network.
#[derive(Clone, Copy)]
pub(super) struct Ratio<Z> {
    pub(super) weight: Z,
    pub(super) tokens: u64,
}

impl<Z: Integer> Ratio<Z> {
    pub(super) fn compare(self, other: Self) -> Ordering {
        (self.weight.times(other.tokens)).cmp(&other.weight.times(self.tokens))
    }
}

/// Arcs grouped by the node that they leave.
#[derive(Clone, Debug)]
pub(super) struct Network {
    starts: Vec<usize>,
    links: Vec<Link>,
    pub(super) components: Components,
    /// Every weight is a multiple of 2^unit.
    pub(super) unit: i32,
    /// The bits of the greatest weight, in that unit.
    width: u32,
    most_tokens: u32,
    /// The relative error of a weight: none if all are whole numbers that their type counts exactly.
    pub(super) roundoff: f64,
}

impl Network {
    /// Fails if `found` is too many nodes, or too many arcs.
    pub(super) fn check_size(found: usize) -> Result<(), Error> {
        if found > MAX_NODES {
            let limit = MAX_NODES;
            return Err(Error::GraphTooLarge { found, limit });
        }
        Ok(())
    }

    /// Takes arcs (from, to, weight, tokens) with finite weights and valid nodes, within the limit.
    pub(super) fn new<W: Weight>(
        nodes: usize,
        arcs: impl Iterator<Item = (u32, u32, W, u32)> + Clone,
    ) -> Self {
        let mut count = 0;
        let steps = arcs.map(move |(from, to, weight, tokens)| {
            let (mantissa, exponent) = weight.split();
            let index = count;
            count += 1;
            let link = Link {
                mantissa,
                exponent,
                to,
                tokens,
                index,
            };
            (from, link)
        });
        let (starts, mut links) = grouped(nodes, steps);
        let (mut unit, mut top, mut most_tokens) = (i32::MAX, i32::MIN, 0);
        let mut targets = Vec::with_capacity(links.len());
        for link in &links {
            targets.push(link.to);
            most_tokens = most_tokens.max(link.tokens);
            if link.mantissa != 0 {
                unit = unit.min(link.exponent);
                top =
                    top.max(link.exponent + link.mantissa.unsigned_abs().bit_width().cast_signed());
            }
        }
        if unit > top {
            (unit, top) = (0, 0);
        }
        for link in links.iter_mut().filter(|link| link.mantissa == 0) {
            link.exponent = unit;
        }
        let is_whole = unit >= 0 && libm::scalbn(W::ROUNDOFF, top) <= 1.0;
        Self {
            components: Components::new(&starts, &targets),
            starts,
            links,
            unit,
            width: top.abs_diff(unit),
            most_tokens,
            roundoff: if is_whole { 0.0 } else { W::ROUNDOFF },
        }
    }

    pub(super) fn negated(&self) -> Self {
        let mut negated = self.clone();
        for link in &mut negated.links {
            link.mantissa = -link.mantissa;
        }
        negated
    }

    pub(super) fn node_count(&self) -> usize {
        self.starts.len() - 1
    }

    pub(super) fn arc_count(&self) -> usize {
        self.links.len()
    }

    #[inline]
    pub(super) fn leaving(&self, node: u32) -> &[Link] {
        &self.links[self.starts[node as usize]..self.starts[node as usize + 1]]
    }

    #[inline]
    pub(super) fn component(&self, node: u32) -> usize {
        self.components.of[node as usize] as usize
    }

    pub(super) fn any_link(&self) -> Option<&Link> {
        self.links.first()
    }

    /// Whether the arc stays in its component.
    #[inline]
    pub(super) fn is_inner(&self, from: u32, link: &Link) -> bool {
        self.components.iter().len() == 1 || self.component(from) == self.component(link.to)
    }

    /// The arcs that join the nodes of one component.
    pub(super) fn within<'a>(&'a self, members: &'a [u32]) -> impl Iterator<Item = Step> + 'a {
        let leaving = move |&from: &u32| self.leaving(from).iter().map(move |&link| (from, link));
        let inside = move |(from, link): &Step| self.is_inner(*from, link);
        members.iter().flat_map(leaving).filter(inside)
    }

    /// The arc's weight times `factor`.
    #[inline]
    pub(super) fn weight<Z: Integer>(&self, link: &Link, factor: u64) -> Z {
        let product = i128::from(link.mantissa) * i128::from(factor);
        Z::shifted(product, (link.exponent - self.unit).cast_unsigned())
    }

    /// weight − ratio · tokens, times the tokens of the ratio so that it stays whole.
    #[inline]
    pub(super) fn gain<Z: Integer>(&self, link: &Link, ratio: Ratio<Z>) -> Z {
        self.weight::<Z>(link, ratio.tokens) - ratio.weight.times(link.tokens.into())
    }

    /// A sum of gains as a float.
    pub(super) fn to_f64<Z: Integer>(&self, gains: Z, ratio: Ratio<Z>) -> f64 {
        gains.quotient(ratio.tokens, self.unit)
    }

    /// A bound on the sums of gains that are at most `size` as floats, if `Z` has one.
    pub(super) fn gain_bound<Z: Integer>(&self, size: f64, ratio: Ratio<Z>) -> Option<Z> {
        let exponent = libm::ilogb(size.max(f64::MIN_POSITIVE)).saturating_sub(self.unit);
        let shift = exponent.max(0).cast_unsigned() + 2 + ratio.tokens.bit_width();
        (shift < Z::BITS - 1).then(|| Z::shifted(1, shift))
    }

    /// An imagined arc that outweighs all others, of either sign, and has the most tokens.
    pub(super) fn heaviest(&self) -> Link {
        Link {
            mantissa: 1,
            exponent: self.unit + self.width.cast_signed(),
            tokens: self.most_tokens,
            ..Link::default()
        }
    }

    /// Checks that `Z` holds any sum of 16 · arcs gains at the ratio of a circuit of `length` arcs.
    pub(super) fn fits<Z: Integer>(&self, length: usize) -> Result<(), TooNarrow> {
        let gain = self.width + (length as u64 * u64::from(self.most_tokens)).bit_width() + 1;
        (gain + (16 * self.links.len() as u64).bit_width() < Z::BITS)
            .then_some(())
            .ok_or(TooNarrow)
    }

    pub(super) fn ratio<Z: Integer>(&self, circuit: &[Step]) -> Result<Ratio<Z>, TooNarrow> {
        self.fits::<Z>(circuit.len())?;
        let links = || circuit.iter().map(|(_, link)| link);
        Ok(Ratio {
            weight: links().fold(Z::ZERO, |sum, link| sum + self.weight(link, 1)),
            tokens: links().map(|link| u64::from(link.tokens)).sum(),
        })
    }

    /// Fails if a circuit holds no token.
    pub(super) fn check_tokens(&self) -> Result<(), Error> {
        if self.links.iter().all(|link| link.tokens > 0) {
            return Ok(());
        }
        let empty = |from| {
            let links = self.leaving(from).iter().filter(|link| link.tokens == 0);
            links.map(move |&link| (from, link))
        };
        let all = (0..).take(self.node_count()).flat_map(empty);
        let pairs = all.clone().map(|(from, link)| (from, link.to));
        let of = Components::from_arcs(self.node_count(), pairs).of;
        let on_circuit = |(from, link): &Step| of[*from as usize] == of[link.to as usize];
        let mut visited = vec![None; self.node_count()];
        let mut walk = Vec::new();
        let mut next = all.clone().find(on_circuit);
        while let Some((from, link)) = next {
            if let Some(start) = visited[from as usize].replace(walk.len()) {
                let (nodes, arcs) = nodes_and_arcs(&walk[start..]);
                return Err(Error::TokenFreeCircuit { nodes, arcs });
            }
            walk.push((from, link));
            next = empty(link.to).find(on_circuit);
        }
        Ok(())
    }
}

/// The nodes and the arcs of a circuit, from its least node on.
pub(super) fn nodes_and_arcs(circuit: &[Step]) -> (Vec<usize>, Vec<usize>) {
    let first = (0..circuit.len()).min_by_key(|&step| circuit[step].0);
    let (end, start) = circuit.split_at(first.unwrap_or(0));
    let named = |&(from, link): &Step| (from as usize, link.index as usize);
    start.iter().chain(end).map(named).unzip()
}
