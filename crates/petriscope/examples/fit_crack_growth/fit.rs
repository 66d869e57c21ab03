//! From a fleet's readings to the text of its net.

use anyhow::{Result, ensure};
use petriscope::Unit;

use super::paris::{self, Increment};
use super::scatter::Scatter;

/// The steps of the clock in the longest life.
const STEPS: f64 = 300.0;
/// The least spread of the logarithm of a first length, which the first reading soon narrows.
const START_SIGMA: f64 = 0.25;
/// The degrees of freedom of the reading error. Real increments have heavy tails.
const DOF: f64 = 4.0;

/// The model file for cracks like those of `units`.
pub(super) fn net(units: &[Unit]) -> Result<String> {
    let curves: Vec<_> = units
        .iter()
        .map(curve)
        .filter(|curve| curve.len() >= 5)
        .collect();
    ensure!(
        curves.len() >= 3,
        "the fit needs three units whose cracks grew over five readings"
    );
    let points = || curves.iter().flatten();
    let shortest = points().map(|point| point.1).fold(f64::INFINITY, f64::min);
    let longest = points().map(|point| point.1).fold(0.0, f64::max);
    let reference = digits((shortest * longest).sqrt(), 2);
    let increments = |curve: &Vec<(f64, f64)>| -> Vec<_> {
        let increment = |[a, b]: &[(f64, f64); 2]| Increment {
            size: (a.1.midpoint(b.1) / reference).ln(),
            growth: b.1 - a.1,
            cycles: b.0 - a.0,
        };
        curve.array_windows().map(increment).collect()
    };
    let cracks: Vec<_> = curves.iter().map(increments).collect();
    let mut cubic = paris::fit(&cracks)?;
    let scatter = Scatter::fit(&cracks, &cubic);
    // The cubic gives the mean of the cycles, which lognormal scatter raises above their median.
    cubic[0] += 0.5 * (scatter.unit_sd.powi(2) + scatter.drift_sd.powi(2));

    let n = curves.len() as f64;
    let starts = || curves.iter().map(|curve| curve[0].1.ln());
    let start = starts().sum::<f64>() / n;
    let sigma = (starts().map(|log| (log - start).powi(2)).sum::<f64>() / n).sqrt();
    let life = points().map(|point| point.0).fold(0.0, f64::max);
    let constants = [
        ("STEP", life / STEPS, 1),
        ("REFERENCE", reference, 2),
        ("BOTTOM", (shortest / reference).ln(), 3),
        ("TOP", (longest / reference).ln(), 3),
        ("LEVEL", cubic[0], 5),
        ("EXPONENT", cubic[1], 4),
        ("SQUARE", cubic[2], 3),
        ("CUBE", cubic[3], 3),
        ("MEMORY", scatter.memory, 2),
        ("DRIFT", scatter.drift_sd, 3),
        ("UNIT", scatter.unit_sd, 2),
        ("START", start.exp(), 3),
        ("SIGMA", sigma.max(START_SIGMA), 2),
        ("DOF", DOF, 2),
        ("ERROR", scatter.error_sd * ((DOF - 2.0) / DOF).sqrt(), 2),
        ("ALARM", shortest.midpoint(longest), 2),
    ];
    let fill = |text: String, (name, value, count): (&str, f64, usize)| {
        text.replace(name, &digits(value, count).to_string())
    };
    let text = constants
        .into_iter()
        .fold(include_str!("template.txt").to_owned(), fill);
    Ok(text.replace("+ -", "- "))
}

/// The times and lengths of the readings at which a crack was longer than ever before.
fn curve(unit: &Unit) -> Vec<(f64, f64)> {
    let mut curve: Vec<(f64, f64)> = Vec::new();
    for inspection in &unit.inspections {
        let longest = curve.last().map_or(0.0, |point| point.1);
        let length = inspection.readings.first().map(|reading| reading.1);
        curve.extend(
            length
                .filter(|&length| length > longest)
                .map(|length| (inspection.time, length)),
        );
    }
    curve
}

/// `value` to this many significant digits.
fn digits(value: f64, count: usize) -> f64 {
    format!("{value:.*e}", count - 1).parse().unwrap_or(value)
}
