//! Laws from what an expert can say.

use super::{Distribution, Normal, family::Family, parameters::Check};
use crate::{
    Error,
    limits::{MAX_PARTS, at_most},
};

impl Distribution {
    /// The PERT law: the beta on \[min, max\] with this mode and the mean (min + 4 mode + max)/6.
    ///
    /// It gives the extremes less weight than [`triangular`](Self::triangular) does.
    ///
    /// # Errors
    /// Unless min ≤ mode ≤ max, and they and the variance are finite.
    pub fn pert(min: f64, mode: f64, max: f64) -> Result<Self, Error> {
        let check = Check("pert");
        check.peaked(min, mode, max)?;
        if min == max {
            return Self::constant(min);
        }
        check.finite("max − min", max - min)?;
        let share = (mode - min) / (max - min);
        Self::beta_between(1.0 + 4.0 * share, 5.0 - 4.0 * share, min, max)
    }

    /// The law that has exactly these quantiles, each a pair (p, x) with P(X ≤ x) = p.
    ///
    /// Between two of them it is the normal law that passes through both, and the outermost two
    /// such laws go on as its tails. A p of 0 or 1 sets a hard bound, up to which it is uniform.
    /// So give (0, 0) for a quantity that cannot be negative. The result is a
    /// [`mixture`](Self::mixture) of those pieces, whose density may jump where they meet.
    ///
    /// ```
    /// use particle_density::Distribution;
    ///
    /// let repair = Distribution::from_quantiles([(0.0, 1.0), (0.5, 4.0), (0.95, 12.0)])?;
    /// assert!((repair.cdf(12.0) - 0.95).abs() < 1e-12);
    /// assert_eq!(repair.support(), (1.0, f64::INFINITY));
    /// # Ok::<(), particle_density::Error>(())
    /// ```
    ///
    /// # Errors
    /// Unless there are two or more, p lies from 0 to 1, and x rises with p. A side without a
    /// bound needs two quantiles that are not bounds, to give its tail a width.
    pub fn from_quantiles(quantiles: impl IntoIterator<Item = (f64, f64)>) -> Result<Self, Error> {
        let check = Check("quantiles");
        let mut quantiles = at_most("quantiles", (MAX_PARTS, "quantiles"), quantiles)?;
        check.require(quantiles.len() >= 2, || "give at least two".into())?;
        for &(p, x) in &quantiles {
            check.within("p", p, 0.0, 1.0)?;
            check.finite("value", x)?;
        }
        quantiles.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut pieces = Vec::new();
        for (index, &[(p, x), (q, y)]) in quantiles.array_windows().enumerate() {
            check.require(p < q, || format!("p ({p}) is given twice"))?;
            check.require(x < y, || {
                format!("the value at p = {q} ({y}) is not above that at p = {p} ({x})")
            })?;
            let opens_below = index == 0 && p > 0.0;
            let opens_above = index + 2 == quantiles.len() && q < 1.0;
            pieces.push(if p == 0.0 || q == 1.0 {
                check.require(!opens_below && !opens_above, || {
                    "one quantile gives a tail no width; add another, or a bound on that side"
                        .into()
                })?;
                (q - p, Self::uniform(x, y)?)
            } else {
                let [low, high] = [p, q].map(|p| Normal::STANDARD.quantile(p));
                let sd = (y - x) / (high - low);
                let (from, min) = if opens_below {
                    (0.0, f64::NEG_INFINITY)
                } else {
                    (p, x)
                };
                let (to, max) = if opens_above {
                    (1.0, f64::INFINITY)
                } else {
                    (q, y)
                };
                (
                    to - from,
                    Self::truncated_normal(x - sd * low, sd, min, max)?,
                )
            });
        }
        Self::mixture(pieces)
    }
}
