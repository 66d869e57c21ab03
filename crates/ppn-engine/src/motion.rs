//! Dynamics in the form in which they run.

use std::sync::Arc;

use nalgebra::{DMatrix, DVector};
use particle_density::Distribution;

use crate::Tick;
use crate::dynamics::Rule;
use crate::expression::{Form, Input, Node, Program};

/// [`Dynamics`](crate::Dynamics) with their names resolved. The columns are the variables, the draws and the terms.
#[derive(Clone, Debug)]
pub(crate) struct Motion {
    pub(crate) draws: Vec<Distribution>,
    /// In an order in which they can be worked out, each with its index among the terms.
    pub(crate) terms: Vec<(usize, Compiled)>,
    /// Each with the index of its variable, in the order of those.
    pub(crate) next: Vec<(usize, Rule<Compiled>)>,
    /// Whether it can be applied for part of a step.
    pub(crate) can_split: bool,
    /// Whether it may change with `k` or `t`.
    pub(crate) reads_clock: bool,
}

/// The step x′ = `map` x + `shift` + N(0, `noise`).
#[derive(Clone, Debug)]
pub(crate) struct Affine {
    pub(crate) map: DMatrix<f64>,
    pub(crate) shift: DVector<f64>,
    pub(crate) noise: DMatrix<f64>,
}

/// An expression, to be reasoned about and to be run.
#[derive(Clone, Debug)]
pub(crate) struct Compiled {
    pub(crate) tree: Node,
    pub(crate) program: Arc<Program>,
}

impl Compiled {
    pub(crate) fn new(tree: Node) -> Self {
        let program = Arc::new(Program::new(&tree));
        Self { tree, program }
    }
}

impl Motion {
    pub(crate) const STILL: Self = Self {
        draws: Vec::new(),
        terms: Vec::new(),
        next: Vec::new(),
        can_split: false,
        reads_clock: false,
    };

    pub(crate) fn new(
        draws: Vec<Distribution>,
        terms: Vec<(usize, Compiled)>,
        mut next: Vec<(usize, Rule<Compiled>)>,
    ) -> Self {
        next.sort_by_key(|&(variable, _)| variable);
        let mut motion = Self {
            draws,
            terms,
            next,
            ..Self::STILL
        };
        motion.can_split = motion.reads(&|input| matches!(input, Input::StepLength));
        motion.reads_clock = motion.reads(&|input| matches!(input, Input::Step | Input::Time));
        motion
    }

    /// Whether it may read such an input, as any closure may.
    fn reads(&self, is_wanted: &impl Fn(&Input) -> bool) -> bool {
        let mut terms = self.terms.iter();
        terms.any(|(_, term)| term.tree.reads(is_wanted))
            || self.next.iter().any(|(_, rule)| match rule {
                Rule::Expression(own) => own.tree.reads(is_wanted),
                Rule::Closure(_) => true,
            })
    }

    /// The step of `d` variables at `tick`, if it is affine with normal draws.
    pub(crate) fn affine(&self, d: usize, tick: Tick) -> Option<Affine> {
        let width = d + self.draws.len();
        let form_of = |tree: &Node, terms: &[Option<Form>]| {
            tree.form(&|input| match *input {
                Input::Column(index) if index < width => Some(Form::column(index, width)),
                Input::Column(index) => terms[index - width].clone(),
                _ => Some(Form::Scalar(tick.read(input))),
            })
        };
        let mut terms = vec![None; self.terms.len()];
        for (index, term) in &self.terms {
            terms[*index] = form_of(&term.tree, &terms);
        }
        let form = |(variable, rule): &(usize, Rule<Compiled>)| match rule {
            Rule::Expression(Compiled { tree, .. }) => {
                Some((*variable, form_of(tree, &terms)?.coefficients(width)))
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
                for (j, &g) in gain.iter().enumerate().filter(|(_, g)| **g != 0.0) {
                    noise.column_mut(j).axpy(law.variance() * g, &gain, 1.0);
                }
            } else if gain.iter().any(|&g| g != 0.0) {
                return None;
            }
        }
        let map = map.columns(0, d).into();
        Some(Affine { map, shift, noise })
    }
}
