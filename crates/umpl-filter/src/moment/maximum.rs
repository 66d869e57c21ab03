//! The greater of two correlated times.

use super::bound::Bound;
use super::normal::normal;
use super::shape::Shape;

/// Beyond this many standard deviations the lesser of two Gaussians wins once in 30,000.
const DOMINANT: f64 = 4.0;

/// Beyond this many it adds 0.002 of a deviation to the mean. That is lost in the greater's own
/// spread, unless the lesser is much the wider.
const HIDDEN: f64 = 2.5;

/// How much further the tail of their difference reaches for each unit of skewness.
const REACH: f64 = 4.0;

/// The furthest that it is taken to reach.
const DOMINANT_IF_SKEWED: f64 = 12.0;

/// The share of the third cumulant that outlives a maximum, just after a stamp and long after one.
/// Stamps cut a long tail by more than a linear update knows, so a skewness that never faded would
/// feed on itself.
const FADING: [f64; 2] = [0.88, 0.97];

/// The share of a skewed time's further slope that is put down to its source, the rest being its
/// last delay's, likewise.
const INHERITED: [f64; 2] = [0.7, 1.0];

/// Long after a stamp, the share of what a maximum's slopes leave unexplained that it has in common
/// with its neighbours, which race the same times. Without it a balanced line's forecasts are narrow.
const SHARED: f64 = 0.25;

/// After this many rows with no stamp, those shares are halfway.
const HALFWAY: f64 = 7.0;

/// Times of a greater variance, as after a wild stamp, count as Gaussian: the higher powers of a
/// mixture would overflow.
const VAST: f64 = 1e90;

/// The last delays of two times, whose skewness stays their own however much else they share.
#[derive(Clone, Copy, Default)]
pub(super) struct Fresh {
    pub(super) thirds: [f64; 2],
    pub(super) is_skewed: bool,
    /// The rows begun since the last stamp.
    pub(super) blind_rows: f64,
}

impl Fresh {
    /// From 0 just after a stamp to 1 long after one.
    fn blindness(self) -> f64 {
        self.blind_rows / (self.blind_rows + HALFWAY)
    }
}

/// Whether a time of a lesser mean than the `leader` cannot be the greater, however the two are correlated.
#[inline]
pub(super) fn is_far_behind(time: Shape, leader: Shape) -> bool {
    let lead = leader.mean - time.mean;
    lead * lead > 2.0 * DOMINANT_IF_SKEWED.powi(2) * (time.variance + leader.variance)
}

/// The greater of two times, the probability that it is `a`, and by how much the slopes of its
/// regression on `a` and `b` exceed their probabilities, as they do for skewed times. `None` if `b`,
/// which has the lesser mean, has next to no chance.
///
/// When one term nearly always wins, the exact variance is so small that a linear update would move
/// the other by many times a stamp's lateness. So the variance is raised until that gain is at most
/// 2, at which an update cannot leave the loser further off than it was.
#[inline(always)]
pub(super) fn maximum(
    a: Shape,
    b: Shape,
    covariance: f64,
    fresh: Fresh,
) -> Option<(Shape, f64, [f64; 2])> {
    let lead = a.mean - b.mean;
    let spread = (a.variance + b.variance - 2.0 * covariance).at_least(0.0);
    let is_skewed =
        (fresh.is_skewed || a.is_skewed() || b.is_skewed()) && a.variance + b.variance < VAST;
    let mut dominant = if b.variance <= 1.5 * a.variance {
        HIDDEN
    } else {
        DOMINANT
    };
    if is_skewed {
        let third = b.third.at_least(0.0) - a.third.at_most(0.0);
        dominant =
            (dominant + REACH * third / (spread * spread.sqrt())).at_most(DOMINANT_IF_SKEWED);
    }
    if lead * lead >= dominant * dominant * spread {
        return None;
    }
    let (mut max, wins, extra) = if is_skewed {
        let (mut max, wins, extra) = of_mixtures(a, b, covariance, fresh.thirds);
        let [fading, inherited] =
            [FADING, INHERITED].map(|[near, far]| near + fresh.blindness() * (far - near));
        max.third *= fading;
        (max, wins, extra.map(|extra| inherited * extra))
    } else {
        let (mut max, wins, tie) = clark(lead, a.variance, b.variance, covariance);
        let loses = 1.0 - wins;
        // The factor makes the greater of two like uniform delays lean left as it should.
        max.third += wins * a.third + loses * b.third + 0.55 * tie * private(a, b, spread);
        max.third *= FADING[0];
        max.fourth = wins * wins * a.fourth + loses * loses * b.fourth;
        let mut extra = [0.0; 2];
        if fresh.blind_rows > 2.0 {
            let linear =
                wins * wins * a.variance + loses * (loses * b.variance + 2.0 * wins * covariance);
            let shared = SHARED * fresh.blindness() * (max.variance - linear).at_least(0.0);
            let gain = shared / max.variance.at_least(f64::MIN_POSITIVE);
            extra = [gain * wins, gain * loses];
            max.variance += 2.0 * gain * linear;
        }
        (max, wins, extra)
    };
    let mixed = a.variance * wins + b.variance * (1.0 - wins);
    let least = mixed - 0.5 * spread * wins.at_most(1.0 - wins);
    max.variance = max.variance.at_least(least).at_least(0.0);
    max.mean += b.mean;
    Some((max, wins, extra))
}

