//! What the filter keeps of a delay's distribution, and what a stamp says through it.

use super::bound::Bound;
use super::normal::normal;
use super::shape::{Component, Shape};
use crate::Distribution;

/// The normal scores of the edges of a histogram.
const EDGES: [f64; 20] = [
    -6.0, -4.0, -3.0, -2.2, -1.6, -1.1, -0.7, -0.35, 0.0, 0.35, 0.7, 1.05, 1.4, 1.75, 2.1, 2.5,
    2.9, 3.5, 4.4, 6.0,
];

/// Beside a time of this many times its variance, a delay is too narrow for its shape to matter.
const NARROW: f64 = 50.0;

/// The edges at which a histogram is cut into lumps.
const CUTS: [usize; 6] = [0, 7, 11, 14, 16, 19];

/// A time of this share of a delay's variance blurs each lump into a Gaussian.
const BLURRING: f64 = 0.3;

/// An edge this many deviations from a stamp is not felt.
const UNFELT: f64 = 6.0;

/// The least, the greatest usual and the greatest credible value of a delay.
#[derive(Clone, Copy, Debug)]
pub(super) struct Range {
    pub(super) least: f64,
    pub(super) usual: f64,
    pub(super) most: f64,
}

impl Range {
    /// The range of a law that is known only by its moments.
    #[inline]
    pub(super) fn of(shape: Shape) -> Self {
        let deviation = shape.variance.sqrt();
        let [least, usual, most] = [-8.0, 4.0, 12.0].map(|score| shape.mean + score * deviation);
        Self { least, usual, most }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Law {
    pub(super) shape: Shape,
    pub(super) is_skewed: bool,
    /// Whether it may have several modes.
    pub(super) is_lumpy: bool,
    pub(super) support: (f64, f64),
    pub(super) range: Range,
    /// A histogram, as its edges from the mean and the step of the density at each. It is empty for
    /// a Gaussian or a constant.
    steps: Vec<(f64, f64)>,
    /// The histogram as a few Gaussians. It is empty where the histogram is as quick.
    lumps: Vec<Component>,
}

/// What a stamp says of one term of a maximum.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// The term equals the stamp.
    Binding,
    /// The term is before the stamp.
    Earlier,
}

impl Law {
    pub(super) fn new(delay: &Distribution) -> Self {
        let (mean, variance, support) = (delay.mean(), delay.variance(), delay.support());
        let deviation = variance.sqrt();
        let mut law = Self::gaussian(Shape::gaussian(mean, variance));
        let mut edges: Vec<_> = match delay {
            _ if deviation <= 1e-12 * mean.abs() => Vec::new(),
            Distribution::Normal(_) => Vec::new(),
            Distribution::Uniform(_) => vec![(support.0 - mean, 0.0), (support.1 - mean, 1.0)],
            _ => EDGES
                .map(|score| normal(score).0)
                .map(|below| (delay.quantile(below) - mean, below))
                .into(),
        };
        let mut density = 0.0;
        for k in 1..edges.len() {
            // An atom gets a width, so that its density stays finite.
            edges[k].0 = edges[k].0.at_least(edges[k - 1].0 + 0.002 * deviation);
            let ((from, before), (to, after)) = (edges[k - 1], edges[k]);
            let next = (after - before) / (to - from);
            law.steps.push((from, next - density));
            density = next;
        }
        if let (Some(&(first, _)), Some(&(last, _))) = (edges.first(), edges.last()) {
            law.steps.push((last, -density));
            let standard = Shape::from_powers(powers(&edges, deviation));
            let scale = variance / standard.variance;
            for cut in CUTS.windows(2).filter(|_| edges.len() == EDGES.len()) {
                let sums = powers(&edges[cut[0]..=cut[1]], deviation);
                let lump = Shape::from_powers(sums);
                law.lumps.push(Component {
                    weight: sums[0],
                    offset: (lump.mean - standard.mean) * scale.sqrt(),
                    variance: lump.variance * scale,
                });
            }
            law.shape.third = standard.third * scale * scale.sqrt();
            law.shape.fourth = standard.fourth * scale * scale;
            law.range.least = law.range.least.at_most(mean + first);
            law.range.most = law.range.most.at_least(mean + last);
        }
        law.support = support;
        law.is_lumpy = matches!(delay, Distribution::Empirical(_) | Distribution::Mixture(_));
        law.is_skewed = law.shape.is_skewed();
        law.range.least = law.range.least.at_least(support.0);
        law.range.usual = law.range.usual.at_most(support.1);
        law.range.most = law.range.most.at_most(support.1);
        law
    }

