//! Weighted kernel density estimates of one variable.

use statrs::consts::SQRT_2PI;

use crate::{
    Error, kernels,
    particles::{check_values, effective_size},
    weights::Weights,
};

/// The estimate f(x) = Σ wᵢ φ((x − xᵢ)/h)/h, for weights that are scaled to sum to 1.
///
/// For several variables at once, see [`Density::pdf`](crate::Density::pdf).
///
/// ```
/// use particle_density::{Grid, KernelDensity};
///
/// let estimate = KernelDensity::new(&[1.0, 2.0, 4.0], &[0.5, 0.3, 0.2])?;
/// let mut grid = Grid::new(-5.0, 10.0, 151)?;
/// let heights = estimate.onto(&mut grid);
/// assert!((0.1 * heights.iter().sum::<f64>() - 1.0).abs() < 1e-9);
/// assert!((heights[70] - estimate.pdf(2.0)).abs() < 1e-3);
/// # Ok::<(), particle_density::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct KernelDensity<'a> {
    values: &'a [f64],
    weights: Weights<'a>,
    bandwidth: f64,
}

impl<'a> KernelDensity<'a> {
    /// The estimate with h = 0.9 min(σ, IQR/1.34) n^(−1/5) (Silverman, *Density Estimation for
    /// Statistics and Data Analysis*).
    ///
    /// σ and the quartiles are weighted, and n is the effective sample size. If the quartiles
    /// coincide, σ alone counts. Values without any spread are a point mass, with h = 0. Costs
    /// O(values).
    ///
    /// # Errors
    /// Unless each value is finite and has a finite weight ≥ 0, one weight is above 0, and the
    /// variance is finite.
    pub fn new(values: &'a [f64], weights: &'a [f64]) -> Result<Self, Error> {
        let mut estimate = Self::with_bandwidth(values, weights, 0.0)?;
        let weights = &estimate.weights;
        let mean = weights.mean(values);
        let sd = weights.variance_about(values, mean).sqrt();
        if !sd.is_finite() {
            return Err(Error::invalid("kernel density", "the variance overflows"));
        }
        if sd > 0.0 {
            let range = estimate.interquartile_range(mean, sd);
            let spread = range.map_or(sd, |range| sd.min(range / 1.34));
            let size = weights.total.powi(2) * effective_size(&weights.values);
            estimate.bandwidth = 0.9 * spread * size.powf(-0.2);
        }
        Ok(estimate)
    }

    /// The estimate whose kernel has the standard deviation `bandwidth`.
    ///
    /// # Errors
    /// As [`new`](Self::new), or unless `bandwidth` is 0 or from 10⁻³⁰⁰ to 10³⁰⁰.
    pub fn with_bandwidth(
        values: &'a [f64],
        weights: &'a [f64],
        bandwidth: f64,
    ) -> Result<Self, Error> {
        if bandwidth != 0.0 && !(1e-300..=1e300).contains(&bandwidth) {
            let cause = format!("the bandwidth ({bandwidth:e}) is not 0 or from 1e-300 to 1e300");
            return Err(Error::invalid("kernel density", cause));
        }
        if values.is_empty() {
            return Err(Error::invalid("kernel density", "there are no values"));
        }
        check_values("kernel density", "the value", values)?;
        let weights = Weights::for_each_of(values.len(), weights)?;
        Ok(Self {
            values,
            weights,
            bandwidth,
        })
    }

    /// The standard deviation h of the kernel.
    pub fn bandwidth(&self) -> f64 {
        self.bandwidth
    }

    /// The estimate at `x`, summed over every value. That of a point mass is +∞ or 0.
    pub fn pdf(&self, x: f64) -> f64 {
        let (weights, h) = (&self.weights, self.bandwidth);
        if h > 0.0 || x.is_nan() {
            return kernels::bell_sum(self.values, &weights.values, x, h)
                / weights.total
                / (h * SQRT_2PI);
        }
        let mut pairs = self.values.iter().zip(weights.values.iter());
        if pairs.any(|(&value, &weight)| value == x && weight > 0.0) {
            f64::INFINITY
        } else {
            0.0
        }
    }

