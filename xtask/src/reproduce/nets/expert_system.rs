//! The expert system of Sections 5 and 6: Table 4 and its claims.

use std::time::Instant;

use anyhow::Result;
use particle_density::Density;
use ppn_engine::{Net, Run};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::{PAPER_PARTICLES, expert_figures, firing_vector, moments, vector};
use crate::models;
use crate::reproduce::{Report, stream};
use crate::statistics::{mean, mean_and_spread};

/// Enough that sampling error cannot move a firing: at k = 14 the entropy rule is over four
/// standard errors from its threshold.
const PARTICLES: usize = 1_000_000;

pub(super) const LAST_STEP: u32 = 25;

/// The runs of Fig. 10.
const RUNS: u32 = 200;

/// Table 4: k, the symbolic marking, v, the state and the CPU time in seconds.
const PUBLISHED: [(usize, &str, &str, &str, f64); 7] = [
    (0, "(1 0 0 0 0)", "(0 0 0 0 0)", "Good", 0.79),
    (1, "(1 0 0 0 0)", "(0 0 0 0 0)", "Good", 0.82),
    (9, "(1 0 0 0 0)", "(1 0 0 0 0)", "Good", 0.91),
    (10, "(0 1 0 1 0)", "(0 1 0 0 0)", "Warning", 0.79),
    (11, "(0 0 1 1 0)", "(0 0 0 0 0)", "Warning", 0.78),
    (15, "(0 0 1 1 0)", "(0 0 1 0 0)", "Warning", 0.81),
    (16, "(0 0 0 0 1)", "(0 0 0 0 0)", "Fail", 0.82),
];

/// What is kept of a density.
pub(super) struct Summary {
    pub(super) mean: f64,
    pub(super) variance: f64,
    pub(super) entropy: f64,
    /// Some equally likely values, ascending.
    pub(super) sample: Vec<f64>,
}

pub(super) struct State {
    tokens: Vec<u64>,
    fired: Vec<usize>,
    /// p1 and p3, unless empty.
    pub(super) places: [Option<Summary>; 2],
}

pub(super) struct History(pub(super) Vec<State>);

impl History {
    fn record(net: &Net, particles: usize, run: u32) -> Result<Self> {
        let (rng, sampler) = (&mut stream(5, run), &mut stream(6, run));
        let mut run = Run::new(net, particles, rng)?;
        let mut summarise = |density: &Density| -> Result<Summary> {
            let mut sample = density.draw(particles.min(20_000), sampler)?.columns()[0].clone();
            sample.sort_by(f64::total_cmp);
            let (mean, variance) = moments(density)?;
            Ok(Summary {
                mean,
                variance,
                entropy: density.gaussian_entropy()?,
                sample,
            })
        };
        let state = |_| {
            let mut place = |name| {
                run.marking()
                    .density(name)
                    .filter(|density| !density.is_empty())
                    .map(&mut summarise)
                    .transpose()
            };
            let (places, tokens) = (
                [place("p1")?, place("p3")?],
                run.marking().symbolic().to_vec(),
            );
            Ok(State {
                tokens,
                places,
                fired: run.step(rng)?.fired().to_vec(),
            })
        };
        Ok(Self((0..=LAST_STEP).map(state).collect::<Result<_>>()?))
    }

    /// The number n of each tn that fired, with its step.
    pub(super) fn firings(&self) -> Vec<(usize, usize)> {
        let steps = self.0.iter().enumerate();
        steps
            .flat_map(|(k, state)| {
                state
                    .fired
                    .iter()
                    .map(move |transition| (transition + 1, k))
            })
            .collect()
    }

    fn story(&self) -> String {
        let firings: Vec<_> = self
            .firings()
            .iter()
            .map(|(transition, k)| format!("t{transition} at {k}"))
            .collect();
        firings.join(", ")
    }
}

fn variant(edit: impl FnOnce(&mut Value)) -> Result<Net> {
    models::net("expert-system", edit)
}

