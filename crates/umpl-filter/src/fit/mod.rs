//! A model from a log.

mod classes;
mod contender;
mod family;
mod gaps;
mod mixture;
mod numbers;
mod race;
mod search;
mod simplex;
mod table;

pub(crate) use numbers::{quantile, sorted};
pub(crate) use race::MIN_ROWS;

use classes::Setting;
use gaps::{Gaps, by_event};
use numbers::round;
use race::Race;
use table::Table;

use crate::classes::check_count;
use crate::limits::{check_length, check_stamps};
use crate::{Class, ClassDelay, Distribution, Error, EventGraph, with_classes};

/// A line has no headway at an event where more than this share of the rows overtake.
const OVERTAKING: f64 = 0.05;

/// What a headway must add to the log-likelihood of a row. Nobody has vouched for it, and a
/// timetable alone ties a row's runs a little to the row before.
const HEADWAY_EVIDENCE: f64 = 0.04;

/// A model that was learnt from a log, and how well the log supports it.
///
/// ```
/// use umpl_filter::{Distribution, EventGraph, Fit, Simulator};
///
/// // A part leaves 5 after it arrives, but never within 8 of the last one.
/// let queue = EventGraph::builder()
///     .initial("arrive", 0.0)
///     .place("arrive", "arrive", 1, Distribution::exponential(0.08)?)
///     .place("arrive", "leave", 0, Distribution::normal(5.0, 0.5)?)
///     .place("leave", "leave", 1, Distribution::normal(8.0, 1.0)?)
///     .build()?;
/// let (mut simulator, mut rows) = (Simulator::new(&queue)?, Vec::new());
/// let mut rng = umpl_filter::rng(0);
/// for _ in 0..1000 {
///     rows.push(simulator.step(&[], &mut rng)?.to_vec());
/// }
///
/// // The plain differences average about 12 for both places, since each often waits for the other.
/// let fit = Fit::structure(&queue, &rows, None)?;
/// assert!((fit.graph.places()[1].delay.mean() - 5.0).abs() < 0.1);
/// assert!((fit.graph.places()[2].delay.mean() - 8.0).abs() < 0.2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Method
/// 1. The places into each event are fitted together, by the likelihood of a maximum: one delay
///    equals its gap, and the others are less. Each takes the best of ten families of laws, and leans
///    to one that most places of a structure have. A bounded one is given tails.
/// 2. A mixture of [classes with factors and hold-ups](with_classes) is fitted to the same censored
///    gaps. It grows by a class or a factor at a time, up to 8 and 3.
///
/// The Bayesian information criterion makes each choice, and that between 1 and 2. Nothing is random.
///
/// # Cost
/// Linear in the cells. Of a longer log, 50,000 rows are used, spread evenly.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fit {
    /// The model, with rounded numbers.
    pub graph: EventGraph<Distribution>,
    /// By place of that graph.
    pub places: Vec<PlaceFit>,
    /// What the fit did not use.
    pub left_out: LeftOut,
}

/// What a log says of a place.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct PlaceFit {
    /// The share of the rows in which it binds. If that is 0, the log only bounds the delay, which
    /// is given a triangular law from 0 to `least_gap`.
    pub binding: f64,
    /// The least time from its token's entry to its event.
    pub least_gap: f64,
}

/// What a [`Fit`] did not use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct LeftOut {
    /// Rows of a line that repeat the one before.
    pub duplicate_rows: usize,
    /// Rows beyond the 50,000 that are learnt from. They still bound the delays.
    pub surplus_rows: usize,
    /// Gaps in which an event comes before its cause in the same row.
    pub backward: usize,
    /// Gaps in which it comes before its cause in an earlier row.
    pub overtakes: usize,
    /// Headways that a line goes without, because its rows overtake.
    pub headways: usize,
    /// Stamps that come 100 times later than usual after all their causes, as after a night.
    pub pauses: usize,
    /// Stamps whose cause has no stamp.
    pub unpaired: usize,
}

