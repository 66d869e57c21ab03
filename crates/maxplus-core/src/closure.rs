//! What searches for longest paths give: least solutions, and the star of a sparse matrix.

use crate::error::{check_length, order_of};
use crate::paths::Search;
use crate::sparse::check_size;
use crate::{Direction, Error, Matrix, Semiring, SparseMatrix, Tropical, Weight};

impl<W: Weight, D: Direction> SparseMatrix<Tropical<W, D>> {
    /// The least solution A* ⊗ b of x = A ⊗ x ⊕ b, without forming the star: the earliest times
    /// that respect the release times b and the arcs of A.
    ///
    /// An acyclic graph costs one pass over its arcs. Others usually take a few, and at worst as
    /// many as their largest strongly connected component has nodes.
    ///
    /// # Errors
    /// The matrix must be square, b must fit it, and no weight may overflow. A positive circuit
    /// is an error, as in [`Matrix::star`], only if finite times reach it.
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
        size
    }
}

impl<W: Weight, D: Direction> Matrix<Tropical<W, D>> {
    /// The least solution A* ⊗ b of x = A ⊗ x ⊕ b, without forming the star.
    ///
    /// # Errors
    /// As [`SparseMatrix::least_solution`], whose cost it shares.
    pub fn least_solution(&self, b: &[Tropical<W, D>]) -> Result<Vec<Tropical<W, D>>, Error> {
        longest_paths(&SparseMatrix::try_from(&self.transpose())?, b)
    }

    /// The circuit that stopped the elimination at `node` or, if that was rounding, the star.
    ///
    /// Elimination doubles such an error with every pivot. So the arcs are first shifted by a
    /// potential, which leaves none positive (Johnson's reweighting), and the paths shifted back.
    pub(crate) fn star_past_rounding(&self, node: usize) -> Result<Self, Error> {
        let arcs = SparseMatrix::try_from(self)?;
        Search::new(&arcs)
            .run([(node, Tropical::UNIT)])
            .map_err(reversed)?;

        let finite = self.map(|arc| {
            if arc.is_finite() {
                arc
            } else {
                Tropical::EPSILON
            }
        });
        let potential = finite.least_solution(&vec![Tropical::UNIT; self.rows])?;
        let shift = |matrix: &mut Self, sign: fn(Tropical<W, D>) -> Tropical<W, D>| {
            for (row, &to) in matrix.entries.chunks_exact_mut(self.rows).zip(&potential) {
                for (entry, &from) in row.iter_mut().zip(&potential) {
                    *entry = entry.checked_product(sign(from * to.conjugate()))?;
                }
            }
            Ok::<_, Error>(())
        };
        let mut shifted = self.clone();
        shift(&mut shifted, |gap| gap)?;
        let capped = |arc: Tropical<W, D>| {
            if arc.is_finite() {
                arc.min(Tropical::UNIT)
            } else {
                arc
            }
        };
        let mut star = shifted.map(capped).star()?;
        shift(&mut star, Tropical::conjugate)?;
        Ok(star)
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
