//! What searches for longest paths give: least solutions, and the star of a sparse matrix.

use crate::error::{check_length, check_size, order_of};
use crate::paths::Search;
use crate::{Direction, Error, Matrix, SparseMatrix, Tropical, Weight};

/// The products with a vector that cost less than making a dense matrix sparse.
const ROUNDS: usize = 24;

impl<W: Weight, D: Direction> SparseMatrix<Tropical<W, D>> {
    /// The least solution A* ⊗ b of x = A ⊗ x ⊕ b, without forming the star: the earliest times
    /// that respect the release times b and the arcs of A.
    ///
    /// An acyclic graph costs one pass over its arcs. Others usually take a few, and at worst as
    /// many as their largest strongly connected component has nodes.
    ///
    /// # Errors
    /// The matrix must be square, b must fit it, and no weight may overflow. A positive circuit
    /// is an error, as in [`Matrix::star`], only if finite times reach it and their rounding
    /// does not swallow its gain.
    pub fn least_solution(&self, b: &[Tropical<W, D>]) -> Result<Vec<Tropical<W, D>>, Error> {
        longest_paths(&self.transpose(), b)
    }

    /// The Kleene star, as [`Matrix::star`], by one search for each row.
    ///
    /// It has an entry for every pair of nodes that a path joins, so prefer
    /// [`least_solution`](Self::least_solution) where that is enough.
    ///
    /// # Errors
    /// As [`Matrix::star`], and the result must fit.
    pub fn star(&self) -> Result<Self, Error> {
        let order = order_of(self.shape())?;
        let mut search = Search::new(self);
        check_size(self.least_star_size(&search))?;
        Self::from_rows(order, order, |i, row| {
            search.run([(i, Tropical::UNIT)]).map_err(reversed)?;
            for &j in &search.reached {
                row.add(j as usize, search.labels[j as usize]);
            }
            Ok(())
        })
    }

    /// A⁺ = A ⊗ A*, as [`Matrix::plus`].
    ///
    /// # Errors
    /// As [`star`](Self::star).
    pub fn plus(&self) -> Result<Self, Error> {
        self.product(&self.star()?)
    }

    /// The entries that the star has along the longest chain of components from each node.
    fn least_star_size(&self, search: &Search<W, D>) -> u64 {
        let mut reach = vec![0; search.components.iter().len()];
        let mut size = 0;
        for (component, members) in search.components.iter().enumerate().rev() {
            let arcs = members.iter().flat_map(|&node| self.row(node as usize));
            let beyond = arcs.map(|(to, _)| reach[search.components.of[to] as usize]);
            reach[component] = members.len() as u64 + beyond.max().unwrap_or(0);
            size += members.len() as u64 * reach[component];
        }
        size.max(self.least_square_size())
    }

    /// The entries that join the arcs into and out of the busiest node.
    fn least_square_size(&self) -> u64 {
        let mut pairs = vec![0; self.shape().0];
        for &node in &self.indices {
            pairs[node as usize] += self.row(node as usize).size_hint().0 as u64;
        }
        pairs.into_iter().max().unwrap_or(0)
    }
}

impl<W: Weight, D: Direction> Matrix<Tropical<W, D>> {
    /// The least solution A* ⊗ b of x = A ⊗ x ⊕ b, without forming the star.
    ///
    /// Where the longest paths have few arcs it costs a few calls of [`apply`](Self::apply), and
    /// otherwise as much as [`SparseMatrix::least_solution`].
    ///
    /// # Errors
    /// As [`SparseMatrix::least_solution`].
    pub fn least_solution(&self, b: &[Tropical<W, D>]) -> Result<Vec<Tropical<W, D>>, Error> {
        check_length(b.len(), order_of(self.shape())?)?;
        match self.iterated(b) {
            Some(solution) => Ok(solution),
            None => longest_paths(&SparseMatrix::try_from(self)?.transpose(), b),
        }
    }

    /// The limit of x ← A ⊗ x ⊕ x from b, if it comes soon. Whatever may be an error is left to the
    /// search: an overflow, or a ⊤ that could hide a circuit.
    fn iterated(&self, b: &[Tropical<W, D>]) -> Option<Vec<Tropical<W, D>>> {
        let (mut x, mut before) = (b.to_vec(), b.to_vec());
        let mut was_sparse = false;
        for _ in 0..ROUNDS.min(b.len() + 1) {
            self.multiply(&before, 1, &mut x, true).ok()?;
            if x == before {
                return (!x.contains(&Tropical::TOP)).then_some(x);
            }
            // Times that spread slowly have far to go.
            let unreached = x.iter().filter(|&&time| time == Tropical::EPSILON).count();
            let is_sparse = unreached > ROUNDS.max(x.len() / 2);
            if std::mem::replace(&mut was_sparse, is_sparse) && is_sparse {
                break;
            }
            before.copy_from_slice(&x);
        }
        None
    }

    /// The circuit that stopped the elimination at `node` or, if that was rounding, the star.
    ///
    /// Elimination doubles such an error with every pivot, so it is run again with each arc lowered
    /// by a few roundings. If that is not enough, the slower searches decide.
    pub(crate) fn star_past_rounding(&self, node: usize) -> Result<Self, Error> {
        let arcs = SparseMatrix::try_from(self)?;
        Search::new(&arcs)
            .run([(node, Tropical::UNIT)])
            .map_err(reversed)?;
        for roundings in [8.0, 64.0, 512.0] {
            let lowered = self.map(|arc| {
                let level = arc.level.to_f64();
                let lower = level - roundings * W::ROUNDOFF * level.abs();
                let lower = W::from_total(None, lower).filter(|lower| lower.is_finite());
                lower.map_or(arc, Tropical::from_level)
            });
            if let Ok(star) = lowered.block_star(0..self.rows, 0) {
                return star.sum(self);
            }
        }
        Self::try_from(&arcs.star()?)
    }
}

/// The labels from the starting times b, where row i of `arcs` holds the arcs that leave node i.
fn longest_paths<W: Weight, D: Direction>(
    arcs: &SparseMatrix<Tropical<W, D>>,
    b: &[Tropical<W, D>],
) -> Result<Vec<Tropical<W, D>>, Error> {
    let (columns, rows) = arcs.shape();
    check_length(b.len(), order_of((rows, columns))?)?;
    let mut search = Search::new(arcs);
    search.run(b.iter().copied().enumerate())?;
    Ok(search.labels)
}

/// A search along the rows of a matrix goes against its arcs.
fn reversed(mut error: Error) -> Error {
    if let Error::PositiveCircuit { circuit, .. } = &mut error {
        circuit[1..].reverse();
    }
    error
}
