//! How the state variable moves within a place.

use std::fmt;
use std::sync::Arc;

use nalgebra::{DMatrix, DVector};
use particle_density::{Density, Distribution};

use crate::expression::{Node, Program, Scope, Type, parse};
use crate::names::{Declared, Names};
use crate::{Error, Fault, Part, Site, Tick};

/// A difference equation x′ = h(x, draws, k), as in Chiachío et al., Eq. 28.
///
/// At each step every particle gets its own value of each draw. Every [`next`](Self::next) reads
/// the old values of the variables, and a variable that has none keeps its value.
///
/// Expressions that are affine in the variables and in normal draws keep a normal mixture in closed
/// form. Any other dynamics, and all closures, move particles.
///
/// ```
/// use particle_density::Distribution;
/// use ppn_engine::{Dynamics, Point};
///
/// let noise = Distribution::normal(0.0, 0.1)?;
/// let from_text = Dynamics::new().draw("w", noise.clone()).next("x", "x + sqrt(dt) * w");
/// let from_closure = Dynamics::new()
///     .draw("w", noise)
///     .next("x", |p: &Point| p.variables[0] + p.tick.dt.sqrt() * p.draws[0]);
/// # Ok::<(), particle_density::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Dynamics {
    draws: Vec<(String, Distribution)>,
    next: Vec<(String, Formula)>,
}

impl Dynamics {
    /// Dynamics under which nothing moves.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a random number, drawn afresh for each particle at each step.
    pub fn draw(mut self, name: impl Into<String>, distribution: Distribution) -> Self {
        self.draws.push((name.into(), distribution));
        self
    }

    /// Gives the value of `variable` after a step, as an expression or a closure.
    pub fn next(mut self, variable: impl Into<String>, formula: impl Into<Formula>) -> Self {
        self.next.push((variable.into(), formula.into()));
        self
    }

    pub(crate) fn build(&self, name: &str, names: &Names) -> Result<Motion, Error> {
        let at = |part, fault: Fault| fault.at(Site::Dynamics(name.to_owned(), part));
        let draws = self.draws.iter().map(|(draw, _)| draw);
        let columns: Vec<_> = names.variables().iter().chain(draws).cloned().collect();
        let [mut declared, mut moved] = <[Declared; 2]>::default();
        for column in &columns {
            declared
                .add_column(column)
                .map_err(|fault| at(Part::Draw(column.clone()), fault))?;
        }
        let mut next = Vec::new();
        for (variable, formula) in &self.next {
            let rule = moved
                .add(variable)
                .and_then(|()| Ok((names.variable(variable)?, formula.compile(&columns)?)));
            next.push(rule.map_err(|fault| at(Part::Next(variable.clone()), fault))?);
        }
        let draws = self.draws.iter().map(|(_, law)| law.clone()).collect();
        Ok(Motion { draws, next })
    }
}

/// One particle, as a closure in [`Dynamics::next`] sees it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Point<'a> {
    /// The old value of each of the net's variables.
    pub variables: &'a [f64],
    /// The value of each draw, in the order in which they were added.
    pub draws: &'a [f64],
    /// The step.
    pub tick: Tick,
}

/// A function of one particle, made from the text of an [expression](crate#expressions) or from a
/// closure over a [`Point`]. An expression is the faster, since it runs on vectors.
#[derive(Clone, Debug)]
pub struct Formula(Rule<String>);

impl Formula {
    fn compile(&self, columns: &[String]) -> Result<Rule<Compiled>, Fault> {
        let scope = Scope {
            columns,
            clock: true,
            net: None,
        };
        Ok(match &self.0 {
            Rule::Expression(text) => {
                let tree = parse(text, Type::Number, scope)?;
                let program = Program::new(&tree);
                Rule::Expression(Compiled { tree, program })
            }
            Rule::Closure(closure) => Rule::Closure(closure.clone()),
        })
    }
}

impl From<String> for Formula {
    fn from(text: String) -> Self {
        Self(Rule::Expression(text))
    }
}

impl From<&str> for Formula {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl<F: Fn(&Point<'_>) -> f64 + Send + Sync + 'static> From<F> for Formula {
    fn from(closure: F) -> Self {
        Self(Rule::Closure(Arc::new(closure)))
    }
}

/// An expression in the form `T`, or a closure.
#[derive(Clone)]
pub(crate) enum Rule<T> {
    Expression(T),
    Closure(Arc<dyn Fn(&Point<'_>) -> f64 + Send + Sync>),
}

impl<T: fmt::Debug> fmt::Debug for Rule<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Expression(expression) => expression.fmt(f),
            Self::Closure(_) => f.write_str("<closure>"),
        }
    }
}

/// [`Dynamics`] with their names resolved. The columns are the variables and then the draws.
#[derive(Clone, Debug)]
pub(crate) struct Motion {
    pub(crate) draws: Vec<Distribution>,
    /// Each with the index of its variable.
    pub(crate) next: Vec<(usize, Rule<Compiled>)>,
}

/// An expression, to be reasoned about and to be run.
#[derive(Clone, Debug)]
pub(crate) struct Compiled {
    tree: Node,
    pub(crate) program: Program,
}

impl Motion {
    /// `density` after the step at `tick`, if that has a closed form.
    pub(crate) fn in_closed_form(&self, density: &Density, tick: Tick) -> Option<Density> {
        let d = density.dimension()?;
        let width = d + self.draws.len();
        let form = |(variable, rule): &(usize, Rule<Compiled>)| match rule {
            Rule::Expression(Compiled { tree, .. }) => {
                Some((*variable, tree.affine(width, &|input| tick.read(input))?))
            }
            Rule::Closure(_) => None,
        };
        let forms: Vec<_> = self.next.iter().map(form).collect::<Option<_>>()?;
        let mut map = DMatrix::identity(d, width + 1);
        for (variable, form) in forms {
            map.set_row(variable, &form.transpose());
        }
        let mut shift: DVector<f64> = map.column(width).into();
        let mut noise = DMatrix::zeros(d, d);
        for (law, gain) in self.draws.iter().zip(map.column_iter().skip(d)) {
            if matches!(law, Distribution::Normal(_) | Distribution::Constant(_)) {
                shift += law.mean() * gain;
                noise += law.variance() * gain * gain.transpose();
            } else if gain.iter().any(|&g| g != 0.0) {
                return None;
            }
        }
        density.affine_image(&map.columns(0, d).into(), &shift, &noise)
    }
}
