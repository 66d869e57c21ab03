//! Where a log lost time: in all, and in single incidents.

mod debts;
mod incidents;
mod ladder;
mod laws;
mod losses;
mod recent;
mod spans;

pub use incidents::{Incident, Stamp};
pub use losses::Loss;

use incidents::{Judge, is_refuted};
use laws::Laws;
use losses::Ledger;
use spans::Spans;

use crate::limits::{check_graph, check_stamps};
use crate::{Distribution, Error, Estimate, EventGraph};

/// Finds the incidents of each row, and sums the time that each place cost.
///
/// ```
/// use umpl_filter::{Diagnosis, Distribution, Estimator, EventGraph, MomentFilter};
///
/// let line = EventGraph::builder()
///     .input("A")
///     .place("A", "B", 0, Distribution::normal(60.0, 2.0)?)
///     .place("B", "C", 0, Distribution::normal(40.0, 2.0)?)
///     .build()?;
/// let mut filter = MomentFilter::new(&line)?.with_places()?;
/// let mut diagnosis = Diagnosis::new(&line)?;
///
/// // The train is late at B and at C, but it lost the time once.
/// let stamps = [Some(0.0), Some(72.0), Some(112.0)];
/// let incidents = diagnosis.step(&stamps, filter.step(&stamps)?)?;
/// assert_eq!(incidents.len(), 1);
/// assert_eq!((&incidents[0].places[..], incidents[0].excess), (&[0][..], 12.0));
/// assert!((incidents[0].surprise - 6.0).abs() < 0.01);
/// assert!((diagnosis.losses()[0].lost() - 12.0).abs() < 1e-9);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Incidents
/// Each stamp is measured from the stamps that it waited for, along each path of places between
/// them. The chance of so long a path comes from the convolution of its delays, with their tails and
/// hold-ups, in each class that the row's other stamps allow. A hidden firing is afterwards taken to
/// have been as late as its stamp allows, so a delay that is passed on is no second incident.
///
/// The first 1,000 stamps are incidents if that chance is below 10⁻⁴, a surprise of 3.7, and the
/// n-th after them if it is below 10⁻⁴ (1000/n)^1.25. So a log of any length that follows the model
/// is expected to give at most half a false one. A stamp that is ten deviations late, hold-ups aside,
/// may be ten times as likely, which lets in up to five of the worst hold-ups of a long tail.
///
/// A stamp is not tested if it waited for an input with no stamp, or for 64 rows or more with none.
/// Nor is it if it waited for a firing that is no longer kept: about 2²⁰ are, in whole rows.
///
/// # Losses
/// A row's time on a place with no token is the median delay, an overrun, and a wait for some other
/// place. The wait is traced back along the places that bound. Their overruns are blamed first, so
/// the backlog of a breakdown is booked where it happened. What is left is there at usual
/// delays too, and each place is blamed for the part of it during which it was at work.
///
/// On a line, the [losses](Loss::lost) therefore add up to the time that
/// the rows took beyond the sum of the medians.
///
/// # Cost
/// A row costs O(places × classes), and up to 256 steps for each wait. Memory stops growing once
/// the rows that are kept are there.
#[derive(Clone, Debug)]
pub struct Diagnosis {
    /// Each place carries its number.
    graph: EventGraph<usize>,
    laws: Laws,
    spans: Spans,
    judge: Judge,
    ledger: Ledger,
    believed: Vec<Option<f64>>,
    incidents: Vec<Incident>,
}

impl Diagnosis {
    /// Starts at the graph's initial times.
    ///
    /// # Errors
    /// A graph with times beyond ±1e100, or a delay with no variance, is refused.
    pub fn new(graph: &EventGraph<Distribution>) -> Result<Self, Error> {
        check_graph(graph)?;
        let numbered = graph.with_delays(|place| place, Vec::new());
        Ok(Self {
            laws: Laws::new(graph),
            spans: Spans::new(&numbered),
            judge: Judge::default(),
            ledger: Ledger::new(&numbered),
            believed: Vec::new(),
            incidents: Vec::new(),
            graph: numbered,
        })
    }

    /// For a log that goes on from rows that are not given. Stamps that waited for those rows are
    /// not tested.
    #[must_use]
    pub fn with_unknown_past(mut self) -> Self {
        self.spans.has_unknown_past = true;
        self
    }

    /// Makes an incident of each stamp with at least this surprise, however long the log. Less than
    /// 2 counts as 2.
    #[must_use]
    pub fn with_least_surprise(mut self, surprise: f64) -> Self {
        self.judge.least_surprise = Some(surprise.max(2.0));
        self
    }

    /// Takes the next row's stamps with its final estimate, and gives its incidents in order of time.
    ///
    /// The estimate tells which stamps are wrong. It adds to the [losses](Self::losses) only if its
    /// estimator follows the [places](Estimate::place).
    ///
    /// # Errors
    /// As [`Estimator::step`](crate::Estimator::step).
    pub fn step(
        &mut self,
        stamps: &[Option<f64>],
        estimate: &Estimate,
    ) -> Result<&[Incident], Error> {
        let graph = &self.graph;
        check_stamps(graph, stamps)?;
        self.believed.clear();
        self.believed
            .extend(stamps.iter().enumerate().map(|(event, stamp)| {
                stamp.filter(|&stamp| !is_refuted(graph, estimate, event, stamp))
            }));
        self.spans.step(graph, &self.laws, &self.believed);
        self.incidents.clear();
        for span in 0..self.spans.tested.len() {
            let found = self
                .judge
                .test((&self.spans, span), &mut self.laws, estimate);
            self.incidents.extend(found);
        }
        if !estimate.places.is_empty() {
            let class = self.spans.class();
            self.ledger.step(graph, (&self.laws, class), estimate);
            for incident in self.incidents.iter().filter(|found| found.is_outlier) {
                self.ledger.add_outlier(incident, &self.laws);
            }
        }
        Ok(&self.incidents)
    }

    /// What each place has cost so far, by its number.
    pub fn losses(&self) -> &[Loss] {
        &self.ledger.places
    }

    /// The time that rows stood in queues for want of an input, by its number, as at a join whose
    /// other part came late.
    pub fn waits_for_inputs(&self) -> &[f64] {
        &self.ledger.arrivals
    }
}