/// The step at which each of [`RUNS`] runs with the paper's particles is first in the Fail state.
fn fail_times(net: &Net) -> Result<Vec<f64>> {
    let fail_time = |run| {
        let rng = &mut stream(7, run);
        let mut run = Run::new(net, PAPER_PARTICLES, rng)?;
        while run.marking().tokens("s5") == Some(0) {
            run.step(rng)?;
        }
        Ok(run.marking().tick().t)
    };
    (0..RUNS).into_par_iter().map(fail_time).collect()
}

/// The median time of each step with the paper's particles, in seconds.
fn step_times(net: &Net) -> Result<Vec<f64>> {
    let mut times = vec![Vec::new(); LAST_STEP as usize];
    for run in 0..RUNS {
        let rng = &mut stream(8, run);
        let mut run = Run::new(net, PAPER_PARTICLES, rng)?;
        for times in &mut times {
            let start = Instant::now();
            run.step(rng)?;
            times.push(start.elapsed());
        }
    }
    Ok(times
        .iter_mut()
        .map(|times| times.select_nth_unstable(RUNS as usize / 2).1.as_secs_f64())
        .collect())
}

pub(super) fn reproduce(report: &mut Report) -> Result<()> {
    let net = variant(|_| ())?;
    let quiet = variant(|net| net["dynamics"]["decay"]["draws"]["w"]["normal"]["sd"] = json!(0.5))?;
    let (noisy, quiet) = rayon::join(
        || History::record(&net, PARTICLES, 0),
        || History::record(&quiet, PARTICLES, 1),
    );
    let (noisy, quiet) = (noisy?, quiet?);
    let with_expert = fail_times(&net)?;
    let without_expert = fail_times(&variant(|net| {
        net["places"][8]["density"] = json!("empty");
    })?)?;

    report.heading(3, "The expert system");
    expert_figures::add(
        report,
        &net,
        [&noisy, &quiet],
        [&with_expert, &without_expert],
    )?;
    table(report, &noisy, &step_times(&net)?)?;

    report.claim(
        quiet.firings() == [(1, 9), (2, 10), (4, 22)],
        "With σ = 0.5 the entropy stays below its threshold, and the mean rule t4 declares the \
         failure.",
        &format!("The firings are {}.", quiet.story()),
    );
    let ((later, later_spread), (sooner, sooner_spread)) = (
        mean_and_spread(&with_expert),
        mean_and_spread(&without_expert),
    );
    let error = later_spread.hypot(sooner_spread) / f64::from(RUNS).sqrt();
    report.claim(
        later - sooner > 4.0 * error,
        "Expert 2 delays the Fail state.",
        &format!(
            "It comes at k = {later:.1} on average with the expert, and at {sooner:.1} without."
        ),
    );
    let share = |k| 100.0 * mean(with_expert.iter().map(|&time| f64::from(time == k)));
    report.refuted(
        share(16.0) >= 95.0,
        &format!("With {PAPER_PARTICLES} particles t3 reliably fires at k = 15."),
        &format!(
            "It does in {:.0}% of {RUNS} runs, and at 14 in {:.0}%: the variance at 14 is 0.7% \
             below the threshold, well inside the sampling error.",
            share(16.0),
            share(15.0)
        ),
    );
    let printed = variant(|net| {
        net["dynamics"]["decay"]["next"]["x"] = json!("exp(-theta * (k + 1)) * x + w");
    })?;
    let printed = History::record(&printed, PARTICLES / 10, 2)?;
    report.refuted(
        printed.firings() == noisy.firings(),
        "Eq. 28 as printed gives Table 4.",
        &format!(
            "It fires {}. The table needs exp(−θk) on the step from k to k + 1.",
            printed.story()
        ),
    );
    exact_moments(report, &noisy);
    Ok(())
}

