//! Example 3: Table 1 and Figs. 6 and 7, and the lemmas and theorems on that net.

use anyhow::{Context, Result};
use particle_density::{Density, literal};
use ppn_engine::{Net, Run, Step};
use serde_json::json;

use super::diagram::{self, Spot};
use super::{PAPER_PARTICLES, curve, firing_vector, moments, vector};
use crate::models;
use crate::reproduce::chart::{self, Panel};
use crate::reproduce::{Report, stream};
use crate::statistics::{mean, root_mean_square};

/// Table 1: the symbolic marking, γ, β and v.
const PUBLISHED: [[&str; 4]; 4] = [
    ["(3 0)", "(0 0 1)", "(1 0.5 0.5)", "(1)"],
    ["(2 1)", "(0 0 1)", "(1 0.5 0.5)", "(1)"],
    ["(1 2)", "(0 0 1)", "(1 0.5 0.5)", "(1)"],
    ["(0 3)", "(0 0 1)", "(1 0.5 0.5)", "(0)"],
];

/// The mean and variance of p3 after each firing, on which two independent implementations agree.
const P3: [(f64, f64); 3] = [
    (16.221_278_29, 42.524_457_94),
    (19.591_722_36, 33.695_878_87),
    (21.452_957_97, 21.114_552_83),
];

const SPOTS: [Spot; 6] = [
    ("s1", (90.0, 60.0), ""),
    ("p1", (90.0, 160.0), "N(20, 5)"),
    ("p2", (90.0, 270.0), "N(15, 5)"),
    ("t1", (280.0, 160.0), "N(25, 5)"),
    ("s2", (470.0, 90.0), ""),
    ("p3", (470.0, 230.0), "N(10, 5)"),
];

/// A marking and the step that leaves it.
struct State {
    tokens: Vec<u64>,
    densities: Vec<Density>,
    step: Step,
}

fn history(net: &Net) -> Result<Vec<State>> {
    let rng = &mut stream(3, 0);
    let mut run = Run::new(net, PAPER_PARTICLES, rng)?;
    let state = |_| {
        let (tokens, densities) = (
            run.marking().symbolic().to_vec(),
            run.marking().numerical().to_vec(),
        );
        Ok(State {
            tokens,
            densities,
            step: run.step(rng)?.clone(),
        })
    };
    (0..PUBLISHED.len()).map(state).collect()
}

pub(super) fn reproduce(report: &mut Report) -> Result<()> {
    let net = models::net("one-transition", |_| ())?;
    let states = history(&net)?;
    report.heading(3, "Example 3");
    let caption = "Fig. 6. The net `one-transition`. Double lines mark the numerical subnet, and \
                   N(m, v) gives the variance.";
    report.figure(
        "fig-6",
        caption,
        &diagram::draw(&net, (560.0, 325.0), &SPOTS)?,
    )?;
    report.figure(
        "fig-7",
        "Fig. 7. The numerical places from k = 0 to k = 3.",
        &plot(&states)?,
    )?;

    report.heading(3, "Table 1");
    let columns = |state: &State| {
        let gamma = vector(state.step.gamma().iter().map(|&kept| u8::from(kept)));
        [
            vector(&state.tokens),
            gamma,
            vector(state.step.beta()),
            firing_vector(state.step.fired(), 1),
        ]
    };
    let obtained: Vec<_> = states.iter().map(columns).collect();
    let row = |(k, (published, obtained)): (usize, (&[&str; 4], &[String; 4]))| {
        let pairs = published
            .iter()
            .zip(obtained)
            .flat_map(|(published, obtained)| [published.to_string(), obtained.clone()]);
        [k.to_string()].into_iter().chain(pairs).collect()
    };
    let header = [
        "k",
        "M published",
        "M obtained",
        "γ published",
        "γ obtained",
        "β published",
        "β obtained",
        "v published",
        "v obtained",
    ];
    report.table(
        "table-1",
        &header,
        &PUBLISHED
            .iter()
            .zip(&obtained)
            .enumerate()
            .map(row)
            .collect::<Vec<_>>(),
    )?;

    report.heading(3, "Claims");
    let (numerical, symbolic) = (
        vector(&net.numerical_incidence().matrix()),
        vector(&net.symbolic_incidence().matrix()),
    );
    report.claim(
        numerical == "(-1 -2 1)" && symbolic == "(-1 1)",
        "The incidence matrices are those of Eq. 19.",
        &format!("They are {numerical} and {symbolic}."),
    );
    report.claim(
        obtained[..3] == PUBLISHED[..3]
            && [0, 3]
                .iter()
                .all(|&column| obtained[3][column] == PUBLISHED[3][column]),
        "The net fires three times and stops, as in Table 1.",
        "All markings and firing vectors agree, and so do γ and β while it fires.",
    );
    report.refuted(
        obtained[3] == PUBLISHED[3],
        "γ and β keep their values in the last row of Table 1.",
        "Nothing fires there, so Eqs. 16 and 17 make both (1 1 1).",
    );
    densities(report, &states)?;
    theorems(report)?;
    collapse(report, &net, &states)
}

