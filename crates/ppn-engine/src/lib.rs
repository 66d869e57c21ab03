//! Plausible Petri nets: tokens and densities in one net.
//!
//! A part wears at an uncertain rate, and is withdrawn once it is 5% likely to be past its limit:
//!
//! ```
//! use ppn_engine::{Distribution, Dynamics, Net, Run, Transition};
//!
//! let wearing = Dynamics::new()
//!     .draw("loss", Distribution::normal(1.0, 0.3)?)
//!     .next("wear", "wear + loss");
//! let withdraw = Transition::builder("withdraw")
//!     .input("in service", 1)
//!     .guard("probability(health, wear >= 10) > 0.05");
//! let net = Net::builder()
//!     .variables(["wear"])
//!     .dynamics("wearing", wearing)
//!     .symbolic_place("in service", 1)
//!     .dynamic_place("health", Distribution::normal(0.0, 0.1)?, "wearing")
//!     .transition(withdraw)
//!     .build()?;
//!
//! let rng = &mut ppn_engine::rng(1);
//! let mut run = Run::new(&net, 10_000, rng)?;
//! while run.firing(rng)?.is_empty() {
//!     run.step(rng)?;
//! }
//! assert_eq!(run.marking().tick().k, 9);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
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
//! goes in quotes, as in `tokens('in service')`. An expression is at most 256 operations deep.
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
mod names;
mod net;
mod reading;
mod region;
mod run;
mod site;
mod state_space;
mod study;

pub use clock::Tick;
pub use dynamics::{Dynamics, Formula, Point};
pub use error::{Error, Fault};
pub use event_graph::NotEventGraph;
pub use expression::ExpressionError;
pub use guard::{Condition, Guard};
pub use life::{Life, RemainingLife};
pub use marking::Marking;
pub use maxplus_core::EventGraph;
pub use names::UnknownName;
pub use net::{
    Arc, Arcs, Incidence, Kind, Memory, Net, NetBuilder, Place, PlaceId, Servers, Transition,
    TransitionBuilder,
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
