//! The choice between independent delays and a mixture, and the classes that a mixture makes.

use super::family::cubed;
use super::mixture::{Line, Loss, Mixture, SIGMA, dot};
use super::numbers::{round, round_by};
use super::search::{search, trial_rows};
use super::table::Table;
use crate::{Class, ClassDelay, Distribution, Error, HoldUp};

/// What is known beside the gaps.
pub(super) struct Setting<'a> {
    /// By place: its law if the delays are independent.
    pub(super) laws: &'a [Distribution],
    /// The names of the known classes.
    pub(super) names: &'a [&'a str],
    /// The places that get hold-ups even if the log shows none.
    pub(super) runs: &'a [usize],
    /// Whether the places compete in any event.
    pub(super) is_congested: bool,
}

/// One class with no loadings and no hold-ups stands for a plain graph.
pub(super) fn learn(table: &Table, setting: &Setting) -> Result<Vec<Class<Distribution>>, Error> {
    let Setting {
        laws, names, runs, ..
    } = *setting;
    let plain = |name: &str| Class {
        name: name.into(),
        share: 1.0,
        delays: laws.iter().cloned().map(ClassDelay::from).collect(),
    };
    if table.columns.is_empty() {
        return Ok(vec![plain("all")]);
    }
    let trial = table.with_rows(&trial_rows(table));
    let (independent, is_free) = (
        trial.criterion(laws),
        !runs.is_empty() && !setting.is_congested,
    );
    let bar = if is_free || !names.is_empty() {
        f64::MIN
    } else {
        independent
    };
    let mut mixture = search(&trial, names.len(), bar);
    let is_better = mixture.criterion() > independent;
    let is_simple = mixture.components.len() == 1 && mixture.factors == 0;
    // On a free-running line, a second mode of a run is better told as a hold-up.
    let is_blend =
        |&run: &usize| matches!(laws[run], Distribution::Mixture(_)) && is_skewed(&laws[run]);
    let is_preferred = if is_free {
        is_better || runs.iter().any(is_blend)
    } else {
        is_better && !is_simple
    };
    let mut classes = vec![plain("all")];
    if is_preferred || !names.is_empty() {
        if trial.labels.len() < table.labels.len() {
            mixture.improve(table, 20);
        }
        classes = describe(table, &mixture, &classes[0])?;
        name(&mut classes, names);
    } else {
        // The laws already hold all that the log shows, so this is for what it does not.
        mixture.pooled.probability = (table.cells.len() as f64 + 20.0).recip();
    }
    for class in &mut classes {
        for &run in runs {
            class.delays[run]
                .hold_up
                .get_or_insert(hold_up(mixture.pooled)?);
        }
    }
    Ok(classes)
}

/// Whether a law has a far longer tail above than below.
fn is_skewed(law: &Distribution) -> bool {
    let [low, middle, high] = [0.01, 0.5, 0.99].map(|p| law.quantile(p));
    high - middle > 3.0 * (middle - low)
}

fn describe(
    table: &Table,
    mixture: &Mixture,
    plain: &Class<Distribution>,
) -> Result<Vec<Class<Distribution>>, Error> {
    let total: f64 = mixture.components.iter().map(|class| class.rows).sum();
    let mut classes = Vec::new();
    for component in &mixture.components {
        let mut class = plain.clone();
        class.share = round_by((component.rows / total).max(0.5 / total), 0.005);
        let sign = |factor: usize| {
            let slopes = component.lines.iter().map(|line| line.slopes[factor]);
            slopes.sum::<f64>().signum()
        };
        let signs: Vec<_> = (0..mixture.factors).map(sign).collect();
        // A new row is further from the fit than those that made it.
        let doubt = 1.0 + 3.0 / component.rows.max(1.0);
        for (index, column) in table.columns.iter().enumerate() {
            let (line, loss) = (&component.lines[index], mixture.losses[index]);
            let variance = line.variance + dot(&line.slopes, &line.slopes);
            class.delays[column.place] = ClassDelay {
                usual: cubed(line.mean, doubt * variance)?,
                loadings: loadings(line, variance, &signs),
                hold_up: column.has_hold_ups.then(|| hold_up(loss)).transpose()?,
            };
        }
        classes.push(class);
    }
    Ok(classes)
}

/// Rounded so finely that the delay keeps its own share of the variance.
fn loadings(line: &Line, variance: f64, signs: &[f64]) -> Vec<f64> {
    let tolerance = (0.03 * line.variance / variance).min(0.005);
    let loading = |(slope, sign)| round(slope * sign / variance.sqrt(), tolerance);
    line.slopes.iter().zip(signs).map(loading).collect()
}

fn hold_up(loss: Loss) -> Result<HoldUp<Distribution>, Error> {
    Ok(HoldUp {
        probability: round_by(loss.probability, 0.02),
        extra: Distribution::lognormal(round_by(loss.ln_median.exp(), 0.02), SIGMA)?,
    })
}

/// Classes that were learnt are numbered from the quickest.
fn name(classes: &mut [Class<Distribution>], known: &[&str]) {
    if known.is_empty() {
        let time = |class: &Class<Distribution>| -> f64 {
            class.delays.iter().map(|delay| delay.usual.mean()).sum()
        };
        classes.sort_by(|a, b| time(a).total_cmp(&time(b)));
    }
    if classes.len() > 1 {
        for (index, class) in classes.iter_mut().enumerate() {
            class.name = known
                .get(index)
                .map_or_else(|| (index + 1).to_string(), |&name| name.into());
        }
    }
}
