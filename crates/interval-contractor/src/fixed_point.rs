//! Propagation until nothing moves.

use crate::agenda::Agenda;
use crate::contractor::{contract_by_narrowing, is_empty};
use crate::error::{check_dimension, check_tolerance};
use crate::network::Network;
use crate::{Combination, Contractor, Error, Interval, sequence};

/// The default budget, in contractions for each member.
const VISITS: usize = 1000;

/// The points that satisfy every member. A member runs again whenever one of its variables moves.
///
/// The members are put in breadth-first order along their shared variables, and those that wait are
/// swept forward and backward in turn. So a chain or a tree settles in a few sweeps, however it was
/// listed, and so does a chain whose links all share a parameter.
///
/// ```
/// use interval_contractor::{FixedPoint, Interval, Stop, variables};
///
/// let [x, y] = variables();
/// let mut system = FixedPoint::new([y.equals(x.sqrt())?, x.equals(y + 2.0)?])?;
/// let mut bounds = [Interval::new(0.0, 1e6)?, Interval::ENTIRE];
/// assert_eq!(system.propagate(&mut bounds)?.stop, Stop::Converged);
/// assert!(bounds[0].contains(4.0) && bounds[0].width() < 1e-14);
/// # Ok::<(), interval_contractor::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct FixedPoint<C> {
    all: Combination<C>,
    agenda: Agenda,
    /// By slot, the side as it was when its users were last called for.
    announced: Vec<Interval>,
    tolerance: f64,
    budget: usize,
}

/// Why a propagation ended. The box keeps every solution in each case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// No member can narrow the box any further.
    Converged,
    /// The box holds no solution.
    Empty,
    /// The last moves were within the tolerance, and were not followed up.
    Tolerance,
    /// The budget ran out while bounds were still moving.
    Budget,
}

/// The report of [`FixedPoint::propagate`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Propagation {
    /// Why it ended.
    pub stop: Stop,
    /// How many times a member ran.
    pub contractions: usize,
}

impl<C: Contractor> FixedPoint<C> {
    /// A fixed point that follows every move, for up to 1,000 contractions per member on average.
    ///
    /// # Errors
    /// As [`sequence`].
    pub fn new(members: impl IntoIterator<Item = C>) -> Result<Self, Error> {
        let listed = Network::new(members.into_iter().collect())?;
        let all = sequence(listed.into_breadth_first())?;
        Ok(Self {
            agenda: Agenda::new(all.network.members.len(), all.network.variables.len()),
            announced: all.network.saved.clone(),
            tolerance: 0.0,
            budget: all.network.members.len().saturating_mul(VISITS),
            all,
        })
    }

    /// Follows a variable only once it has lost more than this share of its width. For a half-line
    /// the share is of the size of its bound. A paving is quickest with about 0.1.
    ///
    /// # Errors
    /// The share must be positive and finite.
    pub fn with_tolerance(self, tolerance: f64) -> Result<Self, Error> {
        check_tolerance(tolerance).map(|()| Self { tolerance, ..self })
    }

    /// Stops after this many contractions in all.
    #[must_use]
    pub fn with_budget(self, budget: usize) -> Self {
        Self { budget, ..self }
    }

    /// Contracts a box as [`Contractor::contract`] does, and says why it stopped.
    ///
    /// # Errors
    /// As [`Contractor::contract`].
    pub fn propagate(&mut self, bounds: &mut [Interval]) -> Result<Propagation, Error> {
        check_dimension(self.dimension(), bounds.len())?;
        let mut contractions = 0;
        let stop = if is_empty(bounds) {
            Stop::Empty
        } else {
            self.run(bounds, &mut contractions)?
        };
        if stop == Stop::Empty {
            bounds.fill(Interval::EMPTY);
        }
        Ok(Propagation { stop, contractions })
    }

    fn run(&mut self, bounds: &mut [Interval], contractions: &mut usize) -> Result<Stop, Error> {
        let network = &mut self.all.network;
        if !network.save(bounds) {
            return Ok(Stop::Empty);
        }
        self.announced.copy_from_slice(&network.saved);
        self.agenda.restart();
        while let Some(member) = self.agenda.pop(&network.users) {
            if *contractions == self.budget {
                return Ok(Stop::Budget);
            }
            *contractions += 1;
            if !network.run(member, C::narrow, bounds)? {
                return Ok(Stop::Empty);
            }
            for &slot in &network.slots[member] {
                let side = bounds[network.variables[slot]];
                if has_moved(self.announced[slot], side, self.tolerance) {
                    self.announced[slot] = side;
                    self.agenda.call(slot, &network.users[slot]);
                }
            }
        }
        let sides = network.variables.iter().map(|&j| &bounds[j]);
        Ok(if sides.eq(&self.announced) {
            Stop::Converged
        } else {
            Stop::Tolerance
        })
    }
}

fn has_moved(old: Interval, new: Interval, tolerance: f64) -> bool {
    let exceeds = |from: f64, to: f64| {
        let width = old.upper() - old.lower();
        let scale = if width.is_finite() { width } else { to.abs() };
        from != to && (to - from).abs() > tolerance * scale
    };
    exceeds(old.lower(), new.lower()) || exceeds(old.upper(), new.upper())
}

impl<C: Contractor> Contractor for FixedPoint<C> {
    fn dimension(&self) -> usize {
        self.all.dimension()
    }

    fn contract(&mut self, bounds: &mut [Interval]) -> Result<(), Error> {
        contract_by_narrowing(self, bounds)
    }

    fn narrow(&mut self, bounds: &mut [Interval]) -> Result<bool, Error> {
        check_dimension(self.dimension(), bounds.len())?;
        Ok(self.run(bounds, &mut 0)? != Stop::Empty)
    }

    fn narrow_complement(&mut self, bounds: &mut [Interval]) -> Result<bool, Error> {
        self.all.narrow_complement(bounds)
    }

    fn variables(&self) -> Vec<usize> {
        self.all.variables()
    }
}
