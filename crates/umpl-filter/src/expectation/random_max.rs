use std::num::NonZeroUsize;

use gauss_quad::GaussLegendre;

use super::MomentBound;
use crate::history::EPSILON;
use crate::limits::{check_delay, check_length, check_number};
use crate::{Distribution, Error};

/// Where a smooth distribution is cut into pieces, from each end. The first is where it ends.
const TAIL_CUTS: [f64; 8] = [1e-14, 1e-10, 1e-7, 1e-5, 1e-3, 0.02, 0.15, 0.35];

/// Nodes of the quadrature on each piece of a smooth distribution.
const SMOOTH_NODES: usize = 8;

/// Nodes that are enough where a product of any number of terms rises by less than `GENTLE`.
const FEW_NODES: NonZeroUsize = NonZeroUsize::new(12).unwrap();
const GENTLE: f64 = 4.0;

/// With more terms than this, it pays to find where their maximum begins, in so many bisections.
const WIDE: usize = 32;
const BISECTIONS: usize = 12;

/// The most overlapping uniform terms whose product is expanded as a polynomial.
const MAX_RAMPS: usize = 6;

/// 1 / (degree + 1), which integrates a power.
const RECIPROCALS: [f64; MAX_RAMPS + 1] = [1.0, 0.5, 1.0 / 3.0, 0.25, 0.2, 1.0 / 6.0, 1.0 / 7.0];

/// z = maxⱼ(mⱼ + xⱼ), for independent random delays mⱼ and given times xⱼ (Eq. 15).
///
/// A time of −∞ is ε, and drops its term.
///
/// ```
/// use umpl_filter::{Distribution, RandomMax};
///
/// let unit = Distribution::uniform(0.0, 1.0)?;
/// let later = RandomMax::new([&unit, &unit]);
/// assert!((later.expectation(&[0.0, 0.0])? - 2.0 / 3.0).abs() < 1e-12);
/// assert_eq!(later.expectation(&[0.0, 5.0])?, 5.5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct RandomMax {
    pub(super) delays: Vec<Delay>,
    /// The greatest range of a delay.
    pub(super) widest: f64,
    rule: GaussLegendre,
    /// A rule of `FEW_NODES`, if the other has many more.
    short_rule: Option<GaussLegendre>,
}

/// A delay, cut into pieces on each of which its distribution function is a polynomial or nearly.
#[derive(Clone, Debug)]
pub(super) struct Delay {
    pub(super) law: Distribution,
    pub(super) mean: f64,
    pub(super) least: f64,
    pub(super) most: f64,
    /// Ascending, from `least` to `most`.
    pub(super) knots: Vec<f64>,
    degree: Option<usize>,
    /// The density, if it is uniform.
    slope: Option<f64>,
}

impl Delay {
    fn new(law: &Distribution) -> Self {
        let (knots, degree) = pieces(law);
        Self {
            law: law.clone(),
            mean: law.mean(),
            least: knots[0],
            most: knots[knots.len() - 1],
            slope: matches!(law, Distribution::Uniform(_)).then(|| (knots[1] - knots[0]).recip()),
            knots,
            degree,
        }
    }
}

/// The ascending knots of a law, and the degree of its distribution function between them if that
/// is a polynomial.
fn pieces(law: &Distribution) -> (Vec<f64>, Option<usize>) {
    let (min, max) = law.support();
    match law {
        Distribution::Constant(_) => (vec![min], Some(0)),
        Distribution::Empirical(atoms) => (atoms.values().into(), Some(0)),
        Distribution::Uniform(_) => (vec![min, max], Some(1)),
        Distribution::Triangular(shape) => (vec![min, shape.mode(), max], Some(2)),
        Distribution::Mixture(mixture) => {
            let (mut knots, mut degree) = (Vec::new(), Some(0));
            for (more, other) in mixture.parts().iter().map(|(_, law)| pieces(law)) {
                knots.extend(more);
                degree = degree.zip(other).map(|(a, b)| a.max(b));
            }
            knots.sort_unstable_by(f64::total_cmp);
            knots.dedup();
            (knots, degree)
        }
        _ => {
            let upper = TAIL_CUTS.iter().rev().map(|tail| 1.0 - tail);
            let levels = TAIL_CUTS.into_iter().chain(upper);
            (levels.map(|p| law.quantile(p)).collect(), None)
        }
    }
}

/// A delay, and the time at which it starts.
type Shifted<'a> = (&'a Delay, f64);

fn last_end<'a>(terms: impl Iterator<Item = Shifted<'a>>) -> f64 {
    let ends = terms.map(|(delay, shift)| delay.most + shift);
    ends.fold(EPSILON, f64::max)
}

