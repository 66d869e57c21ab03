//! The entropy of a mixture of laws.

use super::{Distribution, special::quadrature, standard_normal_cdf};

/// H(X) = H(X | part) + H(part) − H(part | X). Only the last, which is bounded, is a quadrature.
pub(super) fn entropy(parts: &[(f64, Distribution)]) -> f64 {
    let apart: f64 = parts
        .iter()
        .map(|(w, law)| w * (law.entropy() - w.ln()))
        .sum();
    if apart.is_infinite() {
        return apart;
    }
    let (cuts, spans) = cuts(parts);
    // For each piece between cuts, its mass, and at each node Σ m and Σ m ln m over the parts.
    let mut pieces = vec![(0.0, [(0.0, 0.0); 5]); cuts.len()];
    for ((weight, law), (min, max)) in parts.iter().zip(spans) {
        let first = cuts.partition_point(|&cut| cut <= min).saturating_sub(1);
        let last = cuts.partition_point(|&cut| cut < max).min(cuts.len() - 1);
        let mut below = law.cdf(cuts[first]);
        let own = cuts[first..=last].array_windows().zip(&mut pieces[first..]);
        for (&[from, to], (mass, sums)) in own {
            let before = std::mem::replace(&mut below, law.cdf(to));
            *mass += weight * (below - before);
            for ((x, width), sum) in quadrature(from, to - from).into_iter().zip(sums) {
                let ln_m = (weight * width).ln() + law.ln_pdf(x);
                if ln_m.is_finite() {
                    *sum = (sum.0 + ln_m.exp(), sum.1 + ln_m.exp() * ln_m);
                }
            }
        }
    }
    let confusion = |(mass, sums): &(f64, [(f64, f64); 5])| {
        let sums = sums.iter().filter(|sum| sum.0.is_normal());
        let total: f64 = sums.clone().map(|sum| sum.0).sum();
        let doubt: f64 = sums.map(|(m, own)| m * m.ln() - own).sum();
        if total > 0.0 {
            mass * (doubt / total)
        } else {
            0.0
        }
    };
    apart - pieces.iter().map(confusion).sum::<f64>()
}

/// As few points as leave no part a gap of 0.4 in its normal score, with every end of a support
/// among them. Also the span of each part, outside which its mass does not count.
fn cuts(parts: &[(f64, Distribution)]) -> (Vec<f64>, Vec<(f64, f64)>) {
    let inner = (-32..=32).map(|k| standard_normal_cdf(0.2 * f64::from(k)));
    let levels: Vec<_> = [0.0].into_iter().chain(inner).chain([1.0]).collect();
    // Each step needs a cut after its first point and by its second.
    let (mut steps, mut spans) = (Vec::new(), Vec::new());
    for (_, law) in parts {
        let quantiles = levels.iter().map(|&p| law.quantile(p));
        let own: Vec<_> = quantiles.filter(|x| x.is_finite()).collect();
        let ends = <[f64; 2]>::from(law.support()).map(|end| [f64::INFINITY, end]);
        steps.extend(ends.into_iter().filter(|step| step[1].is_finite()));
        steps.extend(own.array_windows::<2>());
        spans.push((own[0], own[own.len() - 1]));
    }
    steps.sort_unstable_by(|a, b| a[1].total_cmp(&b[1]));
    let mut cuts = Vec::new();
    for [after, by] in steps {
        if cuts.last().is_none_or(|&last| last <= after && last < by) {
            cuts.push(by);
        }
    }
    (cuts, spans)
}
