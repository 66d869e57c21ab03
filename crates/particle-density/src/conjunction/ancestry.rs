//! Where the present particles came from: the sets that earlier conjunctions started with, and the
//! noise of the moves between them.
//!
//! Evidence that keeps pulling one way can pass every single conjunction, while the result comes to
//! descend from a tail that an earlier sample never had. So each such sample is remembered by the
//! regression of its whitened values z on the present state x, E[z | x] = offset + slope · x.
//! Evidence on x leaves that regression as it is, and a move composes it with the regression of the
//! old positions on the new, as in a Rauch–Tung–Striebel smoother.

use nalgebra::{DMatrix, DVector};

use crate::{
    Error, Particles,
    estimate::tails::{Core, reach},
    kernels,
};

/// The most samples that are remembered. Beyond it, half of them are dropped.
const MAX_ANCESTORS: usize = 128;
/// A sample is forgotten once its correlation with the present state is less than this.
const FORGOTTEN: f64 = 0.07;
/// The shift, in standard deviations, that leaves a sample about a third of its effective size.
const STRAINED: f64 = 1.0;
/// How far a regression may overshoot, as when all the mass has gone to an outermost atom.
const SLACK: f64 = 0.1;
/// The shift that is always allowed after a noisy move, across which a straight line overshoots
/// the end of a bounded sample.
const ORDINARY: f64 = 2.75;
/// The most of a result that may descend from the edge of a tail that was split.
const MAX_EXPOSURE: f64 = 0.2;
/// The most that a result may lean on fitted tails: the sum over its ancestors of the standard
/// deviations by which it lies beyond their particles, times its correlation with them. One
/// surprising reading stays within this, and a lasting pull does not.
const MAX_LEANING: f64 = 1.5;
/// How many times more it counts to lean where no tail has been fitted. Only noise can make up
/// for that, so without noise it is not allowed at all.
const TAILLESS: f64 = 5.0;
/// The share of the variance that a move must add at random, if it is to part copies of a particle.
const NOISY: f64 = 0.01;

/// The samples that some particles descend from, oldest first.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ancestry {
    ancestors: Vec<Ancestor>,
    /// The positions that the regressions refer to, if the particles may have moved since.
    unmoved: Option<Particles>,
    is_noisy: bool,
    /// Whether the last move left some variable as it was, so that copies never part along it.
    pub(crate) has_constant: bool,
    /// For each particle of a set that was split, how lately its line was at the edge of the tail.
    pub(crate) exposures: Vec<f64>,
}

#[derive(Clone, Debug)]
struct Ancestor {
    offset: DVector<f64>,
    slope: DMatrix<f64>,
    /// Where its particles were plentiful, not counting those of next to no weight.
    bulk: Core,
    /// Where they were plentiful counting those too, as long as their offspring are kept.
    extent: Option<Core>,
    /// Whether a bell has since supplied its tails.
    has_tails: bool,
}

impl Ancestor {
    /// The sample `past`, of which each particle became the one with its index in `present`.
    fn of(past: &Particles, present: &Particles) -> Result<Self, Error> {
        let white = past.whitened(&past.outline()?);
        let slope = regression(&white, present)?;
        Ok(Self {
            offset: -(&slope * present.mean()?),
            slope,
            bulk: Core::of(&white, 0.05 / white.count() as f64),
            extent: Some(Core::of(&white, 0.0)),
            has_tails: false,
        })
    }

    /// The mean of z, given that of x.
    fn origin(&self, mean: &DVector<f64>) -> DVector<f64> {
        &self.offset + &self.slope * mean
    }

    /// The standard deviation of E[z | x], given the covariance of x.
    fn correlation(&self, covariance: &DMatrix<f64>) -> f64 {
        (&self.slope * covariance).dot(&self.slope).max(0.0).sqrt()
    }
}

impl Ancestry {
    /// Notes where the particles are, before they are lent out to be moved.
    pub(crate) fn before_move(&mut self, particles: &Particles) {
        if !self.ancestors.is_empty() && self.unmoved.is_none() {
            self.unmoved = Some(particles.clone());
        }
    }

