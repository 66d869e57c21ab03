//! The default estimator: the moments of the recent firings, carried through each maximum.

mod backlog;
mod belief;
mod blend;
mod block;
mod bound;
mod class;
mod crowd;
mod firing;
mod hold_ups;
mod law;
mod maximum;
mod normal;
mod places;
mod plan;
mod regression;
mod screen;
mod shape;
mod stamp;
mod tiles;
mod track;
mod window;

use std::sync::Arc;

use blend::Blend;
use fearless_simd::{Level, dispatch};
use firing::Workspace;
use plan::Plan;
use screen::{Ruling, Screen, Tally};
use track::Track;

use crate::history::EPSILON;
use crate::limits::check_stamps;
use crate::state::{self, Persist, Tape};
use crate::unseen::Unseen;
use crate::{Distribution, Error, Estimate, Estimator, EventGraph};

/// The lag of a smoother where no place has more than one token.
const LAG: usize = 7;

/// For how many rows with stamps a second reading is kept while nothing tells the two apart.
const PATIENCE: usize = 3;

/// A filter and smoother that carries the means, covariances and shapes of the recent firings.
///
/// A stamp corrects every event that is correlated with it, and every estimate has a 90% interval.
/// A forecast is a step with no stamps.
///
/// ```
/// use umpl_filter::{Distribution, Estimator, EventGraph, MomentFilter, Status};
///
/// let press = EventGraph::builder()
///     .initial("press", 0.0)
///     .place("press", "press", 1, Distribution::uniform(8.0, 12.0)?)
///     .build()?;
/// let mut smoother = MomentFilter::smoother(&press)?.with_places()?;
/// smoother.step(&[Some(10.0)])?;
/// let typo = smoother.step(&[Some(210.0)])?.event(0).unwrap();
/// assert_eq!((typo.status, typo.time), (Status::Outlier, 20.0));
///
/// // The next stamp shows that both cycles were slow.
/// smoother.step(&[Some(32.0)])?;
/// let revised = smoother.revised(1).unwrap();
/// assert!((revised.time(0).unwrap() - 21.0).abs() < 1e-9);
/// assert!((revised.place(0).unwrap().delay - 11.0).abs() < 1e-9);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Method
/// - **A maximum** is taken by the formulas of C. E. Clark, *The greatest of a finite set of random
///   variables*. Each firing also has a third and a fourth cumulant. They shape its interval, and
///   a skewed time counts as a mixture of two or three Gaussians. Among more than six close rivals,
///   the product of their distribution functions corrects it, unless their laws are empirical, mixed
///   or very skewed.
/// - **A stamp** says that one token came just then and the others earlier. The filter conditions
///   on each such case through the histogram of each delay, merges the cases by their moments, and
///   moves all other times by regression.
/// - **Smoothing** keeps each past firing's covariance with the recent ones, and so does
///   [`with_places`](Self::with_places) for each delay.
/// - **An input with no stamp** is a random walk, with the pace of its last few hundred stamps. One
///   that has no pace yet, or an event with no initial time, is placed just in time for the first
///   stamp that needs it.
/// - **An impossible stamp** is one outside the bounds that the delays and the other stamps give,
///   with room for one delay in its last 10⁻⁹, or 12 deviations late if it has no upper end. It is
///   an [`Outlier`](crate::Status::Outlier) unless later stamps of its row bear it out. A second
///   track takes the other view, and takes over if the next rows fit it better. So a breakdown or a
///   step of the clock is followed from its second row, and a smoother then believes the first.
/// - **[Classes](crate::with_classes).** A row is taken as each class in turn, with its factors among
///   the firings. Each stamp weighs the class, and the hold-ups since the stamp before. The results are
///   merged by their moments, and the intervals come from the mixture. This costs about three plain
///   rows for each class, and all the events of a row are then correlated.
/// - **Order.** No estimate comes sooner after its cause than the place's least delay, unless a stamp
///   demands it or the cause is a guessed input of an earlier row.
///
/// # Limits
/// Rows are taken as independent. Times are related linearly, so a posterior with two far modes
/// is known only by its moments. Of the places into a stamped event, the eight nearest the stamp
/// count. A sensor whose own clock is off for good is believed from its fourth stamp on.
/// For 18 rows after a jump, a glitch under a tenth of its size goes unflagged, and for 6 rows so
/// does one as large.
/// A place that binds less than once in 150 may count as never binding.
///
/// # Cost
/// If each firing is correlated with b others, a row costs O((b · places + b² · stamps)(lag + 1)).
/// Up to about 64 firings, or 32 with a lag or places, it allocates nothing. A larger graph drops each
/// covariance that is under 0.001 of both variances, and allocates while the rest spread. So with
/// sensors all along it, b does not grow with its events or its tokens. Across a stretch with no stamp
/// all firings are correlated, and so are those of a row with classes, and the branches of a join that
/// holds them back.
///
/// Once more than 2²⁸ pairs are correlated, as 16,000 firings with no stamp between them are, that
/// row and all later ones are [refused](Error::TooCorrelated).
#[derive(Clone, Debug)]
pub struct MomentFilter {
    graph: Arc<EventGraph<Distribution>>,
    plan: Arc<Plan>,
    /// The reading that is reported, and the one that takes the other view of a recent conflict.
    tracks: [Track; 2],
    /// For how many more rows with stamps the second is kept.
    patience: usize,
    blend: Option<Box<Blend>>,
    screen: Screen,
    unseen: Unseen,
    workspace: Workspace,
    estimate: Estimate,
}

