//! How many classes and factors a log has: one more at a time, while the Bayesian information
//! criterion grows.

use super::mixture::{Component, FACTORS, Line, Loss, Mixture, add, dot};
use super::numbers::{quantile, sorted, spread};
use super::table::Table;

/// The most classes that are learnt.
const CLASSES: usize = 8;

/// The fewest rows in a class that is learnt.
const FEWEST: usize = 5;

/// What a class or a factor must add to the log-likelihood of a row, beyond the criterion's charge.
/// In a long log, the least misfit of a shape would otherwise earn one.
const WORTH: f64 = 0.015;

/// The steps that a proposal gets to show its promise, and those that the best one gets.
const ROUNDS: (usize, usize) = (4, 40);

/// The rows on which the numbers of classes and factors are chosen: enough for a class of 1%.
pub(super) fn trial_rows(table: &Table) -> Vec<usize> {
    let most = (60_000 / table.columns.len()).clamp(600, 3000);
    spread(table.labels.len(), most)
}

/// The best mixture with `known` classes, or with any number if that is 0. The search gives up once
/// its criterion cannot reach `bar`.
pub(super) fn search(table: &Table, known: usize, bar: f64) -> Mixture {
    let everyone: Vec<_> = (0..table.labels.len()).collect();
    let class = |class| {
        let is_member = |row: &&usize| table.labels[**row] == Some(class);
        let rows: Vec<_> = everyone.iter().filter(is_member).copied().collect();
        start(table, if rows.is_empty() { &everyone } else { &rows }, 0)
    };
    let loss = |median: f64| Loss {
        probability: 0.02,
        ln_median: (0.3 * median).ln(),
    };
    let mut best = Mixture {
        components: (0..known.max(1)).map(class).collect(),
        factors: 0,
        losses: table
            .columns
            .iter()
            .map(|column| loss(column.median))
            .collect(),
        pooled: loss(1.0),
        members: Vec::new(),
        candidates: Vec::new(),
        likelihood: 0.0,
    };
    best.improve(table, ROUNDS.1);
    loop {
        let mut proposals = Vec::from_iter(with_another_factor(table, &best));
        if known == 0 && best.components.len() < CLASSES {
            proposals.extend((0..best.components.len()).flat_map(|i| splits(table, &best, i)));
        }
        for proposal in &mut proposals {
            proposal.improve(table, ROUNDS.0);
        }
        proposals.sort_by(|a, b| b.criterion().total_cmp(&a.criterion()));
        let better = proposals.into_iter().take(2).find_map(|mut proposal| {
            // One that has not yet paid a third of its price never will.
            let price =
                (best.criterion() - best.likelihood) - (proposal.criterion() - proposal.likelihood);
            if proposal.likelihood - best.likelihood < price / 3.0 {
                return None;
            }
            proposal.improve(table, ROUNDS.1);
            let is_peopled = |class: &Component| known > 0 || class.rows >= FEWEST as f64 - 0.5;
            let is_better = proposal.criterion() > best.criterion() + WORTH * everyone.len() as f64;
            (is_better && proposal.components.iter().all(is_peopled)).then_some(proposal)
        });
        match better {
            Some(better) => {
                let gain = better.criterion() - best.criterion();
                if better.criterion() + CLASSES as f64 * gain < bar {
                    return better;
                }
                best = better;
            }
            None => return without_idle_factors(table, best),
        }
    }
}

/// A factor may have stood in for classes that were found later.
fn without_idle_factors(table: &Table, mut best: Mixture) -> Mixture {
    while best.factors > 0 && best.components.len() > 1 {
        let mut fewer = best.clone();
        fewer.factors -= 1;
        for (index, class) in fewer.components.iter_mut().enumerate() {
            let rows = members(&best, index);
            if !rows.is_empty() {
                *class = start(table, &rows, fewer.factors);
            }
        }
        fewer.improve(table, ROUNDS.1);
        if fewer.criterion() < best.criterion() {
            break;
        }
        best = fewer;
    }
    best
}

fn members(mixture: &Mixture, class: usize) -> Vec<usize> {
    let rows = 0..mixture.members.len();
    rows.filter(|&row| mixture.members[row] == class).collect()
}

fn with_another_factor(table: &Table, mixture: &Mixture) -> Option<Mixture> {
    let (factor, mut next) = (mixture.factors, mixture.clone());
    // With no fewer factors than this, any correlations can be met.
    if factor == FACTORS || 2 * factor + 1 >= table.columns.len() {
        return None;
    }
    next.factors += 1;
    for (index, class) in next.components.iter_mut().enumerate() {
        let guess = start(table, &members(mixture, index), factor + 1);
        for (line, guess) in class.lines.iter_mut().zip(guess.lines) {
            line.slopes[factor] = guess.slopes[factor];
            line.variance = (line.variance - line.slopes[factor].powi(2)).max(0.3 * line.variance);
        }
    }
    Some(next)
}