fn densities(report: &mut Report, states: &[State]) -> Result<()> {
    let (mut gap, mut mass_gap) = (0.0_f64, 0.0_f64);
    for ((k, state), p3) in [1.0, 2.0, 3.0].into_iter().zip(&states[1..]).zip(P3) {
        let input = |start: f64| ((start + 25.0 * k) / (k + 1.0), 5.0 / (k + 1.0));
        for (density, exact) in state.densities.iter().zip([input(20.0), input(15.0), p3]) {
            let (mean, variance) = moments(density)?;
            gap = gap
                .max((mean - exact.0).abs())
                .max((variance - exact.1).abs());
            let mass: f64 = curve(density, (-20.0, 60.0), 800)?
                .iter()
                .map(|point| 0.1 * point.1)
                .sum();
            mass_gap = mass_gap.max((mass - 1.0).abs());
        }
    }
    let evidence = format!("Their means and variances are within {gap:.0e} of the closed forms.");
    report.claim(gap <= 1e-6, "The places follow Eqs. 24 and 25.", &evidence);
    let evidence = format!("By quadrature, each integrates to within {mass_gap:.0e} of 1.");
    report.claim(
        mass_gap <= 1e-9,
        "The densities stay normalised (Lemma 2).",
        &evidence,
    );

    let plain = history(&models::net("one-transition", |net| {
        net["transitions"][0]["density"] = json!("homogeneous");
    })?)?;
    let means = |place: usize| {
        plain
            .iter()
            .map(|state| Ok(moments(&state.densities[place])?.0))
            .collect::<Result<Vec<_>>>()
    };
    let near = |found: Vec<f64>, exact: [f64; 4]| {
        found
            .iter()
            .zip(exact)
            .all(|(found, exact)| (found - exact).abs() < 1e-9)
    };
    report.claim(
        near(means(0)?, [20.0; 4])
            && near(means(1)?, [15.0; 4])
            && near(means(2)?, [10.0, 13.75, 15.625, 16.5625]),
        "A homogeneous transition fires and leaves its inputs intact (Lemma 1, Eq. 27).",
        &format!(
            "p1 and p2 stay put while p3's mean goes {}.",
            vector(means(2)?.iter().map(|mean| format!("{mean:.4}")))
        ),
    );
    Ok(())
}

fn theorems(report: &mut Report) -> Result<()> {
    let net = models::net("one-transition", |net| {
        net["domain"] = json!({"x": {"min": -50, "max": 100}});
        net["transitions"][0]["inputs"]["p2"] = json!(1);
    })?;
    let rng = &mut stream(3, 1);
    let mut run = Run::new(&net, 100 * PAPER_PARTICLES, rng)?;
    let bounds = [
        run.marking().pre_set_bound("t1", rng)?,
        run.marking().post_set_bound("t1", rng)?,
    ];
    run.step(rng)?;
    let mut content = |place| run.marking().information_content(place, rng);
    let contents = [content("p1")? + content("p2")?, content("p3")?];
    let claims = [
        "A firing leaves its pre-set no more information than Eq. 13 (Theorem 1).",
        "A firing leaves its post-set no more information than Eq. 14 (Theorem 2).",
    ];
    for ((claim, content), bound) in claims.into_iter().zip(contents).zip(bounds) {
        let evidence = format!(
            "On [−50, 100] with unit weights, the first firing leaves {content:.3} nats against \
             {bound:.3}."
        );
        report.claim(content <= bound, claim, &evidence);
    }
    Ok(())
}

/// Runs p2 through the three firings by Algorithm 1 alone.
fn collapse(report: &mut Report, net: &Net, states: &[State]) -> Result<()> {
    const RUNS: u32 = 200;
    let transition = net.transitions()[0]
        .density()
        .context("t1 has no density")?;
    let run = |run| {
        let rng = &mut stream(4, run);
        let conjoin = |p2, _| {
            literal::reweighting_conjunction(&p2, transition, PAPER_PARTICLES, rng)
                .map(Density::from)
        };
        moments(&(0..3).try_fold(states[0].densities[1].clone(), conjoin)?)
    };
    let runs = (0..RUNS).map(run).collect::<Result<Vec<_>>>()?;
    let exact = moments(&states[3].densities[1])?;
    let error = root_mean_square(runs.iter().map(|run| run.0 - exact.0));
    let share = mean(runs.iter().map(|run| run.1 / exact.1));
    report.refuted(
        error <= 0.25 * exact.1.sqrt(),
        &format!(
            "Algorithm 1 with {PAPER_PARTICLES} particles approximates the conjunctions of this \
             example."
        ),
        &format!(
            "Over {RUNS} runs p2's final mean has an RMSE of {error:.2}, and its variance is \
             {:.0}% of the truth: the result lies in the tail of the particles. The engine uses \
             closed forms, or moves its particles.",
            100.0 * share
        ),
    );
    Ok(())
}

fn plot(states: &[State]) -> Result<String> {
    const RANGE: (f64, f64) = (0.0, 35.0);
    let panel = |place: usize| {
        let curves = states
            .iter()
            .zip(["#cccccc", "#999999", "#666666", "#000000"])
            .enumerate()
            .map(|(k, (state, grey))| {
                Ok(
                    chart::line(curve(&state.densities[place], RANGE, 175)?, grey)
                        .with_legend(format!("k = {k}"))
                        .into(),
                )
            });
        let panel = Panel::new(
            &format!("p{}", place + 1),
            ("x", "density"),
            curves.collect::<Result<_>>()?,
        );
        Ok(panel.x_range(RANGE).y_range((0.0, 0.4)))
    };
    Ok(chart::figure(
        3,
        300.0,
        (0..3).map(panel).collect::<Result<_>>()?,
    ))
}