    /// A law that counts as Gaussian at a stamp.
    pub(super) fn gaussian(shape: Shape) -> Self {
        Self {
            shape,
            support: (f64::NEG_INFINITY, f64::INFINITY),
            is_skewed: shape.is_skewed(),
            is_lumpy: false,
            range: Range::of(shape),
            lumps: Vec::new(),
            steps: Vec::new(),
        }
    }

    /// Draws the law towards its mean, to this share of its width.
    pub(super) fn narrow(&mut self, share: f64) {
        let (mean, Range { least, usual, most }) = (self.shape.mean, self.range);
        let [least, usual, most] = [least, usual, most].map(|end| mean + share * (end - mean));
        self.range = Range { least, usual, most };
        self.shape = self.shape.rescaled(share * share * self.shape.variance);
        let step = |&(edge, step): &(f64, f64)| (share * edge, step / share);
        self.steps = self.steps.iter().map(step).collect();
        let lump = |lump: &Component| Component {
            weight: lump.weight,
            offset: share * lump.offset,
            variance: share * share * lump.variance,
        };
        self.lumps = self.lumps.iter().map(lump).collect();
    }

    /// The same law, this much later.
    pub(super) fn shifted(&self, by: f64) -> Self {
        let mut law = self.clone();
        let Range { least, usual, most } = &mut law.range;
        for end in [least, usual, most, &mut law.shape.mean] {
            *end += by;
        }
        law
    }

    /// About E[delay | delay < limit].
    pub(super) fn mean_below(&self, limit: f64) -> f64 {
        let Shape { mean, variance, .. } = self.shape;
        if limit >= self.range.most || variance == 0.0 {
            return mean;
        }
        let (mut mass, mut area) = (0.0, 0.0);
        for &(edge, step) in &self.steps {
            let width = (limit - mean - edge).at_least(0.0);
            mass += step * width;
            area += 0.5 * step * width * width;
        }
        if self.steps.is_empty() {
            let score = (limit - mean) / variance.sqrt();
            let (below, density) = normal(score);
            (mass, area) = (below, variance.sqrt() * (score * below + density));
        }
        if mass > 1e-9 {
            (limit - area / mass).at_most(mean)
        } else {
            limit.at_least(self.range.least)
        }
    }

    /// The density or the probability of a stamp that comes `gap` after the mean of the `source` of
    /// this delay, and the source given that stamp, from its former mean.
    ///
    /// `blur` is the least variance of the term, so that an exact one has a density.
    #[inline(always)]
    pub(super) fn weigh(&self, source: Shape, gap: f64, role: Role, blur: f64) -> (f64, Shape) {
        let (delay, lateness) = (self.shape, gap - self.shape.mean);
        let total = (source.variance + delay.variance).at_least(blur);
        let gain = source.variance / total;
        let is_gaussian = self.steps.is_empty() || source.variance > NARROW * delay.variance;
        // Powers about the linear estimate lose nothing to cancellation.
        let centre = if role == Role::Binding {
            gain * lateness
        } else {
            0.0
        };
        let mut sums = [0.0; 5];
        let is_lumped = !self.lumps.is_empty()
            && source.variance > BLURRING * delay.variance
            && lateness * lateness < 16.0 * total;
        for &part in &*source.mixture() {
            let lateness = lateness - part.offset;
            if is_gaussian {
                let powers =
                    through_gaussian(part, total - source.variance, lateness, role, centre);
                add(&mut sums, part.weight, powers);
            } else if is_lumped {
                for lump in &self.lumps {
                    let powers =
                        through_gaussian(part, lump.variance, lateness - lump.offset, role, centre);
                    add(&mut sums, part.weight * lump.weight, powers);
                }
            } else {
                let deviation = part.variance.at_least(1e-12 * total).sqrt();
                let hermite = self.through_histogram(deviation, lateness, role);
                add(
                    &mut sums,
                    part.weight,
                    from_hermite(hermite, part.offset - centre, deviation),
                );
            }
        }
        let mut after = Shape::from_powers(sums);
        if role == Role::Binding {
            // The source's shape is known less well than the delay's, which would bias the event
            // between two like delays. There the linear estimate is exact.
            after.mean *= 1.0 - likeness(source, delay, total);
            if is_gaussian {
                after.third -= delay.third * gain.powi(3);
                after.fourth += delay.fourth * gain.powi(4);
            }
        }
        after.mean += centre;
        (sums[0], after)
    }