fn table(report: &mut Report, history: &History, times: &[f64]) -> Result<()> {
    let mut agrees = history.firings() == [(1, 9), (2, 10), (3, 15)];
    let rows = PUBLISHED.map(|(k, marking, v, state, seconds)| {
        let State { tokens, fired, .. } = &history.0[k];
        let found = if tokens[0] > 0 {
            "Good"
        } else if tokens[4] > 0 {
            "Fail"
        } else {
            "Warning"
        };
        let pairs = [
            [marking.into(), vector(tokens)],
            [v.into(), firing_vector(fired, 5)],
            [state.into(), found.into()],
        ];
        agrees &= pairs
            .iter()
            .all(|[published, obtained]| published == obtained);
        let time = [format!("{seconds} s"), format!("{:.0} µs", 1e6 * times[k])];
        [k.to_string()]
            .into_iter()
            .chain(pairs.into_iter().flatten())
            .chain(time)
            .collect()
    });
    report.heading(3, "Table 4");
    report.paragraph(&format!(
        "The markings are from a run with {PARTICLES} particles. The times are for the paper's \
         {PAPER_PARTICLES}: ours is the median of {RUNS} runs on one thread of the machine that \
         wrote this report, and the paper's is from a 3.5 GHz machine."
    ));
    let header = [
        "k",
        "M published",
        "M obtained",
        "v published",
        "v obtained",
        "State published",
        "State obtained",
        "Time published",
        "Time obtained",
    ];
    report.table("table-4", &header, &rows)?;
    report.heading(3, "Claims");
    report.claim(
        agrees,
        "The net goes from Good to Warning to Fail as in Table 4.",
        &format!("The firings are {}.", history.story()),
    );
    let swapped = variant(|net| {
        let guards = [3, 2].map(|index| net["transitions"][index]["guard"].take());
        [
            net["transitions"][2]["guard"],
            net["transitions"][3]["guard"],
        ] = guards;
    })?;
    let swapped = History::record(&swapped, PARTICLES, 3)?;
    report.refuted(
        swapped.firings() == history.firings(),
        "With t4 as the entropy rule, as Table 3 has it, the net gives Table 4.",
        &format!(
            "It fires {}. We follow Table 4 and the text, in which t3 is that rule.",
            swapped.story()
        ),
    );
    Ok(())
}

/// The raw moments of p1 and p3 obey linear recursions, since θ and w are independent of x.
fn exact_moments(report: &mut Report, history: &History) {
    let raw = |mean: f64, variance: f64| [mean, variance + mean * mean];
    let decay = |[first, second]: [f64; 2], k: f64| {
        let factor = |j: f64| (-0.005 * j * k + (0.0025 * j * k).powi(2) / 2.0).exp();
        [factor(1.0) * first, factor(2.0) * second + 1.0]
    };
    let mix =
        |a: [f64; 2], b: [f64; 2], share: f64| [0, 1].map(|j| share * a[j] + (1.0 - share) * b[j]);
    // The greatest gap in standard errors, taking the kurtosis as 5 at most.
    let worst_gap = |share_of_p3: f64| {
        let (mut p1, mut p3, mut worst) = (raw(20.0, 3.0), None, 0.0_f64);
        for (k, state) in (0..).zip(&history.0) {
            for (exact, found) in [Some(p1), p3].iter().zip(&state.places) {
                if let (Some([mean, second]), Some(found)) = (exact, found) {
                    let variance = second - mean * mean;
                    let gaps = [
                        (found.mean - mean) / variance.sqrt(),
                        (found.variance / variance - 1.0) / 2.0,
                    ];
                    worst = gaps
                        .iter()
                        .map(|gap| gap.abs() * (PARTICLES as f64).sqrt())
                        .fold(worst, f64::max);
                }
            }
            (p1, p3) = (decay(p1, k.into()), p3.map(|p3| decay(p3, k.into())));
            p3 = match k {
                9 => Some(mix(p1, raw(16.0, 2.0), 0.5)),
                10 => p3.map(|p3| mix(p3, raw(16.0, 1.0), share_of_p3)),
                _ => p3,
            };
        }
        worst
    };
    let (by_equation, by_text) = (worst_gap(1.0 / 3.0), worst_gap(0.5));
    report.claim(
        by_equation <= 5.0,
        "p1 and p3 follow Eqs. 15 and 28.",
        &format!(
            "Their means and variances stay within {by_equation:.1} standard errors of the exact \
             recursion."
        ),
    );
    report.refuted(
        by_text <= 5.0,
        "The sensor, Expert 1 and Expert 2 end up in p3 with shares ¼, ¼ and ½ (Section 5).",
        &format!(
            "That is {by_text:.0} standard errors off. The weight of 2 in the same formula makes \
             Eq. 15 give ⅙, ⅙ and ⅔."
        ),
    );
}
