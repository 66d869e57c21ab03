//! What each stamp of a row waited for: the paths back from it to times that are already known.

use std::collections::BinaryHeap;
use std::ops::Range;

use super::laws::Laws;
use super::recent::{Firing, Recent};
use crate::EventGraph;
use crate::history::EPSILON;
use crate::moments::Moments;

/// A time that a path can start from.
#[derive(Clone, Copy, Debug)]
pub(super) struct Start {
    /// A stamp, or the latest that a stamp allows a hidden firing to have been.
    pub(super) time: Moments,
    /// The firing with that stamp.
    pub(super) stamped: Firing,
    pub(super) is_stamp: bool,
}

impl Start {
    fn at(stamped: Firing, stamp: f64) -> Self {
        Self {
            time: Moments::exact(stamp),
            stamped,
            is_stamp: true,
        }
    }
}

/// The longest way on from a hidden firing to the stamp that first needed it.
#[derive(Clone, Copy, Debug, Default)]
struct Way {
    /// Its first place, and the firing that this leads to. The stamp itself has none.
    next: Option<(usize, Firing)>,
    mean: f64,
    /// The variance of a normal law whose upper tail reaches as far.
    late: f64,
}

impl Way {
    fn reach(&self) -> f64 {
        self.mean + 3.0 * self.late.sqrt()
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Known {
    start: Option<Start>,
    way: Way,
    /// Its position in `Spans::hidden`, while its span is built.
    position: usize,
}

/// A place by which a known time leads into a span.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub(super) start: Start,
    pub(super) place: usize,
    pub(super) into: Firing,
}

/// A stamp, with all that it waited for.
#[derive(Clone, Debug)]
pub(super) struct Span {
    pub(super) event: usize,
    pub(super) stamp: f64,
    /// In `Spans::entries`.
    pub(super) entries: Range<usize>,
    /// Whether it has hidden firings of earlier rows.
    pub(super) is_wide: bool,
}

/// The spans of the last row.
#[derive(Clone, Debug)]
pub(super) struct Spans {
    firings: Recent<Known>,
    ranks: Vec<usize>,
    /// Whether rows before the first are unknown, rather than at the initial times.
    pub(super) has_unknown_past: bool,
    pub(super) tested: Vec<Span>,
    pub(super) entries: Vec<Entry>,
    /// By entry and class: when the stamp was due by that way.
    dues: Vec<Moments>,
    /// By span and class: when the stamp was due, and the log-likelihood of its time.
    fits: Vec<(Moments, f64)>,
    /// By class: the logarithm of its weight, given the row's stamps.
    evidence: Vec<f64>,
    /// The firings of the span in hand, each after those that wait for it.
    hidden: Vec<Firing>,
    /// By those and class: the time on to the stamp.
    onward: Vec<Moments>,
    /// By those: that time's mean for this row, and how far below it the time can be.
    least: Vec<[f64; 2]>,
    queue: BinaryHeap<(i64, usize)>,
    order: Vec<(f64, usize)>,
    weights: Vec<f64>,
}

impl Spans {
    pub(super) fn new(graph: &EventGraph<usize>) -> Self {
        let mut ranks = vec![0; graph.events().len()];
        for (rank, &event) in graph.firing_order().iter().enumerate() {
            ranks[event] = rank;
        }
        Self {
            firings: Recent::new(graph),
            ranks,
            has_unknown_past: false,
            tested: Vec::new(),
            entries: Vec::new(),
            dues: Vec::new(),
            fits: Vec::new(),
            evidence: Vec::new(),
            hidden: Vec::new(),
            onward: Vec::new(),
            least: Vec::new(),
            queue: BinaryHeap::new(),
            order: Vec::new(),
            weights: Vec::new(),
        }
    }

    pub(super) fn row(&self) -> i64 {
        self.firings.row
    }

