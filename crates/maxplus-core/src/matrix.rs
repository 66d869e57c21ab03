use std::fmt;
use std::ops::{Index, IndexMut};

use nalgebra::DMatrix;

use crate::{Error, MaxPlus, Semiring};

/// A dense matrix over a [`Semiring`]. A vector is a matrix of one column.
///
/// Entry (i, j) is the weight of the arc from j to i, so that `A ⊗ x` moves times along the arcs.
///
/// ```
/// use maxplus_core::Matrix;
///
/// const EPSILON: f64 = f64::NEG_INFINITY;
/// let a: Matrix = Matrix::from_rows([[EPSILON, 2.0], [-2.0, EPSILON]])?;
/// assert_eq!(a.product(&a)?, Matrix::identity(2));
/// assert_eq!(a.star()?.to_string(), "[ 0  2]\n[-2  0]");
/// # Ok::<(), maxplus_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Matrix<S = MaxPlus> {
    rows: usize,
    columns: usize,
    pub(crate) entries: Vec<S>,
}

impl<S: Semiring> Matrix<S> {
    /// The matrix whose entry (i, j) is `entry(i, j)`.
    pub fn from_fn(rows: usize, columns: usize, mut entry: impl FnMut(usize, usize) -> S) -> Self {
        let mut entries = Vec::with_capacity(rows * columns);
        for i in 0..rows {
            entries.extend((0..columns).map(|j| entry(i, j)));
        }
        Self {
            rows,
            columns,
            entries,
        }
    }

    /// The matrix with these rows, of scalars or of anything that converts to them.
    ///
    /// # Errors
    /// Rows of unequal length are refused, and so is NaN.
    pub fn from_rows<T>(
        rows: impl IntoIterator<Item = impl IntoIterator<Item = T>>,
    ) -> Result<Self, Error>
    where
        T: TryInto<S>,
        Error: From<T::Error>,
    {
        let mut matrix = Self::epsilon(0, 0);
        for row in rows {
            for entry in row {
                matrix.entries.push(entry.try_into()?);
            }
            let (row, expected) = matrix.shape();
            let found = matrix.entries.len() - row * expected;
            if row > 0 && found != expected {
                return Err(Error::RaggedRows {
                    row,
                    found,
                    expected,
                });
            }
            (matrix.rows, matrix.columns) = (row + 1, found);
        }
        Ok(matrix)
    }

    /// The zero matrix: ε everywhere.
    pub fn epsilon(rows: usize, columns: usize) -> Self {
        Self {
            rows,
            columns,
            entries: vec![S::EPSILON; rows * columns],
        }
    }

    /// The identity: e on the diagonal and ε elsewhere.
    pub fn identity(order: usize) -> Self {
        Self::from_fn(
            order,
            order,
            |i, j| if i == j { S::UNIT } else { S::EPSILON },
        )
    }

    /// The number of rows and of columns.
    pub fn shape(&self) -> (usize, usize) {
        (self.rows, self.columns)
    }

    /// The entries, row after row.
    pub fn entries(&self) -> &[S] {
        &self.entries
    }

    /// The matrix of `f` applied to each entry.
    pub fn map<T: Semiring>(&self, mut f: impl FnMut(S) -> T) -> Matrix<T> {
        Matrix::from_fn(self.rows, self.columns, |i, j| f(self[(i, j)]))
    }

    /// The transpose.
    #[must_use]
    pub fn transpose(&self) -> Self {
        Self::from_fn(self.columns, self.rows, |i, j| self[(j, i)])
    }

    /// A ⊕ B, entry by entry.
    ///
    /// # Errors
    /// The shapes must be equal.
    pub fn sum(&self, other: &Self) -> Result<Self, Error> {
        if self.shape() != other.shape() {
            return Err(self.mismatch("sum", other));
        }
        let entries = self
            .entries
            .iter()
            .zip(&other.entries)
            .map(|(&a, &b)| a + b)
            .collect();
        Ok(Self { entries, ..*self })
    }

    /// A ⊗ B, whose entry (i, j) is ⊕ₖ aᵢₖ ⊗ bₖⱼ.
    ///
    /// Costs O(npq) for n×p by p×q. Over [`MaxPlus`] it runs on the widest vectors that the CPU
    /// has, with no compiler flags.
    ///
    /// # Errors
    /// A must have as many columns as B has rows.
    pub fn product(&self, other: &Self) -> Result<Self, Error> {
        if self.columns != other.rows {
            return Err(self.mismatch("product", other));
        }
        let mut product = Self::epsilon(self.rows, other.columns);
        if !self.entries.is_empty() && !other.entries.is_empty() {
            S::accumulate_product(
                &mut product.entries,
                &self.entries,
                &other.entries,
                self.columns,
            );
        }
        Ok(product)
    }

    fn mismatch(&self, operation: &'static str, other: &Self) -> Error {
        Error::ShapeMismatch {
            operation,
            left: self.shape(),
            right: other.shape(),
        }
    }
}

impl<S> Index<(usize, usize)> for Matrix<S> {
    type Output = S;

    fn index(&self, (row, column): (usize, usize)) -> &S {
        &self.entries[row * self.columns..][..self.columns][column]
    }
}

impl<S> IndexMut<(usize, usize)> for Matrix<S> {
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut S {
        &mut self.entries[row * self.columns..][..self.columns][column]
    }
}

impl TryFrom<&DMatrix<f64>> for Matrix {
    type Error = Error;

    fn try_from(matrix: &DMatrix<f64>) -> Result<Self, Error> {
        let by_row = matrix.transpose();
        let entries = by_row
            .iter()
            .map(|&entry| MaxPlus::new(entry))
            .collect::<Result<_, _>>()?;
        Ok(Self {
            rows: matrix.nrows(),
            columns: matrix.ncols(),
            entries,
        })
    }
}

impl From<&Matrix> for DMatrix<f64> {
    fn from(matrix: &Matrix) -> Self {
        Self::from_fn(matrix.rows, matrix.columns, |i, j| matrix[(i, j)].get())
    }
}

impl<S: fmt::Display> fmt::Display for Matrix<S> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let text = |entry: &S| match f.precision() {
            Some(digits) => format!("{entry:.digits$}"),
            None => entry.to_string(),
        };
        let cells: Vec<_> = self.entries.iter().map(text).collect();
        let width = cells
            .iter()
            .map(|cell| cell.chars().count())
            .max()
            .unwrap_or(0);
        let line = |row: &[String]| {
            let padded: Vec<_> = row.iter().map(|cell| format!("{cell:>width$}")).collect();
            format!("[{}]", padded.join(" "))
        };
        let lines: Vec<_> = cells.chunks(self.columns.max(1)).map(line).collect();
        f.write_str(&lines.join("\n"))
    }
}
