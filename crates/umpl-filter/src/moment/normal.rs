//! The standard normal distribution, from a table.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use particle_density::distribution::standard_normal_cdf;

/// The table ends this many standard deviations out.
const END: f64 = 8.0;
const STEPS: f64 = 64.0;
const NODES: usize = 1024;

/// Adding this leaves a number rounded, in the last bits of the sum.
const ROUNDER: f64 = 1.5 / f64::EPSILON;

static TABLE: LazyLock<[(f64, f64); NODES]> = LazyLock::new(|| {
    std::array::from_fn(|node| {
        let x = node as f64 / STEPS - END;
        let density = (-0.5 * x * x).exp() / TAU.sqrt();
        (standard_normal_cdf(x), density)
    })
});

/// Φ(x) and φ(x), each to 10⁻⁷, by Taylor's series about the nearest node.
#[inline(always)]
pub(super) fn normal(x: f64) -> (f64, f64) {
    if x.abs() < END - 1.0 / STEPS {
        let rounded = x * STEPS + (ROUNDER + END * STEPS);
        #[expect(clippy::cast_possible_truncation)]
        let (below, density) = TABLE[rounded.to_bits() as usize % NODES];
        let at = (rounded - (ROUNDER + END * STEPS)) / STEPS;
        let h = x - at;
        let (first, rise) = (at * h, density * h);
        let mean = 1.0 - 0.5 * first;
        (below + rise * mean, density - rise * (at * mean + 0.5 * h))
    } else {
        (f64::from(x > 0.0), 0.0)
    }
}

/// The x at which Φ(x) is `probability`, by bisection of the table and Taylor's series.
pub(super) fn score(probability: f64) -> f64 {
    let node = TABLE
        .partition_point(|&(below, _)| below < probability)
        .min(TABLE.len() - 1);
    let (below, density) = TABLE[node];
    let (at, step) = (node as f64 / STEPS - END, (probability - below) / density);
    at + step * (1.0 + 0.5 * at * step)
}

/// E[(x + Z)⁺] for a standard normal Z, which is the integral of Φ.
pub(super) fn ramp(x: f64) -> f64 {
    let (below, density) = normal(x);
    x * below + density
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_agrees_with_the_formulas() {
        for x in (-9000..9000).map(|i| f64::from(i) / 997.0) {
            let (below, density) = normal(x);
            assert!((below - standard_normal_cdf(x)).abs() < 1e-7);
            assert!((density - (-0.5 * x * x).exp() / TAU.sqrt()).abs() < 1e-7);
            assert!(x.abs() > 5.0 || (score(below) - x).abs() < 1e-3);
        }
    }
}
