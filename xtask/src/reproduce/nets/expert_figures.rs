//! Figs. 8, 9 and 10.

use anyhow::Result;
use kuva::prelude::{BandPlot, Histogram, MarkerShape, Plot, ScatterPlot};
use particle_density::Distribution;
use ppn_engine::Net;

use super::diagram::{self, Spot};
use super::expert_system::{History, LAST_STEP, Summary};
use crate::reproduce::Report;
use crate::reproduce::chart::{self, BLACK, BLUE, GREEN, GREY, Panel, RED};
use crate::statistics::mean;

const SPOTS: [Spot; 15] = [
    ("s1", (80.0, 150.0), "Good"),
    ("p1", (80.0, 270.0), "sensor, N(20, 3)"),
    ("p2", (80.0, 390.0), "Expert 1, N(16, 2)"),
    ("t1", (220.0, 270.0), ""),
    ("s2", (330.0, 400.0), ""),
    ("p4", (330.0, 510.0), "Expert 2, N(16, 1)"),
    ("t2", (450.0, 455.0), ""),
    ("s4", (500.0, 70.0), ""),
    ("p3", (560.0, 290.0), ""),
    ("s3", (580.0, 455.0), ""),
    ("t5", (760.0, 70.0), "delay 20"),
    ("t3", (760.0, 220.0), ""),
    ("t4", (760.0, 400.0), ""),
    ("s5", (910.0, 190.0), "Fail"),
    ("p5", (910.0, 400.0), ""),
];

/// `histories` are for σ = 1 and σ = 0.5, and `fail_times` with and without Expert 2.
pub(super) fn add(
    report: &mut Report,
    net: &Net,
    histories: [&History; 2],
    fail_times: [&[f64]; 2],
) -> Result<()> {
    let caption = "Fig. 8. The net `expert-system`, reconstructed from Tables 2 to 4; the input \
                   of t5 is a guess. t1 fires when the mean of p1 is at most 17, t3 when the \
                   entropy of p3 exceeds 2.25, and t4 when the mean of p3 is at most 7. A token \
                   in s4 is the Warning state.";
    report.figure(
        "fig-8",
        caption,
        &diagram::draw(net, (970.0, 565.0), &SPOTS)?,
    )?;

    let rows = [density_panel::<0>, density_panel::<1>, entropy_panel];
    let panels = rows.iter().flat_map(|panel| {
        histories
            .into_iter()
            .zip(["σ = 1", "σ = 0.5"])
            .map(|(history, noise)| panel(history, noise))
    });
    let caption = "Fig. 9. The sensor's place p1 and the pooled place p3 over time, for two \
                   levels of noise. The grey bands hold the central 20, 40, 60, 80 and 98% of \
                   each density. At k = 10 the entropy rule is not yet enabled, since s3 has no \
                   token.";
    report.figure("fig-9", caption, &chart::figure(2, 290.0, panels.collect()))?;

    let panels = fail_times
        .into_iter()
        .zip(["With Expert 2", "Without Expert 2"])
        .map(|(times, title)| fail_panel(times, title));
    let caption = format!(
        "Fig. 10. The step at which the net is first in the Fail state, over {} runs.",
        fail_times[0].len()
    );
    report.figure(
        "fig-10",
        &caption,
        &chart::figure(2, 320.0, panels.collect::<Result<_>>()?),
    )
}

/// A figure of one place at each step at which the place is not empty.
fn series(history: &History, place: usize, figure: impl Fn(&Summary) -> f64) -> Vec<(f64, f64)> {
    let steps = (0..).map(f64::from).zip(&history.0);
    steps
        .filter_map(|(k, state)| Some((k, figure(state.places[place].as_ref()?))))
        .collect()
}

