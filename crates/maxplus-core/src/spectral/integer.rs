//! Fixed-width integers. Every float is an integer times a power of two, so in a wide enough one
//! the sums of a graph's weights are exact.

use std::cmp::Ordering;
use std::ops::{Add, Sub};

/// A signed integer. The caller keeps every result within `BITS` bits.
pub(super) trait Integer: Copy + Ord + Add<Output = Self> + Sub<Output = Self> {
    const BITS: u32;
    const ZERO: Self;

    /// value · 2^shift.
    fn shifted(value: i128, shift: u32) -> Self;

    fn times(self, factor: u64) -> Self;

    /// (value, shift) with self ≈ value · 2^shift. The shift is 0 for an integer that fits 64
    /// bits, and otherwise at least 64 bits are kept.
    fn leading(self) -> (i128, i32);

    /// self · 2^exponent / divisor, rounded.
    fn quotient(self, divisor: u64, exponent: i32) -> f64 {
        let (value, shift) = self.leading();
        let spare = value.unsigned_abs().leading_zeros().min(127);
        let (dividend, divisor) = (value.unsigned_abs() << spare, u128::from(divisor));
        // A remainder must break what would otherwise round as a tie.
        let digits = (dividend / divisor) | u128::from(dividend % divisor != 0);
        let size = libm::scalbn(digits as f64, exponent + shift - spare.cast_signed());
        if value < 0 { -size } else { size }
    }
}

impl Integer for i128 {
    const BITS: u32 = 128;
    const ZERO: Self = 0;

    #[inline]
    fn shifted(value: i128, shift: u32) -> Self {
        value << shift
    }

    #[inline]
    fn times(self, factor: u64) -> Self {
        self * Self::from(factor)
    }

    fn leading(self) -> (i128, i32) {
        (self, 0)
    }
}

/// `N` words in two's complement, the least significant first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Wide<const N: usize>([u64; N]);

/// Holds the 2098 bits from the least `f64` to the greatest, times two counts of 64 bits.
pub(super) type Widest = Wide<36>;

#[expect(clippy::cast_possible_truncation, clippy::cast_possible_wrap)]
impl<const N: usize> Integer for Wide<N> {
    const BITS: u32 = 64 * N as u32;
    const ZERO: Self = Self([0; N]);

    #[inline]
    fn shifted(value: i128, shift: u32) -> Self {
        Self(std::array::from_fn(|word| {
            let bits = match 64 * word as i32 - shift as i32 {
                ..=-64 => 0,
                up @ -63..0 => value << -up,
                down => value >> down.min(127),
            };
            bits.cast_unsigned() as u64
        }))
    }

    #[inline]
    fn times(mut self, factor: u64) -> Self {
        let mut carry = 0;
        for word in &mut self.0 {
            (*word, carry) = word.carrying_mul(factor, carry);
        }
        self
    }

    fn leading(self) -> (i128, i32) {
        let only_sign = |word: usize| self.0[word].cast_signed() == self.0[word - 1] as i64 >> 63;
        let top = (2..N).rfind(|&word| !only_sign(word)).unwrap_or(1);
        let inexact = self.0[..top - 1].iter().any(|&word| word != 0);
        let low = self.0[top - 1] | u64::from(inexact);
        let value = i128::from(self.0[top].cast_signed()) << 64 | i128::from(low);
        (value, 64 * (top as i32 - 1))
    }
}

impl<const N: usize> Add for Wide<N> {
    type Output = Self;

    #[inline]
    fn add(mut self, other: Self) -> Self {
        let mut carry = false;
        for (word, other) in self.0.iter_mut().zip(other.0) {
            (*word, carry) = word.carrying_add(other, carry);
        }
        self
    }
}

impl<const N: usize> Sub for Wide<N> {
    type Output = Self;

    #[inline]
    fn sub(mut self, other: Self) -> Self {
        let mut borrow = false;
        for (word, other) in self.0.iter_mut().zip(other.0) {
            (*word, borrow) = word.borrowing_sub(other, borrow);
        }
        self
    }
}

impl<const N: usize> Ord for Wide<N> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let top = |number: &Self| number.0[N - 1].cast_signed();
        let words = || self.0.iter().rev().cmp(other.0.iter().rev());
        top(self).cmp(&top(other)).then_with(words)
    }
}

impl<const N: usize> PartialOrd for Wide<N> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The integer type cannot hold the sums that a graph needs.
pub(super) struct TooNarrow;

/// Calls a function with ever wider integers until one is wide enough.
macro_rules! widening {
    ($function:ident($($argument:expr),*)) => {{
        use $crate::spectral::integer::{TooNarrow, Wide, Widest};
        $function::<i128>($($argument),*)
            .or_else(|TooNarrow| $function::<Wide<4>>($($argument),*))
            .or_else(|TooNarrow| $function::<Widest>($($argument),*))
            .unwrap_or_else(|TooNarrow| unreachable!("the widest integer holds any graph"))
    }};
}
pub(super) use widening;
