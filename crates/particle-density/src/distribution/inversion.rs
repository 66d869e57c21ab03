//! Quantiles where there is no closed form.

use super::family::Family;

/// The least finite x from `min` to `max` at which a rising condition `holds`, or else the greatest.
///
/// It halves the floats between the ends, and not the distance, so it is exact within 64 steps.
pub(crate) fn least_where((min, max): (f64, f64), holds: impl Fn(f64) -> bool) -> f64 {
    // Flipping the negative floats orders them all as integers, and flipping again undoes it.
    let flip = |bits: i64| bits ^ ((bits >> 63) & i64::MAX);
    let float = |rank: i64| f64::from_bits(flip(rank).cast_unsigned());
    let rank = |x: f64| flip(x.clamp(f64::MIN, f64::MAX).to_bits().cast_signed());
    let (mut low, mut high) = (rank(min), rank(max));
    while low < high {
        let middle = low.midpoint(high).min(high - 1);
        if holds(float(middle)) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    float(high) + 0.0
}

/// The quantile by bisection. An upper tail may exceed 1 − p by `rounding`.
pub(super) fn bisect(law: &impl Family, p: f64, rounding: f64) -> f64 {
    let (min, max) = law.support();
    if law.mass_at(min) >= p {
        return min;
    }
    least_where((min, max), |x| {
        x >= max
            || x > min && {
                let (below, above) = law.tails(x);
                // The slack lets a level that a jump just reaches stay reached after rounding.
                if p < 0.9 {
                    below >= p * (1.0 - 2.0 * f64::EPSILON)
                } else {
                    above <= (1.0 - p) * (1.0 + 1e-13) + rounding
                }
            }
    })
}

/// The quantile of a smooth law by Halley's method from `guess`, or by bisection if that strays.
///
/// It follows the logarithm of the lesser tail against ln |x − `origin`|, which is close to a line
/// or a parabola. `elasticity` gives the slope of the log-density on the same scale.
pub(super) fn refine(
    law: &impl Family,
    p: f64,
    guess: f64,
    origin: f64,
    elasticity: impl Fn(f64) -> f64,
) -> f64 {
    /// Each step cubes the error, so one this small leaves none.
    const SETTLED: f64 = 1e-5;
    let ((min, max), is_lower, mut x) = (law.support(), p < 0.5, guess);
    let level = if is_lower { p.ln() } else { (-p).ln_1p() };
    for _ in 0..24 {
        let distance = x - origin;
        if !(min < x && x < max && distance.is_normal()) {
            break;
        }
        let (below, above) = law.ln_tails(x);
        let (tail, sign) = if is_lower {
            (below, 1.0)
        } else {
            (above, -1.0)
        };
        let slope = sign * distance * (law.ln_pdf(x) - tail).exp();
        let newton = (level - tail) / slope;
        let bend = 0.5 * newton * (1.0 + elasticity(x) - slope);
        let step = newton / (1.0 + bend.clamp(-0.5, 1.0));
        x = if step > -0.5 {
            x + distance * step.exp_m1()
        } else {
            origin + distance * step.exp()
        };
        if [level - tail, step, bend]
            .iter()
            .all(|size| size.abs() < SETTLED)
        {
            return x;
        }
    }
    bisect(law, p, 0.0)
}
