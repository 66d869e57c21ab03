//! A kernel estimate beside its particles, which testify whether a result drawn from it is right.
//!
//! A result that enough particles stand behind must agree with them. Any other rests on the density
//! being smooth. The estimate is then tried on a window around the result that is wide enough to
//! hold many particles, and the error that those leave open is carried over to the result.

use std::sync::OnceLock;

use rand::Rng;

use super::{
    compact,
    doubt::{Doubt, VOCAL, differ, fixes_variance},
    edges,
    kernel_estimate::{Draft, KernelEstimate},
    smoothing::smooth,
    warp::Warp,
};
use crate::{
    Error, Particles, Region,
    bounds::Bounds,
    gaussian::{Gaussian, GaussianSum},
    kernels,
    sampling::tempering::temper,
};

/// The effective size from which reweighted particles are believed, whatever the weights.
pub(crate) const CREDIBLE: f64 = 150.0;
/// The standard error that a result may have, over that of one with `CREDIBLE` particles behind it.
/// It is small because the estimate may be wrong by four times as much, and not be caught.
const DOUBT: f64 = 0.5;
/// The same for the logarithm of its overlap.
const LEVEL_DOUBT: f64 = 6.0;
/// The same for the mean under a bell, which errs far less than that unless it only seems to be one.
const BELL_DOUBT: f64 = 2.5;
/// The difference of log-overlaps that does no harm.
const LEVEL_SLACK: f64 = 0.15;
/// The most that the particles in a window may move a log-overlap, in one variable.
const LEVEL_BIAS: f64 = 0.35;
/// The standard deviations by which the results from two halves of the particles may differ.
const DISCORD: f64 = 0.25;
/// The draws that stand for the estimate within a window.
const DRAWS: usize = 4096;

#[derive(Debug)]
pub(crate) struct Testimony {
    pub(crate) particles: Particles,
    warp: Warp,
    /// The particles on the scales of the warp, which are those of the estimate.
    warped: Particles,
    estimate: KernelEstimate,
    /// The box at which the estimate is cut off.
    pub(crate) bounds: Bounds,
    /// The faces of that box at which the particles end abruptly.
    pub(crate) walls: Bounds,
    /// Whether the estimate has few parameters, so that all the particles bear on every part of it.
    is_compact: bool,
    /// The kernel estimates of two halves of the warped particles.
    halves: OnceLock<Option<[GaussianSum; 2]>>,
}

impl PartialEq for Testimony {
    fn eq(&self, other: &Self) -> bool {
        self.warp == other.warp && self.estimate == other.estimate
    }
}

impl Testimony {
    pub(crate) fn new(particles: &Particles, support: Bounds) -> Result<Self, Error> {
        let mut particles = particles.clone();
        particles.support = support;
        let mut warp = Warp::fitting(&particles);
        let mut warped = warp.apply(&particles);
        let draft = Draft::new(&warped)?;
        let (walls, mut is_compact) = (warp.undo(&draft.walls), false);
        let (estimate, bounds);
        if draft.kernels.0.len() > 1
            && let Some((scale, mixture)) =
                compact::fit(&particles, &warp, draft.normality.is_some())?
        {
            (warped, warp) = (scale.apply(&particles), scale);
            estimate = KernelEstimate::of_mixture(mixture, &warped);
            (bounds, is_compact) = (edges::walls_and_reach(&particles).1, true);
        } else {
            estimate = draft.finish(&warped)?;
            bounds = warp.undo(&estimate.bounds);
        }
        Ok(Self {
            bounds: bounds.intersection(&particles.support).unwrap_or(bounds),
            walls,
            is_compact,
            halves: OnceLock::new(),
            particles,
            warp,
            warped,
            estimate,
        })
    }

    pub(crate) fn has_tails(&self) -> bool {
        self.estimate.has_tails
    }

    /// Whether the estimate is more than one Gaussian, and so has the bias of smoothing.
    pub(crate) fn is_smoothed(&self) -> bool {
        self.estimate.kernels.0.len() > 1 || matches!(self.warp, Warp::Scores(_))
    }

    pub(crate) fn ln_density(&self, points: &[Vec<f64>]) -> Vec<f64> {
        if self.warp.is_identity() {
            return self.estimate.kernels.ln_density(points);
        }
        let (warped, mut total) = self.warp.points(points);
        let levels = self.estimate.kernels.ln_density(&warped);
        total
            .iter_mut()
            .zip(levels)
            .for_each(|(sum, level)| *sum += level);
        total
    }

    /// Whether the estimate has data where `result` lies.
    pub(crate) fn is_informed_about(&self, result: &Particles) -> bool {
        self.estimate.is_informed_about(&self.warp.apply(result))
    }

