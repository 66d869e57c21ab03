//! Greatest solutions of linear inequalities (Baccelli, Cohen, Olsder and Quadrat,
//! *Synchronization and Linearity*).

use crate::error::{check_length, check_shapes, dense_size};
use crate::{Direction, Error, Matrix, SparseMatrix, Tropical, Weight};

impl<W: Weight, D: Direction> Matrix<Tropical<W, D>> {
    /// A \ B, the greatest X with A ⊗ X ≤ B. Its entry (i, j) is the least bₖⱼ / aₖᵢ.
    ///
    /// Over floats the inequality holds as computed, and X is greatest to within the rounding of
    /// b − a. Costs a few products.
    ///
    /// # Errors
    /// A and B must have the same number of rows, no weight may overflow, and the result must fit.
    pub fn left_residual(&self, b: &Self) -> Result<Self, Error> {
        check_shapes(
            "left residual",
            self.shape(),
            b.shape(),
            self.rows == b.rows,
        )?;
        Ok(self.residual_by_rows(&b.transpose())?.transpose())
    }

    /// B / A, the greatest X with X ⊗ A ≤ B, where A is `self`.
    ///
    /// # Errors
    /// A and B must have the same number of columns, no weight may overflow, and the result must
    /// fit.
    pub fn right_residual(&self, b: &Self) -> Result<Self, Error> {
        check_shapes(
            "right residual",
            self.shape(),
            b.shape(),
            self.columns == b.columns,
        )?;
        self.transpose().residual_by_rows(b)
    }

    /// The greatest x with A ⊗ x ≤ b: the latest starting times that meet the due dates b. If
    /// A ⊗ x = b has any solution, this is one.
    ///
    /// Over floats the inequality holds exactly, and the rest to within the rounding of b − a.
    ///
    /// ```
    /// use maxplus_core::{Matrix, MaxPlus};
    ///
    /// let a: Matrix = Matrix::from_rows([[2.0, 5.0], [4.0, 1.0]])?;
    /// let latest = a.greatest_subsolution(&[MaxPlus::new(10.0)?, MaxPlus::new(9.0)?])?;
    /// assert_eq!(latest, [MaxPlus::new(5.0)?; 2]);
    /// # Ok::<(), maxplus_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// b must have an entry for each row, and no weight may overflow.
    pub fn greatest_subsolution(&self, b: &[Tropical<W, D>]) -> Result<Vec<Tropical<W, D>>, Error> {
        check_length(b.len(), self.rows)?;
        let b = Self::from_fn(1, b.len(), |_, k| b[k]);
        Ok(self.residual_by_rows(&b)?.entries)
    }

    /// The matrix whose row j is the greatest subsolution for row j of `dues`.
    fn residual_by_rows(&self, dues: &Self) -> Result<Self, Error> {
        let negated = dues.map(Tropical::conjugate).product(self)?;
        let mut latest = negated.map(Tropical::conjugate);
        if W::ROUNDOFF == 0.0 {
            return Ok(latest);
        }
        // One more product finds the due dates that a difference missed by rounding upward.
        let met = self.product(&latest.transpose())?.transpose();
        for j in 0..dues.rows {
            let row = &mut latest.entries[j * self.columns..][..self.columns];
            for (k, (&met, &due)) in met.row(j).iter().zip(dues.row(j)).enumerate() {
                if met > due {
                    lower_the_late(row, self.row(k), due);
                }
            }
        }
        Ok(latest)
    }
}

/// Few entries are late, so runs of them are first tested in a loop that vectorises.
#[expect(
    clippy::needless_bitwise_bool,
    reason = "an early exit would not vectorise"
)]
fn lower_the_late<W: Weight, D: Direction>(
    x: &mut [Tropical<W, D>],
    a: &[Tropical<W, D>],
    due: Tropical<W, D>,
) {
    const RUN: usize = 64;
    for (x, a) in x.chunks_mut(RUN).zip(a.chunks(RUN)) {
        let is_late = |late, (&x, &a): (&Tropical<W, D>, _)| late | ((x * a).level > due.level);
        if x.iter().zip(a).fold(false, is_late) {
            for (x, &a) in x.iter_mut().zip(a) {
                *x = x.within(a, due);
            }
        }
    }
}

impl<W: Weight, D: Direction> SparseMatrix<Tropical<W, D>> {
    /// A \ B, as [`Matrix::left_residual`]. B and the result are dense, since it is ⊤, not ε, that
    /// constrains nothing.
    ///
    /// # Errors
    /// A and B must have the same number of rows, no weight may overflow, and the result must fit.
    pub fn left_residual(
        &self,
        b: &Matrix<Tropical<W, D>>,
    ) -> Result<Matrix<Tropical<W, D>>, Error> {
        let (rows, columns) = self.shape();
        check_shapes("left residual", self.shape(), b.shape(), rows == b.rows)?;
        Ok(Matrix {
            rows: columns,
            columns: b.columns,
            entries: self.residual(&b.entries, b.columns)?,
        })
    }

    /// B / A, as [`Matrix::right_residual`], where A is `self`.
    ///
    /// # Errors
    /// A and B must have the same number of columns, no weight may overflow, and the result must
    /// fit.
    pub fn right_residual(
        &self,
        b: &Matrix<Tropical<W, D>>,
    ) -> Result<Matrix<Tropical<W, D>>, Error> {
        check_shapes(
            "right residual",
            self.shape(),
            b.shape(),
            self.shape().1 == b.columns,
        )?;
        Ok(self.transpose().left_residual(&b.transpose())?.transpose())
    }

    /// The greatest x with A ⊗ x ≤ b, as [`Matrix::greatest_subsolution`], in one pass over the
    /// arcs.
    ///
    /// # Errors
    /// b must have an entry for each row, and no weight may overflow.
    pub fn greatest_subsolution(&self, b: &[Tropical<W, D>]) -> Result<Vec<Tropical<W, D>>, Error> {
        check_length(b.len(), self.shape().0)?;
        self.residual(b, 1)
    }

    fn residual(&self, b: &[Tropical<W, D>], width: usize) -> Result<Vec<Tropical<W, D>>, Error> {
        let (rows, columns) = self.shape();
        let mut latest = vec![Tropical::TOP; dense_size(columns, width)?];
        for k in 0..rows {
            let dues = &b[k * width..][..width];
            for (i, a) in self.row(k) {
                for (x, &due) in latest[i * width..].iter_mut().zip(dues) {
                    *x = due.checked_residual(a)?.min(*x);
                }
            }
        }
        Ok(latest)
    }
}
