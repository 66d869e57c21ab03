use crate::Error;

/// Works out when the events of each row happened, from the stamps so far.
pub trait Estimator {
    /// Takes the next row: a cell for each event and input, by its number in the graph, with
    /// `None` where it was not seen. A stamp is exact; model a noisy sensor as an event of its own,
    /// behind a random delay.
    ///
    /// # Errors
    /// A row of the wrong length, or with a stamp that is NaN or beyond ±1e100, is refused and
    /// leaves the estimator as it was.
    fn step(&mut self, stamps: &[Option<f64>]) -> Result<&Estimate, Error>;

    /// How many later rows can revise a row. It is 0 unless the estimator is a smoother.
    fn lag(&self) -> usize {
        0
    }

    /// The row that came `back` rows before the last one, in the light of all stamps so far.
    ///
    /// It is `Some` for `back` from 1 to [`lag`](Self::lag), once there is such a row.
    fn revised(&mut self, _back: usize) -> Option<&Estimate> {
        None
    }

    /// The probability that an event of the last row comes after `deadline`, if the estimator has
    /// a distribution for it. For a row to come, see [`Forecast`](crate::Forecast).
    fn probability_after(&self, _event: usize, _deadline: f64) -> Option<f64> {
        None
    }

    /// The state as bytes, for [`restore`](Self::restore). They are the same on every machine, but
    /// another release may refuse them.
    ///
    /// # Errors
    /// None for this crate's estimators.
    fn save(&self) -> Result<Vec<u8>, Error> {
        Err(Error::NoState)
    }

    /// Goes on from a saved state, exactly as the estimator that saved it would have.
    ///
    /// # Errors
    /// A state that is damaged, or that comes from another graph, method or setting, is refused
    /// and leaves the estimator as it was.
    fn restore(&mut self, _state: &[u8]) -> Result<(), Error> {
        Err(Error::NoState)
    }
}

impl<E: Estimator + ?Sized> Estimator for Box<E> {
    fn step(&mut self, stamps: &[Option<f64>]) -> Result<&Estimate, Error> {
        (**self).step(stamps)
    }

    fn lag(&self) -> usize {
        (**self).lag()
    }

    fn revised(&mut self, back: usize) -> Option<&Estimate> {
        (**self).revised(back)
    }

    fn probability_after(&self, event: usize, deadline: f64) -> Option<f64> {
        (**self).probability_after(event, deadline)
    }

    fn save(&self) -> Result<Vec<u8>, Error> {
        (**self).save()
    }

    fn restore(&mut self, state: &[u8]) -> Result<(), Error> {
        (**self).restore(state)
    }
}

/// What is known about one row.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Estimate {
    pub(crate) events: Vec<Option<EventTime>>,
    /// Empty unless the estimator was asked to follow the places.
    pub(crate) places: Vec<Option<PlaceDelay>>,
    pub(crate) relaxation: f64,
}

impl Estimate {
    /// What is known about the delay of the token that this row took from a place, by its number.
    /// `None` if the token has no time, or the estimator does not follow the places.
    pub fn place(&self, place: usize) -> Option<PlaceDelay> {
        self.places.get(place).copied().flatten()
    }

    /// What is known about an event, by its number. `None` is ε: it has no past, and no later
    /// stamp of its row needs it.
    pub fn event(&self, event: usize) -> Option<EventTime> {
        self.events.get(event).copied().flatten()
    }

    /// The time of an event, by its number.
    pub fn time(&self, event: usize) -> Option<f64> {
        self.event(event).map(|known| known.time)
    }

    /// How far the row's stamps had to be moved before an
    /// [`ExpectationFilter`](crate::ExpectationFilter) could meet them all; otherwise 0.
    pub fn relaxation(&self) -> f64 {
        self.relaxation
    }
}

/// What a place did in one row.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct PlaceDelay {
    /// The best estimate of its delay.
    pub delay: f64,
    /// The probability that it was the one that its event waited for. These add up to 1 over the
    /// places into an event.
    pub binding: f64,
}

/// When an event happened.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct EventTime {
    /// The best estimate.
    pub time: f64,
    /// The 5% and 95% points, if the estimator has them.
    pub interval: Option<(f64, f64)>,
    /// Where the time comes from.
    pub status: Status,
    /// For a stamp that the estimator predicted with a variance, how many standard deviations late
    /// it came. It is infinite if the model left no room for any difference.
    pub surprise: Option<f64>,
}

impl EventTime {
    pub(crate) fn observed(time: f64) -> Self {
        Self {
            time,
            interval: Some((time, time)),
            status: Status::Observed,
            surprise: None,
        }
    }

    /// `None` for a time of ε.
    pub(crate) fn estimated(time: f64, interval: Option<(f64, f64)>) -> Option<Self> {
        time.is_finite().then_some(Self {
            time,
            interval,
            status: Status::Estimated,
            surprise: None,
        })
    }
}

/// Where a time comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize),
    serde(rename_all = "lowercase")
)]
#[non_exhaustive]
pub enum Status {
    /// It is the event's stamp.
    Observed,
    /// It was worked out from other stamps.
    Estimated,
    /// Its stamp was impossible and was set aside, so it was worked out from other stamps.
    Outlier,
    /// It has not happened yet.
    Forecast,
}

impl Status {
    /// The status as one lower-case word.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Observed => "observed",
            Self::Estimated => "estimated",
            Self::Outlier => "outlier",
            Self::Forecast => "forecast",
        }
    }
}
