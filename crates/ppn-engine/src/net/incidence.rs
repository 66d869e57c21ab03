//! Incidence matrices.

use nalgebra::{ClosedSubAssign, DMatrix, Scalar};

use super::{Arc, Arcs, Net, Transition};

/// The incidence matrices of a subnet (Chiachío et al., Eq. 2).
///
/// There is a column for each place of the subnet and a row for every transition of the net, so
/// one firing vector serves both subnets. A transition outside the subnet has a row of zeros.
///
/// The matrices are dense, at 8 bytes an entry. [`Transition::symbolic`] and
/// [`Transition::numerical`] give the same weights sparsely, for a net of any size.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Incidence<T: Scalar> {
    /// A⁺, the weights of the arcs from transitions to places.
    pub forward: DMatrix<T>,
    /// A⁻, the weights of the arcs from places to transitions.
    pub backward: DMatrix<T>,
}

impl<T: Scalar + ClosedSubAssign> Incidence<T> {
    /// A = A⁺ − A⁻.
    pub fn matrix(&self) -> DMatrix<T> {
        &self.forward - &self.backward
    }
}

impl Net {
    /// The incidence matrices of the symbolic subnet. Inhibitor, test and reset arcs have no part
    /// in them.
    pub fn symbolic_incidence(&self) -> Incidence<i64> {
        self.incidence(self.symbolic.len(), Transition::symbolic, u64::cast_signed)
    }

    /// The incidence matrices of the numerical subnet.
    pub fn numerical_incidence(&self) -> Incidence<f64> {
        self.incidence(self.numerical.len(), Transition::numerical, |weight| weight)
    }

    fn incidence<W: Copy, T: Scalar + Default>(
        &self,
        places: usize,
        subnet: fn(&Transition) -> &Arcs<W>,
        entry: fn(W) -> T,
    ) -> Incidence<T> {
        let matrix = |side: fn(&Arcs<W>) -> &[Arc<W>]| {
            // A vector of zeros takes memory only where it is written.
            let rows = self.transitions.len();
            let mut matrix = DMatrix::from_vec(rows, places, vec![T::default(); rows * places]);
            for (row, transition) in self.transitions.iter().enumerate() {
                for arc in side(subnet(transition)) {
                    matrix[(row, arc.place)] = entry(arc.weight);
                }
            }
            matrix
        };
        Incidence {
            forward: matrix(|arcs| &arcs.outputs),
            backward: matrix(|arcs| &arcs.inputs),
        }
    }
}