impl MomentFilter {
    /// An online filter at the graph's initial times, which it takes as exact.
    ///
    /// # Errors
    /// A graph with times beyond ±1e100, or with more than 2²⁰ firings to remember, is refused.
    pub fn new(graph: &EventGraph<Distribution>) -> Result<Self, Error> {
        Self::with_lag(graph, 0)
    }

    /// A smoother whose lag is 6 rows more than the most tokens in a place, up to 64, or as much of
    /// that as the size of the graph allows.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn smoother(graph: &EventGraph<Distribution>) -> Result<Self, Error> {
        let tokens = graph.places().iter().map(|place| place.tokens as usize);
        let mut lag = (LAG - 1).saturating_add(tokens.fold(1, usize::max)).min(64);
        loop {
            match Self::with_lag(graph, lag) {
                Err(Error::TooLarge { .. }) if lag > 0 => lag /= 2,
                result => return result,
            }
        }
    }

    /// A smoother that revises each row with the stamps of the next `lag` rows.
    ///
    /// # Errors
    /// As for [`new`](Self::new), and the remembered and the revised firings together must be
    /// within 2²¹.
    pub fn with_lag(graph: &EventGraph<Distribution>, lag: usize) -> Result<Self, Error> {
        Self::build(Arc::new(graph.clone()), lag, false)
    }

    /// The same filter, back at its start, that also gives each [place](Estimate::place)'s delay
    /// and binding probability.
    ///
    /// # Errors
    /// As for [`with_lag`](Self::with_lag), where each place counts as two revised firings a row.
    pub fn with_places(self) -> Result<Self, Error> {
        Self::build(self.graph, self.plan.lag, true)
    }

    fn build(
        graph: Arc<EventGraph<Distribution>>,
        lag: usize,
        follows_places: bool,
    ) -> Result<Self, Error> {
        let plan = Plan::new(&graph, lag, follows_places)?;
        Ok(Self {
            tracks: [(); 2].map(|()| Track::new(&graph, &plan)),
            patience: 0,
            blend: Blend::new(&graph, &plan),
            screen: Screen::new(&plan),
            unseen: Unseen::new(&graph),
            workspace: Workspace::new(&plan),
            estimate: Estimate {
                events: vec![None; graph.events().len()],
                places: vec![None; graph.places().len() * usize::from(follows_places)],
                ..Estimate::default()
            },
            plan: Arc::new(plan),
            graph,
        })
    }

    /// Takes a row unless one of its stamps is in question, and says whether it did. Its usual path
    /// is inlined, so that it is compiled for the processor's vectors.
    #[inline(always)]
    fn take_if_plain(&mut self, stamps: &[Option<f64>]) -> bool {
        let is_plain = self.screen.is_plain(&self.plan, &self.tracks[0], stamps);
        if is_plain {
            let tools = (&mut self.unseen, &mut self.workspace);
            self.tracks[0].step(&self.plan, tools, (stamps, stamps), Ruling::default());
            self.read(0);
        }
        is_plain
    }

    /// Steps a track through the stamps that the screen has kept.
    fn advance(&mut self, track: usize, stamps: &[Option<f64>], ruling: Ruling) {
        let tools = (&mut self.unseen, &mut self.workspace);
        let (track, row) = (&mut self.tracks[track], (stamps, &self.screen.kept[..]));
        match &mut self.blend {
            Some(blend) => blend.step(track, &self.plan, tools, row, ruling),
            None => track.step(&self.plan, tools, row, ruling),
        }
    }

    /// Takes a row with a stamp in question, or one that may settle an earlier question.
    #[cold]
    fn dispute(&mut self, stamps: &[Option<f64>], tally: Tally) {
        let rival =
            (self.patience > 0).then(|| self.screen.check(&self.plan, &self.tracks[1], stamps));
        let rival = rival.map_or(usize::MAX, |rival| rival.conflicts);
        let is_overturned = rival < tally.conflicts;
        let is_new = !is_overturned && (tally.conflicts > 0 || tally.has_doubts);
        let [first, second] = &mut self.tracks;
        if is_overturned {
            std::mem::swap(first, second);
        } else if is_new {
            second.copy_from(first);
        }
        let is_informative = stamps.iter().any(Option::is_some);
        self.patience = match rival {
            _ if is_overturned || is_new => PATIENCE,
            0 => self.patience - usize::from(is_informative),
            _ => 0,
        };
        let ruling = self.screen.judge(&self.plan, first, stamps, false);
        let has_outlier = self.screen.kept != stamps;
        self.advance(0, stamps, ruling);
        if self.patience > 0 {
            let ruling = if is_new && has_outlier {
                self.screen
                    .judge(&self.plan, &mut self.tracks[1], stamps, true)
            } else {
                self.screen.distrust(&self.plan, &self.tracks[1], stamps)
            };
            self.advance(1, stamps, ruling);
            if self.tracks[1].belief.is_full() {
                self.patience = 0;
            }
        }
    }

    #[inline(always)]
    fn read(&mut self, back: usize) -> &Estimate {
        let (track, plan) = (&self.tracks[0], &*self.plan);
        track.window.read(
            plan,
            &track.belief,
            (track.row, back),
            &mut self.estimate.events,
        );
        if plan.follows_places {
            track.read_places(plan, back, &mut self.estimate.places);
        }
        &self.estimate
    }

    fn owner(&self) -> u64 {
        let method = format!("moment {} {}", self.plan.lag, self.plan.follows_places);
        state::owner(&method, &self.graph)
    }
}

