//! Contractors made from a closure, or from one other contractor.

use std::fmt;

use crate::contractor::{Narrowing, contract_by_narrowing, is_empty};
use crate::error::{check_dimension, check_index};
use crate::{Contractor, Error, Interval};

/// A contractor from a closure, which narrows a box and must keep its solutions.
///
/// The closure never sees an empty box. It works on a copy that is then intersected with the box,
/// so it may simply assign what it knows, and one empty side is enough to refute.
///
/// ```
/// use interval_contractor::{Contractor, Interval, from_fn};
///
/// let mut whole = from_fn(1, |x| {
///     x[0] = Interval::new(x[0].lower().ceil(), x[0].upper().floor()).unwrap_or(Interval::EMPTY);
///     Ok(())
/// })
/// .on(3, [2])?;
/// let mut bounds = [Interval::new(0.5, 3.5)?; 3];
/// whole.contract(&mut bounds)?;
/// assert_eq!(bounds[2], Interval::new(1.0, 3.0)?);
/// # Ok::<(), interval_contractor::Error>(())
/// ```
pub fn from_fn<F>(dimension: usize, narrow: F) -> FromFn<F>
where
    F: FnMut(&mut [Interval]) -> Result<(), Error>,
{
    FromFn {
        narrow,
        copy: vec![Interval::ENTIRE; dimension],
    }
}

/// The contractor of [`from_fn`].
#[derive(Clone)]
pub struct FromFn<F> {
    narrow: F,
    copy: Vec<Interval>,
}

impl<F> fmt::Debug for FromFn<F> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("FromFn").finish_non_exhaustive()
    }
}

impl<F: FnMut(&mut [Interval]) -> Result<(), Error>> Contractor for FromFn<F> {
    fn dimension(&self) -> usize {
        self.copy.len()
    }

    fn contract(&mut self, bounds: &mut [Interval]) -> Result<(), Error> {
        contract_by_narrowing(self, bounds)
    }

    fn narrow(&mut self, bounds: &mut [Interval]) -> Result<bool, Error> {
        check_dimension(self.copy.len(), bounds.len())?;
        if is_empty(bounds) {
            return Ok(false);
        }
        self.copy.copy_from_slice(bounds);
        (self.narrow)(&mut self.copy)?;
        Ok(bounds
            .iter_mut()
            .zip(&self.copy)
            .all(|(side, &kept)| side.meet(kept)))
    }
}

/// The contractor of [`Contractor::on`].
#[derive(Clone, Debug)]
pub struct On<C> {
    contractor: C,
    dimension: usize,
    variables: Vec<usize>,
    own: Vec<Interval>,
}

impl<C: Contractor> On<C> {
    pub(crate) fn new(
        contractor: C,
        dimension: usize,
        variables: Vec<usize>,
    ) -> Result<Self, Error> {
        check_dimension(contractor.dimension(), variables.len())?;
        for &index in &variables {
            check_index(index, dimension)?;
        }
        let own = vec![Interval::ENTIRE; variables.len()];
        Ok(Self {
            contractor,
            dimension,
            variables,
            own,
        })
    }

    fn apply(&mut self, narrowing: Narrowing<C>, bounds: &mut [Interval]) -> Result<bool, Error> {
        check_dimension(self.dimension, bounds.len())?;
        for (side, &j) in self.own.iter_mut().zip(&self.variables) {
            *side = bounds[j];
        }
        let is_left = narrowing(&mut self.contractor, &mut self.own)?;
        let mut sides = self.variables.iter().zip(&self.own);
        Ok(is_left && sides.all(|(&j, &side)| bounds[j].meet(side)))
    }
}

impl<C: Contractor> Contractor for On<C> {
    fn dimension(&self) -> usize {
        self.dimension
    }

    fn contract(&mut self, bounds: &mut [Interval]) -> Result<(), Error> {
        contract_by_narrowing(self, bounds)
    }

    fn narrow(&mut self, bounds: &mut [Interval]) -> Result<bool, Error> {
        self.apply(C::narrow, bounds)
    }

    fn narrow_complement(&mut self, bounds: &mut [Interval]) -> Result<bool, Error> {
        self.apply(C::narrow_complement, bounds)
    }

    fn variables(&self) -> Vec<usize> {
        self.variables.clone()
    }
}

/// The contractor of [`Contractor::complement`].
#[derive(Clone, Debug)]
pub struct Complement<C>(pub(crate) C);

impl<C: Contractor> Contractor for Complement<C> {
    fn dimension(&self) -> usize {
        self.0.dimension()
    }

    fn contract(&mut self, bounds: &mut [Interval]) -> Result<(), Error> {
        contract_by_narrowing(self, bounds)
    }

    fn narrow(&mut self, bounds: &mut [Interval]) -> Result<bool, Error> {
        self.0.narrow_complement(bounds)
    }

    fn narrow_complement(&mut self, bounds: &mut [Interval]) -> Result<bool, Error> {
        self.0.narrow(bounds)
    }

    fn variables(&self) -> Vec<usize> {
        self.0.variables()
    }
}
