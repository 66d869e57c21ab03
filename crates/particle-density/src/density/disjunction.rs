//! The disjunction of states of information.

use rand::Rng;

use super::reduction::reduce;
use crate::{
    Density, Error,
    limits::{MAX_PARTS, at_most, check_count},
};

impl Density {
    /// Σ aᵢ fᵢ / Σ aᵢ: what is known if any one may be right (Chiachío et al., Eq. 9, with the arc
    /// weights aᵢ of Eq. 15).
    ///
    /// Terms that are empty or weigh nothing drop out, and if none is left the result is empty. A
    /// bounded region counts as the uniform density over it.
    ///
    /// The result is one exact mixture, in which equal components are merged, until it grows too
    /// large. Past 64 Gaussians the closest are merged, keeping the mean and covariance. Past 16
    /// other components the lightest are pooled into `particles` draws.
    ///
    /// # Errors
    /// [`Error::Improper`] if a homogeneous state or an unbounded region is mixed with anything but
    /// itself, as it has no mass to weigh. [`Error::NoPoint`] if a region seems to have none. Also
    /// if a weight is negative or not finite, the dimensions differ, there are more than
    /// [`MAX_PARTS`] terms, or `particles` is 0 or too large.
    pub fn disjunction<'a>(
        terms: impl IntoIterator<Item = (f64, &'a Self)>,
        particles: usize,
        rng: &mut impl Rng,
    ) -> Result<Self, Error> {
        let mut terms = at_most("disjunction", (MAX_PARTS, "terms"), terms)?;
        if let Some((weight, _)) = terms
            .iter()
            .find(|term| !(0.0..f64::INFINITY).contains(&term.0))
        {
            return Err(Error::invalid(
                "disjunction",
                format!("a weight ({weight}) is negative or not finite"),
            ));
        }
        terms.retain(|(weight, density)| *weight > 0.0 && !density.is_empty());
        let Some(&(_, first)) = terms.first() else {
            return Ok(Self::empty());
        };
        check_count(particles, first.dimension().unwrap_or(1))?;
        if terms.iter().all(|&(_, density)| density == first) {
            return Ok(first.clone());
        }
        // Relative to the heaviest, the weights cannot overflow their sum.
        let heaviest = terms.iter().map(|term| term.0).fold(0.0, f64::max);
        let mut components = Vec::new();
        for (weight, density) in terms {
            first.common_dimension(density)?;
            let mixture = density.proper(particles, rng)?;
            let share = weight / heaviest;
            components.extend(mixture.0.iter().map(|(w, f)| (share * w, f.clone())));
        }
        reduce(components, particles, rng).map(Self::from_mixture)
    }
}
