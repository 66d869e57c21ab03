//! Quantiles against time, as a median within bands.

use super::figure::Figure;
use super::ink::{Ink, Look};
use crate::canvas::Point;

/// The least distance between the samples that are drawn.
pub(super) const APART: f64 = 1.5;

/// A position across the page, with the heights of its quantiles if it has any.
pub(super) type Sample<const N: usize> = (f64, Option<[f64; N]>);

/// Draws the median of the N quantiles within `bands`, which are a class and a key for each pair of
/// them, from the outside in. A sample with no quantiles breaks them off.
pub(super) fn draw<const N: usize>(
    figure: &mut Figure,
    samples: &[Sample<N>],
    colour: &'static str,
    bands: &[(&'static str, &str)],
    median: &str,
) {
    let samples = thinned(samples);
    let runs = samples.split(|sample| sample.1.is_none());
    let points = |&(x, heights): &Sample<N>| Some(heights?.map(|y| Point::new(x, y)));
    let mut runs: Vec<Vec<_>> = runs
        .map(|run| run.iter().filter_map(points).collect())
        .collect();
    for run in &mut runs {
        // A lone sample is given a width, so that it shows.
        if let [only] = run[..] {
            *run = [-2.0, 2.0]
                .map(|x| only.map(|at| at.add(Point::new(x, 0.0))))
                .into();
        }
    }
    for (depth, &(class, key)) in bands.iter().enumerate() {
        let opacity = if depth == 0 { 0.17 } else { 0.3 };
        let mut band = Ink::new(class, colour, Look::Area(opacity)).path();
        for run in &runs {
            band.band(
                &run.iter()
                    .map(|at| [at[depth], at[N - 1 - depth]])
                    .collect::<Vec<_>>(),
            );
        }
        figure.draw(&band, key);
    }
    let mut line = Ink::new("median", colour, Look::Line(1.5)).path();
    for run in &runs {
        line.line(run.iter().map(|at| at[N / 2]));
    }
    figure.draw(&line, median);
}

/// Of samples that crowd together, those at the ends and a few between.
fn thinned<const N: usize>(samples: &[Sample<N>]) -> Vec<Sample<N>> {
    let is_near =
        |a: &Sample<N>, b: &Sample<N>| b.0 - a.0 < APART && a.1.is_some() == b.1.is_some();
    let mut kept: Vec<Sample<N>> = Vec::new();
    for (index, sample) in samples.iter().enumerate() {
        let neighbours = kept.last().zip(samples.get(index + 1));
        if !neighbours.is_some_and(|(last, next)| is_near(last, sample) && is_near(sample, next)) {
            kept.push(*sample);
        }
    }
    kept
}