impl Fit {
    /// Learns a line through these events. The first is an input. Each of the others has a run from
    /// the one before, with hold-ups, and a headway behind the last row.
    ///
    /// A row has a cell for each event, in this order. `labels` gives each row's class where that is
    /// known; without them the classes are learnt. If rows overtake, only headways that bind are kept.
    ///
    /// # Errors
    /// There must be two or more distinct events, which come in this order in most rows. Otherwise
    /// as for [`structure`](Self::structure).
    pub fn line(
        events: &[impl AsRef<str>],
        rows: &[impl AsRef<[Option<f64>]>],
        labels: Option<&[Option<&str>]>,
    ) -> Result<Self, Error> {
        let events: Vec<_> = events.iter().map(AsRef::as_ref).collect();
        let whole = line(&events, |_| true)?;
        let mut log = Log::new(&whole, rows, labels)?;
        let duplicate_rows = log.drop_duplicates();
        let (mut classes, mut places, mut left_out) = learn(&whole, &log, true)?;
        // A headway that never binds could only turn the next overtaking into an outlier.
        let is_idle = |place: usize| place % 2 == 1 && places[place].binding == 0.0;
        let is_kept = |place| {
            !is_idle(place) || (left_out.overtakes == 0 && places[place].least_gap.is_finite())
        };
        let kept: Vec<_> = (0..places.len()).filter(|&place| is_kept(place)).collect();
        for class in &mut classes {
            class.delays = kept.iter().map(|&at| class.delays[at].clone()).collect();
        }
        let graph = assemble(&line(&events, is_kept)?, classes)?;
        (left_out.duplicate_rows, left_out.headways) = (duplicate_rows, places.len() - kept.len());
        places = kept.iter().map(|&at| places[at]).collect();
        Ok(Self {
            graph,
            places,
            left_out,
        })
    }

    /// Learns the delays of a graph, whose own delays and classes are ignored.
    ///
    /// A row has a cell for each event and input, by number. `labels` are as for
    /// [`line`](Self::line).
    ///
    /// # Errors
    /// Each event must be stamped together with all its causes in three or more rows. Stamps are
    /// within ±1e100, and there are at most 64 different labels.
    pub fn structure<D>(
        graph: &EventGraph<D>,
        rows: &[impl AsRef<[Option<f64>]>],
        labels: Option<&[Option<&str>]>,
    ) -> Result<Self, Error> {
        let (classes, places, left_out) = learn(graph, &Log::new(graph, rows, labels)?, false)?;
        Ok(Self {
            graph: assemble(graph, classes)?,
            places,
            left_out,
        })
    }
}

/// A line whose runs have the even numbers and whose headways the odd ones, before any is left out.
fn line(events: &[&str], is_kept: impl Fn(usize) -> bool) -> Result<EventGraph<()>, Error> {
    if events.len() < 2 {
        return Err(Error::ShortLine);
    }
    let mut builder = EventGraph::builder().input(events[0]);
    for (index, &[from, to]) in events.array_windows().enumerate() {
        builder = builder.event(to).place(from, to, 0, ());
        if is_kept(2 * index + 1) {
            builder = builder.place(to, to, 1, ());
        }
    }
    Ok(builder.build()?)
}

struct Log<'a> {
    rows: Vec<&'a [Option<f64>]>,
    /// By row: the position of its label in `names`.
    labels: Vec<Option<usize>>,
    names: Vec<&'a str>,
}

