use super::MomentBound;
use super::equations::Equations;
use super::prediction::Predictor;
use super::update::Solver;
use crate::history::EPSILON;
use crate::limits::{check_length, check_number, check_stamps};
use crate::state::{self, Persist, Tape};
use crate::unseen::Unseen;
use crate::{Distribution, Error, Estimate, Estimator, EventGraph, EventTime};

/// The paper's filters: predict each event by its conditional expectation (Eq. 13), then move the
/// prediction until the expected stamps equal the real ones (Eq. 14).
///
/// Any stamped event is a sensor. Only the events that feed one through a token-free place are
/// corrected, and there are no intervals; [`MomentFilter`](crate::MomentFilter) does better on
/// both counts. When no state meets all stamps, they are relaxed by the least amount that leaves a
/// solution, which [`Estimate::relaxation`] reports.
///
/// They take every family of delay (Remark 3), but are made for bounded ones. With a long tail, an
/// early stamp sends an event far down it, and a moment bound is biased by many standard deviations.
///
/// For a sensor that shares no unstamped event with another, each contraction has a closed form or
/// is one search in one variable. An inversion then takes about ten expectations for two events,
/// and a step allocates nothing unless an event waits for over 32 places. Sensors that do share
/// events go through [`IsotoneContractor::invert`](interval_contractor::IsotoneContractor::invert),
/// which allocates and takes hundreds of expectations, or thousands when they contradict each other.
/// Either way their number grows with the square of the events that are inverted together, so a
/// stamp on a join of 100 unseen branches takes seconds.
#[derive(Clone, Debug)]
pub struct ExpectationFilter {
    owner: u64,
    scheme: Scheme,
    predictor: Predictor,
    equations: Equations,
    solver: Solver,
    unseen: Unseen,
    predictions: Vec<f64>,
    relaxations: Vec<f64>,
    estimate: Estimate,
}

#[derive(Clone, Debug)]
enum Scheme {
    /// Update after each event's prediction, with this bound in place of the expectation.
    Implicit(Option<MomentBound>),
    /// Update once, after predicting all events with these factors.
    Explicit(Vec<f64>),
}

impl ExpectationFilter {
    /// The filter of implicit forms (Algorithm 5; F₁), which updates after predicting each event,
    /// so that the next is predicted from corrected times.
    ///
    /// # Errors
    /// A graph with times beyond ±1e100, or with more than 2²⁴ firings to remember, is refused.
    pub fn new(graph: &EventGraph<Distribution>) -> Result<Self, Error> {
        Self::with_scheme(graph, Scheme::Implicit(None))
    }

    /// The filter of explicit forms (Algorithm 4; F₂), which predicts the whole row and then
    /// updates once.
    ///
    /// `factors` has the α of each event and input, by number: all 1 as in the paper's Table I, or
    /// from [`tune_factors`](crate::tune_factors). The paper multiplies the predicted time by α,
    /// which would depend on the origin of time and grow without bound; here α multiplies the part
    /// of it that follows the arrival of the event's last token.
    ///
    /// # Errors
    /// As for [`new`](Self::new), and there must be a finite factor for each event and input.
    pub fn explicit(graph: &EventGraph<Distribution>, factors: &[f64]) -> Result<Self, Error> {
        check_length(
            "factors, one for each event and input",
            graph.events().len(),
            factors.len(),
        )?;
        for (event, &factor) in graph.events().iter().zip(factors) {
            check_number(factor, || format!("the factor of `{}`", event.name()))?;
        }
        Self::with_scheme(graph, Scheme::Explicit(factors.to_vec()))
    }

    /// The filter of implicit forms with a moment bound in place of the expectation in its
    /// updates (F₃).
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn with_bound(graph: &EventGraph<Distribution>, bound: MomentBound) -> Result<Self, Error> {
        Self::with_scheme(graph, Scheme::Implicit(Some(bound)))
    }

