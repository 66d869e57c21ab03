//! Entropy and information content, in nats.

mod divergence;

use rand::Rng;
use statrs::consts::LN_SQRT_2PIE;

use crate::{
    Density, Distribution, Error, Particles, Region,
    density::{component::Component, pieces::check_sampled},
    kernels,
    limits::check_count,
};

impl Density {
    /// ½ ln det(2πe Σ): the entropy of a Gaussian with this covariance, which no density with that
    /// covariance exceeds (Chiachío et al., footnote 2). It is −∞ if Σ is singular.
    ///
    /// # Errors
    /// As [`covariance`](Self::covariance).
    pub fn gaussian_entropy(&self) -> Result<f64, Error> {
        Ok(self
            .covariance()?
            .cholesky()
            .map_or(f64::NEG_INFINITY, |root| {
                root.l_dirty()
                    .diagonal()
                    .iter()
                    .map(|sd| sd.ln() + LN_SQRT_2PIE)
                    .sum()
            }))
    }

    /// The differential entropy −∫ f ln f. It is −∞ if any of the mass is a point mass.
    ///
    /// One parametric density has a closed form, and a mixture of them over one variable is
    /// integrated numerically. Otherwise it is the mean of −[`ln_pdf`](Self::ln_pdf) over each
    /// component's own particles, or over `particles` draws from it.
    ///
    /// For bare particles that errs upwards, by as much as their estimate misses: in ten variables
    /// about 0.1 nats or less if each depends linearly on the last, and 1 to 2 if they lie on a bend.
    ///
    /// # Errors
    /// If the state is empty or improper, a particle is not finite, or `particles` is out of range.
    pub fn entropy(&self, particles: usize, rng: &mut impl Rng) -> Result<f64, Error> {
        let mixture = self.proper(particles, rng)?;
        check_count(particles, mixture.dimension())?;
        match &mixture.0[..] {
            [(_, Component::Gaussian(gaussian))] => return Ok(gaussian.entropy()),
            [(_, Component::Independent(marginals))] => {
                return Ok(marginals.iter().map(Distribution::entropy).sum());
            }
            _ => {}
        }
        let scalar = |(weight, f): &(f64, Component)| {
            Some((
                *weight,
                f.marginals().filter(|laws| laws.len() == 1)?.pop()?,
            ))
        };
        if let Some(parts) = mixture.0.iter().map(scalar).collect::<Option<Vec<_>>>() {
            return Ok(Distribution::mixture(parts)?.entropy());
        }
        for (_, f) in &mixture.0 {
            let has_atom = f
                .marginals()
                .is_some_and(|laws| !laws.iter().all(Distribution::has_density));
            if has_atom || f.formula()?.bounds().flat_variables() > 0 {
                return Ok(f64::NEG_INFINITY);
            }
        }
        let (pieces, mut entropy) = (mixture.in_pieces(particles, rng)?, 0.0);
        check_sampled(pieces.0.iter())?;
        for (weight, component) in &pieces.0 {
            let nodes = nodes(component, particles, rng)?;
            let mut ln_density = mixture.ln_density(nodes.columns())?;
            // Only a node without weight, or one rounded onto an end of the support, is not finite.
            ln_density
                .iter_mut()
                .filter(|value| !value.is_finite())
                .for_each(|value| *value = 0.0);
            entropy -= weight * kernels::weighted_sum(nodes.weights(), &ln_density, 0.0);
        }
        Ok(entropy)
    }

    /// Shannon's information content ∫ f ln(f/μ), with μ = 1/volume on a bounded `domain`
    /// (Chiachío et al., Eq. 30). It is 0 for the homogeneous state and positive for any other.
    ///
    /// The state is first conditioned on the domain. Costs that and an [`entropy`](Self::entropy).
    ///
    /// # Errors
    /// [`Error::Improper`] if the domain is unbounded, [`Error::Empty`] if the state has no mass in
    /// it, and otherwise as [`conjunction`](Self::conjunction).
    pub fn information_content(
        &self,
        domain: &Region,
        particles: usize,
        rng: &mut impl Rng,
    ) -> Result<f64, Error> {
        if !domain.is_bounded() {
            return Err(Error::Improper);
        }
        if domain.bounds.flat_variables() > 0 {
            return Err(Error::invalid(
                "information content",
                "the domain has no volume",
            ));
        }
        let entropy = self
            .condition(domain, particles, rng)?
            .entropy(particles, rng)?;
        // Sampling error must not make a divergence negative.
        Ok((domain.ln_volume(particles, rng)? - entropy).max(0.0))
    }
}

/// Points and weights with which to integrate against `f`.
pub(crate) fn nodes(f: &Component, count: usize, rng: &mut impl Rng) -> Result<Particles, Error> {
    match (f, f.marginals().as_deref()) {
        (Component::Sample(sample), _) => Ok(sample.particles.clone()),
        (_, Some([Distribution::Constant(_)])) => Ok(f.draw(1, rng)),
        (_, Some([law])) => quadrature_nodes(law),
        _ => Ok(f.draw(count, rng)),
    }
}

/// The trapezoidal rule in the normal score z = Φ⁻¹(F(x)), which follows any scale and any tail.
fn quadrature_nodes(law: &Distribution) -> Result<Particles, Error> {
    let standard = Distribution::normal(0.0, 1.0)?;
    let scores = (-400..=400).map(|i| f64::from(i) / 50.0);
    let (values, weights): (_, Vec<_>) = scores
        .map(|z| (law.quantile(standard.cdf(z)), standard.pdf(z)))
        .unzip();
    Particles::weighted(vec![values], &weights)
}
