//! Weights as an integer times a power of two.

/// What exact arithmetic needs of a weight.
pub trait Dyadic: Sized {
    /// (mantissa, exponent) of a finite weight.
    fn split(self) -> (i64, i32);

    /// The weight for a total, given as an integer if it is one, and rounded.
    fn from_total(exact: Option<i64>, rounded: f64) -> Option<Self>;
}

impl Dyadic for f64 {
    #[inline]
    fn split(self) -> (i64, i32) {
        if self == 0.0 {
            return (0, 0);
        }
        let bits = self.to_bits().cast_signed();
        let (field, fraction) = ((bits >> 52) as i32 & 0x7ff, bits & ((1 << 52) - 1));
        let size = fraction | i64::from(field > 0) << 52;
        let zeros = size.trailing_zeros().cast_signed();
        let mantissa = (size >> zeros) * (bits >> 63 | 1);
        (mantissa, field.max(1) - 1075 + zeros)
    }

    fn from_total(_: Option<i64>, rounded: f64) -> Option<Self> {
        Some(rounded)
    }
}

impl Dyadic for f32 {
    #[inline]
    fn split(self) -> (i64, i32) {
        f64::from(self).split()
    }

    #[expect(clippy::cast_possible_truncation)]
    fn from_total(_: Option<i64>, rounded: f64) -> Option<Self> {
        Some(rounded as Self)
    }
}

impl Dyadic for i64 {
    #[inline]
    fn split(self) -> (i64, i32) {
        (self, 0)
    }

    fn from_total(exact: Option<i64>, _: f64) -> Option<Self> {
        exact
    }
}
