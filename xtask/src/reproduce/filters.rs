//! Table I of the max-plus paper, and what the paper concludes from it.

use anyhow::{Context, Result};
use rand::{Rng, RngExt};
use rayon::prelude::*;
use umpl_filter::{
    Distribution, Estimator, EventGraph, ExpectationFilter, MomentBound, MomentFilter, Offset,
    Simulator, tune_factors,
};

use super::chart::{self, BLACK, BLUE, ORANGE, Panel, RED};
use super::{Report, stream};
use crate::models;
use crate::statistics::{mean_and_spread, root_mean_square};

type Graph = EventGraph<Distribution>;
type Row = Vec<Option<f64>>;

const ROWS: usize = 4000;
const SEEDS: u32 = 20;

/// The events x1, x2 and x3 are the first of the model, and its sensor z is the next.
const STATES: usize = 3;

/// The columns of a [`Table`].
const F1: usize = 0;
const F2: usize = 1;
const F3: usize = 2;
const MOMENT: usize = 3;
const F2_TUNED: usize = 4;
const F3_GREATEST: usize = 5;

/// Table I, by filter and state.
const PUBLISHED: [[f64; STATES]; 3] = [
    [2.8883, 1.1299, 1.7233],
    [4.5451, 1.7783, 16.7846],
    [2.9020, 1.1418, 1.7410],
];

/// How far apart two RMSEs may be and still count as almost equal.
const CLOSE: f64 = 0.15;

#[derive(Clone, Copy)]
enum Inputs {
    /// u(k) in [2, 40], as printed.
    Printed,
    /// u(k) − u(k − 1) in [2, 40].
    Increments,
}

fn simulate(graph: &Graph, inputs: Inputs, rng: &mut impl Rng) -> Result<Vec<Row>> {
    let (mut simulator, mut u) = (Simulator::new(graph)?, [0.0; 2]);
    let row = |_| {
        u = u.map(|last| {
            rng.random_range(2.0..40.0)
                + if let Inputs::Printed = inputs {
                    0.0
                } else {
                    last
                }
        });
        Ok(simulator.step(&u, rng)?.to_vec())
    };
    (0..ROWS).map(row).collect()
}

/// The error of each filter in each state, row by row, with only the inputs and z shown.
fn errors(graph: &Graph, factors: &[f64], rows: &[Row]) -> Result<Vec<[Vec<f64>; STATES]>> {
    let greatest = MomentBound::new(10, Offset::GreatestLowerBound)?;
    let filters: [Box<dyn Estimator>; 6] = [
        Box::new(ExpectationFilter::new(graph)?),
        Box::new(ExpectationFilter::explicit(
            graph,
            &vec![1.0; factors.len()],
        )?),
        Box::new(ExpectationFilter::with_bound(
            graph,
            MomentBound::default(),
        )?),
        Box::new(MomentFilter::new(graph)?),
        Box::new(ExpectationFilter::explicit(graph, factors)?),
        Box::new(ExpectationFilter::with_bound(graph, greatest)?),
    ];
    let run = |mut filter: Box<dyn Estimator>| {
        let mut errors = [const { Vec::new() }; STATES];
        for row in rows {
            let mut stamps = row.clone();
            stamps[..STATES].fill(None);
            let estimate = filter.step(&stamps)?;
            for (state, errors) in errors.iter_mut().enumerate() {
                let (found, truth) = estimate
                    .time(state)
                    .zip(row[state])
                    .context("a state has no time")?;
                errors.push(found - truth);
            }
        }
        Ok(errors)
    };
    filters.into_iter().map(run).collect()
}

/// The mean and spread over seeds of the RMSE, by filter and state.
struct Table(Vec<[(f64, f64); STATES]>);

impl Table {
    fn measure(graph: &Graph, factors: &[f64], inputs: Inputs) -> Result<Self> {
        let run = |seed| {
            errors(
                graph,
                factors,
                &simulate(graph, inputs, &mut stream(1, seed))?,
            )
        };
        let runs = (0..SEEDS)
            .into_par_iter()
            .map(run)
            .collect::<Result<Vec<_>>>()?;
        let cell = |filter: usize, state: usize| {
            let rmse = runs
                .iter()
                .map(|run| root_mean_square(run[filter][state].iter().copied()));
            mean_and_spread(&rmse.collect::<Vec<_>>())
        };
        Ok(Self(
            (0..runs[0].len())
                .map(|filter| std::array::from_fn(|state| cell(filter, state)))
                .collect(),
        ))
    }

