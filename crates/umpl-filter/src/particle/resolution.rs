//! How far rounding may have moved a stamp.

use super::plan::Link;
use crate::state::{Persist, Tape};
use crate::{Distribution, EventGraph};

/// So many stamps on a grid that the delays do not keep to prove that a log is rounded.
const PROOF: usize = 8;

/// The coarsest power of ten of which every stamp so far is a multiple.
///
/// Two rounded stamps differ from the true gap by less than that, so within it they still meet a
/// constant delay.
#[derive(Clone, Copy, Debug)]
pub(super) struct Resolution {
    grid: f64,
    /// The same for the delays that lead to the stamped events.
    model_grid: f64,
    /// How many stamps came after a delay, up to [`PROOF`].
    witnesses: usize,
    /// A typical deviation of a delay.
    scale: f64,
}

impl Resolution {
    pub(super) fn new(scale: f64) -> Self {
        let coarsest = 10_f64.powf(scale.log10().ceil());
        Self {
            grid: coarsest,
            model_grid: coarsest,
            witnesses: 0,
            scale,
        }
    }

    /// By event, the grid that all delays upstream of it keep to; `None` if there are none.
    pub(super) fn model_grids(
        &self,
        graph: &EventGraph<Distribution>,
        links: &[Vec<Link>],
    ) -> Vec<Option<f64>> {
        let own = |link: &Link| {
            let ranks = (1..16).map(|step| (f64::from(step) * std::f64::consts::E).fract());
            let mut grid = self.grid;
            for rank in ranks {
                if self.is_visible(grid) {
                    grid = self.refine(grid, link.delay.law.quantile(rank));
                }
            }
            grid
        };
        let finest = |links: &Vec<Link>| links.iter().map(own).reduce(f64::min);
        let mut grids: Vec<_> = links.iter().map(finest).collect();
        let mut changed: Vec<_> = (0..grids.len()).collect();
        while let Some(event) = changed.pop() {
            for place in graph.outgoing(event) {
                if grids[event].is_some() && grids[event] < grids[place.to] {
                    grids[place.to] = grids[event];
                    changed.push(place.to);
                }
            }
        }
        grids
    }

    pub(super) fn note(&mut self, stamp: f64, model_grid: Option<f64>) {
        self.grid = self.refine(self.grid, stamp);
        if let Some(model_grid) = model_grid {
            self.model_grid = self.model_grid.min(model_grid);
            self.witnesses = PROOF.min(self.witnesses + 1);
        }
    }

    /// How far a stamp may be from the true time: half the grid if the log is rounded, or else 0.
    pub(super) fn rounding(&self) -> f64 {
        let is_rounded = self.witnesses == PROOF && self.model_grid < self.grid;
        if is_rounded && self.is_visible(0.01 * self.grid) {
            0.5 * self.grid
        } else {
            0.0
        }
    }

    /// It is capped while a few round stamps are all that suggests rounding.
    pub(super) fn tolerance(&self, stamp: f64) -> f64 {
        (0.999 * self.grid)
            .min((0.25 * self.scale).max(2.0 * self.rounding()))
            .max(self.noise(stamp))
    }

    fn refine(&self, mut grid: f64, value: f64) -> f64 {
        while self.is_visible(grid)
            && ((value / grid).round() * grid - value).abs() > self.noise(value)
        {
            grid /= 10.0;
        }
        grid
    }

    fn is_visible(&self, grid: f64) -> bool {
        grid > 1e-9 * self.scale
    }

    /// What floating-point arithmetic alone may have lost.
    fn noise(&self, stamp: f64) -> f64 {
        1e-9 * self.scale + 16.0 * f64::EPSILON * stamp.abs()
    }
}

impl Persist for Resolution {
    fn persist(&mut self, tape: &mut Tape) {
        tape.float(&mut self.grid);
        self.grid = self.grid.min(10.0 * self.scale);
        tape.float(&mut self.model_grid);
        tape.index(&mut self.witnesses, PROOF + 1);
    }
}
