//! First guesses for the events that have nothing to be predicted from: an input with no stamp, or
//! an event whose past is all ε.

use maxplus_core::Place;

use crate::history::{EPSILON, History};
use crate::moments::Moments;
use crate::pace::Pace;
use crate::state::{Persist, Tape};
use crate::{Distribution, EventGraph};

/// How many standard deviations late a time may be and still count as explained.
const PLAUSIBLE: f64 = 3.0;

/// A guess that comes from a stamp is widened, since the filter then uses that stamp again.
const WIDENING: f64 = 9.0;

/// How many standard deviations late a delay with no upper end is taken to be at most.
const POSSIBLE: f64 = 8.0;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Delay {
    moments: Moments,
    most: f64,
}

/// How far a stamp depends on the events that have no time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    None,
    /// It is unusually late without them.
    Likely,
    /// It is impossible without them.
    Sure,
}

/// Where a stamp of the row comes too late to be explained without such events, the likeliest of
/// them is placed just in time for it. The others keep their pace, or are ε while they have none.
///
/// An event that is no input and has no pace may never fire, or never hold anything up. A wrong
/// guess at it would refute true stamps in later rows, so only an impossible stamp places it.
#[derive(Clone, Debug)]
pub(crate) struct Unseen {
    graph: EventGraph<Delay>,
    /// The events with no incoming place.
    sources: Vec<usize>,
    events: Vec<Outlook>,
    /// By event: the first of those that places with no token join it to.
    parts: Vec<usize>,
    /// By that first event: the likeliest cause in its part, and how surprising that would be.
    causes: Vec<Option<(usize, f64)>>,
    row: u64,
    /// The most tokens in a place.
    depth: u64,
    /// For how many rows on end every source has had a stamp and every token a time. Once they
    /// outnumber `depth`, no token without a time is left.
    timed_rows: u64,
}

#[derive(Clone, Debug)]
struct Outlook {
    /// Whether it has been placed at its due time.
    placed: bool,
    /// Its time at mean delays if every unseen event that is not placed stayed away.
    unaided: Moments,
    /// The latest that it could then be.
    most: f64,
    /// The latest time that lets the stamps downstream happen at mean delays.
    due: Option<Moments>,
    /// The greatest among the stamps here and downstream.
    need: Need,
    /// Its time at its pace.
    usual: Moments,
    pace: Pace,
}

impl Unseen {
    pub(crate) fn new(graph: &EventGraph<Distribution>) -> Self {
        let count = graph.events().len();
        let outlook = Outlook {
            placed: false,
            unaided: Moments::EPSILON,
            due: None,
            most: EPSILON,
            need: Need::None,
            usual: Moments::EPSILON,
            pace: Pace::default(),
        };
        let tokens = graph.places().iter().map(|place| u64::from(place.tokens));
        Self {
            graph: graph.map(|delay| Delay {
                moments: Moments::of(delay),
                most: Moments::of(delay).at(POSSIBLE).min(delay.support().1),
            }),
            sources: (0..count)
                .filter(|&event| graph.incoming(event).len() == 0)
                .collect(),
            events: vec![outlook; count],
            parts: parts(graph),
            causes: vec![None; count],
            row: 0,
            depth: tokens.max().unwrap_or(0),
            timed_rows: 0,
        }
    }

    /// Takes on the paces of another survey of the same graph.
    pub(crate) fn copy_from(&mut self, other: &Self) {
        self.events.clone_from_slice(&other.events);
        (self.row, self.timed_rows) = (other.row, other.timed_rows);
    }

    /// A source's time in the next row at its pace, and how much more it may be off while a few
    /// gaps are all that its variance rests on.
    pub(crate) fn next(&self, source: usize) -> (Moments, f64) {
        let (pace, row) = (&self.events[source].pace, self.row + 1);
        let gap = pace.gap(row).0.mean.abs();
        let doubt = if pace.is_settled() { 0.0 } else { gap };
        (pace.forecast(row), doubt)
    }

    /// Looks over a row whose events have not yet been set in `history`. The token in a place
    /// that has any entered by its `latest` time.
    pub(crate) fn survey(
        &mut self,
        stamps: &[Option<f64>],
        history: &History,
        latest: impl Fn(&Place<Delay>) -> f64,
    ) {
        self.row += 1;
        let mut complete = true;
        for &source in &self.sources {
            match stamps[source] {
                Some(stamp) => self.events[source].pace.record(self.row, stamp),
                None => complete = false,
            }
        }
        let is_untimed = |place| history.entered(place) == EPSILON;
        let is_timed = self.timed_rows > self.depth;
        if complete && (is_timed || !self.graph.places().iter().any(is_untimed)) {
            self.timed_rows += 1;
        } else {
            self.timed_rows = 0;
            for outlook in &mut self.events {
                outlook.usual = outlook.pace.forecast(self.row);
            }
            self.place(stamps, |place| {
                (Moments::exact(history.entered(place)), latest(place))
            });
        }
    }

    /// Looks over a row for a filter that keeps the paces itself. `usual` is an event's time at its
    /// pace, and `entered` that of the token in a place that has any, with the latest that it can be.
    pub(crate) fn explain(
        &mut self,
        stamps: &[Option<f64>],
        usual: impl Fn(usize) -> Moments,
        entered: impl Fn(&Place<Delay>) -> (Moments, f64),
    ) {
        for &source in &self.sources {
            self.events[source].usual = usual(source);
        }
        self.place(stamps, entered);
    }

    /// Whether a stamp of the surveyed row came too late to be explained without this event.
    pub(crate) fn is_placed(&self, event: usize) -> bool {
        self.events[event].placed
    }

