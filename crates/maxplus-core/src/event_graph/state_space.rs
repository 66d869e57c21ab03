//! The matrices of an event graph (Eqs. 4–7).

use crate::error::{check_shapes, order_of};
use crate::{Error, EventGraph, Matrix, Place, Semiring, SparseMatrix};

/// The largest order of a graph's dense matrices: 2 GiB each over `MaxPlus`.
const MAX_ORDER: u64 = 1 << 14;

/// x(k) = A₀ x(k) ⊕ A₁ x(k − 1) ⊕ B u(k) and z(k) = C x(k): Eq. 5, or Eq. 7 over intervals.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ImplicitForm<S> {
    /// The token-free places between states. It is strictly lower triangular.
    pub a0: Matrix<S>,
    /// The places with tokens.
    pub a1: Matrix<S>,
    /// The places from inputs.
    pub b: Matrix<S>,
    /// The places into outputs.
    pub c: Matrix<S>,
    /// For each entry of x(k), an event and a lag: the entry is that event's firing k − lag.
    pub states: Vec<(usize, u32)>,
    /// The event behind each entry of u.
    pub inputs: Vec<usize>,
    /// The event behind each entry of z.
    pub outputs: Vec<usize>,
}

/// x(k) = A x(k − 1) ⊕ B u(k) and z(k) = C x(k) (Eq. 6), over the vectors of an [`ImplicitForm`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ExplicitForm<S> {
    /// A₀* ⊗ A₁.
    pub a: Matrix<S>,
    /// A₀* ⊗ B.
    pub b: Matrix<S>,
    /// The places into outputs.
    pub c: Matrix<S>,
}

impl<S: Semiring> ImplicitForm<S> {
    /// Solves for x(k): by substitution in O(n · (n + places)) where A₀ is sparse, and otherwise
    /// with the Kleene star in O(n³).
    ///
    /// For uncertain delays the result bounds the system, but its entries are no longer
    /// independent (Remark 1).
    ///
    /// # Errors
    /// No weight may overflow. Matrices that were edited must still fit, and A₀ must have a star.
    pub fn explicit(&self) -> Result<ExplicitForm<S>, Error> {
        let (a, b) = if let Some(arcs) = self.forward_arcs() {
            (substituted(&arcs, &self.a1)?, substituted(&arcs, &self.b)?)
        } else {
            let star = self.a0.star()?;
            (star.product(&self.a1)?, star.product(&self.b)?)
        };
        let c = self.c.clone();
        Ok(ExplicitForm { a, b, c })
    }

    /// A₀, if it is strictly lower triangular and too sparse for the vector kernel to be faster.
    fn forward_arcs(&self) -> Option<SparseMatrix<S>> {
        let order = order_of(self.a0.shape()).ok()?;
        let arcs = SparseMatrix::try_from(&self.a0).ok()?;
        let is_forward = arcs.entries().all(|(to, from, _)| from < to);
        (is_forward && arcs.arc_count() <= order * order / 16).then_some(arcs)
    }
}

/// A₀* ⊗ B for a strictly lower triangular A₀, row after row.
fn substituted<S: Semiring>(a0: &SparseMatrix<S>, b: &Matrix<S>) -> Result<Matrix<S>, Error> {
    check_shapes("product", a0.shape(), b.shape(), a0.shape().1 == b.rows)?;
    let (mut x, width) = (b.clone(), b.columns);
    for (to, from, delay) in a0.entries() {
        let (solved, rest) = x.entries.split_at_mut(to * width);
        for (entry, &earlier) in rest[..width].iter_mut().zip(&solved[from * width..]) {
            join(entry, delay.checked_product(earlier)?);
        }
    }
    Ok(x)
}

impl<S: Semiring> EventGraph<S> {
    /// The delays of the places that hold this many tokens, over all events by number. Its blocks
    /// are the Ãₗ, B̃ₗ and C̃ of Eq. 4.
    ///
    /// # Errors
    /// More than 16,384 events are refused.
    pub fn matrix(&self, tokens: u32) -> Result<Matrix<S>, Error> {
        let order = checked_order(self.events.len() as u64)?;
        let mut matrix = Matrix::epsilon(order, order);
        for place in self.places.iter().filter(|place| place.tokens == tokens) {
            join(&mut matrix[(place.to, place.from)], place.delay);
        }
        Ok(matrix)
    }

    /// The graph as a first-order system.
    ///
    /// An output is an event that fills no place and waits only for token-free places from states.
    /// A place with several tokens, or with a token after an input, adds states that remember
    /// earlier firings.
    ///
    /// # Errors
    /// More than 16,384 states, inputs and outputs in all are refused.
    pub fn implicit_form(&self) -> Result<ImplicitForm<S>, Error> {
        let numbers = || 0..self.events.len();
        let inputs: Vec<_> = self.inputs().collect();
        let outputs: Vec<_> = numbers().filter(|&event| self.is_output(event)).collect();
        let state_count: u64 = numbers()
            .map(|event| u64::from(self.state_count(event)))
            .sum();
        checked_order(state_count + (inputs.len() + outputs.len()) as u64)?;

        let mut first_state = vec![0; self.events.len()];
        let mut states = Vec::new();
        for &event in &self.order {
            first_state[event] = states.len();
            states.extend((0..self.state_count(event)).map(|lag| (event, lag)));
        }
        let n = states.len();
        let (mut a0, mut a1) = (Matrix::epsilon(n, n), Matrix::epsilon(n, n));
        let (mut b, mut c) = (
            Matrix::epsilon(n, inputs.len()),
            Matrix::epsilon(outputs.len(), n),
        );
        for (state, &(event, lag)) in states.iter().enumerate() {
            if lag > 0 {
                a1[(state, state - 1)] = S::UNIT;
            } else if let Ok(input) = inputs.binary_search(&event) {
                b[(state, input)] = S::UNIT;
            }
        }
        for place in &self.places {
            let (from, to) = (first_state[place.from], first_state[place.to]);
            let entry = if let Ok(output) = outputs.binary_search(&place.to) {
                &mut c[(output, from)]
            } else if place.tokens > 0 {
                &mut a1[(to, from + place.tokens as usize - 1)]
            } else if let Ok(input) = inputs.binary_search(&place.from) {
                &mut b[(to, input)]
            } else {
                &mut a0[(to, from)]
            };
            join(entry, place.delay);
        }
        Ok(ImplicitForm {
            a0,
            a1,
            b,
            c,
            states,
            inputs,
            outputs,
        })
    }

    fn is_output(&self, event: usize) -> bool {
        let observes = |place: &Place<S>| place.tokens == 0 && !self.events[place.from].is_input;
        !self.events[event].is_input
            && self.outgoing(event).len() == 0
            && self.incoming(event).all(observes)
    }

    fn state_count(&self, event: usize) -> u32 {
        let is_state = !self.events[event].is_input && !self.is_output(event);
        self.outgoing(event)
            .map(|place| place.tokens)
            .fold(u32::from(is_state), u32::max)
    }
}

/// Parallel places share an entry.
fn join<S: Semiring>(entry: &mut S, delay: S) {
    *entry = *entry + delay;
}

fn checked_order(order: u64) -> Result<usize, Error> {
    let fits = usize::try_from(order).ok().filter(|_| order <= MAX_ORDER);
    fits.ok_or(Error::TooLarge {
        found: order,
        limit: MAX_ORDER,
    })
}
