//! The examples of the Petri net paper.

mod diagram;
mod expert_figures;
mod expert_system;
mod one_transition;
mod operations;

use anyhow::Result;
use particle_density::Density;

use super::{Report, chart};

/// The paper's number of particles.
const PAPER_PARTICLES: usize = 1000;

pub(super) fn reproduce(report: &mut Report) -> Result<()> {
    report.heading(2, "Plausible Petri nets");
    report.paragraph(
        "Chiachío, Chiachío, Prescott and Andrews, *A new paradigm for uncertain knowledge \
         representation by Plausible Petri nets*. The figures are drawn from the paper's text and \
         captions.",
    );
    operations::reproduce(report)?;
    one_transition::reproduce(report)?;
    expert_system::reproduce(report)
}

/// The mean and variance of the first variable.
fn moments(density: &Density) -> Result<(f64, f64)> {
    Ok((density.mean()?[0], density.variance()?[0]))
}

/// A density of one variable at `count` + 1 points across a range.
fn curve(density: &Density, range: (f64, f64), count: u32) -> Result<Vec<(f64, f64)>> {
    chart::grid(range, count)
        .map(|x| Ok((x, density.pdf(&[x])?)))
        .collect()
}

/// A vector as the paper's tables write it.
fn vector(entries: impl IntoIterator<Item = impl ToString>) -> String {
    let entries: Vec<_> = entries.into_iter().map(|entry| entry.to_string()).collect();
    format!("({})", entries.join(" "))
}

/// The firing vector v, from the indices of the transitions that fire.
fn firing_vector(fired: &[usize], transitions: usize) -> String {
    vector((0..transitions).map(|transition| u8::from(fired.contains(&transition))))
}