/// The fourth cumulant of `a − b`, as far as its variance has room for it.
fn private(a: Shape, b: Shape, spread: f64) -> f64 {
    let room = (0.6 * spread * spread).at_most(VAST * VAST);
    (a.fourth + b.fourth).at_least(-room).at_most(0.0)
}

/// Three cumulants of the greater of two Gaussians of means `lead` and 0, the probability that it
/// is the first, and the density of a tie (C. E. Clark, *The greatest of a finite set of random
/// variables*).
#[inline(always)]
fn clark(lead: f64, first: f64, second: f64, covariance: f64) -> (Shape, f64, f64) {
    let spread = (first + second - 2.0 * covariance).at_least(1e-12 * (first + second) + 1e-300);
    let (deviation, inverse) = (spread.sqrt(), spread.recip());
    let scale = deviation * inverse;
    let (score, slope) = (lead * scale, (covariance - second) * inverse);
    let (wins, density) = normal(score);
    let (loses, tie) = (1.0 - wins, density * scale);
    // The maximum is the second plus D⁺, for their difference D, on which the second has this slope.
    // The mean of D⁺ is `ramp` deviations.
    let ramp = score * wins + density;
    let mean = ramp * deviation;
    let variance = first * wins + second * loses + spread * ramp * (score - ramp);
    let own = (score - 3.0 * ramp) * (score * ramp + wins) + 2.0 * ramp * (1.0 + ramp * ramp);
    let third = spread * deviation * (own + 3.0 * slope * (2.0 * ramp * loses + slope * density));
    let max = Shape {
        mean,
        variance,
        third,
        fourth: 0.0,
    };
    (max, wins, tie)
}