    fn place(&mut self, stamps: &[Option<f64>], entered: impl Fn(&Place<Delay>) -> (Moments, f64)) {
        for outlook in &mut self.events {
            outlook.placed = false;
        }
        loop {
            self.look_forward(stamps, &entered);
            self.look_back(stamps);
            if !self.place_likeliest_causes(stamps) {
                break;
            }
        }
    }

    /// The guess for an event of the surveyed row that has no stamp and no prediction.
    pub(crate) fn guess(&self, event: usize) -> Moments {
        let outlook = &self.events[event];
        let usual = outlook.usual;
        let Some(due) = outlook.due else { return usual };
        let widened = Moments {
            variance: WIDENING * due.variance,
            ..due
        };
        if outlook.placed {
            let fits = usual.variance <= widened.variance && surprise(usual, due) <= PLAUSIBLE;
            return if fits { usual } else { widened };
        }
        // It did not come after it was due, however irregular its pace.
        let mean = usual.mean.min(due.mean);
        let room = ((due.mean - mean) / 2.0).powi(2) + widened.variance;
        Moments {
            mean,
            variance: usual.variance.min(room),
        }
    }

    /// In each part, among the events with no prediction that a late stamp needs, places the one
    /// whose pace is nearest its due time. Ties go to the first in firing order. Says whether there
    /// was any.
    fn place_likeliest_causes(&mut self, stamps: &[Option<f64>]) -> bool {
        let candidates = self.graph.firing_order().iter().filter_map(|&event| {
            let outlook = &self.events[event];
            let is_open = stamps[event].is_none() && outlook.unaided.mean == EPSILON;
            let usual = outlook.usual;
            let is_expected = usual.mean > EPSILON || self.graph.events()[event].is_input();
            let enough = if is_expected {
                Need::Likely
            } else {
                Need::Sure
            };
            let due = outlook.due.filter(|_| is_open && outlook.need >= enough)?;
            Some((
                event,
                if usual.mean == EPSILON {
                    PLAUSIBLE
                } else {
                    surprise(usual, due)
                },
            ))
        });
        let mut is_found = false;
        for (event, surprise) in candidates {
            let best = &mut self.causes[self.parts[event]];
            if best.is_none_or(|best| surprise < best.1) {
                (*best, is_found) = (Some((event, surprise)), true);
            }
        }
        for (event, _) in self.causes.iter_mut().filter_map(Option::take) {
            self.events[event].placed = true;
        }
        is_found
    }

    fn look_forward(
        &mut self,
        stamps: &[Option<f64>],
        entered: impl Fn(&Place<Delay>) -> (Moments, f64),
    ) {
        for &event in self.graph.firing_order() {
            let (mut unaided, mut most) = (Moments::EPSILON, EPSILON);
            for place in self.graph.incoming(event) {
                let from = &self.events[place.from];
                let (time, latest) = match place.tokens {
                    0 => (from.unaided, from.most),
                    _ => entered(place),
                };
                let ready = time + place.delay.moments;
                if ready.mean >= unaided.mean {
                    unaided = ready;
                }
                most = most.max(latest + place.delay.most);
            }
            let outlook = &mut self.events[event];
            outlook.need = match stamps[event].filter(|&stamp| stamp > unaided.at(PLAUSIBLE)) {
                Some(stamp) if stamp - 64.0 * f64::EPSILON * stamp.abs() > most => Need::Sure,
                Some(_) => Need::Likely,
                None => Need::None,
            };
            let placed = outlook.due.filter(|_| outlook.placed).unwrap_or(unaided);
            outlook.most = stamps[event].unwrap_or(most.max(placed.mean));
            outlook.unaided = stamps[event].map_or(placed, Moments::exact);
            outlook.due = stamps[event].map(Moments::exact);
        }
    }

    fn look_back(&mut self, stamps: &[Option<f64>]) {
        for &event in self
            .graph
            .firing_order()
            .iter()
            .rev()
            .filter(|&&event| stamps[event].is_none())
        {
            for place in self.graph.outgoing(event).filter(|place| place.tokens == 0) {
                let Outlook {
                    due: Some(due),
                    need,
                    ..
                } = self.events[place.to]
                else {
                    continue;
                };
                let due = due
                    + Moments {
                        mean: -place.delay.moments.mean,
                        ..place.delay.moments
                    };
                let outlook = &mut self.events[event];
                outlook.due = outlook
                    .due
                    .filter(|other| other.mean <= due.mean)
                    .or(Some(due));
                outlook.need = outlook.need.max(need);
            }
        }
    }
}

impl Persist for Unseen {
    fn persist(&mut self, tape: &mut Tape) {
        tape.word(&mut self.row);
        self.timed_rows = 0;
        for &source in &self.sources {
            self.events[source].pace.persist(tape);
        }
    }
}

/// By event, the first event of its component under the places with no token.
fn parts<D>(graph: &EventGraph<D>) -> Vec<usize> {
    let mut parts = vec![None; graph.events().len()];
    let mut stack = Vec::new();
    for first in 0..parts.len() {
        stack.push(first);
        while let Some(event) = stack.pop() {
            if parts[event].is_none() {
                parts[event] = Some(first);
                let places = graph.incoming(event).chain(graph.outgoing(event));
                let joining = places.filter(|place| place.tokens == 0);
                stack.extend(joining.flat_map(|place| [place.from, place.to]));
            }
        }
    }
    parts.into_iter().flatten().collect()
}

/// The distance between two times, in standard deviations.
fn surprise(a: Moments, b: Moments) -> f64 {
    (a.mean - b.mean).abs() / (a.variance + b.variance).max(f64::MIN_POSITIVE).sqrt()
}
