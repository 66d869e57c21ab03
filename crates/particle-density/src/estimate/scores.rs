//! Normal scores: increasing maps that make each variable standard normal, whatever its shape.
//!
//! What is left to estimate is then only the dependence (Liu, Lafferty and Wasserman, *The
//! nonparanormal*), for which a few Gaussians will often do.

use crate::{Distribution, Particles, gaussian::Gaussian};

/// The distance between the scores of neighbouring knots.
const SPACING: f64 = 0.3;
/// The particles that must lie beyond the last regular knot.
const OUTERMOST: f64 = 6.0;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Scores {
    /// The Gaussian by which points are whitened first.
    frame: Option<Box<Gaussian>>,
    /// For each variable, the values and scores between which the map is linear.
    knots: Vec<Vec<(f64, f64)>>,
}

impl Scores {
    /// The scores of `particles`, unless a variable has atoms.
    pub(crate) fn fitting(particles: &Particles, frame: Option<Gaussian>) -> Option<Self> {
        let white = frame.as_ref().map(|frame| particles.whitened(frame));
        let (set, size) = (
            white.as_ref().unwrap_or(particles),
            particles.effective_size(),
        );
        let normal = Distribution::normal(0.0, 1.0).ok()?;
        let (last, end) = (
            -normal.quantile(OUTERMOST / size),
            -normal.quantile(0.6 / size),
        );
        let regular = (-20..=20).map(|k| SPACING * f64::from(k));
        let mut scores: Vec<_> = regular.filter(|z| z.abs() <= last).collect();
        scores.insert(0, -end);
        scores.push(end);
        let knots = |column: &Vec<f64>| {
            let mut sorted: Vec<_> = column.iter().zip(set.weights()).collect();
            sorted.sort_unstable_by(|a, b| a.0.total_cmp(b.0));
            let (mut rest, mut below, mut knots) = (sorted.into_iter(), 0.0, Vec::new());
            for &z in &scores {
                let wanted = normal.cdf(z);
                let (&x, _) = rest.find(|&(_, weight)| {
                    below += weight;
                    below >= wanted
                })?;
                knots.push((x, z));
            }
            knots.is_sorted_by(|a, b| a.0 < b.0).then_some(knots)
        };
        let knots = set.columns().iter().map(knots).collect::<Option<_>>()?;
        let frame = frame.map(Box::new);
        Some(Self { frame, knots })
    }

    /// The number of values that were fitted.
    pub(crate) fn parameters(&self) -> usize {
        self.knots.iter().map(Vec::len).sum()
    }

    /// Replaces points by their scores, and returns the log-Jacobian at each.
    pub(crate) fn apply(&self, points: &mut [&mut [f64]]) -> Vec<f64> {
        let mut ln_jacobian = vec![0.0; points[0].len()];
        if let Some(frame) = &self.frame {
            frame.whiten(points);
            ln_jacobian.fill(frame.whitener().diagonal().map(f64::ln).sum());
        }
        for (column, knots) in points.iter_mut().zip(&self.knots) {
            let slope = |pair: &[(f64, f64)]| (pair[1].1 - pair[0].1) / (pair[1].0 - pair[0].0);
            let slopes: Vec<_> = knots.windows(2).map(slope).map(|s| (s, s.ln())).collect();
            for (x, sum) in column.iter_mut().zip(&mut ln_jacobian) {
                let k = knots[1..slopes.len()].partition_point(|knot| knot.0 <= *x);
                *x = knots[k].1 + slopes[k].0 * (*x - knots[k].0);
                *sum += slopes[k].1;
            }
        }
        ln_jacobian
    }
}
