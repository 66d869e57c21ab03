//! The multivariate normal density, and sums of them.

use std::{f64::consts::SQRT_2, sync::OnceLock};

use nalgebra::{DMatrix, DVector};
use rand::Rng;
use statrs::{consts::LN_SQRT_2PI, function::erf::erfc_inv};

use crate::{
    Error, Particles,
    kernels::{self, Bell},
    particles::with_room,
    resampling::systematic_offspring,
};

/// The fractional parts of the golden ratio, √2, √3 and √7, in units of 2⁻⁶⁴.
const STRIDES: [u64; 4] = [
    0x9E37_79B9_7F4A_7C15,
    0x6A09_E667_F3BC_C908,
    0xBB67_AE85_84CA_A73B,
    0xA54F_F53A_5F1D_36F1,
];

/// N(mean, Σ) with Σ positive definite.
#[derive(Clone, Debug)]
pub(crate) struct Gaussian {
    pub(crate) mean: DVector<f64>,
    pub(crate) covariance: DMatrix<f64>,
    /// The lower triangular L with L Lᵀ = Σ.
    pub(crate) root: DMatrix<f64>,
    /// L⁻¹.
    whitener: OnceLock<DMatrix<f64>>,
    /// Σ⁻¹.
    precision: OnceLock<DMatrix<f64>>,
    /// The log-density at the mean.
    ln_peak: f64,
}

impl PartialEq for Gaussian {
    fn eq(&self, other: &Self) -> bool {
        self.mean == other.mean && self.covariance == other.covariance
    }
}

impl Gaussian {
    /// Reads the lower triangle of `covariance`.
    pub(crate) fn new(mean: DVector<f64>, mut covariance: DMatrix<f64>) -> Result<Self, Error> {
        if !mean.iter().chain(&covariance).all(|x| x.is_finite()) {
            return Err(Error::invalid(
                "normal",
                "the mean or the covariance is not finite",
            ));
        }
        covariance.fill_upper_triangle_with_lower_triangle();
        let singular = || Error::invalid("normal", "the covariance is not positive definite");
        let root = covariance.clone().cholesky().ok_or_else(singular)?.unpack();
        Ok(Self::with_root(mean, covariance, root))
    }

    /// For independent variables, whose variances are finite and above 0.
    pub(crate) fn independent(mean: DVector<f64>, variance: &DVector<f64>) -> Self {
        let root = DMatrix::from_diagonal(&variance.map(f64::sqrt));
        Self::with_root(mean, DMatrix::from_diagonal(variance), root)
    }

    fn with_root(mean: DVector<f64>, covariance: DMatrix<f64>, root: DMatrix<f64>) -> Self {
        let ln_widths = (0..mean.len()).map(|i| root[(i, i)].ln() + LN_SQRT_2PI);
        Self {
            ln_peak: -ln_widths.sum::<f64>(),
            mean,
            covariance,
            root,
            whitener: OnceLock::new(),
            precision: OnceLock::new(),
        }
    }

    /// The same with its covariance multiplied by `factor`.
    pub(crate) fn widened(&self, factor: f64) -> Result<Self, Error> {
        Self::new(self.mean.clone(), factor * &self.covariance)
    }

    pub(crate) fn whitener(&self) -> &DMatrix<f64> {
        self.whitener.get_or_init(|| {
            let identity = DMatrix::identity(self.dimension(), self.dimension());
            self.root.solve_lower_triangular_unchecked(&identity)
        })
    }

    fn precision(&self) -> &DMatrix<f64> {
        self.precision
            .get_or_init(|| self.whitener().transpose() * self.whitener())
    }

    /// The Gaussian with the moments of a sample, whose covariance may be singular.
    ///
    /// A variable with no spread gets the variance 1/2π, which makes its density 1 at its value.
    pub(crate) fn fitted(mean: DVector<f64>, mut covariance: DMatrix<f64>) -> Result<Self, Error> {
        let widen = |v: f64| {
            if v > 0.0 {
                v * (1.0 + 1e-10)
            } else {
                std::f64::consts::TAU.recip()
            }
        };
        covariance.set_diagonal(&covariance.diagonal().map(widen));
        Self::new(mean, covariance)
    }

