//! Sequence, union and q-relaxed intersection: the points that satisfy enough of the members.

use crate::contractor::{Narrowing, contract_by_narrowing};
use crate::error::check_dimension;
use crate::network::Network;
use crate::{Contractor, Error, Interval};

/// The points that satisfy every member. The members contract the box once each, in turn.
///
/// # Errors
/// There must be a member, and all must have one dimension.
pub fn sequence<C: Contractor>(
    members: impl IntoIterator<Item = C>,
) -> Result<Combination<C>, Error> {
    relaxed(0, members)
}

/// The points that satisfy some member. The result is the hull of what each leaves of the box.
///
/// # Errors
/// As [`sequence`].
pub fn union<C: Contractor>(members: impl IntoIterator<Item = C>) -> Result<Combination<C>, Error> {
    let any = sequence(members)?;
    Ok(Combination { needed: 1, ..any })
}

/// The q-relaxed intersection: the points that satisfy all members but `outliers` at most.
///
/// Each member contracts the box alone, and each side keeps the hull of the values that enough of
/// them have kept. That costs O(m log m) for a variable that m members use.
///
/// # Errors
/// As [`sequence`].
pub fn relaxed<C: Contractor>(
    outliers: usize,
    members: impl IntoIterator<Item = C>,
) -> Result<Combination<C>, Error> {
    let network = Network::new(members.into_iter().collect())?;
    let ballot = |users: &Vec<usize>| Ballot {
        lowers: vec![0.0; users.len()],
        uppers: vec![0.0; users.len()],
        cast: 0,
    };
    Ok(Combination {
        needed: network.members.len().saturating_sub(outliers),
        ballots: network.users.iter().map(ballot).collect(),
        network,
    })
}

/// The contractor of [`sequence`], [`union`] and [`relaxed`].
///
/// A member costs only as much as its own variables, whatever the dimension of the box.
#[derive(Clone, Debug)]
pub struct Combination<C> {
    pub(crate) network: Network<C>,
    needed: usize,
    ballots: Vec<Ballot>,
}

/// The sides that the members have left of one variable.
#[derive(Clone, Debug)]
struct Ballot {
    lowers: Vec<f64>,
    uppers: Vec<f64>,
    cast: usize,
}

impl Ballot {
    /// The hull of the values that lie in `needed` ≥ 1 of the sides.
    fn count(&mut self, needed: usize) -> Interval {
        let (lowers, uppers) = (&mut self.lowers[..self.cast], &mut self.uppers[..self.cast]);
        lowers.sort_unstable_by(f64::total_cmp);
        uppers.sort_unstable_by(f64::total_cmp);
        // From the (k + needed)-th lower bound to the (k + 1)-th upper bound, that many sides have
        // begun and at most k have ended.
        let stretches = lowers.iter().skip(needed - 1).zip(&*uppers);
        stretches
            .filter(|(lower, upper)| lower <= upper)
            .fold(Interval::EMPTY, |hull, (&lower, &upper)| {
                hull.hull(Interval::raw(lower, upper))
            })
    }
}

impl<C: Contractor> Combination<C> {
    fn apply(
        &mut self,
        narrowing: Narrowing<C>,
        needed: usize,
        bounds: &mut [Interval],
    ) -> Result<bool, Error> {
        check_dimension(self.network.dimension, bounds.len())?;
        let count = self.network.members.len();
        if needed > count || !self.network.save(bounds) {
            return Ok(false);
        }
        if needed < count {
            return self.vote(narrowing, needed, bounds);
        }
        for member in 0..count {
            if !self.network.run(member, narrowing, bounds)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn vote(
        &mut self,
        narrowing: Narrowing<C>,
        needed: usize,
        bounds: &mut [Interval],
    ) -> Result<bool, Error> {
        let Self {
            network, ballots, ..
        } = self;
        for ballot in &mut *ballots {
            ballot.cast = 0;
        }
        let (mut standing, mut idle) = (network.members.len(), 0);
        for member in 0..network.members.len() {
            let is_left = network.run(member, narrowing, bounds)?;
            let mut is_idle = is_left;
            for &slot in &network.slots[member] {
                let saved = network.saved[slot];
                let side = std::mem::replace(&mut bounds[network.variables[slot]], saved);
                if is_left {
                    let Ballot {
                        lowers,
                        uppers,
                        cast,
                    } = &mut ballots[slot];
                    (lowers[*cast], uppers[*cast]) = (side.lower(), side.upper());
                    *cast += 1;
                    is_idle &= side == saved;
                }
            }
            standing -= usize::from(!is_left);
            idle += usize::from(is_idle);
            if standing < needed || idle >= needed {
                return Ok(standing >= needed);
            }
        }
        Ok(ballots
            .iter_mut()
            .zip(&network.variables)
            .all(|(ballot, &j)| {
                // A member that does not use the variable is for all of its values.
                let lacking = needed.saturating_sub(standing - ballot.cast);
                lacking == 0 || bounds[j].meet(ballot.count(lacking))
            }))
    }
}

impl<C: Contractor> Contractor for Combination<C> {
    fn dimension(&self) -> usize {
        self.network.dimension
    }

    fn contract(&mut self, bounds: &mut [Interval]) -> Result<(), Error> {
        contract_by_narrowing(self, bounds)
    }

    fn narrow(&mut self, bounds: &mut [Interval]) -> Result<bool, Error> {
        self.apply(C::narrow, self.needed, bounds)
    }

    fn narrow_complement(&mut self, bounds: &mut [Interval]) -> Result<bool, Error> {
        let failures = self.network.members.len() + 1 - self.needed;
        self.apply(C::narrow_complement, failures, bounds)
    }

    fn variables(&self) -> Vec<usize> {
        self.network.variables.clone()
    }
}
