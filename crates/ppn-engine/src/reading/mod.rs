//! Readings: evidence from outside the net.

mod noise;
mod update;

use particle_density::Distribution;

use crate::expression::{Scope, Type, parse};
use crate::motion::Compiled;
use crate::names::Names;
use crate::{Fault, Transition};

/// What a transition measures: a reading is a function of the variables, plus noise.
#[derive(Clone, Debug)]
pub struct Sensor {
    column: String,
    of: Compiled,
    variables: usize,
    noise: Distribution,
}

impl Sensor {
    pub(crate) fn new(
        column: String,
        of: &str,
        noise: Distribution,
        transition: &Transition,
        names: &Names,
    ) -> Result<Self, Fault> {
        if names.is_continuous {
            return Err(Fault::NeedsSteps {
                feature: "a reading",
            });
        } else if column.trim().is_empty() {
            return Err(Fault::EmptyName);
        } else if transition.numerical().inputs.is_empty() {
            return Err(Fault::Reading {
                cause: "needs a numerical input place to update",
            });
        } else if !transition.is_immediate() {
            return Err(Fault::Reading {
                cause: "fires as it arrives, so it takes no delay",
            });
        }
        let scope = Scope {
            columns: Some(&names.variables),
            clock: true,
            net: None,
        };
        Ok(Self {
            column,
            of: Compiled::new(parse(of, Type::Number, scope)?),
            variables: names.variables().len(),
            noise: noise::smoothed(noise)?,
        })
    }

    /// The name of its readings.
    pub fn column(&self) -> &str {
        &self.column
    }
}

/// A reading that deserves a second look. It was applied like any other.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Surprise {
    /// The index in [`Net::transitions`](crate::Net::transitions) of the transition that read it.
    pub transition: usize,
    /// When it was taken.
    pub time: f64,
    /// The reading.
    pub value: f64,
    /// What was expected of it.
    pub expected: f64,
    /// The standard deviation of that, noise included.
    pub sd: f64,
    /// Whether it is over six standard deviations out, and as unlikely as that is for a normal.
    pub is_wild: bool,
    /// Whether the particles could tell nothing there, and so were shifted by a linear update.
    pub is_approximated: bool,
}
