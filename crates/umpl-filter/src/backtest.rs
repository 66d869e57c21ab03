//! How well a model that is fitted on the earlier rows of a log recovers the later ones.

use crate::fit::{quantile, sorted};
use crate::limits::{check_stamps, chosen};
use crate::{Distribution, Error, Estimate, Estimator, EventGraph, MomentFilter, Status};

/// The errors of some estimates.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Score {
    /// The root of the mean square.
    pub rmse: f64,
    /// The mean size.
    pub mean: f64,
    /// The median size.
    pub median: f64,
    /// The share of the true times that lie in their 90% intervals, if there are any.
    pub coverage: Option<f64>,
}

/// The later rows of a log with all but a few events hidden, and the ways to recover them.
///
/// A time is scored if it is stamped but hidden, is no input's, and its row has a stamp for every
/// event that is shown. Every method is scored on the same times.
///
/// ```
/// use umpl_filter::{Backtest, Fit};
///
/// let row = |k: u32| {
///     let (start, first) = (f64::from(600 * k), if k % 3 == 0 { 200.0 } else { 100.0 });
///     [0.0, first + f64::from(k % 5), first + 50.0 + f64::from(k % 7)].map(|t| Some(start + t))
/// };
/// let rows: Vec<_> = (0..200).map(row).collect();
/// let (earlier, later) = rows.split_at(100);
/// let fit = Fit::line(&["A", "B", "C"], earlier, None)?;
/// let backtest = Backtest::new(&fit.graph, earlier, later, &[0, 2])?;
/// assert!(backtest.model(false)?.0.rmse < 0.5 * backtest.interpolation().rmse);
/// # Ok::<(), umpl_filter::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Backtest<'a> {
    graph: &'a EventGraph<Distribution>,
    rows: Vec<&'a [Option<f64>]>,
    /// In the order of their offsets.
    shown: Vec<usize>,
    /// By event: its mean time in the earlier rows, from that of the first event.
    offsets: Vec<f64>,
    /// The row, the event and the true time of all that is scored.
    truths: Vec<(usize, usize, f64)>,
}

impl<'a> Backtest<'a> {
    /// Shows only the events numbered in `shown`. The baselines learn from the `earlier` rows, as the
    /// graph should have.
    ///
    /// # Errors
    /// A row that an [`Estimator`] refuses, an unknown event, or nothing to score.
    pub fn new<R: AsRef<[Option<f64>]>>(
        graph: &'a EventGraph<Distribution>,
        earlier: &[R],
        later: &'a [R],
        shown: &[usize],
    ) -> Result<Self, Error> {
        let events = graph.events();
        let mut rows = earlier.iter().chain(later);
        rows.try_for_each(|row| check_stamps(graph, row.as_ref()))?;
        let is_shown = chosen(graph, shown)?;
        if shown.is_empty() {
            return Err(Error::NothingShown);
        }
        let rows: Vec<_> = later.iter().map(AsRef::as_ref).collect();
        let is_hidden = |event: &usize| !is_shown[*event] && !events[*event].is_input();
        let hidden: Vec<_> = (0..events.len()).filter(is_hidden).collect();
        let mut truths = Vec::new();
        for (row, stamps) in rows.iter().enumerate() {
            if shown.iter().all(|&event| stamps[event].is_some()) {
                truths.extend(
                    hidden
                        .iter()
                        .filter_map(|&event| Some((row, event, stamps[event]?))),
                );
            }
        }
        if truths.is_empty() {
            return Err(Error::NothingToScore);
        }
        let offsets = offsets(graph, earlier);
        let mut shown: Vec<_> = (0..events.len()).filter(|&at| is_shown[at]).collect();
        shown.sort_by(|&a, &b| offsets[a].total_cmp(&offsets[b]));
        Ok(Self {
            graph,
            rows,
            shown,
            offsets,
            truths,
        })
    }

    /// How many times are scored.
    pub fn scored_times(&self) -> usize {
        self.truths.len()
    }

    /// In how many rows they lie.
    pub fn scored_rows(&self) -> usize {
        self.truths.chunk_by(|a, b| a.0 == b.0).count()
    }

    /// The score of [`MomentFilter`], smoothed unless it is `online`, and how many of the stamps that
    /// it was shown it took for outliers.
    ///
    /// # Errors
    /// Those of [`MomentFilter::smoother`].
    pub fn model(&self, online: bool) -> Result<(Score, usize), Error> {
        self.run(&self.shown, online)
    }

    /// The score of adding the mean run times to the last event that is shown.
    pub fn forward(&self) -> Score {
        self.baseline(false)
    }

    /// The score of sharing the time between two events that are shown by the mean run times.
    pub fn interpolation(&self) -> Score {
        self.baseline(true)
    }

    /// Each hidden event with the model's score if it is shown too, from the least RMSE. The times
    /// that are scored stay the same, so its own count as exact. Costs one run of the model for each.
    ///
    /// # Errors
    /// As for [`model`](Self::model).
    pub fn sensors(&self, online: bool) -> Result<Vec<(usize, Score)>, Error> {
        let is_stamped = |event: usize| self.rows.iter().any(|row| row[event].is_some());
        let events = 0..self.graph.events().len();
        let mut ranking = Vec::new();
        for event in events.filter(|event| !self.shown.contains(event) && is_stamped(*event)) {
            let (score, _) = self.run(&[&self.shown[..], &[event]].concat(), online)?;
            ranking.push((
                event,
                Score {
                    coverage: None,
                    ..score
                },
            ));
        }
        ranking.sort_by(|a, b| a.1.rmse.total_cmp(&b.1.rmse));
        Ok(ranking)
    }

