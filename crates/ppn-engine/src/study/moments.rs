//! Means and their confidence intervals, from sums that can be merged.

use particle_density::Distribution;

/// A mean over the runs of a study.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mean {
    /// The estimate.
    pub mean: f64,
    /// Its 95% confidence interval, unless a single run stands behind it or its width overflows.
    pub interval: Option<(f64, f64)>,
}

/// The 97.5% point of the standard normal law.
const Z: f64 = 1.959_963_984_540_054;

impl Mean {
    /// Student's interval for a mean of `runs` values that cannot be negative, whose squared
    /// deviations sum to `squares`.
    fn student(mean: f64, squares: f64, runs: u64) -> Self {
        let interval = (runs > 1 && squares.is_finite()).then(|| {
            let n = runs as f64;
            // Past this many degrees of freedom the point moves by less than a part in 10⁴.
            let law = Distribution::student_t((n - 1.0).min(2e4), 0.0, 1.0);
            let point = law.map_or(Z, |law| law.quantile(0.975));
            let half = point * (squares.max(0.0) / (n * (n - 1.0))).sqrt();
            ((mean - half).max(0.0), mean + half)
        });
        Self { mean, interval }
    }

    /// Wilson's interval for a share, which stays honest near 0 and 1.
    pub(super) fn share(hits: u64, runs: u64) -> Self {
        let n = runs as f64;
        let lower = |hits: u64| {
            let x = hits as f64;
            let spread = Z * (x * (n - x) / n + Z * Z / 4.0).sqrt();
            // The usual form with its difference cleared, so that no hit gives exactly 0.
            x * x / n / (x + Z * Z / 2.0 + spread)
        };
        Self {
            mean: hits as f64 / n,
            interval: Some((lower(hits), 1.0 - lower(runs.saturating_sub(hits)))),
        }
    }

    /// The same, for a quantity that cannot exceed 1.
    pub(super) fn at_most_one(self) -> Self {
        Self {
            mean: self.mean.min(1.0),
            interval: self.interval.map(|(a, b)| (a.min(1.0), b.min(1.0))),
        }
    }
}

/// The count, mean and squared deviations of some times (the update of Chan et al.).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Times {
    pub(super) runs: u64,
    pub(super) mean: f64,
    squares: f64,
}

/// How two groups of runs weigh in their union.
#[derive(Clone, Copy)]
pub(super) struct Union {
    /// The second group's share of the runs.
    share: f64,
    /// n₁n₂ / (n₁ + n₂).
    pairs: f64,
    /// The second group's mean time, less the first's.
    gap: f64,
}

impl Times {
    pub(super) fn one(time: f64) -> Self {
        Self {
            runs: 1,
            mean: time,
            squares: 0.0,
        }
    }

    pub(super) fn absorb(&mut self, other: Self) -> Union {
        let runs = self.runs.saturating_add(other.runs);
        let share = other.runs as f64 / runs.max(1) as f64;
        let (pairs, gap) = (self.runs as f64 * share, other.mean - self.mean);
        self.runs = runs;
        self.mean += gap * share;
        self.squares += other.squares + pairs * gap * gap;
        Union { share, pairs, gap }
    }

    pub(super) fn estimate(self) -> Mean {
        Mean::student(self.mean, self.squares, self.runs)
    }
}

/// The moments of something that each run gathers over its time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Amounts {
    mean: f64,
    squares: f64,
    /// The sum of the products of its deviations and the time's.
    products: f64,
}

impl Amounts {
    pub(super) fn one(amount: f64) -> Self {
        Self {
            mean: amount,
            ..Self::default()
        }
    }

    pub(super) fn absorb(&mut self, other: Self, union: Union) {
        let gap = other.mean - self.mean;
        self.mean += gap * union.share;
        self.squares += other.squares + union.pairs * gap * gap;
        self.products += other.products + union.pairs * gap * union.gap;
    }

    /// The total amount over the total time, with the delta method's interval, if any time passed.
    pub(super) fn per(self, times: Times) -> Option<Mean> {
        let ratio = self.mean / times.mean;
        let residue = self.squares - 2.0 * ratio * self.products + ratio * ratio * times.squares;
        (times.mean > 0.0 && ratio.is_finite())
            .then(|| Mean::student(ratio, residue / times.mean / times.mean, times.runs))
    }
}
