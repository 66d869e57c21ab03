//! Guards: tests of a marking.

use std::f64::consts::{E, TAU};
use std::fmt;
use std::sync::Arc;

use particle_density::{Density, Particles};
use rand::Rng;

use crate::expression::{Input, Node, Reads, Scope, Statistic, Type, parse};
use crate::names::Names;
use crate::region::probability;
use crate::{ExpressionError, Fault, Marking, Tick};

/// A test of a marking, made from the text of an [expression](crate#expressions) or from a closure.
///
/// ```
/// use ppn_engine::{Guard, Marking};
///
/// let text = Guard::from("tokens(queue) >= 3");
/// let closure = Guard::from(|marking: &Marking| marking.tokens("queue") >= Some(3));
/// assert_eq!((text.text(), closure.text()), (Some("tokens(queue) >= 3"), None));
/// ```
#[derive(Clone)]
pub struct Guard(Source);

type Closure = Arc<dyn Fn(&Marking<'_>) -> bool + Send + Sync>;

#[derive(Clone)]
enum Source {
    Text(String),
    Closure(Closure),
}

impl Guard {
    /// The expression, unless the guard is a closure.
    pub fn text(&self) -> Option<&str> {
        match &self.0 {
            Source::Text(text) => Some(text),
            Source::Closure(_) => None,
        }
    }
}

impl From<String> for Guard {
    fn from(text: String) -> Self {
        Self(Source::Text(text))
    }
}

impl From<&str> for Guard {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl<F: Fn(&Marking<'_>) -> bool + Send + Sync + 'static> From<F> for Guard {
    fn from(closure: F) -> Self {
        Self(Source::Closure(Arc::new(closure)))
    }
}

impl fmt::Debug for Guard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Guard")
            .field(&self.text().unwrap_or("<closure>"))
            .finish()
    }
}

/// A [`Guard`] with its names resolved, from [`Net::condition`](crate::Net::condition), for
/// [`Marking::satisfies`].
#[derive(Clone, Debug)]
pub struct Condition {
    guard: Guard,
    /// A closure has nothing to pass here, so its tree is `true`.
    tree: Node,
    pub(crate) reads: Reads,
    names: Arc<Names>,
}

impl Condition {
    pub(crate) fn new(guard: Guard, names: &Arc<Names>) -> Result<Self, ExpressionError> {
        let scope = Scope {
            columns: None,
            clock: true,
            net: Some(names),
        };
        let tree = parse(guard.text().unwrap_or("true"), Type::Condition, scope)?;
        let mut reads = Reads::of(&tree);
        reads.is_volatile |= guard.text().is_none();
        if names.is_continuous {
            reads.check_continuous()?;
        }
        Ok(Self {
            tree,
            reads,
            guard,
            names: names.clone(),
        })
    }

    pub(crate) fn guard(&self) -> &Guard {
        &self.guard
    }

    /// Whether it holds, if the tokens alone decide that.
    pub(crate) fn by_tokens(&self, tokens: &[u64]) -> Result<Option<bool>, Fault> {
        if self.guard.text().is_none() {
            return Ok(None);
        }
        let mut met_unknown = false;
        let truth = self.tree.value(&mut |input| {
            if let Input::Tokens(place) = input {
                return Ok::<_, Fault>(tokens[*place] as f64);
            }
            met_unknown = true;
            Ok(f64::NAN)
        })?;
        match (truth.is_nan(), met_unknown) {
            (true, true) => Ok(None),
            (true, false) => Err(Fault::Undecided),
            (false, _) => Ok(Some(truth == 1.0)),
        }
    }

    /// Whether it holds in `marking` at `tick`. A closure sees the marking's own tick.
    ///
    /// `figures` gains each one that is read.
    pub(crate) fn holds(
        &self,
        marking: &Marking<'_>,
        tick: Tick,
        mut figures: Option<&mut Vec<(String, f64)>>,
        rng: &mut impl Rng,
    ) -> Result<bool, Fault> {
        if !Arc::ptr_eq(&self.names, &marking.net().names) {
            return Err(Fault::OtherNet);
        }
        if let Source::Closure(closure) = &self.guard.0 {
            return Ok(closure(marking));
        }
        let mut reader = Reader {
            marking,
            tick,
            met_unknown: false,
        };
        let truth = self.tree.value(&mut |input| {
            let value = reader.read(input, rng)?;
            if let Some(figures) = &mut figures {
                figures.push((input.label(marking.net()), value));
            }
            Ok::<_, Fault>(value)
        })?;
        if truth.is_nan() && !reader.met_unknown {
            return Err(Fault::Undecided);
        }
        Ok(truth == 1.0)
    }

    /// The first time after `tick` at which one of its comparisons with `t` can turn, if `marking`
    /// lasts. That is at a deadline, and at the next float, since the comparison may be strict.
    pub(crate) fn next_turn(
        &self,
        marking: &Marking<'_>,
        tick: Tick,
        rng: &mut impl Rng,
    ) -> Result<f64, Fault> {
        let mut reader = Reader {
            marking,
            tick,
            met_unknown: false,
        };
        let mut turn = f64::INFINITY;
        for deadline in &self.reads.deadlines {
            let deadline = deadline.value(&mut |input| reader.read(input, rng))?;
            if deadline >= tick.t {
                turn = turn.min(deadline.max(tick.t.next_up()));
            }
        }
        Ok(turn)
    }
}

/// Reads the inputs of an expression from a marking.
struct Reader<'a> {
    marking: &'a Marking<'a>,
    tick: Tick,
    /// Whether a figure was NaN because its place has none.
    met_unknown: bool,
}

impl Reader<'_> {
    fn read(&mut self, input: &Input, rng: &mut impl Rng) -> Result<f64, Fault> {
        match input {
            Input::Tokens(place) => Ok(self.marking.symbolic()[*place] as f64),
            Input::Statistic(place, statistic) => {
                self.statistic(&self.marking.numerical()[*place], statistic, rng)
            }
            clock => Ok(self.tick.read(clock)),
        }
    }

    fn statistic(
        &mut self,
        density: &Density,
        statistic: &Statistic,
        rng: &mut impl Rng,
    ) -> Result<f64, Fault> {
        if !crate::marking::has_moments(density) {
            self.met_unknown = true;
            return Ok(f64::NAN);
        }
        let particles = self.marking.particles;
        Ok(match *statistic {
            Statistic::Mean(variable) => density.mean()?[variable],
            Statistic::Variance(variable) => density.variance()?[variable],
            Statistic::GaussianEntropy(None) => density.gaussian_entropy()?,
            Statistic::GaussianEntropy(Some(variable)) => {
                0.5 * (TAU * E * density.variance()?[variable]).ln()
            }
            Statistic::Entropy(Some(variable)) if density.dimension() > Some(1) => {
                let column = density.draw(particles, rng)?.columns()[variable].clone();
                Density::from(Particles::new(vec![column])?).entropy(particles, rng)?
            }
            Statistic::Entropy(_) => density.entropy(particles, rng)?,
            Statistic::Probability(ref event, _) => {
                probability(density, event, particles, rng, |input, rng| {
                    self.read(input, rng)
                })?
            }
        })
    }
}
