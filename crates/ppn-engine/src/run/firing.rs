//! Which of the enabled transitions fire: timers, and conflicts over tokens.

use std::cmp::Ordering;

use rand::{Rng, RngExt};

use crate::clock::{Clock, count};
use crate::{Error, Marking, Net, Transition};

/// When a transition that stays enabled will fire.
#[derive(Clone, Copy, Debug)]
struct Timer {
    /// The first marking at or after the end of the delay.
    due: u64,
    /// How long before that marking the delay ends, in billionths of a step.
    lead: f64,
}

impl Timer {
    fn start(transition: &Transition, k: u64, clock: Clock, rng: &mut impl Rng) -> Self {
        let delay = transition.delay().map_or(0.0, |delay| delay.sample(rng));
        let steps = clock.steps(delay.max(0.0));
        Self {
            due: k.saturating_add(count(steps.ceil())),
            // Delays that end together must tie, though their fractions round differently.
            lead: ((steps.ceil() - steps) * 1e9).round(),
        }
    }
}

/// A transition that is due, and its claim to the tokens.
#[derive(Clone, Copy, Debug)]
struct Claim {
    transition: usize,
    priority: i32,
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

/// The timers of a run, and the choice of what fires from its present marking.
#[derive(Clone, Debug)]
pub(super) struct Firing {
    timers: Vec<Option<Timer>>,
    claims: Vec<Claim>,
    /// The tokens that the chosen transitions leave.
    spare: Vec<u64>,
    chosen: Vec<usize>,
}

impl Firing {
    pub(super) fn new(net: &Net) -> Self {
        Self {
            timers: vec![None; net.transitions().len()],
            claims: Vec::new(),
            spare: Vec::new(),
            chosen: Vec::new(),
        }
    }

    /// The transitions that [`Firing::choose`] last chose, in the net's order.
    pub(super) fn chosen(&self) -> &[usize] {
        &self.chosen
    }

    /// Notes whether a transition is enabled in marking `k`, and has it claim its tokens if its
    /// delay has passed.
    pub(super) fn observe(
        &mut self,
        net: &Net,
        index: usize,
        enabled: bool,
        k: u64,
        rng: &mut impl Rng,
    ) {
        if !enabled {
            self.timers[index] = None;
            return;
        }
        let transition = &net.transitions()[index];
        let timer =
            self.timers[index].get_or_insert_with(|| Timer::start(transition, k, net.clock, rng));
        if timer.due <= k {
            self.claims.push(Claim {
                transition: index,
                priority: transition.priority(),
                // Having lost an earlier conflict gives no advantage, or weights would mean little.
                lead: std::mem::take(&mut timer.lead),
                lot: 0.0,
            });
        }
    }

    /// Settles the claims on `tokens`: by priority, then by whose delay ended first, then by lot.
    pub(super) fn choose(&mut self, net: &Net, tokens: &[u64], rng: &mut impl Rng) {
        if !self.reserve(net, tokens) {
            for claim in &mut self.claims {
                // The least of exponential draws falls to each in proportion to its rate.
                let rate = net.transitions()[claim.transition].weight();
                claim.lot = (-(1.0 - rng.random::<f64>()).ln()).ln() - rate.ln();
            }
            self.claims.sort_unstable_by(Claim::strongest_first);
            self.reserve(net, tokens);
            self.chosen.sort_unstable();
        }
        self.claims.clear();
    }

    /// Grants the claims in order while the tokens last, and says whether all were granted.
    fn reserve(&mut self, net: &Net, tokens: &[u64]) -> bool {
        tokens.clone_into(&mut self.spare);
        self.chosen.clear();
        for claim in &self.claims {
            let transition = &net.transitions()[claim.transition];
            if transition.is_supplied(&self.spare) {
                transition.take(&mut self.spare);
                self.chosen.push(claim.transition);
            }
        }
        self.chosen.len() == self.claims.len()
    }

    /// Moves the tokens of the chosen transitions (Eq. 1) and clears their timers.
    pub(super) fn fire(&mut self, marking: &mut Marking<'_>) -> Result<(), Error> {
        let net = marking.net();
        for &index in &self.chosen {
            self.timers[index] = None;
            net.transitions()[index]
                .give(&mut self.spare)
                .map_err(|overflow| overflow.in_step(marking.k, net, index))?;
        }
        std::mem::swap(&mut marking.tokens, &mut self.spare);
        Ok(())
    }
}
