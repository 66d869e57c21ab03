//! How the state variable moves within a place.

use std::fmt;
use std::sync::Arc;

use particle_density::Distribution;

use crate::error::at_most;
use crate::expression::{Input, Scope, Type, parse};
use crate::motion::{Compiled, Motion};
use crate::names::{Declared, Names, Numbered};
use crate::{Error, Fault, Part, Site, Tick};

/// The most draws and terms, together, of one [`Dynamics`].
pub const MAX_TERMS: usize = 5000;

/// A difference equation x′ = h(x, draws, k), as in Chiachío et al., Eq. 28.
///
/// At each step every particle gets its own value of each draw. Every [`next`](Self::next) reads
/// the old values of the variables, and a variable that has none keeps its value.
///
/// An [inspection](crate::Run::inspect) can split a step. Expressions of which none reads `dt` are a
/// rule for a whole step, and are applied only in the part that ends on the clock's tick.
///
/// Expressions that are affine in the variables and in normal draws keep a normal mixture in closed
/// form. Any other dynamics, and all closures, move particles.
///
/// ```
/// use ppn_engine::{Distribution, Dynamics, Point};
///
/// let noise = Distribution::normal(0.0, 0.1)?;
/// let from_text = Dynamics::new().draw("w", noise.clone()).next("x", "x + sqrt(dt) * w");
/// let from_closure = Dynamics::new()
///     .draw("w", noise)
///     .next("x", |p: &Point| p.variables[0] + p.tick.dt.sqrt() * p.draws[0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Dynamics {
    draws: Vec<(String, Distribution)>,
    terms: Vec<(String, String)>,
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

    /// Names an expression, which other terms and every `next` can use. It is worked out once.
    pub fn term(mut self, name: impl Into<String>, expression: impl Into<String>) -> Self {
        self.terms.push((name.into(), expression.into()));
        self
    }

    /// Gives the value of `variable` after a step, as an expression or a closure.
    pub fn next(mut self, variable: impl Into<String>, formula: impl Into<Formula>) -> Self {
        self.next.push((variable.into(), formula.into()));
        self
    }

    pub(crate) fn build(&self, name: &str, names: &Names) -> Result<Motion, Error> {
        let at = |part, fault: Fault| fault.at(Site::Dynamics(name.to_owned(), part));
        let mut declared = Declared::default();
        let mut columns = Vec::new();
        let draws = self.draws.iter().map(|(draw, _)| draw);
        let draws = names
            .variables()
            .iter()
            .chain(draws)
            .map(|draw| (draw, Part::Draw(draw.clone())));
        let terms = self
            .terms
            .iter()
            .map(|(term, _)| (term, Part::Term(term.clone())));
        let (first, count) = (names.variables().len(), self.draws.len() + self.terms.len());
        for (index, (column, part)) in draws.chain(terms).enumerate() {
            let so_far = if index < first + MAX_TERMS { 0 } else { count };
            at_most(MAX_TERMS, "draws and terms", so_far)
                .and_then(|()| declared.add_column(column))
                .map_err(|fault| at(part, fault))?;
            columns.push(column);
        }

        let first_term = columns.len() - self.terms.len();
        let columns: Numbered = columns.into_iter().collect();
        let mut waiting = Vec::new();
        for (index, (term, text)) in self.terms.iter().enumerate() {
            let compiled = compile(text, &columns);
            waiting.push((
                index,
                compiled.map_err(|fault| at(Part::Term(term.clone()), fault))?,
            ));
        }
        let terms = in_order(waiting, first_term)
            .map_err(|index| at(Part::Term(self.terms[index].0.clone()), Fault::Circular))?;

        let (mut moved, mut next) = (Declared::default(), Vec::new());
        for (variable, formula) in &self.next {
            let rule = moved
                .add(variable)
                .and_then(|()| Ok((names.variable(variable)?, formula.compile(&columns)?)));
            next.push(rule.map_err(|fault| at(Part::Next(variable.clone()), fault))?);
        }
        let draws = self.draws.iter().map(|(_, law)| law.clone()).collect();
        Ok(Motion::new(draws, terms, next))
    }
}

/// The terms, each after those that it reads, or the index of one that cannot be placed. Their
/// columns begin at `first`.
fn in_order(
    mut waiting: Vec<(usize, Compiled)>,
    first: usize,
) -> Result<Vec<(usize, Compiled)>, usize> {
    let (mut is_known, mut ordered) = (vec![false; waiting.len()], Vec::new());
    while let Some(&(stuck, _)) = waiting.first() {
        let placed = ordered.len();
        ordered.extend(waiting.extract_if(.., |(index, term)| {
            let is_unknown =
                |input: &Input| matches!(*input, Input::Column(j) if j >= first && !is_known[j - first]);
            let is_ready = !term.tree.reads(&is_unknown);
            is_known[*index] = is_ready;
            is_ready
        }));
        if ordered.len() == placed {
            return Err(stuck);
        }
    }
    Ok(ordered)
}

fn compile(text: &str, columns: &Numbered) -> Result<Compiled, Fault> {
    let scope = Scope {
        columns: Some(columns),
        clock: true,
        net: None,
    };
    Ok(Compiled::new(parse(text, Type::Number, scope)?))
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
    fn compile(&self, columns: &Numbered) -> Result<Rule<Compiled>, Fault> {
        Ok(match &self.0 {
            Rule::Expression(text) => Rule::Expression(compile(text, columns)?),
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