/// The chance that all have ended by `t`, or 0 if rounding would lose it beside 1.
fn all_ended<'a>(terms: impl Iterator<Item = Shifted<'a>>, t: f64) -> f64 {
    let running = terms.filter(|(delay, shift)| delay.most + shift > t);
    let mut factors = running.map(|(delay, shift)| delay.law.cdf(t - shift));
    let kept = factors.try_fold(1.0, |product, factor| {
        Some(product * factor).filter(|&product| product > 0.1 * f64::EPSILON)
    });
    kept.unwrap_or(0.0)
}

impl RandomMax {
    /// The maximum over these delays.
    pub fn new<'a>(delays: impl IntoIterator<Item = &'a Distribution>) -> Self {
        let delays: Vec<_> = delays.into_iter().map(Delay::new).collect();
        let degree: usize = delays.iter().map(|delay| delay.degree.unwrap_or(1)).sum();
        let smooth = delays.iter().any(|delay| delay.degree.is_none());
        let nodes =
            NonZeroUsize::MIN.saturating_add(degree / 2 + if smooth { SMOOTH_NODES } else { 0 });
        Self {
            widest: delays
                .iter()
                .map(|delay| delay.most - delay.least)
                .fold(0.0, f64::max),
            delays,
            rule: GaussLegendre::new(nodes),
            short_rule: (nodes.get() > 2 * FEW_NODES.get()).then(|| GaussLegendre::new(FEW_NODES)),
        }
    }

    /// P(z ≤ t) = Πⱼ Fⱼ(t − xⱼ) (Eqs. 16 and 17). A constant delay is a step.
    ///
    /// # Errors
    /// There must be a time for each delay, and each time must be ε or within ±1e100. No
    /// delay may have an infinite variance.
    pub fn cdf(&self, times: &[f64], t: f64) -> Result<f64, Error> {
        self.check(times)?;
        check_number(t, || "the argument of the distribution function".into())?;
        Ok(self
            .terms(times)
            .map(|(delay, time)| delay.law.cdf(t - time))
            .product())
    }

    /// E\[z | x\] (Eq. 18), which never decreases in any time and moves with a shift of all.
    ///
    /// Exact for constant, empirical, uniform and triangular delays and their mixtures, at about
    /// O(n²) for n overlapping terms. Others are integrated to about a millionth of their spread.
    ///
    /// # Errors
    /// As for [`cdf`](Self::cdf).
    pub fn expectation(&self, times: &[f64]) -> Result<f64, Error> {
        self.check(times).map(|()| self.expected(times))
    }

    /// maxⱼ E\[mⱼ + xⱼ\], which is never above the expectation.
    ///
    /// # Errors
    /// As for [`cdf`](Self::cdf).
    pub fn lower_bound(&self, times: &[f64]) -> Result<f64, Error> {
        self.check(times)?;
        Ok(self
            .terms(times)
            .map(|(delay, time)| delay.mean + time)
            .fold(EPSILON, f64::max))
    }

    /// A moment bound, which is never below the expectation. Costs O(n).
    ///
    /// # Errors
    /// As for [`cdf`](Self::cdf).
    pub fn upper_bound(&self, times: &[f64], bound: &MomentBound) -> Result<f64, Error> {
        self.check(times).map(|()| bound.evaluate(self, times))
    }

    /// Eq. 18, by the quickest exact way.
    pub(super) fn expected(&self, times: &[f64]) -> f64 {
        self.expanded(times)
            .unwrap_or_else(|| self.integrated(times))
    }

    /// Eq. 18 in closed form, if the terms that can be the greatest are a few uniform ones.
    ///
    /// They have all begun by the least value of z, so Eq. 17 gains one linear factor at the end of
    /// each, going down. Their coefficients are positive, so the product loses no digits.
    fn expanded(&self, times: &[f64]) -> Option<f64> {
        let later = |a: f64, b: f64| if b > a { b } else { a };
        let origin = times.iter().copied().fold(EPSILON, later);
        if origin == EPSILON {
            return Some(EPSILON);
        }
        let shifted = || {
            self.delays
                .iter()
                .zip(times.iter().map(|time| time - origin))
        };
        let floor = shifted()
            .map(|(delay, shift)| delay.least + shift)
            .fold(EPSILON, later);

        // The end of each ramp past the floor, and its slope, with the last end first.
        let (mut ramps, mut count) = ([(0.0, 0.0); MAX_RAMPS + 1], 0);
        for (delay, shift) in shifted() {
            let end = (delay.most + shift) - floor;
            if end > 0.0 {
                let (slope, mut slot) = (delay.slope.filter(|_| count < MAX_RAMPS)?, count);
                while slot > 0 && ramps[slot - 1].0 < end {
                    ramps[slot] = ramps[slot - 1];
                    slot -= 1;
                }
                ramps[slot] = (end, slope);
                count += 1;
            }
        }

        let (mut product, mut area) = ([0.0; MAX_RAMPS + 1], 0.0);
        product[0] = 1.0;
        for k in 0..count {
            let ((to, slope), from) = (ramps[k], ramps[k + 1].0);
            let start = 1.0 - to * slope;
            let (mut high, mut low) = (0.0, 0.0);
            for degree in (0..k + 2).rev() {
                let carried = if degree > 0 { product[degree - 1] } else { 0.0 };
                product[degree] = product[degree] * start + carried * slope;
                let term = product[degree] * RECIPROCALS[degree];
                (high, low) = ((high + term) * to, (low + term) * from);
            }
            area += high - low;
        }
        // The powers of the slopes overflow in an extreme unit of time.
        let is_safe = count == 0 || (1e-40..1e40).contains(&ramps[0].0) && area.is_finite();
        is_safe.then_some(origin + (floor + (ramps[0].0 - area)))
    }

    /// Eq. 18 in the form E\[w\] + ∫ F (1 − Π others' F), where w is the term of the greatest mean.
    /// The integral vanishes exactly when the others are dominated, so a plateau is truly flat.
    fn integrated(&self, times: &[f64]) -> f64 {
        let mean = |j: usize| self.delays[j].mean + times[j];
        let leader = (0..times.len()).max_by(|&i, &j| mean(i).total_cmp(&mean(j)));
        let Some(leader) = leader.filter(|&j| times[j] > EPSILON) else {
            return EPSILON;
        };
        let (lead, origin) = (&self.delays[leader], times[leader]);
        let others = self.delays.iter().zip(times).enumerate();
        let rivals = others
            .filter(|&(j, _)| j != leader)
            .map(|(_, (delay, time))| (delay, time - origin))
            .filter(|(delay, shift)| delay.most + shift > lead.least);
        if times.len() <= WIDE {
            return origin + (lead.mean + self.excess(lead, &rivals, lead.least));
        }
        // Most of many rivals have ended before it is at all likely that every one has.
        let mut rivals: Vec<_> = rivals.collect();
        let (mut start, mut end) = (lead.least, last_end(rivals.iter().copied()));
        for _ in 0..BISECTIONS.min(rivals.len()) {
            let middle = start.midpoint(end);
            if all_ended(rivals.iter().copied(), middle) > 0.0 {
                end = middle;
            } else {
                start = middle;
                rivals.retain(|(delay, shift)| delay.most + shift > start);
            }
        }
        origin + (lead.mean + self.excess(lead, &rivals.iter().copied(), start))
    }

    /// That integral, where the `rivals` cannot all have ended before `start`.
    fn excess<'a>(
        &self,
        lead: &Delay,
        rivals: &(impl Iterator<Item = Shifted<'a>> + Clone),
        start: f64,
    ) -> f64 {
        let behind = |t| all_ended(rivals.clone(), t);
        let (mut from, end, mut excess) = (lead.least, last_end(rivals.clone()), 0.0);
        while from < end {
            let next_knot = |(delay, shift): (&Delay, f64)| {
                let passed = delay.knots.partition_point(|knot| knot + shift <= from);
                delay.knots.get(passed).map(|knot| knot + shift)
            };
            let to = if from < start {
                start
            } else {
                rivals.clone().filter_map(next_knot).fold(end, f64::min)
            };
            let to = next_knot((lead, 0.0)).map_or(to, |knot| knot.min(to));
            let is_gentle = |_: &_| behind(to) <= GENTLE * behind(from) + f64::EPSILON;
            let rule = self.short_rule.as_ref().filter(is_gentle);
            let integrand = |t| lead.law.cdf(t) * (1.0 - behind(t));
            excess += rule.unwrap_or(&self.rule).integrate(from, to, integrand);
            from = to;
        }
        excess
    }

    /// The terms that are not ε.
    pub(super) fn terms(&self, times: &[f64]) -> impl Iterator<Item = (&Delay, f64)> {
        self.delays
            .iter()
            .zip(times.iter().copied())
            .filter(|&(_, time)| time > EPSILON)
    }

    fn check(&self, times: &[f64]) -> Result<(), Error> {
        check_length("times, one for each delay", self.delays.len(), times.len())?;
        for (j, delay) in self.delays.iter().enumerate() {
            check_delay(&delay.law, || format!("delay {j}"))?;
        }
        let mut given = times
            .iter()
            .enumerate()
            .filter(|&(_, &time)| time != EPSILON);
        given.try_for_each(|(j, &time)| check_number(time, || format!("time {j}")))
    }
}