    /// The integrals of the likelihood against the Hermite polynomials of a Gaussian source, which
    /// are the derivatives of the histogram blurred by that source.
    #[inline(always)]
    fn through_histogram(&self, deviation: f64, lateness: f64, role: Role) -> [f64; 5] {
        let (scale, mut area, mut sums) = (deviation.recip(), 0.0, [0.0; 5]);
        for &(edge, step) in &self.steps {
            let score = (lateness - edge) * scale;
            if score > UNFELT {
                area += step * score;
                sums[0] += step;
            } else if score > -UNFELT {
                let (below, density) = normal(score);
                area += step * (score * below + density);
                add(&mut sums, step, derivatives(score, below, density));
            } else {
                break;
            }
        }
        match role {
            Role::Binding => sums,
            Role::Earlier => [area, -sums[0], -sums[1], -sums[2], -sums[3]].map(|x| x * deviation),
        }
    }
}

/// The integrals of 1, x, … x⁴, in this `unit`, over a histogram of edges and the mass below each.
fn powers(edges: &[(f64, f64)], unit: f64) -> [f64; 5] {
    let mut sums = [0.0; 5];
    for &[(from, before), (to, after)] in edges.array_windows() {
        let variance = ((to - from) / unit).powi(2) / 12.0;
        let bin = Shape {
            fourth: -1.2 * variance * variance,
            ..Shape::gaussian(0.5 * (from + to) / unit, variance)
        };
        add(&mut sums, after - before, bin.powers());
    }
    sums
}

#[inline(always)]
fn add(sums: &mut [f64; 5], weight: f64, terms: [f64; 5]) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += weight * term;
    }
}

/// Φ and its derivatives by −x.
fn derivatives(x: f64, below: f64, density: f64) -> [f64; 5] {
    let [two, three] = [x * x - 1.0, x * (x * x - 3.0)];
    [
        below,
        -density,
        -x * density,
        -two * density,
        -three * density,
    ]
}

/// The powers of `mean + deviation · ξ`, from the Hermite polynomials of ξ.
fn from_hermite(h: [f64; 5], mean: f64, deviation: f64) -> [f64; 5] {
    let variance = deviation * deviation;
    let one = deviation * h[1];
    let two = variance * (h[2] + h[0]);
    let three = variance * deviation * (h[3] + 3.0 * h[1]);
    let four = variance * variance * (h[4] + 6.0 * h[2] + 3.0 * h[0]);
    let base = mean * h[0];
    [
        h[0],
        one + base,
        two + mean * (2.0 * one + base),
        three + mean * (3.0 * two + mean * (3.0 * one + base)),
        four + mean * (4.0 * three + mean * (6.0 * two + mean * (4.0 * one + base))),
    ]
}

/// The integrals of the likelihood against the powers of a source about `centre`, for Gaussian noise.
#[inline(always)]
fn through_gaussian(
    part: Component,
    noise: f64,
    lateness: f64,
    role: Role,
    centre: f64,
) -> [f64; 5] {
    let scale = (part.variance + noise).sqrt().recip();
    let (score, offset) = (lateness * scale, part.offset - centre);
    let (below, density) = normal(score);
    if role == Role::Binding {
        let gain = part.variance * scale * scale;
        let after = Shape::gaussian(offset + gain * lateness, gain * noise);
        return after.powers().map(|power| power * density * scale);
    }
    let (deviation, mut factor) = (part.variance.sqrt(), 1.0);
    let hermite = derivatives(score, below, density).map(|term| {
        let scaled = term * factor;
        factor *= deviation * scale;
        scaled
    });
    from_hermite(hermite, offset, deviation)
}

/// From 1 if two variables depart from the Gaussian in the same way, to 0 if only one does.
fn likeness(a: Shape, b: Shape, variance: f64) -> f64 {
    let deviation = variance.sqrt();
    let size = |third: f64, fourth: f64| 4.0 * deviation * third.abs() + fourth.abs();
    let both = size(a.third, a.fourth) + size(b.third, b.fourth);
    (1.0 - size(a.third - b.third, a.fourth - b.fourth) / both)
        .at_least(0.0)
        .powi(2)
}
