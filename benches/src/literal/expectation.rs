//! E\[maxⱼ(mⱼ + xⱼ)\] for uniform mⱼ, and its upper bound.

pub(super) const EPSILON: f64 = f64::NEG_INFINITY;

/// The p of F₃.
const ORDER: i32 = 10;

/// The least and the greatest value of a uniform delay, or `None` for ε.
pub(super) type Entry = Option<(f64, f64)>;

/// The range of each mⱼ + xⱼ that is not ε.
fn terms(row: &[Entry], x: &[f64]) -> impl Iterator<Item = (f64, f64)> {
    let sums = row
        .iter()
        .zip(x)
        .filter_map(|(m, x)| m.map(|m| (m.0 + x, m.1 + x)));
    sums.filter(|term| term.1 > EPSILON)
}

/// Eq. 18: the greatest value, less the integral of the piecewise polynomial of Eq. 17.
pub(super) fn expectation(row: &[Entry], x: &[f64]) -> f64 {
    let least = terms(row, x).map(|term| term.0).fold(EPSILON, f64::max);
    let most = terms(row, x).map(|term| term.1).fold(EPSILON, f64::max);
    let mut polynomial = Vec::with_capacity(row.len() + 1);
    let (mut from, mut integral) = (least, 0.0);
    while from < most {
        // The coefficients of the product in t − from, up to the next end of a term.
        polynomial.clear();
        polynomial.push(1.0);
        let mut to = most;
        for (low, high) in terms(row, x).filter(|term| term.1 > from) {
            to = to.min(high);
            let slope = 1.0 / (high - low);
            polynomial.push(0.0);
            let mut previous = 0.0;
            for coefficient in &mut polynomial {
                (previous, *coefficient) = (
                    *coefficient,
                    (*coefficient * (from - low) + previous) * slope,
                );
            }
        }
        let mut power = 1.0;
        for (degree, coefficient) in (1..).zip(&polynomial) {
            power *= to - from;
            integral += coefficient * power / f64::from(degree);
        }
        from = to;
    }
    most - integral
}

/// L + (Σⱼ E\[(wⱼ − L)₊ᵖ\])^(1/p), where L is the least lower bound, but at most two delay ranges
/// below the greatest one.
pub(super) fn upper_bound(row: &[Entry], x: &[f64]) -> f64 {
    let lows = || terms(row, x).map(|term| term.0);
    let stop = lows().fold(EPSILON, f64::max) - 2.0 * widest(row);
    let l = lows().fold(f64::INFINITY, f64::min).max(stop);
    let moment = |(low, high): (f64, f64)| {
        let power = |w: f64, p| (w - l).max(0.0).powi(p);
        if low == high {
            power(low, ORDER)
        } else {
            (power(high, ORDER + 1) - power(low, ORDER + 1)) / (f64::from(ORDER + 1) * (high - low))
        }
    };
    l + terms(row, x)
        .map(moment)
        .sum::<f64>()
        .powf(1.0 / f64::from(ORDER))
}

/// The greatest range of a row's delays.
pub(super) fn widest(row: &[Entry]) -> f64 {
    row.iter().flatten().map(|m| m.1 - m.0).fold(0.0, f64::max)
}
