#![doc = include_str!("../README.md")]
//!
//! # A tour
//!
//! A [`Net`] has symbolic places, which hold tokens, and numerical places, which hold a
//! [`Density`] over the net's variables. A [`Transition`] moves tokens,
//! and conjoins its own density with those of its inputs. [`Run`] says what a step does, and
//! [`Marking`] is the state that it reaches. Time passes in steps, or from firing to firing on the
//! [continuous](NetBuilder::continuous) clock. A [`Study`] sums up many runs, on all cores with the
//! `rayon` feature.
//!
//! A transition with a [reading](TransitionBuilder::reading) fires when [`Run::inspect`] brings one,
//! and leaves the Bayesian update in its input place. [`Life`] forecasts the time until a limit.
//! A [`Search`] finds the markings that the tokens can reach, and [`Net::event_graph`] turns a net
//! with no choice in it into an [`EventGraph`].
//!
//! Equations are cited from Chiachío, Chiachío, Prescott and Andrews, *A new paradigm for uncertain
//! knowledge representation by Plausible Petri nets*, Information Sciences 453 (2018).
//!
//! # Expressions
//!
//! A [`Guard`] and a [`Formula`] of dynamics are each made from an expression or a closure. So is a
//! region: by [`region`], or by [`Region::such_that`](particle_density::Region::such_that).
//!
//! | Where | What an expression can name |
//! |---|---|
//! | Dynamics | The variables, draws and terms; the step's number `k`, time `t` and length `dt` |
//! | Regions | The variables |
//! | Guards | `k`, `t`, `dt`, `tokens(p)`, `mean(p)`, `variance(p)`, `gaussian_entropy(p)`, `entropy(p)`, `probability(p, condition)` |
//! | All | `pi`, `true`, `false`, `if(condition, a, b)`, `min`, `max`, `abs`, `sign`, `floor`, `ceil`, `round`, `mod`, `sqrt`, `pow`, `exp`, `ln` or `log`, `log2`, `log10`, `sin`, `cos`, `tan`, `asin`, `acos`, `atan`, `atan2`, `sinh`, `cosh`, `tanh` |
//!
//! From the loosest to the tightest, the operators are `or`; `and`; `not`; `<` `<=` `>` `>=` `==`
//! `!=`; `+` `-`; `*` `/`; a leading `-`; and `^`. So `-x^2` is −(x²). A name that is no identifier
//! goes in quotes, as in `tokens('in service')`. An expression is at most 256 operations deep,
//! but a sum, or a run of `and`, `or`, `min` or `max`, can have any number of terms.
//!
//! With several variables, write `mean(p, x)` and `variance(p, x)`. The entropies are joint unless
//! they are given a variable too.
//!
//! A figure of a place that is empty, or homogeneous with no domain, is unknown. So is a comparison
//! with it, and `not` of that, and a guard that is unknown does not hold. But `unknown or true` is
//! true and `unknown and false` is false. NaN from arithmetic spreads in the same way, and is an
//! error if it reaches the result of a guard that read nothing unknown.

mod clock;
mod dynamics;
mod error;
mod event_graph;
mod expression;
mod guard;
mod information;
mod life;
mod lists;
mod marking;
mod motion;
mod names;
mod net;
mod reading;
mod region;
mod run;
mod site;
mod state_space;
mod study;

pub use clock::Tick;
pub use dynamics::{Dynamics, Formula, MAX_TERMS, Point};
pub use error::{Error, Fault};
pub use event_graph::NotEventGraph;
pub use expression::ExpressionError;
pub use guard::{Condition, Guard};
pub use life::{Life, RemainingLife};
pub use marking::Marking;
pub use maxplus_core::EventGraph;
pub use names::UnknownName;
pub use net::{
    Arc, Arcs, Incidence, Kind, MAX_VARIABLES, Memory, Net, NetBuilder, Place, PlaceId, Servers,
    Transition, TransitionBuilder,
};
pub use particle_density::{Density, Distribution, Particles, Region, rng};
pub use reading::{Sensor, Surprise};
pub use region::region;
pub use run::{Reason, Run, Step};
pub use site::{Part, Site};
pub use state_space::{Caveat, Deadlock, Reach, Search, StateSpace};
pub use study::{Ending, Mean, Study, Summary};

#[doc(no_inline)]
pub use {maxplus_core, nalgebra, particle_density, rand, rand_pcg};
