use crate::{Error, Matrix, Semiring};

/// Pivots that are eliminated together, so that nearly all of the work is a matrix product.
const BLOCK: usize = 32;

impl<S: Semiring> Matrix<S> {
    /// The Kleene star A* = E ⊕ A ⊕ A² ⊕ …, whose entry (i, j) is the greatest weight of a path
    /// from j to i. A* ⊗ b is the least solution of x = A ⊗ x ⊕ b.
    ///
    /// Costs O(n³), by a blocked Floyd–Warshall elimination.
    ///
    /// # Errors
    /// The matrix must be square, and no circuit may have a positive weight.
    pub fn star(&self) -> Result<Self, Error> {
        let (order, columns) = self.shape();
        if order != columns {
            return Err(Error::NotSquare {
                rows: order,
                columns,
            });
        }
        let mut paths = self.sum(&Self::identity(order))?;
        for first in (0..order).step_by(BLOCK) {
            let size = BLOCK.min(order - first);
            let mut within = Self::from_fn(size, size, |i, j| paths[(first + i, first + j)]);
            within.close(first)?;
            let onward = Self::from_fn(order, size, |i, j| paths[(i, first + j)]);
            let inward = Self::from_fn(size, order, |i, j| paths[(first + i, j)]);
            let inward = within.product(&inward)?;
            S::accumulate_product(&mut paths.entries, &onward.entries, &inward.entries, size);
        }
        Ok(paths)
    }

    /// Eliminates each pivot of a diagonal block that starts at node `first`.
    fn close(&mut self, first: usize) -> Result<(), Error> {
        let size = self.shape().0;
        let mut pivot_row = Vec::with_capacity(size);
        for pivot in 0..size {
            if self[(pivot, pivot)] != S::UNIT {
                return Err(Error::PositiveCircuit {
                    node: first + pivot,
                });
            }
            pivot_row.clear();
            pivot_row.extend_from_slice(&self.entries[pivot * size..][..size]);
            for row in self.entries.chunks_exact_mut(size) {
                let onward = row[pivot];
                for (entry, &inward) in row.iter_mut().zip(&pivot_row) {
                    *entry = *entry + onward * inward;
                }
            }
        }
        Ok(())
    }
}