    pub(crate) fn dimension(&self) -> usize {
        self.mean.len()
    }

    pub(crate) fn entropy(&self) -> f64 {
        0.5 * self.dimension() as f64 - self.ln_peak
    }

    /// The normalised product, and ln ∫fg = ln N(m₁ − m₂; 0, Σ₁ + Σ₂).
    pub(crate) fn product(&self, other: &Self) -> Result<(Self, f64), Error> {
        let gap = Self::new(
            &other.mean - &self.mean,
            &self.covariance + &other.covariance,
        )?;
        let ln_overlap = gap.ln_peak - 0.5 * (gap.whitener() * &gap.mean).norm_squared();
        // Updating the narrower one keeps its digits when the other is vague.
        let (narrow, wide) = if self.ln_peak >= other.ln_peak {
            (self, other)
        } else {
            (other, self)
        };
        let gain = &narrow.covariance * gap.precision();
        let mean = &narrow.mean + &gain * (&wide.mean - &narrow.mean);
        Ok((Self::new(mean, gain * &wide.covariance)?, ln_overlap))
    }

    /// The posterior after a `reading` of h · x with noise of this `variance`, and its log-evidence.
    pub(crate) fn corrected(
        &self,
        h: &DVector<f64>,
        reading: f64,
        variance: f64,
    ) -> Result<(Self, f64), Error> {
        let (cross, surprise) = (&self.covariance * h, reading - h.dot(&self.mean));
        let total = h.dot(&cross) + variance;
        let gain = cross / total;
        // Joseph's form stays positive definite however sharp the reading is.
        let kept = &self.root - &gain * h.tr_mul(&self.root);
        let covariance = &kept * kept.transpose() + variance * &gain * gain.transpose();
        Ok((
            Self::new(&self.mean + surprise * gain, covariance)?,
            -0.5 * (surprise * surprise / total + total.ln()) - LN_SQRT_2PI,
        ))
    }

    /// KL(f‖g) + KL(g‖f), in O(d²) and without allocating.
    pub(crate) fn divergence(&self, other: &Self) -> f64 {
        let (a, b) = (self.mean.as_slice(), other.mean.as_slice());
        let precisions = self
            .precision()
            .as_slice()
            .iter()
            .zip(other.precision().as_slice());
        let covariances = self
            .covariance
            .as_slice()
            .iter()
            .zip(other.covariance.as_slice());
        let (mut sum, mut entries) = (0.0, precisions.zip(covariances));
        for i in 0..a.len() {
            for (j, ((p, q), (s, t))) in entries.by_ref().take(a.len()).enumerate() {
                sum += (p - q) * (t - s) + (p + q) * (a[i] - b[i]) * (a[j] - b[j]);
            }
        }
        0.5 * sum
    }

    pub(crate) fn ln_density(&self, points: &[Vec<f64>]) -> Vec<f64> {
        kernels::ln_bells(points, &[self.bell(0.0)])
    }

    fn bell(&self, ln_weight: f64) -> Bell<'_> {
        Bell {
            ln_peak: ln_weight + self.ln_peak,
            mean: self.mean.as_slice(),
            whitener: self.whitener().as_slice(),
        }
    }

    /// The mean log-density over `particles`.
    pub(crate) fn mean_level(&self, particles: &Particles) -> f64 {
        let levels = self.ln_density(particles.columns());
        kernels::weighted_sum(particles.weights(), &levels, 0.0)
    }

    /// Replaces each point x by L⁻¹ (x − mean).
    pub(crate) fn whiten(&self, points: &mut [&mut [f64]]) {
        self.shift(points, -1.0);
        transform(self.whitener(), points);
    }

    fn shift(&self, points: &mut [&mut [f64]], sign: f64) {
        for (column, mean) in points.iter_mut().zip(&self.mean) {
            column.iter_mut().for_each(|x| *x += sign * mean);
        }
    }

    /// Appends `count` draws to `columns`.
    pub(crate) fn draw_onto(&self, columns: &mut [Vec<f64>], count: usize, rng: &mut impl Rng) {
        self.map_onto(columns, count, |_, scores| {
            kernels::fill_normal(scores, 0.0, 1.0, rng);
        });
    }

    /// Appends `count` points to `columns`, from the normal scores that `fill` gives each.
    fn map_onto(
        &self,
        columns: &mut [Vec<f64>],
        count: usize,
        mut fill: impl FnMut(usize, &mut [f64]),
    ) {
        let mut fresh: Vec<_> = columns
            .iter_mut()
            .map(|column| grow(column, count))
            .collect();
        for (variable, column) in fresh.iter_mut().enumerate() {
            fill(variable, column);
        }
        transform(&self.root, &mut fresh);
        self.shift(&mut fresh, 1.0);
    }
}