    /// The ancestry in terms of where `particles` are now.
    pub(crate) fn after_move(&self, particles: &Particles) -> Result<Self, Error> {
        let mut moved = Self {
            ancestors: self.ancestors.clone(),
            exposures: self.exposures.clone(),
            ..Self::default()
        };
        let Some(old) = &self.unmoved else {
            return Ok(moved);
        };
        if old.count() != particles.count() {
            return Ok(Self::default());
        }
        let (old_mean, mean) = (old.mean()?, particles.mean()?);
        let (gain, covariance) = (regression(old, particles)?, particles.covariance()?);
        moved.ancestors.retain_mut(|ancestor| {
            let origin = ancestor.origin(&old_mean);
            ancestor.slope *= &gain;
            ancestor.offset = origin - &ancestor.slope * &mean;
            ancestor.correlation(&covariance) > FORGOTTEN
        });

        let (trend, mut noise) = (regression(particles, old)?, particles.clone());
        for (i, column) in noise.columns_mut().into_iter().enumerate() {
            for (j, source) in old.columns().iter().enumerate() {
                kernels::add_scaled(column, -trend[(i, j)], (source, old_mean[j]));
            }
        }
        let (added, total) = (noise.variance()?, covariance.diagonal());
        // A bend in the dynamics passes for noise, but leaves copies of a particle together.
        moved.is_noisy =
            added.iter().zip(&total).any(|(a, t)| *a > NOISY * t) && !has_copies(particles);
        let columns = old.columns().iter().zip(particles.columns());
        moved.has_constant = columns.zip(&total).any(|((a, b), v)| *v > 0.0 && a == b);
        if moved.is_noisy {
            moved.push(Ancestor::of(&noise, particles)?);
            for Ancestor { bulk, extent, .. } in &mut moved.ancestors {
                extent
                    .iter_mut()
                    .chain([bulk])
                    .for_each(|core| core.widen(ORDINARY));
            }
        }
        Ok(moved)
    }

    /// Adds `particles` as the latest sample.
    pub(crate) fn remember(&mut self, particles: &Particles) -> Result<(), Error> {
        self.push(Ancestor::of(particles, particles)?);
        Ok(())
    }

    fn push(&mut self, ancestor: Ancestor) {
        if self.ancestors.len() == MAX_ANCESTORS {
            // Sets and their noise alternate, so pairs are dropped.
            self.ancestors = self
                .ancestors
                .chunks(2)
                .step_by(2)
                .flatten()
                .cloned()
                .collect();
        }
        self.ancestors.push(ancestor);
    }

    /// Notes that the particles were drawn afresh, which loses those of next to no weight. If they
    /// were drawn from a bell, its tails stand in for those of every ancestor.
    pub(crate) fn redraw(&mut self, from_bell: bool) {
        self.exposures.clear();
        for ancestor in &mut self.ancestors {
            ancestor.extent = None;
            ancestor.has_tails |= from_bell;
        }
    }

    /// The direction in which evidence has pulled a result with this mean, if it has pulled far and
    /// the particles move with enough noise to follow it.
    pub(crate) fn pull(&self, mean: &DVector<f64>) -> Option<DVector<f64>> {
        let origins = self.ancestors.iter().map(|a| (a, a.origin(mean)));
        let mut strained = origins.filter(|(_, z)| z.norm() > STRAINED).peekable();
        let is_pulled = self.is_noisy && !self.has_constant && strained.peek().is_some();
        is_pulled.then(|| strained.map(|(a, z)| a.slope.tr_mul(&z)).sum())
    }

    /// Whether the ancestors had enough to say about where `result` came from.
    pub(crate) fn covers(&self, result: &Particles) -> Result<bool, Error> {
        let (mean, covariance, mut leaning) = (result.mean()?, result.covariance()?, 0.0);
        for ancestor in &self.ancestors {
            let z = ancestor.origin(&mean);
            let excess = ancestor
                .extent
                .as_ref()
                .unwrap_or(&ancestor.bulk)
                .excess(&z);
            let is_in_tail = ancestor.has_tails && z.norm() <= reach(z.len(), 1.0);
            if excess > SLACK && !is_in_tail && !self.is_noisy {
                return Ok(false);
            }
            let doubt = if is_in_tail { 1.0 } else { TAILLESS };
            leaning += doubt * (excess - SLACK).max(0.0) * ancestor.correlation(&covariance);
        }
        let exposures = self.exposures.iter().zip(result.weights());
        let exposure: f64 = exposures.map(|(exposure, weight)| exposure * weight).sum();
        Ok(leaning <= MAX_LEANING && exposure <= MAX_EXPOSURE)
    }
}

/// The slope of the least-squares fit of `y` on `x`, which have the same weights.
fn regression(y: &Particles, x: &Particles) -> Result<DMatrix<f64>, Error> {
    let (mean, frame) = (y.mean()?, x.outline()?);
    let cross = DMatrix::from_fn(y.dimension(), x.dimension(), |i, j| {
        let (y, centred) = (&y.columns()[i], (&x.columns()[j][..], frame.mean[j]));
        kernels::weighted_product(x.weights(), (y, mean[i]), centred)
    });
    Ok(cross * frame.whitener().transpose() * frame.whitener())
}

/// Whether many particles equal their neighbours, as resampling leaves them.
fn has_copies(particles: &Particles) -> bool {
    let is_copy = |&i: &usize| particles.columns().iter().all(|x| x[i] == x[i - 1]);
    (1..particles.count()).filter(is_copy).count() > particles.count() / 10
}