    /// The estimate at each point of `grid`, within 0.1% of one kernel's peak.
    ///
    /// Values outside the grid count for what reaches into it. A kernel narrower than the grid's
    /// step is widened to that step, so that no mass is lost between the points.
    ///
    /// The values are binned linearly on a lattice with 12 to 24 nodes a bandwidth, so the cost is
    /// O(values + points) at any bandwidth.
    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_sign_loss,
        reason = "small positive whole numbers"
    )]
    pub fn onto<'g>(&self, grid: &'g mut Grid) -> &'g [f64] {
        /// The least number of nodes to a bandwidth.
        const RESOLUTION: f64 = 12.0;
        /// The kernel ends this many bandwidths out, at 10⁻¹² of its peak.
        const REACH: f64 = 7.5;
        let (points, h) = (grid.heights.len(), self.bandwidth.max(grid.step));
        // Either several nodes make a step of the grid, or several steps lie between two nodes.
        let stride = (RESOLUTION * grid.step / h).ceil().max(1.0);
        let phases = (h / (RESOLUTION * grid.step)).floor().max(1.0);
        let spacing = (grid.step * phases / stride).min(h / RESOLUTION);
        let reach = (REACH * h / spacing).ceil();
        let (stride, phases) = (stride as usize, points.min(phases as usize));
        let width = (2 * reach as usize + 2).next_multiple_of(8);

        // The shares that gather the values out of reach are left out of the nodes.
        grid.pairs.clear();
        grid.pairs
            .resize((points - 1) / phases * stride + width + 2, [0.0; 2]);
        let lattice = (grid.min, spacing.recip(), reach + 1.0);
        kernels::bin(self.values, &self.weights.values, lattice, &mut grid.pairs);
        let total = self.weights.total;
        grid.nodes.clear();
        grid.nodes.extend(
            grid.pairs
                .windows(2)
                .map(|pair| (pair[0][1] + pair[1][0]) / total),
        );

        // Binning has already spread each value, by a variance of 1/6 in nodes.
        let variance = (h / spacing).powi(2) - 1.0 / 6.0;
        let ln_peak = -(variance.sqrt() * SQRT_2PI * spacing).ln();
        for phase in 0..phases {
            let centre = reach + phase as f64 * grid.step / spacing;
            grid.taps.clear();
            grid.taps.extend(
                (0..width).map(|j| ln_peak - (j as f64 - centre).powi(2) * (0.5 / variance)),
            );
            kernels::exp(&mut grid.taps);
            let heights = grid.heights[phase..].iter_mut().step_by(phases);
            kernels::convolve(&grid.nodes, &grid.taps, stride, heights);
        }
        &grid.heights
    }

    /// The distance between the weighted quartiles to about 1%, from histograms that close in on
    /// them, or `None` if they coincide.
    fn interquartile_range(&self, mean: f64, sd: f64) -> Option<f64> {
        const BINS: usize = 1024;
        // By Cantelli's inequality, the quartiles lie within √3 σ of the mean.
        let (mut origin, mut width) = (mean - 2.0 * sd, 4.0 * sd / BINS as f64);
        for _ in 0..12 {
            let mut pairs = [[0.0; 2]; BINS];
            kernels::bin(
                self.values,
                &self.weights.values,
                (origin, width.recip(), 0.0),
                &mut pairs,
            );
            let [first, third] = [0.25, 0.75].map(|level| {
                let mut wanted = level * self.weights.total;
                let short = pairs.iter().take_while(|pair| {
                    wanted -= pair[0] + pair[1];
                    wanted > 0.0
                });
                short.count() as f64
            });
            if third - first >= 100.0 {
                return Some((third - first) * width);
            }
            origin += (first - 1.0) * width;
            width *= (third - first + 3.0) / BINS as f64;
            if width <= (f64::EPSILON * origin.abs()).max(1e-300) {
                break;
            }
        }
        None
    }
}

/// Evenly spaced points, with the buffers that [`KernelDensity::onto`] reuses.
#[derive(Clone, Debug)]
pub struct Grid {
    min: f64,
    step: f64,
    heights: Vec<f64>,
    pairs: Vec<[f64; 2]>,
    nodes: Vec<f64>,
    taps: Vec<f64>,
}

impl Grid {
    /// The most points that a grid may have.
    pub const MAX_POINTS: usize = 1 << 22;

    /// `points` points from `min` to `max`, both included.
    ///
    /// # Errors
    /// Unless there are from 2 to [`MAX_POINTS`](Self::MAX_POINTS), and the step between them is
    /// from 10⁻³⁰⁰ to 10³⁰⁰.
    pub fn new(min: f64, max: f64, points: usize) -> Result<Self, Error> {
        if !(2..=Self::MAX_POINTS).contains(&points) {
            let cause = format!(
                "the number of points ({points}) is not from 2 to {}",
                Self::MAX_POINTS
            );
            return Err(Error::invalid("grid", cause));
        }
        let step = (max - min) / (points - 1) as f64;
        if !(1e-300..=1e300).contains(&step) {
            let cause = format!("min ({min}) and max ({max}) give no step from 1e-300 to 1e300");
            return Err(Error::invalid("grid", cause));
        }
        Ok(Self {
            min,
            step,
            heights: vec![0.0; points],
            pairs: Vec::new(),
            nodes: Vec::new(),
            taps: Vec::new(),
        })
    }

    /// The points, in ascending order.
    pub fn points(&self) -> impl ExactSizeIterator<Item = f64> + use<> {
        let (min, step) = (self.min, self.step);
        (0..self.heights.len()).map(move |k| min + k as f64 * step)
    }
}
