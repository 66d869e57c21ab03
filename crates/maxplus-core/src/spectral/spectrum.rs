//! The eigenvalues and eigenvectors of a square matrix.

use std::marker::PhantomData;

use super::classes::Classes;
use super::network::Network;
use super::{Circuit, CriticalGraph, CycleTime, potential};
use crate::error::order_of;
use crate::sparse::index;
use crate::{Direction, Error, Matrix, Max, SparseMatrix, Tropical, Weight};

/// The spectral elements of a square matrix A, whose entry (i, j) is an arc from j to i.
///
/// The text speaks of max-plus; for a min-plus matrix, read "least" for "greatest". A circuit's mean
/// need not be whole, so means and vectors are `f64` for every weight type, each computed exactly
/// and then rounded. [`critical_circuit`](Self::critical_circuit) has the exact fraction. Arcs are
/// numbered by counting the entries other than ε, row by row.
///
/// ```
/// use maxplus_core::{Matrix, MaxPlus};
///
/// let a: Matrix = Matrix::from_rows([[3.0, 7.0], [2.0, 4.0]])?;
/// let spectrum = a.spectrum()?;
/// assert_eq!(spectrum.eigenvalue(), MaxPlus::new(4.5)?);
/// assert_eq!(spectrum.critical_graph().cyclicity()?, 2);
///
/// let (value, vector) = spectrum.eigenvectors().next().expect("there is one")?;
/// let v = Matrix::from_fn(2, 1, |i, _| vector[i]);
/// assert_eq!(a.product(&v)?, v.map(|x| value * x));
/// # Ok::<(), maxplus_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Spectrum<W = f64, D = Max> {
    network: Network,
    classes: Classes,
    scalar: PhantomData<(W, D)>,
}

type Vector<D> = Vec<Tropical<f64, D>>;
type Eigenpair<D> = (Tropical<f64, D>, Vector<D>);

impl<W: Weight, D: Direction> Matrix<Tropical<W, D>> {
    /// The eigenvalues, eigenvectors, cycle times and critical graph, at the cost of
    /// [`Digraph::max_cycle_ratio`](crate::Digraph::max_cycle_ratio).
    ///
    /// # Errors
    ///
    /// If the matrix is not square, or has an entry ⊤.
    pub fn spectrum(&self) -> Result<Spectrum<W, D>, Error> {
        let rows = self.entries().chunks(self.shape().1.max(1)).enumerate();
        let entries = rows.flat_map(|(i, row)| (0..).zip(row).map(move |(j, &a)| (i, j, a)));
        Spectrum::new(self.shape(), entries)
    }
}

impl<W: Weight, D: Direction> SparseMatrix<Tropical<W, D>> {
    /// The same as [`Matrix::spectrum`], in memory linear in the entries.
    ///
    /// # Errors
    ///
    /// If the matrix is not square, or has an entry ⊤.
    pub fn spectrum(&self) -> Result<Spectrum<W, D>, Error> {
        Spectrum::new(self.shape(), self.entries())
    }
}

impl<W: Weight, D: Direction> Spectrum<W, D> {
    fn new(
        shape: (usize, usize),
        entries: impl Iterator<Item = (usize, usize, Tropical<W, D>)> + Clone,
    ) -> Result<Self, Error> {
        let rows = order_of(shape)?;
        let entries = entries.filter(|(.., entry)| entry.level != W::LEAST);
        let count = entries.clone().try_fold(0, |count, (row, column, entry)| {
            let finite = entry.level.is_finite().then_some(count + 1);
            finite.ok_or((row, column))
        });
        let count = count.map_err(|(row, column)| Error::TopEntry { row, column })?;
        Network::check_size(rows.max(count))?;
        let arcs = entries.map(|(to, from, entry)| (index(from), index(to), entry.level, 1));
        let network = Network::new(rows, arcs);
        let classes = Classes::new(&network);
        Ok(Self {
            network,
            classes,
            scalar: PhantomData,
        })
    }

    /// The greatest eigenvalue, which is the greatest mean of a circuit; ε if there is no circuit.
    pub fn eigenvalue(&self) -> Tropical<f64, D> {
        scalar(self.classes.values.last().copied())
    }

