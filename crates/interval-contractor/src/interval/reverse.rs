use super::Interval;

/// Reverse operations. Each gives the hull of the points x of `self` that an operation can take
/// into its result. Call one on [`Interval::ENTIRE`] if nothing is known of x.
///
/// A difference or a quotient is reversed as the sum or the product that it undoes.
impl Interval {
    /// The x with x + t ∈ `sum` for some t ∈ `term`.
    #[inline]
    #[must_use]
    pub fn add_rev(self, term: Self, sum: Self) -> Self {
        self.intersection(sum - term)
    }

    /// The x with x · f ∈ `product` for some f ∈ `factor`.
    ///
    /// Unlike a division, this keeps every x if both hold 0, and it uses the gap that a factor of
    /// either sign leaves around 0.
    #[inline]
    #[must_use]
    pub fn mul_rev(self, factor: Self, product: Self) -> Self {
        if factor.contains(0.0) && product.contains(0.0) {
            return self;
        }
        // An unbounded factor brings the quotients near 0, but never to it.
        let kept = |piece| match self.intersection(piece) {
            Self::ZERO if !product.contains(0.0) => Self::EMPTY,
            kept => kept,
        };
        let [first, second] = product.quotients(factor);
        kept(first).hull(kept(second))
    }

    /// The x with x² ∈ `square`.
    #[inline]
    #[must_use]
    pub fn sqr_rev(self, square: Self) -> Self {
        self.abs_rev(square.sqrt())
    }

    /// The x with √x ∈ `root`.
    #[inline]
    #[must_use]
    pub fn sqrt_rev(self, root: Self) -> Self {
        self.intersection(root.intersection(Self::NON_NEGATIVE).sqr())
    }

    /// The x with xⁿ ∈ `power`. Each bound is within 8 floats of the tightest, if |n| ≤ 1000.
    #[must_use]
    pub fn powi_rev(self, n: i32, power: Self) -> Self {
        match n {
            0 if power.contains(1.0) => self,
            0 => Self::EMPTY,
            _ if n % 2 == 0 => self.abs_rev(power.root(n)),
            _ => self.hull_within([-(-power).root(n), power.root(n)]),
        }
    }

    /// The x with |x| ∈ `size`.
    #[inline]
    #[must_use]
    pub fn abs_rev(self, size: Self) -> Self {
        let size = size.intersection(Self::NON_NEGATIVE);
        self.hull_within([-size, size])
    }

    /// The x with min(x, y) ∈ `least` for some y ∈ `other`.
    #[inline]
    #[must_use]
    pub fn min_rev(self, other: Self, least: Self) -> Self {
        -(-self).max_rev(-other, -least)
    }

    /// The x with max(x, y) ∈ `greatest` for some y ∈ `other`.
    #[inline]
    #[must_use]
    pub fn max_rev(self, other: Self, greatest: Self) -> Self {
        if greatest.is_empty() || other.lower > greatest.upper || other.is_empty() {
            Self::EMPTY
        } else if other.upper < greatest.lower {
            self.intersection(greatest)
        } else {
            self.intersection(Self::raw(f64::NEG_INFINITY, greatest.upper))
        }
    }

    /// The x with eˣ ∈ `power`, with the error of [`ln`](Self::ln).
    #[must_use]
    pub fn exp_rev(self, power: Self) -> Self {
        self.intersection(power.ln())
    }

    /// The x with ln x ∈ `logarithm`, with the error of [`exp`](Self::exp).
    #[must_use]
    pub fn ln_rev(self, logarithm: Self) -> Self {
        self.intersection(logarithm.exp())
    }

    #[inline]
    fn hull_within(self, [first, second]: [Self; 2]) -> Self {
        self.intersection(first).hull(self.intersection(second))
    }
}
