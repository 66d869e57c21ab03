//! Graphs whose arcs carry a weight and tokens.

use std::marker::PhantomData;
use std::sync::OnceLock;

use super::classes::Classes;
use super::network::Network;
use super::{Circuit, CriticalGraph, CycleTime, potential};
use crate::{Error, Max, Min, Weight};

/// A directed graph whose arcs carry a weight and a number of tokens.
///
/// The ratio of a circuit is its weight over its tokens. With one token on each arc, that is its
/// mean. Circuits are compared exactly, for floats too, so there is no tolerance to choose.
///
/// A [`SparseMatrix`](crate::SparseMatrix) has the arcs
/// `entries().map(|(to, from, entry)| (from, to, entry.get(), 1))`.
///
/// ```
/// use maxplus_core::Digraph;
///
/// // (from, to, weight, tokens)
/// let graph = Digraph::new(2, [(0, 0, 4.0, 1), (0, 1, 7.0, 0), (1, 0, 3.0, 2)])?;
/// let slowest = graph.max_cycle_ratio()?.expect("it has a circuit");
/// assert_eq!(slowest.ratio(), 5.0);
/// assert_eq!(slowest.arcs(), [1, 2]);
/// # Ok::<(), maxplus_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Digraph<W = f64> {
    network: Network,
    classes: OnceLock<Result<Classes, Error>>,
    weight: PhantomData<W>,
}

impl<W: Weight> Digraph<W> {
    /// The graph on the nodes `0..nodes` with the arcs (from, to, weight, tokens).
    ///
    /// Parallel arcs and self-loops are legal, and a weight of 0 is an arc like any other. Results
    /// name an arc by its place in `arcs`. Costs O(nodes + arcs).
    ///
    /// # Errors
    ///
    /// If an arc names a node that does not exist, if a weight is NaN, ε or ⊤, or if there are more
    /// than 2³⁰ nodes or arcs.
    pub fn new(
        nodes: usize,
        arcs: impl IntoIterator<Item = (usize, usize, W, u32)>,
    ) -> Result<Self, Error> {
        Network::check_size(nodes)?;
        let arcs = arcs.into_iter();
        Network::check_size(arcs.size_hint().0)?;
        let mut checked = Vec::with_capacity(arcs.size_hint().0);
        for (arc, (from, to, weight, tokens)) in arcs.enumerate() {
            Network::check_size(arc + 1)?;
            let end = |node: usize| match u32::try_from(node) {
                Ok(end) if node < nodes => Ok(end),
                _ => Err(Error::NoSuchNode { arc, node, nodes }),
            };
            if !weight.is_finite() {
                return Err(Error::ArcWeight { arc, from, to });
            }
            checked.push((end(from)?, end(to)?, weight, tokens));
        }
        Ok(Self {
            network: Network::new(nodes, checked.iter().copied()),
            classes: OnceLock::new(),
            weight: PhantomData,
        })
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.network.node_count()
    }

    /// The number of arcs.
    pub fn arc_count(&self) -> usize {
        self.network.arc_count()
    }

    /// A circuit of the greatest ratio, or `None` if the graph has no circuit.
    ///
    /// By Howard's policy iteration. A round costs O(nodes + arcs). No good bound on the number of
    /// rounds is known, but random graphs take about ten. The graph keeps what they found, for
    /// [`cycle_times`](Self::cycle_times) and [`critical_graph`](Self::critical_graph) too.
    ///
    /// # Errors
    ///
    /// [`Error::TokenFreeCircuit`] if a circuit holds no token, and [`Error::Overflow`] if the
    /// weight of the answer does not fit `W`.
    pub fn max_cycle_ratio(&self) -> Result<Option<Circuit<W>>, Error> {
        self.classes()?.best_circuit::<W, Max>(&self.network)
    }

    /// A circuit of the least ratio, or `None` if the graph has no circuit.
    ///
    /// # Errors
    ///
    /// As for [`max_cycle_ratio`](Self::max_cycle_ratio).
    pub fn min_cycle_ratio(&self) -> Result<Option<Circuit<W>>, Error> {
        let negated = self.network.negated();
        checked_classes(&negated)?.best_circuit::<W, Min>(&negated)
    }

    /// The cycle time and the potential of each node, or `None` where no circuit leads to it.
    ///
    /// Costs the maximum cycle ratio and O(arcs · log arcs).
    ///
    /// # Errors
    ///
    /// [`Error::TokenFreeCircuit`] if a circuit holds no token, and [`Error::Overflow`] if a result
    /// does not fit an `f64`.
    pub fn cycle_times(&self) -> Result<Vec<Option<CycleTime>>, Error> {
        potential::cycle_times(&self.network, self.classes()?)
    }

    /// The arcs on all circuits of the greatest ratio.
    ///
    /// # Errors
    ///
    /// [`Error::TokenFreeCircuit`] if a circuit holds no token.
    pub fn critical_graph(&self) -> Result<CriticalGraph, Error> {
        let classes = self.classes()?;
        let ranks = classes.all_at(classes.top());
        Ok(CriticalGraph::new(&self.network, classes, &ranks))
    }

    fn classes(&self) -> Result<&Classes, Error> {
        let classes = self.classes.get_or_init(|| checked_classes(&self.network));
        classes.as_ref().map_err(Error::clone)
    }
}

fn checked_classes(network: &Network) -> Result<Classes, Error> {
    network.check_tokens()?;
    Ok(Classes::new(network))
}
