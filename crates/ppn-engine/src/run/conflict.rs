//! Which of the transitions that are due in one step get their tokens.

use std::cmp::Ordering;

use rand::{Rng, RngExt};
use rand_distr::Exp1;

use crate::net::Effect;
use crate::{Net, Transition};

/// A transition that is due, and its claim to the tokens.
#[derive(Clone, Copy, Debug)]
struct Claim {
    transition: usize,
    priority: i32,
    /// How long ago its delay ended, in billionths of a step.
    lead: f64,
    /// A unit exponential, once it is drawn, and then the logarithm of that over its weight.
    lot: f64,
}

impl Claim {
    fn strongest_first(a: &Self, b: &Self) -> Ordering {
        (b.priority.cmp(&a.priority))
            .then(b.lead.total_cmp(&a.lead))
            .then(a.lot.total_cmp(&b.lot))
    }
}

/// What the claims granted so far do to a place.
#[derive(Clone, Copy, Debug, Default)]
struct Booking {
    taken: u64,
    /// With a capacity: the sum of the outputs, and that of the net gains.
    given: u64,
    gained: u64,
}

#[derive(Clone, Debug)]
pub(super) struct Conflict {
    claims: Vec<Claim>,
    /// By symbolic place, and blank between steps.
    bookings: Vec<Booking>,
}

impl Conflict {
    pub(super) fn new(net: &Net) -> Self {
        Self {
            claims: Vec::new(),
            bookings: vec![Booking::default(); net.symbolic_places().len()],
        }
    }

    /// Enters a transition that has concession, and whose delay ended `lead` steps ago. Its `lot`
    /// is drawn if need be, unless it is given.
    pub(super) fn claim(
        &mut self,
        index: usize,
        transition: &Transition,
        lead: f64,
        lot: Option<f64>,
    ) {
        self.claims.push(Claim {
            transition: index,
            priority: transition.priority(),
            // Delays that end together must tie, though their fractions round differently.
            lead: (lead * 1e9).round(),
            lot: lot.unwrap_or(f64::NAN),
        });
    }

    /// Settles the claims on `tokens` and on room: by priority, then by whose delay ended first,
    /// then by lot. Leaves the winners in `chosen`, in the net's order.
    pub(super) fn settle(
        &mut self,
        net: &Net,
        tokens: &[u64],
        chosen: &mut Vec<usize>,
        rng: &mut impl Rng,
    ) {
        chosen.clear();
        if self.claims.len() < 2 {
            chosen.extend(self.claims.pop().map(|claim| claim.transition));
            return;
        }
        if !self.grant(net, tokens, chosen) {
            for claim in &mut self.claims {
                // The least of exponential draws falls to each in proportion to its rate.
                let rate = net.transitions()[claim.transition].weight();
                if claim.lot.is_nan() {
                    claim.lot = rng.sample(Exp1);
                }
                claim.lot = claim.lot.ln() - rate.ln();
            }
            self.claims.sort_unstable_by(Claim::strongest_first);
            self.grant(net, tokens, chosen);
        }
        chosen.sort_unstable();
        self.claims.clear();
    }

    /// Grants the claims in order while tokens and room last, and says whether all were granted.
    fn grant(&mut self, net: &Net, tokens: &[u64], chosen: &mut Vec<usize>) -> bool {
        chosen.clear();
        for claim in &self.claims {
            if book(net, claim.transition, tokens, &mut self.bookings) {
                chosen.push(claim.transition);
            }
        }
        for effect in chosen.iter().flat_map(|&index| net.effects.all(index)) {
            self.bookings[effect.place()] = Booking::default();
        }
        chosen.len() == self.claims.len()
    }
}

/// Books the tokens and the room for a firing, if they are left.
///
/// Room that another firing of the step would free does not count, just as the tokens that it would
/// bring do not. So whether a set of claims fits does not depend on their order.
fn book(net: &Net, index: usize, tokens: &[u64], bookings: &mut [Booking]) -> bool {
    let capacity = |effect: &Effect| {
        let place = (effect.output > 0).then(|| &net.symbolic_places()[effect.place()])?;
        place.capacity()
    };
    let fits = net.effects.all(index).all(|effect| {
        let (held, booking) = (tokens[effect.place()], bookings[effect.place()]);
        effect.input <= held - booking.taken
            && capacity(effect).is_none_or(|capacity| {
                effect.output <= capacity - booking.given
                    && effect.gain() <= capacity - held - booking.gained
            })
    });
    if fits {
        for effect in net.effects.all(index) {
            let booking = &mut bookings[effect.place()];
            booking.taken += effect.input;
            if capacity(effect).is_some() {
                booking.given += effect.output;
                booking.gained += effect.gain();
            }
        }
    }
    fits
}