/// The curve that a transition's guard watches, with the threshold and any firing marked.
fn watched(
    history: &History,
    curve: Vec<(f64, f64)>,
    transition: usize,
    threshold: f64,
) -> Vec<Plot> {
    let firings = history.firings();
    let fires = |point: &(f64, f64)| {
        firings
            .iter()
            .any(|&(fired, k)| fired == transition && k as f64 == point.0)
    };
    let marks: Vec<_> = curve.iter().copied().filter(fires).collect();
    let level = [(0.0, threshold), (LAST_STEP.into(), threshold)];
    let mut plots = vec![
        chart::line(level, BLUE)
            .with_dotted()
            .with_legend("threshold")
            .into(),
        chart::line(curve, BLACK).into(),
    ];
    if !marks.is_empty() {
        let marks = ScatterPlot::new()
            .with_data(marks)
            .with_marker(MarkerShape::Triangle);
        plots.push(
            marks
                .with_size(7.0)
                .with_color(GREEN)
                .with_legend("firing")
                .into(),
        );
    }
    plots
}

fn density_panel<const PLACE: usize>(history: &History, noise: &str) -> Panel {
    let (name, transition, threshold) = [("p1", 1, 17.0), ("p3", 4, 7.0)][PLACE];
    let percentile = |percent: usize| {
        series(history, PLACE, |place| {
            place.sample[place.sample.len() * percent / 100]
        })
    };
    let bands = [1, 10, 20, 30, 40].map(|tail| {
        let (steps, lower): (Vec<_>, Vec<_>) = percentile(tail).into_iter().unzip();
        let upper = percentile(100 - tail).into_iter().map(|point| point.1);
        BandPlot::new(steps, lower, upper)
            .with_color(BLACK)
            .with_opacity(0.09)
            .into()
    });
    let spreads = [-1.0, 1.0].map(|side| {
        let curve = series(history, PLACE, |place| {
            place.mean + side * place.variance.sqrt()
        });
        chart::line(curve, RED)
            .with_dashdot()
            .with_stroke_width(1.2)
            .with_legend("mean ± sd")
            .into()
    });
    let mean = watched(
        history,
        series(history, PLACE, |place| place.mean),
        transition,
        threshold,
    );
    let plots = bands.into_iter().chain(spreads).chain(mean).collect();
    Panel::new(&format!("{name}, {noise}"), ("k", "x"), plots)
        .x_range((0.0, LAST_STEP.into()))
        .y_range((-5.0, 30.0))
}

fn entropy_panel(history: &History, noise: &str) -> Panel {
    let plots = watched(history, series(history, 1, |place| place.entropy), 3, 2.25);
    let panel = Panel::new(&format!("Entropy of p3, {noise}"), ("k", "nats"), plots);
    panel.x_range((0.0, LAST_STEP.into())).y_range((1.5, 2.5))
}

fn fail_panel(times: &[f64], title: &str) -> Result<Panel> {
    const RANGE: (f64, f64) = (10.0, 20.0);
    let share = |k| mean(times.iter().map(|&time| f64::from(time == k)));
    let edges = chart::grid((RANGE.0 + 0.5, RANGE.1 - 0.5), 9).collect();
    let bars = Histogram::from_bins(
        edges,
        chart::grid((RANGE.0 + 1.0, RANGE.1 - 1.0), 8)
            .map(share)
            .collect(),
    );
    // Half a step is the narrowest kernel that does not show the lattice of whole steps.
    let kernel = Distribution::normal(0.0, 0.5)?;
    let smooth =
        chart::grid(RANGE, 100).map(|k| (k, mean(times.iter().map(|time| kernel.pdf(k - time)))));
    let plots = vec![
        bars.with_color(GREY).with_legend("runs").into(),
        chart::line(smooth, RED)
            .with_dashed()
            .with_legend("kernel estimate")
            .into(),
    ];
    Ok(Panel::new(title, ("k", "share of runs"), plots)
        .x_range(RANGE)
        .x_ticks(1.0)
        .y_range((0.0, 1.0)))
}
