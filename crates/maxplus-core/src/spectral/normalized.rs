//! A matrix divided by its eigenvalue.

use crate::{Direction, Error, Matrix, Semiring, SparseMatrix, Tropical, Weight};

type Real<D> = Tropical<f64, D>;

impl<W: Weight, D: Direction> Matrix<Tropical<W, D>> {
    /// A / λ for the greatest eigenvalue λ, or A itself if it has no circuit. Its critical circuits
    /// weigh 0, so it has a [`star`](Self::star), whose critical columns are eigenvectors of A.
    ///
    /// Subtracting a rounded λ by hand can leave those circuits positive. This takes out what is
    /// left in a second step, at the cost of two calls of [`spectrum`](Self::spectrum).
    ///
    /// # Errors
    /// Those of `spectrum`, and no weight may overflow.
    pub fn normalized(&self) -> Result<Matrix<Real<D>>, Error> {
        Matrix::try_from(&SparseMatrix::try_from(self)?.normalized()?)
    }
}

impl<W: Weight, D: Direction> SparseMatrix<Tropical<W, D>> {
    /// A / λ, as [`Matrix::normalized`].
    ///
    /// # Errors
    /// Those of [`spectrum`](Self::spectrum), and no weight may overflow.
    pub fn normalized(&self) -> Result<SparseMatrix<Real<D>>, Error> {
        let mut matrix = self.map(|entry| Real::from_level(entry.level.to_f64()));
        let eigenvalue = self.spectrum()?.eigenvalue();
        if eigenvalue.is_finite() {
            matrix.subtract(eigenvalue.level)?;
            let rest = matrix.spectrum()?.eigenvalue().level;
            matrix.subtract(if rest == 0.0 { rest } else { rest.next_up() })?;
        }
        Ok(matrix)
    }
}

impl<D: Direction> SparseMatrix<Real<D>> {
    fn subtract(&mut self, level: f64) -> Result<(), Error> {
        for value in &mut self.values {
            *value = value.checked_product(Real::from_level(-level))?;
        }
        Ok(())
    }
}