/// Splits each time into a part that both share and one of its own, and takes the latter as a
/// mixture. The mean is from that of `b`.
#[inline(always)]
fn of_mixtures(a: Shape, b: Shape, covariance: f64, fresh: [f64; 2]) -> (Shape, f64, [f64; 2]) {
    let shared = covariance
        .at_least(0.0)
        .at_most(a.variance.at_most(b.variance));
    let rate = |time: Shape, fresh: f64| ((time.third - fresh) / time.variance).at_least(0.0);
    let shared_third = if shared > 0.0 {
        shared * rate(a, fresh[0]).at_most(rate(b, fresh[1]))
    } else {
        0.0
    };
    // What is left Gaussian must be able to carry the whole covariance.
    let kept = |time: Shape, other: Shape| {
        if covariance < 0.0 {
            -covariance * (time.variance / other.variance).sqrt()
        } else if covariance > other.variance {
            covariance * covariance / other.variance
        } else {
            covariance
        }
        .at_most(time.variance)
    };
    let (kept_a, kept_b) = (kept(a, b), kept(b, a));
    let own =
        |time: Shape, kept| Shape::skewed(0.0, time.variance - kept, time.third - shared_third);
    let (own_a, own_b) = (own(a, kept_a), own(b, kept_b));
    let (mut sums, mut wins, seconds) = ([0.0; 5], 0.0, own_b.mixture());
    let mut with = [0.0; 2];
    for first in &*own_a.mixture() {
        for second in &*seconds {
            let lead = a.mean - b.mean + first.offset - second.offset;
            let (va, vb) = (kept_a + first.variance, kept_b + second.variance);
            let (mut max, chance, _) = clark(lead, va, vb, covariance);
            max.mean += second.offset;
            let weight = first.weight * second.weight;
            wins += weight * chance;
            with[0] += weight * (first.offset * max.mean + chance * (va - a.variance));
            with[1] += weight * (second.offset * max.mean + (1.0 - chance) * (vb - b.variance));
            for (sum, power) in sums.iter_mut().zip(max.powers()) {
                *sum += weight * power;
            }
        }
    }
    let (max, wins) = (Shape::from_powers(sums), wins.at_most(1.0));
    let unsplit = |own: Shape| if own.is_skewed() { 0.0 } else { own.third };
    let third = max.third + shared_third + wins * unsplit(own_a) + (1.0 - wins) * unsplit(own_b);
    // The ridge keeps the regression finite when one time is exact or both move as one.
    let (va, vb) = (
        a.variance * 1.001 + 1e-9 * b.variance,
        b.variance * 1.001 + 1e-9 * a.variance,
    );
    let scale = (va * vb - covariance * covariance)
        .at_least(1e-3 * va * vb)
        .recip();
    let extra = [
        (vb * with[0] - covariance * with[1]) * scale,
        (va * with[1] - covariance * with[0]) * scale,
    ];
    (Shape::skewed(max.mean, max.variance, third), wins, extra)
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use super::*;

    #[test]
    fn the_maximum_of_two_gaussians_agrees_with_quadrature() {
        // a = 1 + 2u and b = 0.5 + 0.6u + v, for independent standard normals u and v.
        let grid = || (-800..=800).map(|i| f64::from(i) / 100.0);
        let (mut sums, mut with_u) = ([0.0; 5], 0.0);
        for (u, v) in grid().flat_map(|u| grid().map(move |v| (u, v))) {
            let weight = (-0.5 * (u * u + v * v)).exp() / TAU * 1e-4;
            let max = (1.0 + 2.0 * u).at_least(0.5 + 0.6 * u + v);
            for (sum, power) in sums.iter_mut().zip(Shape::exact(max).powers()) {
                *sum += weight * power;
            }
            with_u += weight * max * u;
        }
        let exact = Shape::from_powers(sums);
        let (max, wins, _) = maximum(
            Shape::gaussian(1.0, 4.0),
            Shape::gaussian(0.5, 1.36),
            1.2,
            Fresh::default(),
        )
        .unwrap();
        assert!((max.mean - exact.mean).abs() < 1e-5);
        assert!((max.variance - exact.variance).abs() < 1e-5);
        assert!((max.third / FADING[0] - exact.third).abs() < 1e-4);
        assert!((2.0 * wins + 0.6 * (1.0 - wins) - with_u).abs() < 1e-5);
    }

    #[test]
    fn the_maximum_of_two_exponentials_is_near_its_closed_form() {
        // It is the sum of exponentials of means 1 and 1/2. Gaussians give a variance of 0.68.
        let delay = Shape::skewed(1.0, 1.0, 2.0);
        let (max, ..) = maximum(delay, delay, 0.0, Fresh::default()).unwrap();
        assert!((max.mean - 1.5).abs() < 0.02 && (max.variance - 1.25).abs() < 0.06);
    }
}
