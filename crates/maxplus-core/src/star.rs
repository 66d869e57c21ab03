//! The Kleene star of a dense matrix.

use std::ops::Range;

use crate::error::order_of;
use crate::{Error, Matrix, Semiring};

/// The largest order that is eliminated a pivot at a time.
const PIVOTED: usize = 7;

impl<S: Semiring> Matrix<S> {
    /// The Kleene star A* = E ⊕ A ⊕ A² ⊕ …, whose entry (i, j) is the greatest weight of a path
    /// from j to i. A* ⊗ b is the least solution of x = A ⊗ x ⊕ b.
    ///
    /// Costs as much as one product, by Floyd–Warshall elimination of one half after the other.
    ///
    /// # Errors
    /// The matrix must be square, no weight may overflow, and no circuit may have a positive
    /// weight. The error carries the circuit. A weight within the rounding of the circuit's own
    /// arcs, such as that of 0.1, 0.2 and −0.3, counts as 0. For the star of A / λ, see
    /// [`normalized`](Self::normalized).
    pub fn star(&self) -> Result<Self, Error> {
        let all = 0..order_of(self.shape())?;
        match self.block_star(all, 0) {
            Err(Error::PositiveCircuit { node, .. }) => S::diverged_star(self, node),
            outcome => outcome,
        }
    }

    /// A⁺ = A ⊕ A² ⊕ … = A ⊗ A*, which leaves out the paths of no arcs.
    ///
    /// # Errors
    /// As [`star`](Self::star).
    pub fn plus(&self) -> Result<Self, Error> {
        // Off the diagonal it is A* already.
        let mut plus = self.star()?;
        let back = plus.transpose();
        for i in 0..self.rows {
            let mut terms = self.row(i).iter().zip(back.row(i));
            let add = |sum, (&a, &b): (&S, &S)| a.checked_product(b).map(|term| sum + term);
            let circuit = terms.try_fold(S::EPSILON, add)?;
            // Only rounding can have left a circuit above e.
            plus[(i, i)] = if circuit + S::UNIT == circuit {
                S::UNIT
            } else {
                circuit
            };
        }
        Ok(plus)
    }

    /// The star of a diagonal block, where `self` is the part of the whole from node `offset` on.
    pub(crate) fn block_star(&self, nodes: Range<usize>, offset: usize) -> Result<Self, Error> {
        if nodes.len() <= PIVOTED {
            return self.block(&nodes, &nodes).pivoted(offset + nodes.start);
        }
        // Whole tiles in the first half keep the kernel's edges to the last block.
        let half = (nodes.len() / 2).next_multiple_of(if nodes.len() < 16 { 4 } else { 8 });
        let (first, second) = (
            nodes.start..nodes.start + half,
            nodes.start + half..nodes.end,
        );

        // With blocks [A B; C D] and F = (D ⊕ C A* B)*, the star is
        // [A* ⊕ A* B F C A*, A* B F; F C A*, F].
        let mut a = self.block_star(first.clone(), offset)?;
        let c = self.block(&second, &first).product(&a)?;
        let b = self.block(&first, &second);
        let mut d = self.block(&second, &second);
        c.add_product_to(&b, &mut d)?;
        let f = d.block_star(0..second.len(), offset + second.start)?;
        let b = a.product(&b)?.product(&f)?;
        b.add_product_to(&c, &mut a)?;
        a.settle_diagonal();
        f.product_into(&c, &mut d)?;

        let mut entries = Vec::with_capacity(nodes.len() * nodes.len());
        for (left, right) in [(&a, &b), (&d, &f)] {
            for i in 0..left.rows {
                entries.extend_from_slice(left.row(i));
                entries.extend_from_slice(right.row(i));
            }
        }
        Ok(Self {
            rows: nodes.len(),
            columns: nodes.len(),
            entries,
        })
    }

    fn block(&self, rows: &Range<usize>, columns: &Range<usize>) -> Self {
        let mut entries = Vec::with_capacity(rows.len() * columns.len());
        for i in rows.clone() {
            entries.extend_from_slice(&self.row(i)[columns.clone()]);
        }
        Self {
            rows: rows.len(),
            columns: columns.len(),
            entries,
        }
    }

    fn pivoted(mut self, offset: usize) -> Result<Self, Error> {
        let order = self.rows;
        let mut inward = [S::EPSILON; PIVOTED];
        for pivot in 0..order {
            if self[(pivot, pivot)] + S::UNIT != S::UNIT {
                return Err(Error::PositiveCircuit {
                    node: offset + pivot,
                    circuit: Vec::new(),
                });
            }
            self[(pivot, pivot)] = S::UNIT;
            inward[..order].copy_from_slice(self.row(pivot));
            for i in (0..order).filter(|&i| i != pivot) {
                let row = &mut self.entries[i * order..][..order];
                let onward = row[pivot];
                for (entry, &inward) in row.iter_mut().zip(&inward) {
                    *entry = *entry + onward.checked_product(inward)?;
                }
            }
        }
        self.settle_diagonal();
        Ok(self)
    }

    /// Summed in another order, a circuit of weight 0 may round to a little more.
    fn settle_diagonal(&mut self) {
        for i in 0..self.rows {
            self[(i, i)] = S::UNIT;
        }
    }
}
