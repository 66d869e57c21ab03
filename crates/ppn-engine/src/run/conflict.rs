//! Which of the transitions that are due in one step get their tokens.

use std::cmp::Ordering;

use rand::{Rng, RngExt};
use rand_distr::Exp1;

use crate::{Net, Transition};

/// A transition that is due, and its claim to the tokens.
#[derive(Clone, Copy, Debug)]
struct Claim {
    transition: usize,
    priority: i32,
    /// How long ago its delay ended, in billionths of a step.
    lead: f64,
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

    /// Enters a transition that has concession, and whose delay ended `lead` steps ago.
    pub(super) fn claim(&mut self, index: usize, transition: &Transition, lead: f64) {
        self.claims.push(Claim {
            transition: index,
            priority: transition.priority(),
            // Delays that end together must tie, though their fractions round differently.
            lead: (lead * 1e9).round(),
            lot: 0.0,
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
                claim.lot = rng.sample::<f64, _>(Exp1).ln() - rate.ln();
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
        for &index in &*chosen {
            let arcs = net.transitions()[index].symbolic();
            for arc in arcs.inputs.iter().chain(&arcs.outputs) {
                self.bookings[arc.place] = Booking::default();
            }
        }
        chosen.len() == self.claims.len()
    }
}

/// Books the tokens and the room for a firing, if they are left.
///
/// Room that another firing of the step would free does not count, just as the tokens that it would
/// bring do not. So whether a set of claims fits does not depend on their order.
fn book(net: &Net, index: usize, tokens: &[u64], bookings: &mut [Booking]) -> bool {
    let transition = &net.transitions()[index];
    let arcs = transition.symbolic();
    let bounded = arcs.outputs.iter().filter_map(|arc| {
        let capacity = net.symbolic_places()[arc.place].capacity()?;
        let input = arcs.inputs.iter().find(|input| input.place == arc.place);
        let gain = if transition.resets().contains(&arc.place) {
            0
        } else {
            arc.weight
                .saturating_sub(input.map_or(0, |input| input.weight))
        };
        Some((arc, gain, capacity))
    });
    let mut inputs = arcs.inputs.iter();
    let fits = inputs.all(|arc| arc.weight <= tokens[arc.place] - bookings[arc.place].taken)
        && bounded.clone().all(|(arc, gain, capacity)| {
            let booking = bookings[arc.place];
            arc.weight <= capacity - booking.given
                && gain <= capacity - tokens[arc.place] - booking.gained
        });
    if fits {
        for arc in &arcs.inputs {
            bookings[arc.place].taken += arc.weight;
        }
        for (arc, gain, _) in bounded {
            bookings[arc.place].given += arc.weight;
            bookings[arc.place].gained += gain;
        }
    }
    fits
}
