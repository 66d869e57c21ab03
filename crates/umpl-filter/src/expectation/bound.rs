use std::num::NonZeroUsize;

use gauss_quad::GaussLegendre;

use super::RandomMax;
use super::random_max::Delay;
use crate::history::EPSILON;
use crate::{Distribution, Error};

/// The upper bound E\[maxⱼ wⱼ\] ≤ L + (Σⱼ E\[(wⱼ − L)₊ᵖ\])^(1/p) of Section IV-A, which the paper
/// takes from Farahani, van den Boom and De Schutter.
///
/// The default is the paper's: p = 10, with L the least lower bound.
#[derive(Clone, Debug)]
pub struct MomentBound {
    order: i32,
    offset: Offset,
    rule: GaussLegendre,
}

/// The constant L of a [`MomentBound`]. The paper prints L = min wⱼ, which is random.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Offset {
    /// The least value that any term can take, but no more than twice the widest delay's range
    /// below the greatest lower bound. Without that stop, a term would pull the bound down however
    /// far behind it fell, and an inversion would follow it to the edge of any box.
    LeastLowerBound,
    /// The least value that the maximum can take. A dominated term then has no effect.
    GreatestLowerBound,
}

impl Default for MomentBound {
    fn default() -> Self {
        Self::of_order(10, Offset::LeastLowerBound)
    }
}

impl MomentBound {
    /// The bound of order p.
    ///
    /// # Errors
    /// The order must be from 1 to 31.
    pub fn new(order: u8, offset: Offset) -> Result<Self, Error> {
        if (1..=31).contains(&order) {
            Ok(Self::of_order(order, offset))
        } else {
            Err(Error::Order { found: order })
        }
    }

    fn of_order(order: u8, offset: Offset) -> Self {
        let nodes = NonZeroUsize::MIN.saturating_add(usize::from(order) / 2 + 6);
        Self {
            order: order.into(),
            offset,
            rule: GaussLegendre::new(nodes),
        }
    }

    /// The order and the offset, in words.
    pub(super) fn settings(&self) -> String {
        format!("{} {:?}", self.order, self.offset)
    }

    /// The power of its overlap with which a uniform term begins to raise the bound.
    pub(super) fn onset(&self) -> f64 {
        f64::from(self.order + 1)
    }

    /// L, which is ε if every time is. A term that ends below it has no effect.
    pub(super) fn offset(&self, max: &RandomMax, times: &[f64]) -> f64 {
        let terms = max.delays.iter().zip(times);
        let least = terms.map(|(delay, time)| delay.least + time);
        let greatest = least.clone().fold(EPSILON, f64::max);
        match self.offset {
            Offset::GreatestLowerBound => greatest,
            Offset::LeastLowerBound => least
                .fold(greatest, f64::min)
                .max(greatest - 2.0 * max.widest),
        }
    }

    pub(super) fn evaluate(&self, max: &RandomMax, times: &[f64]) -> f64 {
        let offset = self.offset(max, times);
        if offset == EPSILON {
            return EPSILON;
        }
        // Powers are taken in units of the whole range, so that they cannot overflow.
        let unit = max
            .terms(times)
            .map(|(delay, time)| delay.most + (time - offset))
            .fold(0.0, f64::max);
        if unit == 0.0 {
            return offset;
        }
        let sum: f64 = max
            .terms(times)
            .map(|(delay, time)| self.moment(delay, time - offset, unit))
            .sum();
        offset + unit * sum.powf(f64::from(self.order).recip())
    }

    /// E\[((m + shift) / unit)₊ᵖ\].
    fn moment(&self, delay: &Delay, shift: f64, unit: f64) -> f64 {
        let p = self.order;
        let scaled = |m: f64| (m + shift).max(0.0) / unit;
        let (low, high) = (scaled(delay.least), scaled(delay.most));
        if let Distribution::Uniform(_) = delay.law {
            // (highᵖ⁺¹ − lowᵖ⁺¹) / (high − low) as a sum, since the difference cancels far from L.
            let (sum, _) = (0..p).fold((1.0, 1.0), |(sum, power), _| {
                (sum * high + power * low, power * low)
            });
            let positive = ((delay.most + shift) / (delay.most - delay.least)).clamp(0.0, 1.0);
            return positive * sum / f64::from(p + 1);
        }
        let slope = |t: f64| f64::from(p) * scaled(t).powi(p - 1) / unit;
        let pieces = delay
            .knots
            .windows(2)
            .map(|piece| (piece[0].max(-shift), piece[1]))
            .filter(|(from, to)| from < to);
        let tail = |(from, to)| {
            self.rule
                .integrate(from, to, |t| slope(t) * delay.law.survival(t))
        };
        low.powi(p) + pieces.map(tail).sum::<f64>()
    }
}
