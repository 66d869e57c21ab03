//! Noise laws, made fit to weigh particles with.

use particle_density::{Distribution, Error};

/// The normals that stand for a law with atoms.
const KERNELS: u8 = 32;

/// `law`, or a kernel estimate of it if it has several atoms, which no particle would ever match.
pub(super) fn smoothed(law: Distribution) -> Result<Distribution, Error> {
    if law.has_density() || matches!(law, Distribution::Constant(_)) {
        return Ok(law);
    }
    let count = f64::from(KERNELS);
    let atoms: Vec<_> = (0..KERNELS)
        .map(|i| law.quantile((f64::from(i) + 0.5) / count))
        .collect();
    let atoms_law = Distribution::empirical(&atoms)?;
    // Silverman's bandwidth, with the atoms drawn in so that the mean and variance are kept.
    let (centre, sd) = (centre(&law), spread(&law));
    let inner = atoms_law.variance().sqrt();
    if inner == 0.0 {
        return Distribution::normal(centre, sd);
    }
    let width = count.powf(-0.2);
    let stretch = (1.0 - width * width).sqrt() * sd / inner;
    let kernel = |atom: &f64| {
        let mean = centre + stretch * (atom - atoms_law.mean());
        Ok((1.0, Distribution::normal(mean, width * sd)?))
    };
    Distribution::mixture(
        atoms
            .iter()
            .map(kernel)
            .collect::<Result<Vec<_>, Error>>()?,
    )
}

/// The mean, or the median if there is none.
pub(super) fn centre(law: &Distribution) -> f64 {
    if law.has_mean() {
        law.mean()
    } else {
        law.quantile(0.5)
    }
}

/// The standard deviation, or if that is infinite the one of a normal with the same quartiles.
pub(super) fn spread(law: &Distribution) -> f64 {
    match law.variance() {
        f64::INFINITY => (law.quantile(0.75) - law.quantile(0.25)) / 1.349,
        variance => variance.sqrt(),
    }
}