    fn rmse(&self, filter: usize, state: usize) -> f64 {
        self.0[filter][state].0
    }

    fn cell(&self, filter: usize, state: usize) -> String {
        let (mean, spread) = self.0[filter][state];
        format!("{mean:.3} ± {spread:.3}")
    }

    fn rows(&self) -> Vec<Vec<String>> {
        let row = |state: usize| {
            let pairs = [F1, F2, F3].map(|filter| {
                [
                    format!("{:.4}", PUBLISHED[filter][state]),
                    self.cell(filter, state),
                ]
            });
            let name = format!("x{}", state + 1);
            [name]
                .into_iter()
                .chain(pairs.into_iter().flatten())
                .chain([self.cell(MOMENT, state)])
                .collect()
        };
        (0..STATES).map(row).collect()
    }
}

pub(super) fn reproduce(report: &mut Report) -> Result<()> {
    let graph = models::graph("three-events")?;
    let training = simulate(&graph, Inputs::Printed, &mut stream(0, 0))?;
    let factors = tune_factors(&graph, &training, &[STATES])?;
    let tables = [
        Table::measure(&graph, &factors, Inputs::Printed)?,
        Table::measure(&graph, &factors, Inputs::Increments)?,
    ];

    report.heading(2, "Filtering of uncertain max-plus systems");
    report.paragraph(&format!(
        "Espindola-Winck, Hardouin, Lhommeau and Santos-Mendes, *Stochastic filtering scheme of \
         implicit forms of Uncertain Max-plus linear systems*. Each obtained figure is an RMSE \
         over {ROWS} rows of `three-events`, as the mean ± the standard deviation over {SEEDS} \
         seeds. The moment filter is not in the paper."
    ));
    let header = [
        "State",
        "F1 published",
        "F1 obtained",
        "F2 published",
        "F2 obtained",
        "F3 published",
        "F3 obtained",
        "Moment filter",
    ];
    report.heading(3, "Table I, with u(k) drawn from [2, 40] as printed");
    report.table("table-I-printed-inputs", &header, &tables[0].rows())?;
    report.heading(3, "Table I, with u(k) − u(k − 1) drawn from [2, 40]");
    report.table("table-I-rising-inputs", &header, &tables[1].rows())?;

    report.heading(3, "Other readings of F2 and F3");
    report.paragraph(&format!(
        "F2 with factors tuned on a separate run with the printed inputs (α1 = {:.3}, α2 = \
         {:.3}), and F3 with L at the greatest lower bound instead of the least.",
        factors[0], factors[1]
    ));
    let variant = |state: usize| {
        let cells = [F2_TUNED, F3_GREATEST]
            .into_iter()
            .flat_map(|filter| tables.iter().map(move |table| table.cell(filter, state)));
        [format!("x{}", state + 1)]
            .into_iter()
            .chain(cells)
            .collect()
    };
    let header = [
        "State",
        "F2 tuned, printed u",
        "F2 tuned, rising u",
        "F3 greatest, printed u",
        "F3 greatest, rising u",
    ];
    report.table(
        "filter-variants",
        &header,
        &(0..STATES).map(variant).collect::<Vec<_>>(),
    )?;

    let caption = "The filters' errors over the first 80 rows of a run with the printed inputs. \
                   F2 never passes a correction on to x3, so its error there wanders.";
    report.figure(
        "filter-errors",
        caption,
        &plot(&errors(&graph, &factors, &training[..80])?),
    )?;
    report.heading(3, "Claims");
    digits(report, &tables, &training);
    comparisons(report, &tables);
    Ok(())
}

