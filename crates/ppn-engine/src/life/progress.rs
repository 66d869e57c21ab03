//! When to give up paths that do not meet the limit.

/// The steps after which paths are given up if they have stopped closing in.
const PATIENCE: u64 = 1 << 16;
/// Those after which they are if all of them draw away, as fast as ever.
const RETREAT: u64 = 1 << 12;

/// How the paths stood when their steps were last a power of two.
pub(super) struct Progress {
    /// Whether neither the dynamics nor the limit read the clock, which could turn a retreat.
    is_timeless: bool,
    gaps: Vec<f64>,
    /// By how much their mean had fallen since the time before.
    gain: f64,
}

impl Progress {
    pub(super) fn new(is_timeless: bool) -> Self {
        Self {
            is_timeless,
            gaps: Vec::new(),
            gain: f64::NAN,
        }
    }

    pub(super) fn is_due(steps: u64) -> bool {
        steps >= RETREAT / 4 && steps.is_power_of_two()
    }

    /// Whether the later half of the `steps` has brought next to no path to the limit, nor the rest
    /// towards it at a pace that would get there in `most`. They now have these `gaps` to it.
    pub(super) fn has_stalled(&mut self, gaps: Vec<f64>, steps: u64, most: u64) -> bool {
        let ((old_mean, old_error), (mean, error)) = (summary(&self.gaps), summary(&gaps));
        let (gain, met) = (old_mean - mean, self.gaps.len().saturating_sub(gaps.len()));
        // Twice the steps double a steady retreat. One that slows down may yet turn.
        let is_retreat = self.is_timeless
            && met == 0
            && self.gain < 0.0
            && gain <= 1.9 * self.gain
            && gaps.iter().zip(&self.gaps).all(|(new, old)| new > old);
        let is_closing =
            gain > 3.0 * error.hypot(old_error) && 2.0 * gain * most as f64 > mean * steps as f64;
        let is_idle = steps >= PATIENCE && !is_closing && met * 50 < self.gaps.len();
        (self.gaps, self.gain) = (gaps, gain);
        is_retreat || is_idle
    }
}

/// The mean and its standard error, which are NaN for no values.
fn summary(values: &[f64]) -> (f64, f64) {
    let n = values.len() as f64;
    let mean = values.iter().sum::<f64>() / n;
    let squares: f64 = values.iter().map(|x| (x - mean).powi(2)).sum();
    (mean, squares.sqrt() / n)
}