/// The mixture with one class cut in two: across its main axis, and across the column with the
/// clearest two modes if that is clearer.
fn splits(table: &Table, mixture: &Mixture, class: usize) -> Vec<Mixture> {
    let rows = members(mixture, class);
    if rows.len() < 2 * FEWEST {
        return Vec::new();
    }
    let columns = (0..table.columns.len()).map(|column| {
        let known = sorted(roots(table, &rows, column));
        let [low, middle, high] = [0.02, 0.5, 0.98].map(|p| quantile(&known, p));
        let score = |root: f64| (root.max(low).min(high) - middle) / (high - low);
        let scores =
            roots(table, &rows, column).map(|root| if root.is_nan() { 0.0 } else { score(root) });
        standardised(
            scores
                .map(|x| if x.is_finite() { x } else { 0.0 })
                .collect(),
        )
    });
    let columns: Vec<_> = columns.collect();
    let axis = main_axis(&columns).1;
    let cuts = columns.iter().map(|scores| (cut(scores), scores));
    let (along, single) = (cut(&axis), cuts.max_by(|a, b| a.0.0.total_cmp(&b.0.0)));
    let single = single.filter(|single| single.0.0 > along.0);
    let propose = |((_, edge), scores): ((f64, f64), &Vec<f64>)| {
        let side = |is_low: bool| {
            let chosen = rows
                .iter()
                .zip(scores)
                .filter(|(_, x)| (**x <= edge) == is_low);
            let rows: Vec<_> = chosen.map(|(&row, _)| row).collect();
            (rows.len() >= FEWEST).then(|| start(table, &rows, mixture.factors))
        };
        let mut next = mixture.clone();
        next.components[class] = side(true)?;
        next.components.push(side(false)?);
        for mask in &mut next.candidates {
            *mask |= (*mask >> class & 1) << mixture.components.len();
        }
        Some(next)
    };
    let cuts = [Some((along, &axis)), single].into_iter().flatten();
    cuts.filter_map(propose).collect()
}

/// The share of the variance that the best cut of centred values explains, and where it is (Otsu,
/// *A threshold selection method from gray-level histograms*).
fn cut(values: &[f64]) -> (f64, f64) {
    let (values, count) = (sorted(values.iter().copied()), values.len());
    let (mut below, mut best) = (0.0, (0.0, 0.0));
    for (rows, &[value, next]) in (1..).zip(values.array_windows()) {
        below += value;
        let between = below * below * count as f64 / (rows * (count - rows)) as f64;
        if rows >= FEWEST && count - rows >= FEWEST && next > value && between > best.0 {
            best = (between, value);
        }
    }
    (best.0 / (dot(&values, &values) + 1e-300), best.1)
}

/// A class to start from, by the medians and the main axes of some rows.
fn start(table: &Table, rows: &[usize], factors: usize) -> Component {
    let (mut lines, mut columns) = (Vec::new(), Vec::new());
    for (column, about) in table.columns.iter().enumerate() {
        let known = sorted(roots(table, rows, column));
        let [low, middle, high] = [0.2, 0.5, 0.8].map(|p| quantile(&known, p));
        let mean = if middle.is_nan() {
            about.median.cbrt()
        } else {
            middle
        };
        let deviation = if known.len() < FEWEST {
            0.05 * mean
        } else {
            (high - low) / 1.68
        };
        let variance = (deviation * deviation).max(about.floor);
        let score = |root: f64| ((root - mean) / variance.sqrt()).clamp(-3.0, 3.0);
        let scores =
            roots(table, rows, column).map(|root| if root.is_nan() { 0.0 } else { score(root) });
        columns.push(standardised(scores.collect()));
        lines.push(Line {
            mean,
            variance,
            ..Line::default()
        });
    }
    for factor in 0..factors {
        let (loadings, axis) = main_axis(&columns);
        for ((line, column), loading) in lines.iter_mut().zip(&mut columns).zip(loadings) {
            add(column, -loading, &axis);
            line.slopes[factor] = 0.8 * loading * line.variance.sqrt();
        }
    }
    for line in &mut lines {
        line.variance -= dot(&line.slopes, &line.slopes);
    }
    Component {
        rows: rows.len() as f64,
        lines,
    }
}

/// NaN where the place does not bind.
fn roots(table: &Table, rows: &[usize], column: usize) -> impl Iterator<Item = f64> {
    let cells = rows.iter().map(move |&row| table.row(row)[column]);
    cells.map(|cell| if cell.is_seen { cell.root } else { f64::NAN })
}

fn standardised(mut values: Vec<f64>) -> Vec<f64> {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    let squares: f64 = values.iter().map(|x| (x - mean).powi(2)).sum();
    let scale = (squares / count + 1e-12).sqrt().recip();
    for value in &mut values {
        *value = (*value - mean) * scale;
    }
    values
}

/// The first principal component, by power iteration: each column's slope on it, and its standard
/// score in each row.
fn main_axis(columns: &[Vec<f64>]) -> (Vec<f64>, Vec<f64>) {
    let mut loadings: Vec<_> = (0..columns.len()).map(|i| 1.0 + (i as f64).sin()).collect();
    let mut axis = Vec::new();
    for _ in 0..15 {
        axis = vec![0.0; columns[0].len()];
        for (column, &loading) in columns.iter().zip(&loadings) {
            add(&mut axis, loading, column);
        }
        axis = standardised(axis);
        let slope = |column: &Vec<f64>| dot(column, &axis) / axis.len().max(1) as f64;
        loadings = columns.iter().map(slope).collect();
    }
    (loadings, axis)
}