/// What the paper concludes about F2 and F3, and how the moment filter compares.
fn comparisons(report: &mut Report, tables: &[Table; 2]) {
    let ratios = |filter, state| {
        tables
            .each_ref()
            .map(|table| table.rmse(filter, state) / table.rmse(F1, state))
    };
    let shown = |filter, state| {
        ratios(filter, state)
            .map(|ratio| format!("{ratio:.2}"))
            .join(" and ")
    };
    let is_close = |state| {
        ratios(F3, state)
            .iter()
            .all(|ratio| (ratio - 1.0).abs() <= CLOSE)
    };

    report.claim(
        ratios(F2, 2).iter().all(|&ratio| ratio >= 2.0),
        "F2 is far worse than F1 on the unobserved x3.",
        &format!(
            "Its RMSE is {} times F1's, for the two inputs.",
            shown(F2, 2)
        ),
    );
    report.claim(
        ratios(F2, 0).iter().all(|&ratio| ratio > 1.0 + CLOSE),
        "That error spreads to x1.",
        &format!("There F2's RMSE is {} times F1's.", shown(F2, 0)),
    );
    report.refuted(
        ratios(F2, 1).iter().all(|&ratio| ratio > 1.01),
        "That error spreads to x2.",
        &format!(
            "The ratio is {}: both filters read x2 off the sensor, whatever they predicted.",
            shown(F2, 1)
        ),
    );
    report.claim(
        ratios(F2_TUNED, 2).iter().all(|&ratio| ratio >= 2.0),
        "Tuning α offline is no substitute for F1.",
        &format!(
            "The tuned F2's RMSE on x3 is still {} times F1's.",
            shown(F2_TUNED, 2)
        ),
    );
    report.claim(
        is_close(1) && is_close(2),
        "F3 is almost as accurate as F1 on x2 and x3.",
        &format!(
            "The ratios are {} on x2, and {} on x3.",
            shown(F3, 1),
            shown(F3, 2)
        ),
    );
    report.refuted(
        is_close(0),
        "F3 is almost as accurate as F1 on x1.",
        &format!(
            "The ratio is {}. With L at the least lower bound, the bound falls with x1 even where \
             x1 cannot be the maximum, so the inversion pushes x1 too early. The greatest lower \
             bound mends x1 at a cost to x2.",
            shown(F3, 0)
        ),
    );
    report.claim(
        (0..STATES).all(|state| ratios(MOMENT, state).iter().all(|&ratio| ratio <= 1.01)),
        "Beyond the paper, weighing the prediction against the sensor does no harm and helps on \
         x1.",
        &format!(
            "The moment filter's RMSE is {} of F1's on x1, {} on x2, and {} on x3.",
            shown(MOMENT, 0),
            shown(MOMENT, 1),
            shown(MOMENT, 2)
        ),
    );
}

/// Our figures against the published ones.
fn digits(report: &mut Report, tables: &[Table; 2], run: &[Row]) {
    let share = |table: &Table, state: usize| table.rmse(F1, state) / PUBLISHED[F1][state];
    let worst = tables
        .iter()
        .flat_map(|table| (0..STATES).map(|state| share(table, state)))
        .fold(0.0, f64::max);
    report.claim(
        worst <= 1.0,
        "F1 is at least as accurate as published, in every state and with either input.",
        &format!("Its RMSE is at most {worst:.2} of the published one."),
    );
    let naive = root_mean_square(
        run.iter()
            .filter_map(|row| Some(row[STATES]? - 3.0 - row[1]?)),
    );
    let matches = |table: &Table| {
        let is_near = |((mean, spread), published): (&(f64, f64), &f64)| {
            (mean - published).abs() <= 3.0 * spread
        };
        table
            .0
            .iter()
            .flatten()
            .zip(PUBLISHED.iter().flatten())
            .all(is_near)
    };
    report.refuted(
        tables.iter().any(matches),
        "The digits of Table I follow from the printed model.",
        &format!(
            "In that model x2 + c2 ≥ x1 + c1 always, so z − 3 alone estimates x2 with an RMSE of \
             {naive:.3} (2/√12 in theory), half of what is published for any filter. B is also \
             printed as all ε. Nothing here is tuned towards the published digits."
        ),
    );
}

fn plot(errors: &[[Vec<f64>; STATES]]) -> String {
    let filters = [
        (F2, "F2", RED),
        (F3, "F3", ORANGE),
        (F1, "F1", BLUE),
        (MOMENT, "moment", BLACK),
    ];
    let panel = |state: usize| {
        let curves = filters.map(|(filter, name, colour)| {
            let points = (1..)
                .map(f64::from)
                .zip(errors[filter][state].iter().copied());
            chart::line(points, colour)
                .with_stroke_width(1.3)
                .with_legend(name)
                .into()
        });
        let rows = errors[F1][state].len() as f64;
        Panel::new(
            &format!("x{}", state + 1),
            ("row k", "estimate − truth"),
            curves.into(),
        )
        .x_range((0.0, rows))
    };
    chart::figure(1, 230.0, (0..STATES).map(panel).collect())
}
