use crate::error::check_dimension;
use crate::{Complement, Error, Interval, On};

/// Shrinks boxes around the solutions of a constraint. A box is a slice of intervals.
///
/// The result lies inside the box (contractance) and keeps every solution that the box held
/// (completeness). A new contractor needs only the first two methods, or a closure and
/// [`from_fn`](crate::from_fn).
pub trait Contractor {
    /// The number of variables.
    fn dimension(&self) -> usize;

    /// Contracts a box in place. A box that is shown to hold no solution becomes
    /// [`Interval::EMPTY`] in every variable.
    ///
    /// # Errors
    /// The box has another dimension, or the constraint cannot be evaluated. The box is then
    /// left as it was.
    fn contract(&mut self, bounds: &mut [Interval]) -> Result<(), Error>;

    /// Contracts a box without a look at the variables that the constraint does not use, so the
    /// cost does not grow with the dimension.
    ///
    /// Returns `false` if the box holds no solution. The variables that are used then have no
    /// meaning, and need not be empty.
    ///
    /// # Errors
    /// As [`contract`](Self::contract).
    fn narrow(&mut self, bounds: &mut [Interval]) -> Result<bool, Error> {
        self.contract(bounds)?;
        Ok(!is_empty(bounds))
    }

    /// As [`narrow`](Self::narrow), but keeps every point that is *not* a solution.
    ///
    /// What it removes is proved to be solutions, which gives a paving its inner boxes. By default
    /// it removes nothing.
    ///
    /// # Errors
    /// As [`contract`](Self::contract).
    fn narrow_complement(&mut self, bounds: &mut [Interval]) -> Result<bool, Error> {
        check_dimension(self.dimension(), bounds.len()).map(|()| true)
    }

    /// The variables that narrowing reads or writes, in any order. Other crates get this from `on`.
    #[doc(hidden)]
    fn variables(&self) -> Vec<usize> {
        (0..self.dimension()).collect()
    }

    /// This contractor on chosen variables of a box that has `dimension` of them.
    ///
    /// # Errors
    /// There must be one index for each of its own variables, and each must lie in the box.
    fn on(
        self,
        dimension: usize,
        variables: impl IntoIterator<Item = usize>,
    ) -> Result<On<Self>, Error>
    where
        Self: Sized,
    {
        On::new(self, dimension, variables.into_iter().collect())
    }

    /// The contractor for the points that are not solutions. It removes what
    /// [`narrow_complement`](Self::narrow_complement) does, which for a closure is nothing.
    fn complement(self) -> Complement<Self>
    where
        Self: Sized,
    {
        Complement(self)
    }

    /// Hides the type, so that contractors of different kinds can be combined.
    fn boxed<'a>(self) -> Box<dyn Contractor + 'a>
    where
        Self: Sized + 'a,
    {
        Box::new(self)
    }
}

impl<C: Contractor + ?Sized> Contractor for Box<C> {
    fn dimension(&self) -> usize {
        (**self).dimension()
    }

    fn contract(&mut self, bounds: &mut [Interval]) -> Result<(), Error> {
        (**self).contract(bounds)
    }

    fn narrow(&mut self, bounds: &mut [Interval]) -> Result<bool, Error> {
        (**self).narrow(bounds)
    }

    fn narrow_complement(&mut self, bounds: &mut [Interval]) -> Result<bool, Error> {
        (**self).narrow_complement(bounds)
    }

    fn variables(&self) -> Vec<usize> {
        (**self).variables()
    }
}

/// One of the two narrowings of a contractor.
pub(crate) type Narrowing<C> = fn(&mut C, &mut [Interval]) -> Result<bool, Error>;

pub(crate) fn is_empty(bounds: &[Interval]) -> bool {
    bounds.iter().any(|side| side.is_empty())
}

/// [`Contractor::contract`] for a contractor that has its own [`Contractor::narrow`].
pub(crate) fn contract_by_narrowing(
    contractor: &mut impl Contractor,
    bounds: &mut [Interval],
) -> Result<(), Error> {
    check_dimension(contractor.dimension(), bounds.len())?;
    if is_empty(bounds) || !contractor.narrow(bounds)? {
        bounds.fill(Interval::EMPTY);
    }
    Ok(())
}