    /// Takes the next row. Each hidden firing joins the span of the first stamp that needs it.
    pub(super) fn step(&mut self, graph: &EventGraph<usize>, laws: &Laws, stamps: &[Option<f64>]) {
        self.firings.advance();
        let row = self.row();
        self.tested.clear();
        self.entries.clear();
        self.dues.clear();
        self.fits.clear();
        self.order.clear();
        self.evidence.clear();
        self.evidence.extend(laws.shares.iter().map(|s| s.ln()));
        for (event, stamp) in stamps.iter().enumerate() {
            let stamped = Firing { row, event };
            let start = stamp.map(|stamp| Start::at(stamped, stamp));
            self.firings[stamped] = Known {
                start,
                ..Known::default()
            };
            self.order.extend(stamp.map(|stamp| (stamp, event)));
        }
        self.order.sort_by(|a, b| a.0.total_cmp(&b.0));
        for at in 0..self.order.len() {
            let (stamp, event) = self.order[at];
            let (end, first) = (Firing { row, event }, self.entries.len());
            if self.search(graph, laws, end) {
                let span = Span {
                    event,
                    stamp,
                    entries: first..self.entries.len(),
                    is_wide: self.hidden.last().is_some_and(|last| last.row < row),
                };
                self.weigh(laws, span);
            } else {
                self.entries.truncate(first);
            }
            self.bound(laws, end, stamp);
        }
    }

    /// Finds the hidden firings and the entries behind a stamp, and says whether they fix when it
    /// was due.
    fn search(&mut self, graph: &EventGraph<usize>, laws: &Laws, end: Firing) -> bool {
        let mut is_timed = true;
        self.hidden.clear();
        self.queue.push((end.row, self.ranks[end.event]));
        while let Some((row, rank)) = self.queue.pop() {
            let event = graph.firing_order()[rank];
            let into = Firing { row, event };
            self.firings[into].position = self.hidden.len();
            self.hidden.push(into);
            let (onward, mut has_cause) = (self.firings[into].way, false);
            for place in graph.incoming(event) {
                let (cause, number) = (into.cause(place), place.delay);
                let start = if self.firings.holds(cause) {
                    self.firings[cause].start
                } else if cause.row > 0 || self.has_unknown_past {
                    is_timed = false;
                    continue;
                } else {
                    let time = graph.events()[cause.event].initial().get();
                    if time == EPSILON {
                        continue;
                    }
                    Some(Start::at(cause, time))
                };
                has_cause = true;
                if let Some(start) = start {
                    let place = number;
                    self.entries.push(Entry { start, place, into });
                    continue;
                }
                let law = laws.of(laws.overall(), number);
                let way = Way {
                    next: Some((number, into)),
                    mean: onward.mean + law.moments.mean,
                    late: onward.late + law.late * law.late,
                };
                let best = &mut self.firings[cause].way;
                if best.next.is_none() {
                    self.queue.push((cause.row, self.ranks[cause.event]));
                }
                if best.next.is_none() || way.reach() > best.reach() {
                    *best = way;
                }
            }
            is_timed &= has_cause;
        }
        is_timed
    }

    /// Works out when the stamp was due in each class, and what it says of the class.
    fn weigh(&mut self, laws: &Laws, span: Span) {
        let classes = laws.shares.len();
        self.onward.clear();
        self.onward.resize(classes, Moments::exact(0.0));
        for at in 1..self.hidden.len() {
            let (place, into) = self.firings[self.hidden[at]]
                .way
                .next
                .expect("it is hidden");
            for class in 0..classes {
                self.onward.push(self.through(laws, class, place, into));
            }
        }
        for at in span.entries.clone() {
            let Entry { start, place, into } = self.entries[at];
            for class in 0..classes {
                let due = start.time + self.through(laws, class, place, into);
                self.dues.push(due);
            }
        }
        for class in 0..classes {
            let due = self.due_by(self.last_entry(&span, class), class);
            // Student's law with 2 degrees of freedom, so that one incident does not pick the class.
            let variance = due.variance.max(1e-200);
            let misfit = ((span.stamp - due.mean).powi(2) / (2.0 * variance)).min(1e200);
            let fit = -0.5 * variance.ln() - 1.5 * misfit.ln_1p();
            self.evidence[class] += fit;
            self.fits.push((due, fit));
        }
        self.tested.push(span);
    }

