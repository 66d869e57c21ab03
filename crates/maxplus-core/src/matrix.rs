use std::fmt;
use std::ops::{Index, IndexMut};

use nalgebra::DMatrix;

use crate::error::{check_length, check_shapes, dense_size};
use crate::product::Shape;
use crate::{Direction, Error, Max, MaxPlus, Semiring, Tropical, Weight};

/// A dense matrix over a [`Semiring`]. A vector is a slice, or a matrix of one column.
///
/// Entry (i, j) is the weight of the arc from j to i, so that `A ⊗ x` moves times along the arcs.
///
/// A method that returns a `Result` refuses to make a matrix of more than 2²⁸ rows, columns or
/// entries. [`from_fn`](Self::from_fn), [`epsilon`](Self::epsilon) and
/// [`identity`](Self::identity) allocate as `vec!` does, so give a size that comes from outside
/// the program to [`new`](Self::new).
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
    pub(crate) rows: usize,
    pub(crate) columns: usize,
    pub(crate) entries: Vec<S>,
}

impl<S: Semiring> Matrix<S> {
    /// The matrix with these entries, row after row.
    ///
    /// # Errors
    /// A size past the limit is refused before any entry is read. There must be rows · columns
    /// entries. Of a surplus, only the first is read and counted.
    pub fn new(
        rows: usize,
        columns: usize,
        entries: impl IntoIterator<Item = S>,
    ) -> Result<Self, Error> {
        let size = dense_size(rows, columns)?;
        let entries: Vec<_> = entries.into_iter().take(size + 1).collect();
        check_length(entries.len(), size)?;
        Ok(Self {
            rows,
            columns,
            entries,
        })
    }