/// Lengthens `column` by `count` values, and returns those.
pub(crate) fn grow(column: &mut Vec<f64>, count: usize) -> &mut [f64] {
    let start = column.len();
    column.resize(start + count, 0.0);
    &mut column[start..]
}

/// Multiplies each point by a lower triangular matrix.
fn transform(lower: &DMatrix<f64>, points: &mut [&mut [f64]]) {
    for row in (0..points.len()).rev() {
        let (earlier, rest) = points.split_at_mut(row);
        let diagonal = lower[(row, row)];
        rest[0].iter_mut().for_each(|x| *x *= diagonal);
        for (source, &factor) in earlier.iter().zip(lower.row(row).iter()) {
            if factor != 0.0 {
                kernels::add_scaled(rest[0], factor, (source, 0.0));
            }
        }
    }
}

/// Σ wₖ Nₖ with weights that sum to 1: a kernel estimate or a proposal.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct GaussianSum(pub(crate) Vec<(f64, Gaussian)>);

impl GaussianSum {
    /// The mixture of `parts`, in shares that sum to 1.
    pub(crate) fn blend(parts: impl IntoIterator<Item = (f64, Self)>) -> Self {
        let scale =
            |(share, part): (f64, Self)| part.0.into_iter().map(move |(w, g)| (share * w, g));
        Self(parts.into_iter().flat_map(scale).collect())
    }

    pub(crate) fn ln_density(&self, points: &[Vec<f64>]) -> Vec<f64> {
        let bells: Vec<_> = self.0.iter().map(|(w, g)| g.bell(w.ln())).collect();
        kernels::ln_bells(points, &bells)
    }

    /// The mean log-density over `particles`.
    pub(crate) fn mean_level(&self, particles: &Particles) -> f64 {
        let levels = self.ln_density(particles.columns());
        kernels::weighted_sum(particles.weights(), &levels, 0.0)
    }

    pub(crate) fn draw(&self, count: usize, rng: &mut impl Rng) -> Vec<Vec<f64>> {
        self.draw_with(count, rng, |_, scores, rng| {
            kernels::fill_normal(scores, 0.0, 1.0, rng);
        })
    }

    /// Draws that each follow the law, but in a few variables cover it far more evenly than
    /// independent ones: those of a Kronecker sequence with a random shift.
    pub(crate) fn draw_evenly(&self, count: usize, rng: &mut impl Rng) -> Vec<Vec<f64>> {
        self.draw_with(count, rng, |variable, scores, rng| {
            let Some(stride) = STRIDES.get(variable) else {
                return kernels::fill_normal(scores, 0.0, 1.0, rng);
            };
            let mut phase = rng.next_u64();
            for score in scores {
                phase = phase.wrapping_add(*stride);
                let twice_p = ((phase >> 12) as f64 + 0.5) * 2f64.powi(-51);
                *score = SQRT_2 * erfc_inv(twice_p);
            }
        })
    }

    fn draw_with<R: Rng>(
        &self,
        count: usize,
        rng: &mut R,
        fill: impl Fn(usize, &mut [f64], &mut R),
    ) -> Vec<Vec<f64>> {
        let weights: Vec<_> = self.0.iter().map(|term| term.0).collect();
        let mut columns = with_room(count, self.0[0].1.dimension());
        for ((_, gaussian), share) in self
            .0
            .iter()
            .zip(systematic_offspring(&weights, count, rng))
        {
            gaussian.map_onto(&mut columns, share, |variable, scores| {
                fill(variable, scores, rng);
            });
        }
        columns
    }
}