    /// A circuit whose mean is the greatest eigenvalue.
    ///
    /// # Errors
    ///
    /// [`Error::Overflow`] if its weight does not fit `W`.
    pub fn critical_circuit(&self) -> Result<Option<Circuit<W>>, Error> {
        self.classes.best_circuit::<W, D>(&self.network)
    }

    /// All such circuits, and the cyclicity.
    pub fn critical_graph(&self) -> CriticalGraph {
        let ranks = self.classes.all_at(self.classes.top());
        CriticalGraph::new(&self.network, &self.classes, &ranks)
    }

    /// Every λ with A ⊗ v = λ ⊗ v for some v other than ε, from the greatest.
    ///
    /// They are the greatest means of the components that lead to no greater one, and ε if a column
    /// is all ε (Butkovič, *Max-linear Systems: Theory and Algorithms*). Costs O(entries).
    pub fn eigenvalues(&self) -> Vector<D> {
        let mut ranks = self.classes.dominant(&self.network);
        ranks.sort_unstable();
        let means = ranks
            .iter()
            .rev()
            .flatten()
            .map(|&rank| self.classes.values[rank]);
        let epsilon = self.empty_columns().next().map(|_| f64::NEG_INFINITY);
        let mut levels: Vec<_> = means.chain(epsilon).collect();
        levels.dedup();
        levels.into_iter().map(Tropical::from_level).collect()
    }

    /// A basis of each eigenspace as pairs (λ, v), from the greatest λ.
    ///
    /// There is a vector for each component of the critical graph of λ, and it is 0 at the least
    /// node of that component. Each is computed when asked for, in O(entries · log entries).
    ///
    /// # Errors
    ///
    /// An item is [`Error::Overflow`] if an entry of its vector does not fit an `f64`.
    pub fn eigenvectors(&self) -> impl Iterator<Item = Result<Eigenpair<D>, Error>> {
        let (network, classes) = (&self.network, &self.classes);
        let ranks = classes.dominant(network);
        let critical = CriticalGraph::new(network, classes, &ranks);
        let roots = critical.components().iter().map(|nodes| index(nodes[0]));
        let mut sources: Vec<_> = roots
            .map(|root| (ranks[network.component(root)], root))
            .collect();
        sources.sort_by_key(|&(rank, _)| std::cmp::Reverse(rank));
        let finite = sources.into_iter().map(move |(rank, root)| {
            let times = potential::longest_paths(network, classes, &classes.all_at(rank), &[root])?;
            let value = scalar(rank.map(|rank| self.classes.values[rank]));
            Ok((value, vector(&times, |time| time.potential)))
        });
        let units = self.empty_columns().map(|column| {
            let mut unit = vec![scalar(None); network.node_count()];
            unit[column as usize] = scalar(Some(0.0));
            Ok((scalar(None), unit))
        });
        finite.chain(units)
    }

    /// The cycle-time vector χ = lim A^k ⊗ x / k for finite x, and a generalised eigenvector v:
    /// A ⊗ (v + k χ) = v + (k + 1) χ for all large k. Both are ε where no circuit leads to a node.
    ///
    /// # Errors
    ///
    /// [`Error::Overflow`] if an entry of v does not fit an `f64`.
    pub fn cycle_times(&self) -> Result<(Vector<D>, Vector<D>), Error> {
        let times = potential::cycle_times(&self.network, &self.classes)?;
        Ok((
            vector(&times, |time| time.ratio),
            vector(&times, |time| time.potential),
        ))
    }

    fn empty_columns(&self) -> impl Iterator<Item = u32> {
        let nodes = (0..).take(self.network.node_count());
        nodes.filter(|&node| self.network.leaving(node).is_empty())
    }
}

fn scalar<D: Direction>(level: Option<f64>) -> Tropical<f64, D> {
    Tropical::from_level(level.unwrap_or(f64::NEG_INFINITY))
}

fn vector<D: Direction>(times: &[Option<CycleTime>], part: fn(CycleTime) -> f64) -> Vector<D> {
    times.iter().map(|time| scalar(time.map(part))).collect()
}
