//! The gaps of the places whose delays may differ by class and move together.

use std::ops::Range;

use super::gaps::Gaps;
use super::numbers::{quantile, sorted};
use super::race::Race;
use crate::Distribution;

/// A place that binds in less than this share of the rows keeps one law for all of them.
const LEAST_BINDING: f64 = 0.1;

/// The probability of a gap that is neither usual nor a hold-up, such as a stamp by the wrong train.
const JUNK: f64 = 1e-3;

#[derive(Clone, Copy, Default)]
pub(super) struct Cell {
    /// NaN if unknown.
    pub(super) gap: f64,
    /// Its cube root, which is about normal for any skew up to an exponential law's.
    pub(super) root: f64,
    /// The density that the gap has if it is junk.
    pub(super) junk: f64,
    /// In an event's first cell: the hazard of its places that are not in the table.
    pub(super) rivals: f64,
    /// Whether the place probably binds.
    pub(super) is_seen: bool,
}

#[derive(Clone)]
pub(super) struct Column {
    pub(super) place: usize,
    /// The least variance of a root: that which the rounding of two stamps gives.
    pub(super) floor: f64,
    pub(super) median: f64,
    resolution: f64,
    /// Whether it can be held up.
    pub(super) has_hold_ups: bool,
}

#[derive(Clone, Default)]
pub(super) struct Table {
    pub(super) columns: Vec<Column>,
    /// The columns of each event.
    pub(super) events: Vec<Range<usize>>,
    /// By row, then by column.
    pub(super) cells: Vec<Cell>,
    /// By row: its class, if that is known.
    pub(super) labels: Vec<Option<usize>>,
    /// The charge of the Bayesian information criterion for independent laws, per ln(rows).
    parameters: f64,
}

impl Table {
    pub(super) fn new(
        races: &[Race],
        gaps: &[Gaps],
        labels: Vec<Option<usize>>,
        has_hold_ups: impl Fn(usize) -> bool,
    ) -> Self {
        let mut table = Self {
            labels,
            ..Self::default()
        };
        let unknown = Cell {
            gap: f64::NAN,
            ..Cell::default()
        };
        let mut columns: Vec<Vec<Cell>> = Vec::new();
        for race in races {
            let (start, mut rivals) = (columns.len(), vec![0.0; race.rows.len()]);
            for (index, one) in race.contenders.iter().enumerate() {
                let gaps = &gaps[one.place];
                let is_common = race.count(index) >= LEAST_BINDING * race.rows.len() as f64;
                // A constant between rounded stamps has only their rounding to vary by.
                let is_fixed = one.law().is_none_or(|law| {
                    let most = one.resolution.min(0.005 * law.mean());
                    law.variance().sqrt() <= most.max(0.51 * one.resolution)
                });
                if !is_common || is_fixed || gaps.least < 0.0 {
                    rivals
                        .iter_mut()
                        .zip(&one.hazards)
                        .for_each(|(sum, own)| *sum += own);
                    continue;
                }
                let bound = race.rows.iter().zip(race.binding(index));
                let values = bound
                    .filter(|pair| pair.1 > 0.1)
                    .map(|(&row, _)| gaps.values[row]);
                let median = quantile(&sorted(values), 0.5).max(one.resolution);
                let mut cells = vec![unknown; table.labels.len()];
                for (&row, binding) in race.rows.iter().zip(race.binding(index)) {
                    let gap = gaps.values[row]
                        .max(0.25 * one.resolution)
                        .max(1e-4 * median);
                    cells[row] = Cell {
                        gap,
                        root: gap.cbrt(),
                        junk: JUNK * median / (median + gap).powi(2),
                        rivals: 0.0,
                        is_seen: binding > 0.5,
                    };
                }
                columns.push(cells);
                table.parameters += 0.5 * one.family.parameters() as f64;
                let step = one.resolution.max(1e-4 * median) / (3.0 * median.cbrt().powi(2));
                table.columns.push(Column {
                    place: one.place,
                    floor: step * step / 6.0,
                    median,
                    resolution: one.resolution.max(1e-4 * median),
                    has_hold_ups: has_hold_ups(one.place),
                });
            }
            if let Some(first) = columns.get_mut(start) {
                for (&row, rivals) in race.rows.iter().zip(rivals) {
                    first[row].rivals = rivals;
                }
                table.events.push(start..columns.len());
            }
        }
        let row = |row: usize| columns.iter().map(move |cells| cells[row]);
        table.cells = (0..table.labels.len()).flat_map(row).collect();
        table
    }

    pub(super) fn row(&self, row: usize) -> &[Cell] {
        &self.cells[row * self.columns.len()..][..self.columns.len()]
    }

    pub(super) fn with_rows(&self, rows: &[usize]) -> Self {
        Self {
            columns: self.columns.clone(),
            events: self.events.clone(),
            cells: rows
                .iter()
                .flat_map(|&row| self.row(row))
                .copied()
                .collect(),
            labels: rows.iter().map(|&row| self.labels[row]).collect(),
            parameters: self.parameters,
        }
    }

    /// The Bayesian information criterion of independent delays with these laws, by place.
    pub(super) fn criterion(&self, laws: &[Distribution]) -> f64 {
        let mut sum = -self.parameters * (self.labels.len() as f64).ln();
        for row in 0..self.labels.len() {
            for event in &self.events {
                let (cells, columns) =
                    (&self.row(row)[event.clone()], &self.columns[event.clone()]);
                let (mut all_below, mut hazard) = (1.0, cells[0].rivals);
                for (cell, column) in cells.iter().zip(columns) {
                    let law = &laws[column.place];
                    let [from, to] =
                        [-0.5, 0.5].map(|side| law.cdf(cell.gap + side * column.resolution));
                    let below = f64::midpoint(from, to) + cell.junk * cell.gap;
                    all_below *= below;
                    hazard += ((to - from) / column.resolution + cell.junk) / below;
                }
                if !cells[0].gap.is_nan() {
                    sum += (all_below * hazard).ln();
                }
            }
        }
        sum
    }
}
