use maxplus_core::{Error, Matrix, MaxPlus};

use super::{IntervalMatrix, MaxPlusInterval, scalar};
use crate::rounding::Round::{self, Down, Up};

/// Bounds on the cycle time, the greatest mean of a circuit, over every choice of entries.
///
/// The cycle time rises with each entry, so they are the greatest eigenvalues of the lower and of
/// the upper bounds, rounded outward. A bound is ε with no circuit, and ⊤ with ⊤ on one. The cost
/// is that of [`Matrix::spectrum`], twice.
///
/// ```
/// use interval_contractor::{IntervalMatrix, MaxPlusInterval, cycle_time};
///
/// let range = MaxPlusInterval::new;
/// let a = IntervalMatrix::from_rows([
///     [range(3.0, 3.0)?, range(5.0, 7.0)?],
///     [range(1.0, 2.0)?, range(2.0, 4.0)?],
/// ])?;
/// assert_eq!(cycle_time(&a)?, range(3.0, 4.5)?);
/// # Ok::<(), interval_contractor::Error>(())
/// ```
///
/// # Errors
/// The matrix must be square.
pub fn cycle_time(matrix: &IntervalMatrix) -> Result<MaxPlusInterval, Error> {
    Ok(MaxPlusInterval {
        lower: eigenvalue(Down, matrix.map(MaxPlusInterval::lower))?,
        upper: eigenvalue(Up, matrix.map(MaxPlusInterval::upper))?,
    })
}

fn eigenvalue(round: Round, mut matrix: Matrix) -> Result<MaxPlus, Error> {
    if matrix.entries().contains(&MaxPlus::TOP) {
        // With ⊤ as 1 and the other arcs as 0, the circuits through ⊤ are the positive ones.
        let marked = matrix.map(|arc| match arc {
            _ if arc.is_finite() => MaxPlus::UNIT,
            _ => arc.min(scalar(1.0)),
        });
        if marked.spectrum()?.eigenvalue() > MaxPlus::UNIT {
            return Ok(MaxPlus::TOP);
        }
        matrix = matrix.map(|arc| {
            if arc.is_finite() {
                arc
            } else {
                MaxPlus::EPSILON
            }
        });
    }
    let spectrum = matrix.spectrum()?;
    let nearest = spectrum.eigenvalue();
    if nearest == MaxPlus::EPSILON {
        return Ok(nearest);
    }
    // The nearest float is the bound itself where the critical circuit proves it to be one.
    let is_bound = spectrum
        .critical_circuit()
        .ok()
        .flatten()
        .is_some_and(|circuit| {
            let nodes = circuit.nodes();
            let arcs = nodes.iter().zip(nodes.iter().cycle().skip(1));
            let weight = arcs.fold(0.0, |sum, (&from, &to)| {
                round.add(sum, matrix[(to, from)].get())
            });
            round.div(weight, nodes.len() as f64) == nearest.get()
        });
    Ok(if is_bound {
        nearest
    } else {
        scalar(round.step(nearest.get()))
    })
}