impl<'a> Log<'a> {
    fn new<D>(
        graph: &EventGraph<D>,
        rows: &'a [impl AsRef<[Option<f64>]>],
        labels: Option<&[Option<&'a str>]>,
    ) -> Result<Self, Error> {
        let rows: Vec<_> = rows.iter().map(AsRef::as_ref).collect();
        rows.iter().try_for_each(|row| check_stamps(graph, row))?;
        let Some(labels) = labels else {
            return Ok(Self {
                labels: vec![None; rows.len()],
                rows,
                names: Vec::new(),
            });
        };
        check_length("labels, one for each row", rows.len(), labels.len())?;
        let names: std::collections::BTreeSet<_> = labels.iter().flatten().copied().collect();
        let names = Vec::from_iter(names);
        check_count(names.len())?;
        let labels = labels
            .iter()
            .map(|&label| names.binary_search(&label?).ok());
        Ok(Self {
            rows,
            labels: labels.collect(),
            names,
        })
    }

    fn drop_duplicates(&mut self) -> usize {
        let (rows, count) = (&self.rows, self.rows.len());
        let is_new = |&row: &usize| {
            row == 0 || rows[row] != rows[row - 1] || rows[row].iter().all(Option::is_none)
        };
        let kept = (0..count)
            .filter(is_new)
            .map(|row| (rows[row], self.labels[row]));
        (self.rows, self.labels) = kept.unzip();
        count - self.rows.len()
    }
}

type Learnt = (Vec<Class<Distribution>>, Vec<PlaceFit>, LeftOut);

fn learn<D>(graph: &EventGraph<D>, log: &Log, is_line: bool) -> Result<Learnt, Error> {
    let (mut left_out, all) = (LeftOut::default(), graph.places());
    let (sample, gaps) = gaps::measure(graph, &log.rows, !is_line, &mut left_out);
    let bounded = gaps.iter().map(|gaps| PlaceFit {
        binding: 0.0,
        least_gap: round(gaps.least, gaps.noise),
    });
    let mut places: Vec<_> = bounded.collect();
    let laws = places.iter().map(|place| within(place, is_line));
    let mut laws = laws.collect::<Result<Vec<_>, _>>()?;
    for (place, gaps) in all.iter().zip(&gaps) {
        let count = if place.tokens == 0 {
            &mut left_out.backward
        } else {
            &mut left_out.overtakes
        };
        *count += gaps.backward.0;
    }
    let races = by_event(graph).into_iter();
    let races = races.map(|entrants| run(graph, &gaps, &entrants, is_line));
    let mut races = races.collect::<Result<Vec<_>, _>>()?;
    if !is_line {
        Race::share_family(&mut races);
    }
    for race in &mut races {
        race.unround();
        for (index, one) in race.contenders.iter().enumerate() {
            if let Some(law) = one.law() {
                places[one.place].binding = race.count(index) / race.rows.len() as f64;
                laws[one.place] = law;
            }
        }
        let is_unpaired = |&row: &usize| {
            let mut causes = race.contenders.iter().map(|one| &all[one.place]);
            log.rows[row][all[race.contenders[0].place].to].is_some()
                && causes.any(|place| {
                    let before = row.checked_sub(place.tokens as usize);
                    before.is_some_and(|before| log.rows[before][place.from].is_none())
                })
        };
        left_out.unpaired += sample.iter().copied().filter(is_unpaired).count();
    }
    let labels = sample.iter().map(|&row| log.labels[row]).collect();
    let table = Table::new(&races, &gaps, labels, |place| !is_line || place % 2 == 0);
    let runs: Vec<_> = (0..all.len()).step_by(2).filter(|_| is_line).collect();
    let setting = Setting {
        laws: &laws,
        names: &log.names,
        runs: &runs,
        is_congested: (1..all.len())
            .step_by(2)
            .any(|place| places[place].binding > 0.1),
    };
    Ok((classes::learn(&table, &setting)?, places, left_out))
}

/// Fits the places into one event.
fn run<D>(
    graph: &EventGraph<D>,
    gaps: &[Gaps],
    places: &[usize],
    is_line: bool,
) -> Result<Race, Error> {
    let ends = |place: usize| {
        let place = &graph.places()[place];
        [place.from, place.to].map(|event| graph.events()[event].name().to_owned())
    };
    let goes_back = |place: usize, share: f64| {
        let (backward, all) = gaps[place].backward;
        backward as f64 > share * all as f64
    };
    if is_line && goes_back(places[0], 0.5) {
        let [from, to] = ends(places[0]);
        return Err(Error::Reversed { from, to });
    }
    let evidence = if is_line { HEADWAY_EVIDENCE } else { 0.0 };
    let together =
        (!is_line || !goes_back(places[1], OVERTAKING)).then(|| Race::fit(gaps, places, evidence));
    let alone = || {
        is_line
            .then(|| Race::fit(gaps, &places[..1], evidence))
            .flatten()
    };
    together.flatten().or_else(alone).ok_or_else(|| {
        let known = |&&place: &&usize| {
            gaps[place]
                .values
                .iter()
                .filter(|gap| !gap.is_nan())
                .count()
        };
        let scarcest = places.iter().min_by_key(known).filter(|_| !is_line);
        let [from, to] = ends(*scarcest.unwrap_or(&places[0]));
        Error::TooFewRows { from, to }
    })
}

/// A law that keeps below every gap, for a place that is never seen to bind.
///
/// A place that the user has drawn may all but bind, and then estimates need it long; if it is far
/// from binding, its length does not matter. A headway that is only guessed at leans to 0.
fn within(place: &PlaceFit, is_guessed: bool) -> Result<Distribution, Error> {
    let gap = if place.least_gap.is_finite() {
        place.least_gap
    } else {
        0.0
    };
    let most = round(gap - 0.005 * gap.abs(), 0.005 * gap.abs());
    let least = (2.0 * most).min(0.0);
    let mode = if is_guessed { least } else { most };
    Ok(Distribution::triangular(least, mode, most)?)
}

fn assemble<D>(
    graph: &EventGraph<D>,
    classes: Vec<Class<Distribution>>,
) -> Result<EventGraph<Distribution>, Error> {
    let is_plain = |delay: &ClassDelay<_>| delay.loadings.is_empty() && delay.hold_up.is_none();
    match &classes[..] {
        [only] if only.delays.iter().all(is_plain) => {
            Ok(graph.with_delays(|place| only.delays[place].usual.clone(), Vec::new()))
        }
        _ => with_classes(graph, classes),
    }
}