    /// The time from a token's entry into a place to the stamp of the span in hand.
    fn through(&self, laws: &Laws, class: usize, place: usize, into: Firing) -> Moments {
        let onward = self.onward[self.firings[into].position * laws.shares.len() + class];
        onward + laws.of(self.class_in(laws, class, into), place).moments
    }

    /// Sets the span's hidden firings as late as its stamp allows. Whatever they pass on to other
    /// stamps is then expected, wherever in the span the time was lost.
    fn bound(&mut self, laws: &Laws, stamped: Firing, stamp: f64) {
        if self.hidden.len() == 1 {
            return;
        }
        let mut weights = std::mem::take(&mut self.weights);
        self.weigh_classes(None, &mut weights);
        self.least.clear();
        self.least.push([0.0; 2]);
        for &firing in &self.hidden[1..] {
            let (place, into) = self.firings[firing].way.next.expect("it is hidden");
            let laws_here = weights
                .iter()
                .enumerate()
                .map(|(class, &weight)| (weight, laws.of(self.class_in(laws, class, into), place)));
            let own: f64 = laws_here.clone().map(|(w, law)| w * law.moments.mean).sum();
            let squares = laws_here.map(|(weight, law)| {
                weight * (law.early.powi(2) + (law.moments.mean - own).powi(2))
            });
            let early = squares.sum::<f64>().sqrt();
            let [mean, spread] = self.least[self.firings[into].position];
            // In a graph with classes, a row's delays tend to be short together.
            let spread = match laws.overall() {
                0 => spread.hypot(early),
                _ => spread + early,
            };
            self.least.push([mean + own, spread]);
            let time = Moments {
                mean: stamp - mean - own,
                variance: spread * spread,
            };
            self.firings[firing].start = Some(Start {
                time,
                stamped,
                is_stamp: false,
            });
        }
        self.weights = weights;
    }

    /// The class whose laws hold for a firing, if the last row is of this `class`.
    pub(super) fn class_in(&self, laws: &Laws, class: usize, firing: Firing) -> usize {
        if firing.row == self.row() {
            class
        } else {
            laws.overall()
        }
    }

    /// Sets the probability of each class, given the row's stamps, or all but that of one span.
    pub(super) fn weigh_classes(&self, without: Option<usize>, weights: &mut Vec<f64>) {
        weights.clone_from(&self.evidence);
        if let Some(span) = without {
            for (weight, (_, fit)) in weights.iter_mut().zip(self.fits_of(span)) {
                *weight -= fit;
            }
        }
        let most = weights.iter().copied().fold(f64::MIN, f64::max);
        for w in weights.iter_mut() {
            *w = (*w - most).exp();
        }
        let total: f64 = weights.iter().sum();
        for w in weights.iter_mut() {
            *w /= total;
        }
    }

    /// The likeliest class of the last row.
    pub(super) fn class(&self) -> usize {
        let classes = 0..self.evidence.len();
        let likeliest = classes.max_by(|&a, &b| self.evidence[a].total_cmp(&self.evidence[b]));
        likeliest.expect("there is a class")
    }

    pub(super) fn fits_of(&self, span: usize) -> &[(Moments, f64)] {
        &self.fits[span * self.evidence.len()..][..self.evidence.len()]
    }

    pub(super) fn due_by(&self, entry: usize, class: usize) -> Moments {
        self.dues[entry * self.evidence.len() + class]
    }

    /// The entry that the stamp would have waited for, at mean delays.
    pub(super) fn last_entry(&self, span: &Span, class: usize) -> usize {
        let due = |entry: &usize| self.due_by(*entry, class).mean;
        let last = span
            .entries
            .clone()
            .max_by(|a, b| due(a).total_cmp(&due(b)));
        last.expect("a span has an entry")
    }

    /// The places from an entry to its stamp, each with the firing that it leads to.
    pub(super) fn path(&self, entry: usize) -> impl Iterator<Item = (usize, Firing)> {
        let Entry { place, into, .. } = self.entries[entry];
        std::iter::successors(Some((place, into)), |&(_, at)| self.firings[at].way.next)
    }
}