    /// The standard error of `ln_overlap`, if the particles bear out both it and `result`: the
    /// product of their estimate and a factor whose logarithm at each of them is `ln_factor`.
    pub(crate) fn level_error(
        &self,
        result: &Particles,
        ln_overlap: f64,
        ln_factor: &[f64],
        rng: &mut impl Rng,
    ) -> Result<Option<f64>, Error> {
        let result = &self.warp.apply(result);
        let credible = CREDIBLE.min(0.25 * self.warped.effective_size());
        let mut direct_error = f64::INFINITY;
        if let Ok(Some((direct, ln_seen))) = self.warped.reweighted(ln_factor) {
            let size = direct.effective_size();
            direct_error = size.sqrt().recip();
            let is_off = (ln_seen - ln_overlap).abs() > LEVEL_SLACK + 3.0 * direct_error;
            if size >= VOCAL && is_off || differ(&direct, result)? {
                return Ok(None);
            }
            if size >= credible {
                let is_firm =
                    self.has_tails() || self.is_compact || fixes_variance(&direct, result)?;
                return Ok(is_firm.then_some(direct_error));
            }
        }
        let unit = credible.sqrt().recip();
        if self.estimate.has_tails {
            let doubt = Doubt::of(result, &self.warped)?;
            // The tail of a bell that is not normal, or only on a fitted scale, is more of a guess.
            let is_level_known = match (self.is_smoothed(), self.warp.is_identity()) {
                (true, _) => doubt.level <= 0.5 * LEVEL_DOUBT * unit,
                (false, false) => doubt.level <= LEVEL_DOUBT * unit,
                (false, true) => true,
            };
            if is_level_known && doubt.mean.max(doubt.skew) <= BELL_DOUBT * unit {
                return Ok(Some(doubt.level.min(direct_error)));
            }
        }
        for size in [credible, 3.0 * credible, 9.0 * credible] {
            let Some((seen, bias)) = self.try_window(result, size, rng)? else {
                break;
            };
            let doubt = Doubt::of(result, &seen)?;
            if doubt.mean <= DOUBT * unit && doubt.level <= LEVEL_DOUBT * unit {
                let is_settled =
                    self.has_tails() || self.is_compact || self.halves_agree(result)?;
                return Ok(is_settled.then_some(doubt.level.min(direct_error).hypot(bias)));
            }
        }
        Ok(None)
    }

    /// The particles under a window around `result` that holds `size` effective ones, and how much
    /// higher the logarithm of the estimate is at `result` than they say, unless they refute it.
    fn try_window(
        &self,
        result: &Particles,
        size: f64,
        rng: &mut impl Rng,
    ) -> Result<Option<(Particles, f64)>, Error> {
        let (outline, points) = (result.outline()?, self.warped.columns());
        let beta = temper(self.warped.ln_weights(), &outline.ln_density(points), size).min(0.5);
        let Ok(window) = Gaussian::new(outline.mean, outline.covariance / beta) else {
            return Ok(None);
        };
        let (Some((seen, ln_seen)), Ok(Some((drawn, ln_drawn)))) = (
            self.warped.reweighted(&window.ln_density(points))?,
            self.draw_under(&window, rng),
        ) else {
            return Ok(None);
        };
        // Under the window both are close to Gaussians, whose ratio then shows the bias.
        let level = |set: &Particles| set.outline().map(|own| own.mean_level(result));
        let bias = ln_drawn + level(&drawn)? - ln_seen - level(&seen)?;
        let is_refuted = bias.abs() > LEVEL_BIAS * points.len() as f64 || differ(&seen, &drawn)?;
        Ok((!is_refuted).then_some((seen, bias)))
    }

    /// Whether the estimates from two halves of the particles would put `result` in the same place.
    /// They do not where a few stray particles shape the kernels.
    fn halves_agree(&self, result: &Particles) -> Result<bool, Error> {
        let halves = self.halves.get_or_init(|| {
            let [a, b] = self.warped.halves(usize::MAX)?;
            Some([smooth(&a).ok()?, smooth(&b).ok()?])
        });
        let Some([a, b]) = halves else {
            return Ok(true);
        };
        // Half of their log-ratio stands for the error of the whole, in either direction.
        let levels = a.ln_density(result.columns()).into_iter();
        let ratios = levels.zip(b.ln_density(result.columns()));
        let tilt: Vec<_> = ratios.map(|(a, b)| 0.5 * (a - b)).collect();
        let white = result.whitened(&result.outline()?);
        Ok(match white.reweighted(&tilt) {
            Ok(Some((tilted, _))) => 2.0 * tilted.mean()?.amax() <= DISCORD,
            _ => false,
        })
    }

    /// Draws from the estimate times `window` and their log-overlap, unless none is in its bounds.
    fn draw_under(
        &self,
        window: &Gaussian,
        rng: &mut impl Rng,
    ) -> Result<Option<(Particles, f64)>, Error> {
        let (mut ln_masses, mut products) = (Vec::new(), Vec::new());
        for (weight, kernel) in &self.estimate.kernels.0 {
            let (product, ln_overlap) = kernel.product(window)?;
            ln_masses.push(weight.ln() + ln_overlap);
            products.push(product);
        }
        let mut weights = vec![0.0; products.len()];
        let ln_mass = kernels::normalise(&mut ln_masses, &mut weights);
        let mut columns = GaussianSum(weights.into_iter().zip(products).collect()).draw(DRAWS, rng);
        for (column, &(min, max)) in columns.iter_mut().zip(&self.estimate.bounds.0) {
            if min == max {
                column.fill(min);
            }
        }
        let inside = Region::from_bounds(self.estimate.bounds.clone()).ln_indicator(&columns);
        let drawn = Particles::equally_weighted(columns).reweighted(&inside)?;
        Ok(drawn.map(|(drawn, ln_inside)| (drawn, ln_mass + ln_inside)))
    }
}