    /// The matrix whose entry (i, j) is `entry(i, j)`.
    pub fn from_fn(rows: usize, columns: usize, mut entry: impl FnMut(usize, usize) -> S) -> Self {
        let mut entries = Vec::with_capacity(rows.saturating_mul(columns));
        for i in (0..rows).take_while(|_| columns > 0) {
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
            for (column, entry) in row.into_iter().enumerate() {
                matrix.entries.push(
                    entry
                        .try_into()
                        .map_err(|cause| Error::from(cause).at((matrix.rows, column)))?,
                );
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
            entries: vec![S::EPSILON; rows.saturating_mul(columns)],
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
    pub fn map<T: Semiring>(&self, f: impl FnMut(S) -> T) -> Matrix<T> {
        Matrix {
            rows: self.rows,
            columns: self.columns,
            entries: self.entries.iter().copied().map(f).collect(),
        }
    }

    /// The transpose.
    #[must_use]
    pub fn transpose(&self) -> Self {
        // A band of rows at a time, so that each cache line is fetched once.
        const BAND: usize = 8;
        let mut transpose = Self::epsilon(self.columns, self.rows);
        for first in (0..self.rows.min(self.entries.len())).step_by(BAND) {
            let band = first..self.rows.min(first + BAND);
            for (j, column) in transpose.entries.chunks_exact_mut(self.rows).enumerate() {
                for (i, entry) in band.clone().zip(&mut column[first..]) {
                    *entry = self.entries[i * self.columns + j];
                }
            }
        }
        transpose
    }

    /// A ⊕ B, entry by entry.
    ///
    /// # Errors
    /// The shapes must be equal.
    pub fn sum(&self, other: &Self) -> Result<Self, Error> {
        check_shapes(
            "sum",
            self.shape(),
            other.shape(),
            self.shape() == other.shape(),
        )?;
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
    /// Costs O(npq) for n×p by p×q. Over this crate's scalars it runs on the widest vectors that
    /// the CPU has, with no compiler flags, and with the `rayon` feature on every core. Over `i64`
    /// that needs the finite entries of each factor to lie within 2⁵² of each other.
    ///
    /// # Errors
    /// A must have as many columns as B has rows, the result must fit, and no weight may overflow.
    /// A sum of two entries that overflows can be an error even where another sum would have won.
    #[inline]
    pub fn product(&self, other: &Self) -> Result<Self, Error> {
        self.product_size(other)?;
        if let Some(product) = S::fast_product(self, other) {
            return Ok(product);
        }
        let mut product = Self::epsilon(self.rows, other.columns);
        self.multiply(&other.entries, other.columns, &mut product.entries, false)?;
        Ok(product)
    }

    /// Overwrites `product`, of any shape, with A ⊗ B. It reuses the memory, which matters to a
    /// loop over small matrices.
    ///
    /// # Errors
    /// As [`product`](Self::product). After an overflow `product` holds nothing of use.
    #[inline]
    pub fn product_into(&self, other: &Self, product: &mut Self) -> Result<(), Error> {
        let size = self.product_size(other)?;
        if let Some(fast) = S::fast_product(self, other) {
            *product = fast;
            return Ok(());
        }
        (product.rows, product.columns) = (self.rows, other.columns);
        product.entries.resize(size, S::EPSILON);
        self.multiply(&other.entries, other.columns, &mut product.entries, false)
    }

    /// A ⊗ x for a vector x.
    ///
    /// # Errors
    /// x must have an entry for each column, and no weight may overflow.
    pub fn apply(&self, x: &[S]) -> Result<Vec<S>, Error> {
        check_length(x.len(), self.columns)?;
        let mut image = vec![S::EPSILON; dense_size(self.rows, 1)?];
        self.multiply(x, 1, &mut image, false)?;
        Ok(image)
    }

    /// Joins A ⊗ B to a matrix of its shape.
    pub(crate) fn add_product_to(&self, other: &Self, sum: &mut Self) -> Result<(), Error> {
        match S::fast_product(self, other) {
            Some(product) => sum.sum(&product).map(|joined| *sum = joined),
            None => self.multiply(&other.entries, other.columns, &mut sum.entries, true),
        }
    }

    /// `c ← c ⊕ A ⊗ b` if `keep`, and otherwise `c ← A ⊗ b`, for a `b` of this many columns.
    #[inline]
    pub(crate) fn multiply(
        &self,
        b: &[S],
        columns: usize,
        c: &mut [S],
        keep: bool,
    ) -> Result<(), Error> {
        let (rows, inner) = self.shape();
        if b.is_empty() || c.is_empty() {
            if !keep {
                c.fill(S::EPSILON);
            }
            return Ok(());
        }
        S::multiply(
            c,
            &self.entries,
            b,
            Shape {
                rows,
                inner,
                columns,
                keep,
            },
        )
    }

    #[inline]
    pub(crate) fn row(&self, i: usize) -> &[S] {
        &self.entries[i * self.columns..][..self.columns]
    }

    #[inline]
    fn product_size(&self, other: &Self) -> Result<usize, Error> {
        let fit = self.columns == other.rows;
        check_shapes("product", self.shape(), other.shape(), fit)?;
        dense_size(self.rows, other.columns)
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

/// For min-plus, follow it with `map(Tropical::dual)`.
impl<W: Weight> TryFrom<&DMatrix<W>> for Matrix<Tropical<W, Max>> {
    type Error = Error;

    fn try_from(matrix: &DMatrix<W>) -> Result<Self, Error> {
        let mut converted = Self::epsilon(matrix.nrows(), matrix.ncols());
        for (j, column) in matrix.column_iter().enumerate() {
            for (i, &weight) in column.iter().enumerate() {
                converted[(i, j)] = Tropical::new(weight).map_err(|cause| cause.at((i, j)))?;
            }
        }
        Ok(converted)
    }
}

impl<W: Weight, D: Direction> From<&Matrix<Tropical<W, D>>> for DMatrix<W> {
    fn from(matrix: &Matrix<Tropical<W, D>>) -> Self {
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
