//! First passage in closed form, where the gap to the limit is a normal random walk.

use nalgebra::DVector;
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use super::Life;
use crate::Tick;
use crate::expression::{Form, Input, Node};
use crate::motion::Affine;

/// The standard deviations of a step by which a walk that is seen only at its steps seems farther
/// from a level, −ζ(½) / √2π (Siegmund, *Corrected diffusion approximations in certain random walk
/// problems*).
const OVERSHOOT: f64 = 0.5826;

/// A gap that shrinks in each step by a normal amount, whose mean is constant along a path.
#[derive(Clone, Debug)]
pub(super) struct Walk {
    /// That mean is `pace` + `slope` · x, where `slope` is zero for each variable that moves.
    pace: f64,
    slope: DVector<f64>,
    variance: f64,
}

impl Walk {
    /// The walk of `gap`, if it is affine, and so are the dynamics of `life`, at all times alike.
    pub(super) fn of(life: &Life<'_>, gap: &Node) -> Option<Self> {
        let (net, motion) = (life.net, life.motion());
        let (d, dt) = (net.variables().len(), net.clock.dt());
        if motion.reads_clock {
            return None;
        }
        let Affine { map, shift, noise } = motion.affine(d, Tick { k: 0, t: 0.0, dt })?;
        let line = gap.form(&|input| match *input {
            Input::Column(index) => Some(Form::column(index, d + 1)),
            _ => None,
        });
        let line = line?.coefficients(d + 1);
        let h: DVector<f64> = line.rows(0, d).into();
        let walk = Self {
            pace: -h.dot(&shift) - line[d] * dt,
            slope: &h - map.tr_mul(&h),
            variance: h.dot(&(&noise * &h)).max(0.0),
        };
        let is_constant = |j: usize| {
            let is_kept = (0..d).all(|i| map[(j, i)] == f64::from(i == j));
            is_kept && shift[j] == 0.0 && noise[(j, j)] == 0.0
        };
        let is_finite = (walk.pace + walk.slope.sum() + noise.sum()).is_finite();
        (is_finite && (0..d).all(|j| walk.slope[j] == 0.0 || is_constant(j))).then_some(walk)
    }

    /// Draws the steps that a path at `state` takes to close `gap`, which may be infinite.
    ///
    /// They are inverse Gaussian (Michael, Schucany and Haas, *Generating random variates using
    /// transformations with multiple roots*), in a form that holds with no drift or no noise too.
    pub(super) fn passage(
        &self,
        state: impl Iterator<Item = f64>,
        gap: f64,
        is_diffusion: bool,
        rng: &mut impl Rng,
    ) -> f64 {
        let gap = gap + f64::from(!is_diffusion) * OVERSHOOT * self.variance.sqrt();
        let pace = self.pace + state.zip(&self.slope).map(|(x, c)| x * c).sum::<f64>();
        if pace < 0.0 && rng.random::<f64>() >= (2.0 * pace * gap / self.variance).exp() {
            return f64::INFINITY;
        }
        let pace = pace.abs();
        let spread = self.variance * rng.sample::<f64, _>(StandardNormal).powi(2) / (2.0 * gap);
        let early = gap / (pace + spread + (spread * (2.0 * pace + spread)).sqrt());
        if rng.random::<f64>() * (gap + pace * early) > gap {
            (gap / pace).powi(2) / early
        } else {
            early
        }
    }
}
