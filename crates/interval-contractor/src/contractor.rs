use crate::{Error, Interval};

/// Shrinks boxes around the solutions of a constraint. A box is a slice of intervals.
///
/// The result lies inside the box (contractance) and keeps every solution that the box held
/// (completeness).
pub trait Contractor {
    /// The number of variables.
    fn dimension(&self) -> usize;

    /// Contracts a box in place. A box that is shown to hold no solution becomes
    /// [`Interval::EMPTY`] in every coordinate.
    ///
    /// # Errors
    /// The box has another dimension, or the constraint cannot be evaluated. The box is then
    /// left as it was.
    fn contract(&mut self, bounds: &mut [Interval]) -> Result<(), Error>;
}
