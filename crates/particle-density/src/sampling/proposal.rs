//! The sums of Gaussians from which importance sampling draws.

use nalgebra::DVector;

use crate::{
    Error, Particles,
    estimate::smoothing::smooth,
    gaussian::{Gaussian, GaussianSum},
};

/// The most isolated hits that proposals keep looking around.
const MAX_LANDMARKS: usize = 48;

/// Adds the particles that have weight to `landmarks`, or an even choice of them if room is short.
pub(super) fn note(landmarks: &mut Vec<DVector<f64>>, hits: &Particles) {
    let columns: Vec<_> = hits
        .columns()
        .iter()
        .map(|x| hits.heavier_than(0.0, x))
        .collect();
    let (count, room) = (columns[0].len(), MAX_LANDMARKS - landmarks.len());
    let kept = count.min(room);
    let point = |n| {
        DVector::from_fn(columns.len(), |variable, _| {
            columns[variable][n * count / kept]
        })
    };
    landmarks.extend((0..kept).map(point));
}

/// A kernel estimate for the shape, with wider Gaussians that bound the weights in the tails.
pub(super) fn proposal_for(guide: &Particles) -> Result<GaussianSum, Error> {
    let (kernels, outline) = (smooth(guide)?, guide.outline()?);
    let margin = 1.0 + 3.0 / (outline.dimension() as f64).sqrt();
    let wider = kernels.0.iter().map(|(w, g)| Ok((*w, g.widened(margin)?)));
    Ok(GaussianSum::blend([
        (0.25, GaussianSum(wider.collect::<Result<_, Error>>()?)),
        (0.6, kernels),
        (0.15, ladder(&outline, 0..=2)?),
    ]))
}

/// Equal shares of `base` widened 3ᵏ times, for each k of `rungs`.
pub(super) fn ladder(
    base: &Gaussian,
    rungs: std::ops::RangeInclusive<i32>,
) -> Result<GaussianSum, Error> {
    let share = (rungs.clone().count() as f64).recip();
    let rung = |k| Ok((share, base.widened(9f64.powi(k))?));
    rungs.map(rung).collect::<Result<_, _>>().map(GaussianSum)
}

/// `proposal` with a `share` given to the surroundings of the landmarks, at every scale.
pub(super) fn looking_around(
    proposal: GaussianSum,
    landmarks: &[DVector<f64>],
    scout: &Gaussian,
    share: f64,
) -> Result<GaussianSum, Error> {
    if landmarks.is_empty() {
        return Ok(proposal);
    }
    let mut parts = vec![(1.0 - share, proposal)];
    for landmark in landmarks {
        let base = Gaussian::new(landmark.clone(), scout.covariance.clone())?;
        parts.push((share / landmarks.len() as f64, ladder(&base, -13..=0)?));
    }
    Ok(GaussianSum::blend(parts))
}