impl Estimator for MomentFilter {
    fn step(&mut self, stamps: &[Option<f64>]) -> Result<&Estimate, Error> {
        check_stamps(&self.graph, stamps)?;
        let is_simple = self.patience == 0 && self.blend.is_none();
        if !(is_simple && dispatch!(Level::new(), _simd => self.take_if_plain(stamps))) {
            let tally = self.screen.check(&self.plan, &self.tracks[0], stamps);
            if tally.conflicts > 0 || tally.has_doubts || self.patience > 0 {
                self.dispute(stamps, tally);
            } else {
                self.advance(0, stamps, tally.ruling());
            }
            self.read(0);
        }
        if self.tracks[0].belief.is_full() {
            let limit = tiles::MAX_COVARIANCES;
            return Err(Error::TooCorrelated { limit });
        }
        Ok(&self.estimate)
    }

    fn lag(&self) -> usize {
        self.plan.lag
    }

    fn revised(&mut self, back: usize) -> Option<&Estimate> {
        let exists = (1..=self.plan.lag).contains(&back) && (back as u64) < self.tracks[0].row;
        (exists && !self.tracks[0].belief.is_full()).then(|| self.read(back))
    }

    fn probability_after(&self, event: usize, deadline: f64) -> Option<f64> {
        let track = &self.tracks[0];
        let is_lost = track.row == 0 || track.belief.is_full();
        if is_lost || event >= self.plan.nodes.len() || deadline.is_nan() {
            return None;
        }
        let (time, ceiling) = track
            .window
            .law(&self.plan, &track.belief, track.row, event);
        let is_possible = deadline < ceiling;
        (time.mean > EPSILON).then(|| f64::from(is_possible) * time.survival(deadline))
    }

    fn save(&self) -> Result<Vec<u8>, Error> {
        Ok(state::save(self, self.owner()))
    }

    fn restore(&mut self, bytes: &[u8]) -> Result<(), Error> {
        state::restore(self, self.owner(), bytes)
    }
}

impl Persist for MomentFilter {
    fn persist(&mut self, tape: &mut Tape) {
        tape.index(&mut self.patience, PATIENCE + 1);
        for track in &mut self.tracks[..=usize::from(self.patience > 0)] {
            track.persist(tape);
        }
    }
}
