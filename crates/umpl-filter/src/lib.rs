#![doc = include_str!("../README.md")]
//!
//! ## Where to look
//!
//! | To get | Use |
//! |---|---|
//! | Fast estimates with 90% intervals; start here | [`MomentFilter`] |
//! | Whole posteriors and the likelihood | [`ParticleFilter`] |
//! | Bounds that are sure to hold | [`Enclosure`] |
//! | Rows to come, and the risk of missing a deadline | [`Forecast`] |
//! | Where time was lost, and single incidents | [`Diagnosis`] |
//! | A model from a log, and its errors on later rows | [`Fit`], [`Backtest`] |
//! | Rows of several kinds, and correlated delays | [`with_classes`] |
//! | Made-up logs, and the long-run pace | [`Simulator`], [`ExpectedCycleTime`] |
//!
//! The first three are each an [`Estimator`]: online from `new`, and revised by later rows from
//! `smoother`. So is [`ExpectationFilter`], always online, which holds the three filters of
//! Espindola-Winck, Hardouin, Lhommeau and Santos-Mendes, *Stochastic filtering scheme of implicit
//! forms of Uncertain Max-plus linear systems*, whose equation and algorithm numbers these pages
//! cite.

mod backtest;
mod classes;
mod cycle_time;
mod diagnosis;
mod enclosure;
mod error;
mod estimator;
mod expectation;
mod fit;
mod forecast;
mod history;
mod limits;
mod moment;
mod moments;
mod pace;
mod particle;
mod simulator;
mod state;
mod unseen;

pub use backtest::{Backtest, Score};
pub use classes::{MAX_CLASSES, with_classes};
pub use cycle_time::ExpectedCycleTime;
pub use diagnosis::{Diagnosis, Incident, Loss, Stamp};
pub use enclosure::Enclosure;
pub use error::{DelayFault, Error};
pub use estimator::{Estimate, Estimator, EventTime, PlaceDelay, Status};
pub use expectation::{ExpectationFilter, MomentBound, Offset, RandomMax, tune_factors};
pub use fit::{Fit, LeftOut, PlaceFit};
pub use forecast::Forecast;
pub use maxplus_core::{Class, ClassDelay, Event, EventGraph, EventGraphBuilder, HoldUp, Place};
pub use moment::MomentFilter;
pub use particle::ParticleFilter;
pub use particle_density::{Distribution, Particles, rng};
pub use simulator::Simulator;

#[doc(no_inline)]
pub use {interval_contractor, maxplus_core, particle_density, rand};
