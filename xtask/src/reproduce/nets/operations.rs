//! Figs. 1 and 2: conjunction, disjunction and conditioning.

use anyhow::Result;
use kuva::prelude::ScatterPlot;
use particle_density::{Density, Distribution, Particles, Region, literal};

use super::{PAPER_PARTICLES, curve};
use crate::reproduce::chart::{self, BLACK, BLUE, GREY, ORANGE, Panel};
use crate::reproduce::{Report, stream};

pub(super) fn reproduce(report: &mut Report) -> Result<()> {
    report.heading(3, "States of information");
    conjunction_and_disjunction(report)?;
    conditioning(report)
}

fn conjunction_and_disjunction(report: &mut Report) -> Result<()> {
    const RANGE: (f64, f64) = (0.0, 25.0);
    const POINTS: u32 = 250;
    let rng = &mut stream(2, 0);
    let normal = |mean, sd| Distribution::normal(mean, sd).map(Density::from);
    let a = Density::disjunction(
        [(2.0, &normal(8.0, 1.5)?), (1.0, &normal(13.0, 1.0)?)],
        PAPER_PARTICLES,
        rng,
    )?;
    let b = normal(13.0, 2.0)?;
    let and = a.conjunction(&b, PAPER_PARTICLES, rng)?.density;
    let or = Density::disjunction([(1.0, &a), (1.0, &b)], PAPER_PARTICLES, rng)?;
    let [a, b, and, or] = [a, b, and, or].map(|density| curve(&density, RANGE, POINTS));
    let (a, b, and, or) = (a?, b?, and?, or?);

    let panel = |title, result: &[(f64, f64)]| {
        let plots = vec![
            chart::line(result.iter().copied(), BLACK)
                .with_fill()
                .with_fill_opacity(0.12)
                .with_legend("result")
                .into(),
            chart::line(a.iter().copied(), BLUE)
                .with_dashed()
                .with_legend("fa")
                .into(),
            chart::line(b.iter().copied(), ORANGE)
                .with_dashed()
                .with_legend("fb")
                .into(),
        ];
        Panel::new(title, ("x", "density"), plots)
            .x_range(RANGE)
            .y_range((0.0, 0.4))
    };
    let svg = chart::figure(
        2,
        320.0,
        vec![panel("Conjunction", &and), panel("Disjunction", &or)],
    );
    report.figure(
        "fig-1",
        "Fig. 1. The conjunction and the disjunction of two states of information.",
        &svg,
    )?;

    let pairs = || a.iter().zip(&b).map(|(a, b)| (a.1, b.1));
    let alpha: f64 = pairs()
        .map(|(a, b)| a * b * (RANGE.1 - RANGE.0) / f64::from(POINTS))
        .sum();
    let gaps = pairs()
        .zip(and.iter().zip(&or))
        .flat_map(|((a, b), (and, or))| [and.1 - a * b / alpha, or.1 - a.midpoint(b)]);
    let gap = gaps.map(f64::abs).fold(0.0, f64::max);
    report.claim(
        gap < 1e-9,
        "The conjunction is the normalised product (Eq. 5), and the disjunction the normalised \
         sum (Eq. 8).",
        &format!("The curves differ from these by at most {gap:.0e}."),
    );
    Ok(())
}

fn conditioning(report: &mut Report) -> Result<()> {
    let rng = &mut stream(2, 1);
    let first = Distribution::normal(20.0, 5.0)?;
    let prior = Density::independent([first.clone(), Distribution::normal(15.0, 3.0)?])?;
    let region = Region::new([(15.0, 20.0), (f64::NEG_INFINITY, f64::INFINITY)])?;
    let drawn = prior.draw(PAPER_PARTICLES, rng)?;
    let given = literal::reweighting_conjunction(
        &drawn.clone().into(),
        &region.into(),
        PAPER_PARTICLES,
        rng,
    )?;

    let dots = |particles: &Particles, colour, name| {
        let points = particles.columns()[0]
            .iter()
            .copied()
            .zip(particles.columns()[1].iter().copied());
        let kept = points
            .zip(particles.weights())
            .filter(|&(_, &weight)| weight > 0.0)
            .map(|(point, _)| point);
        ScatterPlot::new()
            .with_data(kept)
            .with_color(colour)
            .with_size(2.0)
            .with_legend(name)
            .into()
    };
    let panel = |title, plot| {
        Panel::new(title, ("x1", "x2"), vec![plot])
            .x_range((0.0, 40.0))
            .y_range((0.0, 30.0))
    };
    let panels = vec![
        panel("f(x)", dots(&drawn, GREY, "drawn")),
        panel("f(x | 15 ≤ x1 ≤ 20)", dots(&given, BLUE, "kept")),
    ];
    let caption = format!(
        "Fig. 2. Conditioning on a region, by Algorithm 1 with {PAPER_PARTICLES} particles."
    );
    report.figure("fig-2", &caption, &chart::figure(2, 360.0, panels))?;

    let exact =
        20.0 + 25.0 * (first.pdf(15.0) - first.pdf(20.0)) / (first.cdf(20.0) - first.cdf(15.0));
    let (mean, error) = (
        given.mean()?[0],
        (given.covariance()?[(0, 0)] / given.effective_size()).sqrt(),
    );
    report.claim(
        (mean - exact).abs() <= 4.0 * error,
        "A conjunction with an indicator is conditioning (Eq. 11).",
        &format!(
            "The mean of x1 is {mean:.2} ± {error:.2}, against {exact:.2} for the truncated \
             normal."
        ),
    );
    Ok(())
}
