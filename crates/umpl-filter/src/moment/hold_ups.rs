//! Which of the places before a stamp lost time, and how much.
//!
//! The cases are that none did, and that the greatest loss was at a given place and of a given size.
//! The lesser losses that go with it count as Gaussian. So a small lateness is shared out by the usual
//! delays, and a large one by the places' tails.

use std::sync::Arc;

use super::normal::normal;
use super::shape::Shape;
use crate::classes::by_score;
use crate::{Distribution, HoldUp};

/// The sizes that a loss can have.
const SIZES: usize = 32;

/// Losses rarer than this are too rare to shape a 90% interval, and would swamp its moments.
const RARE: f64 = 0.002;

/// The losses of about one size.
#[derive(Clone, Copy, Debug, Default)]
struct Size {
    /// Their share of all rows.
    probability: f64,
    mean: f64,
    variance: f64,
}

#[derive(Clone, Debug)]
pub(super) struct Loss {
    /// In ascending order.
    sizes: Arc<[Size; SIZES]>,
    /// What it adds to a delay that no stamp bears on.
    pub(super) prior: Shape,
}

impl Loss {
    pub(super) fn new(hold_up: &HoldUp<Distribution>) -> Self {
        let nodes: Vec<_> = by_score(&hold_up.extra).collect();
        let first = nodes.len() - SIZES - 4;
        let mut sizes: [Size; SIZES] = std::array::from_fn(|size| {
            let at = first + size;
            let weight: f64 = nodes[if size == 0 { 0 } else { at }..=at]
                .iter()
                .map(|node| node[0])
                .sum();
            Size {
                probability: hold_up.probability * weight,
                mean: nodes[at][2],
                // Wide enough for neighbouring sizes to blend.
                variance: (0.3 * (nodes[at + 1][2] - nodes[at - 1][2])).powi(2),
            }
        });
        sizes[SIZES - 1].variance = sizes[SIZES - 1].variance.max(hold_up.extra.variance());
        let (mut powers, mut left) = ([1.0, 0.0, 0.0, 0.0, 0.0], hold_up.probability);
        let mut mean = 0.0;
        for size in &sizes {
            if left > RARE {
                mean = size.mean;
            }
            left -= size.probability;
            for (power, sum) in (1..).zip(&mut powers[1..]) {
                *sum += size.probability * mean.powi(power);
            }
        }
        let prior = Shape {
            mean: hold_up.probability * hold_up.extra.mean(),
            ..Shape::from_powers(powers)
        };
        Self {
            sizes: Arc::new(sizes),
            prior,
        }
    }
}

/// A place that may have held a stamped event up.
#[derive(Clone, Debug)]
pub(super) struct Suspect {
    pub(super) place: usize,
    /// The probability that the event waited for it.
    pub(super) reach: f64,
    pub(super) loss: Loss,
    /// A Gaussian to add to its delay, which the filter's own update then turns into the posterior.
    pub(super) extra: Shape,
}

/// What a stamp's prediction says of it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Evidence {
    pub(super) density: f64,
    /// The probability of a later stamp.
    pub(super) survival: f64,
}

/// The `calm` evidence of a stamp, with the hold-ups taken in. It came `lateness` after a prediction
/// of this `variance`. Sets each suspect's `extra`, in O(suspects).
pub(super) fn weigh(
    suspects: &mut [Suspect],
    lateness: f64,
    variance: f64,
    calm: Evidence,
) -> Evidence {
    // By size: the probability of no greater loss, and the moments of the sum of the lesser ones.
    let mut below = [[1.0, 0.0, 0.0]; SIZES];
    let mut none = 1.0;
    for suspect in &*suspects {
        let mut own = suspect.start();
        none *= own[0];
        for (all, size) in below.iter_mut().zip(&*suspect.loss.sizes) {
            let middle = suspect.advance(&mut own, size);
            *all = [all[0] * middle[0], all[1] + middle[1], all[2] + middle[2]];
        }
    }
    // By size: the density, and its product with the slope of the log-density.
    let mut sizes = [[0.0; 2]; SIZES];
    let (mut mass, mut survival) = (none, none * calm.survival);
    for suspect in &mut *suspects {
        let (mut own, mut moments) = (suspect.start(), [0.0; 2]);
        for ((size, all), sums) in suspect.loss.sizes.iter().zip(&below).zip(&mut sizes) {
            let middle = suspect.advance(&mut own, size);
            let prior = suspect.reach * size.probability * all[0] / middle[0];
            let residual = lateness - size.mean - (all[1] - middle[1]);
            let total = variance + size.variance + (all[2] - middle[2]).max(0.0);
            mass += prior;
            if residual * residual > 36.0 * total {
                survival += prior * f64::from(residual < 0.0);
                continue;
            }
            let scale = total.sqrt().recip();
            let (later, height) = normal(-residual * scale);
            let (density, slope) = (prior * height * scale, residual / total);
            let lost = size.mean + size.variance * slope;
            survival += prior * later;
            *sums = [sums[0] + density, sums[1] + density * slope];
            // The last terms take back what is added below for it as a lesser loss.
            moments[0] += density * (lost - middle[1] - middle[2] * slope);
            moments[1] += density * (lost * lost - middle[2]);
        }
        suspect.extra = Shape::gaussian(moments[0], moments[1]);
    }
    let density = none * calm.density + sizes.iter().map(|sums| sums[0]).sum::<f64>();
    let slope =
        none * calm.density * lateness / variance + sizes.iter().map(|sums| sums[1]).sum::<f64>();
    let mut spread = 0.0;
    for suspect in &mut *suspects {
        let (mut own, mut extra) = (suspect.start(), suspect.extra);
        for (size, sums) in suspect.loss.sizes.iter().zip(&sizes) {
            let middle = suspect.advance(&mut own, size);
            extra.mean += sums[0] * middle[1] + sums[1] * middle[2];
            extra.variance += sums[0] * middle[2];
        }
        suspect.extra = Shape::gaussian(extra.mean / density, extra.variance.max(0.0) / density);
        spread += suspect.extra.variance;
    }
    // The update will add the variance times the slope to the mean, so that is taken off first, up to
    // a deviation. With more, other places would bind on the way to the stamp and it would stay off.
    let steepest = f64::sqrt(spread).recip();
    let slope = (slope / density).min(steepest).max(-steepest);
    for Suspect { extra, .. } in suspects {
        extra.mean -= extra.variance * slope;
    }
    Evidence {
        density: density / mass,
        survival: survival / mass,
    }
}

impl Suspect {
    fn start(&self) -> [f64; 3] {
        let all: f64 = self.loss.sizes.iter().map(|size| size.probability).sum();
        [1.0 - self.reach * all, 0.0, 0.0]
    }

    /// Takes the next size into the sums of probability × 1, loss and loss². Returns the probability
    /// up to its middle, and the mean and mean square of the loss given that.
    fn advance(&self, sums: &mut [f64; 3], size: &Size) -> [f64; 3] {
        let half = 0.5 * self.reach * size.probability;
        let step = [half, half * size.mean, half * size.mean * size.mean];
        let middle: [f64; 3] = std::array::from_fn(|i| sums[i] + step[i]);
        *sums = std::array::from_fn(|i| middle[i] + step[i]);
        let scale = middle[0].recip();
        [middle[0], middle[1] * scale, middle[2] * scale]
    }
}