    fn with_scheme(graph: &EventGraph<Distribution>, scheme: Scheme) -> Result<Self, Error> {
        let (predictor, count) = (Predictor::new(graph)?, graph.events().len());
        let settings = match &scheme {
            Scheme::Implicit(bound) => bound.as_ref().map(MomentBound::settings),
            Scheme::Explicit(factors) => Some(format!("{factors:?}")),
        };
        Ok(Self {
            owner: state::owner(&format!("expectation {settings:?}"), graph),
            scheme,
            equations: Equations::new(graph),
            solver: Solver::new(&predictor),
            predictor,
            unseen: Unseen::new(graph),
            predictions: vec![EPSILON; count],
            relaxations: vec![0.0; count],
            estimate: Estimate {
                events: vec![None; count],
                ..Estimate::default()
            },
        })
    }

    /// Sets the events that are given rather than predicted, and leaves the rest ε.
    fn begin_row(&mut self, stamps: &[Option<f64>]) {
        self.predictor.history.advance();
        let history = &self.predictor.history;
        self.unseen
            .survey(stamps, history, |place| history.entered(place));
        self.equations.arrange(&self.predictor, stamps);
        for (event, stamp) in stamps.iter().enumerate() {
            let guess = || {
                self.predictor
                    .is_source(event)
                    .then(|| self.unseen.guess(event).mean)
            };
            self.predictor
                .fix(event, stamp.or_else(guess).unwrap_or(EPSILON));
        }
        self.predictions.fill(EPSILON);
        self.relaxations.fill(0.0);
    }

    fn update(&mut self, group: usize) -> Result<(), Error> {
        let bound = match &self.scheme {
            Scheme::Implicit(bound) => bound.as_ref(),
            Scheme::Explicit(_) => None,
        };
        self.relaxations[group] = self.solver.solve(
            self.equations.group(group),
            &mut self.predictor,
            &self.predictions,
            bound,
        )?;
        Ok(())
    }
}

impl Estimator for ExpectationFilter {
    fn step(&mut self, stamps: &[Option<f64>]) -> Result<&Estimate, Error> {
        check_stamps(&self.predictor.graph, stamps)?;
        self.begin_row(stamps);
        for position in 0..stamps.len() {
            let event = self.predictor.graph.firing_order()[position];
            if stamps[event].is_some()
                || self.predictor.is_source(event)
                || self.predictor.is_output(event)
            {
                continue;
            }
            let (factor, group) = match &self.scheme {
                // An event that feeds no sensor keeps its guess, and leaves the others as they are.
                Scheme::Implicit(_) => (1.0, self.equations.group_of(event)),
                Scheme::Explicit(factors) => (factors[event], None),
            };
            self.predictions[event] = self
                .predictor
                .predict(event, factor, || self.unseen.guess(event).mean);
            group.map_or(Ok(()), |group| self.update(group))?;
        }
        if let Scheme::Explicit(_) = self.scheme {
            (0..self.equations.groups()).try_for_each(|group| self.update(group))?;
            self.predictor.drop_surcharges();
        }
        for (event, stamp) in stamps.iter().enumerate() {
            if stamp.is_none() && self.predictor.is_output(event) {
                self.predictor
                    .predict(event, 1.0, || self.unseen.guess(event).mean);
            }
            let estimated = || EventTime::estimated(self.predictor.history.get(event, 0), None);
            self.estimate.events[event] = stamp.map(EventTime::observed).or_else(estimated);
        }
        self.estimate.relaxation = self.relaxations.iter().copied().fold(0.0, f64::max);
        Ok(&self.estimate)
    }

    fn save(&self) -> Result<Vec<u8>, Error> {
        Ok(state::save(self, self.owner))
    }

    fn restore(&mut self, state: &[u8]) -> Result<(), Error> {
        let owner = self.owner;
        state::restore(self, owner, state)
    }
}

impl Persist for ExpectationFilter {
    fn persist(&mut self, tape: &mut Tape) {
        self.predictor.history.persist(tape);
        self.unseen.persist(tape);
    }
}
