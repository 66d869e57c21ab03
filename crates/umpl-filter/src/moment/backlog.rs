//! The earlier tokens of a wide join, taken together.
//!
//! Each further token scales all their slopes alike, and needs only its covariance with their sum.
//! So it costs the length of its own row, and not the number of tokens before it.

use super::belief::Belief;
use super::crowd::CROWD;
use super::plan::Slot;

/// How many tokens gather before they join the backlog.
pub(super) const BATCH: usize = 64;

#[derive(Clone, Debug)]
pub(super) struct Backlog {
    /// By column, the slopes as of the last batch. Between events they are zero.
    slopes: Vec<f64>,
}

impl Backlog {
    /// For events of up to this many `links`, in a covariance of this `width`.
    pub(super) fn new(links: usize, width: usize) -> Self {
        Self {
            slopes: vec![0.0; if links > CROWD { width } else { 0 }],
        }
    }

    /// The covariance of a firing with the weighted sum of the tokens.
    pub(super) fn covariance(&self, belief: &Belief, slot: Slot) -> f64 {
        belief.covariance_with_sum(slot, &self.slopes)
    }

    pub(super) fn hold(&mut self, terms: &[(Slot, f64)]) {
        for &(slot, slope) in terms {
            self.slopes[slot.column] += slope;
        }
    }

    /// Gives the tokens back, with the `scales` that their slopes and probabilities have missed.
    pub(super) fn release(
        &mut self,
        terms: &mut [(Slot, f64)],
        links: &mut [(usize, f64)],
        scales: [f64; 2],
    ) {
        for (term, link) in terms.iter_mut().zip(links) {
            self.slopes[term.0.column] = 0.0;
            term.1 *= scales[0];
            link.1 *= scales[1];
        }
    }
}
