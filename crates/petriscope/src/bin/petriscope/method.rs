//! The choice of an estimator.

use anyhow::{Result, ensure};
use umpl_filter::{
    Distribution, Enclosure, Estimator, EventGraph, ExpectationFilter, MomentBound, MomentFilter,
    ParticleFilter,
};

use crate::flags::{Online, Particles, Seed};

#[derive(clap::Args)]
pub(crate) struct Choice {
    /// The estimator
    #[arg(long, value_name = "M", default_value = "moment")]
    method: Method,
    #[command(flatten)]
    rows: Online,
    #[command(flatten)]
    particles: Particles,
    #[command(flatten)]
    seed: Seed,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Method {
    /// Means and covariances: fast and nearly optimal
    Moment,
    /// Particles: slower, and true to the shape of every delay
    Particle,
    /// Intervals that are sure to hold the true times, for bounded delays
    Enclosure,
    /// The paper's filter of implicit forms (F1)
    Expectation,
    /// The paper's filter of explicit forms (F2)
    ExpectationExplicit,
    /// The paper's filter with a moment bound (F3)
    ExpectationBound,
}

impl Choice {
    /// Refuses an option that needs a distribution for each time, unless the method has one.
    pub(crate) fn check_probabilistic(&self, option: &str) -> Result<()> {
        ensure!(
            matches!(self.method, Method::Moment | Method::Particle),
            "{option} needs --method moment or particle"
        );
        Ok(())
    }

    /// What `lower` and `upper` are.
    pub(crate) fn interval_name(&self) -> &'static str {
        match self.method {
            Method::Enclosure => "guaranteed bounds",
            _ => "90% interval",
        }
    }

    pub(crate) fn build(
        &self,
        graph: &EventGraph<Distribution>,
        places: bool,
    ) -> Result<Box<dyn Estimator>, umpl_filter::Error> {
        if !graph.classes().is_empty() && !matches!(self.method, Method::Moment) {
            crate::note(
                "this method uses only each place's law over all rows; --method moment also \
                 follows the classes and the correlations",
            );
        }
        Ok(match self.method {
            Method::Moment => {
                let build = if self.rows.online {
                    MomentFilter::new
                } else {
                    MomentFilter::smoother
                };
                let filter = build(graph)?;
                Box::new(if places {
                    filter.with_places()?
                } else {
                    filter
                })
            }
            Method::Particle => {
                let build = if self.rows.online {
                    ParticleFilter::new
                } else {
                    ParticleFilter::smoother
                };
                let filter = build(graph, self.particles.count, &mut self.seed.rng())?;
                Box::new(if places {
                    filter.with_places()?
                } else {
                    filter
                })
            }
            Method::Enclosure if self.rows.online => Box::new(Enclosure::new(graph)?),
            Method::Enclosure => Box::new(Enclosure::smoother(graph)?),
            Method::Expectation => Box::new(ExpectationFilter::new(graph)?),
            Method::ExpectationExplicit => Box::new(ExpectationFilter::explicit(
                graph,
                &vec![1.0; graph.events().len()],
            )?),
            Method::ExpectationBound => Box::new(ExpectationFilter::with_bound(
                graph,
                MomentBound::default(),
            )?),
        })
    }
}