    /// The same test on the first `rows` of the later rows that have something to score.
    #[must_use]
    pub fn shortened(&self, rows: usize) -> Self {
        let scored = self.truths.chunk_by(|a, b| a.0 == b.0).take(rows.max(1));
        let truths: Vec<_> = scored.flatten().copied().collect();
        let end = truths.last().map_or(0, |last| last.0 + 1);
        let end = if truths.len() == self.truths.len() {
            self.rows.len()
        } else {
            end
        };
        Self {
            rows: self.rows[..end].into(),
            truths,
            shown: self.shown.clone(),
            offsets: self.offsets.clone(),
            graph: self.graph,
        }
    }

    fn run(&self, shown: &[usize], online: bool) -> Result<(Score, usize), Error> {
        let build = if online {
            MomentFilter::new
        } else {
            MomentFilter::smoother
        };
        let mut filter = build(self.graph)?;
        let (mut errors, mut covered, mut outliers) = (Vec::new(), 0.0, 0);
        let mut truths = self.truths.iter().peekable();
        let mut take = |row: usize, estimate: &Estimate| {
            let known = shown.iter().filter_map(|&event| estimate.event(event));
            outliers += known
                .filter(|known| known.status == Status::Outlier)
                .count();
            while let Some(&(_, event, truth)) = truths.next_if(|truth| truth.0 == row) {
                // An event that nothing times yet is a miss, at the baseline's error.
                let known = estimate.event(event);
                errors.push(
                    known.map_or_else(|| self.guess(row, event, true), |known| known.time) - truth,
                );
                let interval = known.and_then(|known| known.interval);
                covered +=
                    f64::from(interval.is_some_and(|(low, high)| (low..=high).contains(&truth)));
            }
        };
        let (lag, count) = (filter.lag(), self.rows.len());
        let (mut stamps, mut last) = (vec![None; self.graph.events().len()], Estimate::default());
        for (row, all) in self.rows.iter().enumerate() {
            for &event in shown {
                stamps[event] = all[event];
            }
            last.clone_from(filter.step(&stamps)?);
            let backs = if row + 1 == count {
                0..=lag.min(row)
            } else {
                lag..=lag.min(row)
            };
            for back in backs.rev() {
                take(row - back, filter.revised(back).unwrap_or(&last));
            }
        }
        let coverage = Some(covered / errors.len() as f64);
        Ok((
            Score {
                coverage,
                ..score(errors)
            },
            outliers,
        ))
    }

    fn baseline(&self, interpolates: bool) -> Score {
        let truths = self.truths.iter();
        score(truths.map(|&(row, event, truth)| self.guess(row, event, interpolates) - truth))
    }

    /// A baseline's time for an event, from the nearest ones before and after it that are shown.
    fn guess(&self, row: usize, event: usize, interpolates: bool) -> f64 {
        let offset = |at: usize| self.offsets[at] - self.offsets[event];
        let point = |&at: &usize| Some((offset(at), self.rows[row][at]?));
        let passed = self.shown.partition_point(|&at| offset(at) <= 0.0);
        let (before, after) = self.shown.split_at(passed);
        match (before.last().and_then(point), after.first().and_then(point)) {
            (Some((from, start)), Some((to, end))) if interpolates => {
                start + (end - start) * from / (from - to)
            }
            (before, after) => before
                .or(after)
                .map_or(f64::NAN, |(offset, time)| time - offset),
        }
    }
}

/// Adds up the mean differences between events that follow each other in the firing order.
fn offsets<D>(graph: &EventGraph<D>, rows: &[impl AsRef<[Option<f64>]>]) -> Vec<f64> {
    let (mut order, mut offsets) = (
        graph.firing_order().to_vec(),
        vec![0.0; graph.events().len()],
    );
    order.retain(|&event| rows.iter().any(|row| row.as_ref()[event].is_some()));
    for (rank, &event) in order.iter().enumerate() {
        let from = |&other: &usize| {
            let gaps = rows
                .iter()
                .filter_map(|row| Some(row.as_ref()[event]? - row.as_ref()[other]?));
            let (sum, count) = gaps.fold((0.0, 0.0), |(sum, count), gap| (sum + gap, count + 1.0));
            (count > 0.0).then(|| offsets[other] + sum / count)
        };
        offsets[event] = order[..rank].iter().rev().find_map(from).unwrap_or(0.0);
    }
    offsets
}

fn score(errors: impl IntoIterator<Item = f64>) -> Score {
    let sizes = sorted(errors.into_iter().map(f64::abs));
    let count = sizes.len() as f64;
    Score {
        rmse: (sizes.iter().map(|size| size * size).sum::<f64>() / count).sqrt(),
        mean: sizes.iter().sum::<f64>() / count,
        median: f64::midpoint(quantile(&sizes, 0.5), quantile(&sizes, 0.5 - 0.5 / count)),
        coverage: None,
    }
}
