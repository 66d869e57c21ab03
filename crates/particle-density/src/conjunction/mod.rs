//! The conjunction of states of information, and what follows from it.

pub(crate) mod ancestry;
pub(crate) mod formula;
pub(crate) mod likelihood;
mod probability;
mod product;
mod shares;
mod splitting;
mod sum;
pub(crate) mod unseen;
pub(crate) mod update;

use rand::Rng;

use self::product::Product;
use crate::{
    Density, Error, Region,
    density::{State, pieces::check_sampled},
    limits::check_count,
};

/// The draws that stand for a law with too many pieces, where no number of particles is given.
const PROBES: usize = 10_000;

/// The result of [`Density::conjunction`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Conjunction {
    /// f ∧ g.
    pub density: Density,
    /// ln ∫fg, which is very negative when the two conflict, and −∞ when the result is empty.
    ///
    /// The homogeneous state counts as the function 1 and a region as its indicator, so against a
    /// region this is a log-probability. It is +∞ when the integral diverges, as it does for two
    /// equal point masses or two unbounded regions.
    pub ln_overlap: f64,
}

impl Conjunction {
    const EMPTY: Self = Self {
        density: Density::empty(),
        ln_overlap: f64::NEG_INFINITY,
    };

    fn of_regions(
        a: &Region,
        b: &Region,
        particles: usize,
        rng: &mut impl Rng,
    ) -> Result<Self, Error> {
        let Some(both) = a
            .intersection(b)
            .filter(|both| both.bounds.flat_variables() == 0)
        else {
            return Ok(Self::EMPTY);
        };
        let ln_overlap = both.ln_volume(particles, rng)?;
        Ok(if ln_overlap == f64::NEG_INFINITY {
            Self::EMPTY
        } else {
            Self {
                density: both.into(),
                ln_overlap,
            }
        })
    }
}

impl Density {
    /// f ∧ g ∝ f g: what is known if both are right (Chiachío et al., Eq. 5), with the overlap ∫fg.
    ///
    /// The product is taken component by component, so separate modes keep their masses.
    ///
    /// | Components | Method |
    /// |---|---|
    /// | Two Gaussians, or uniforms and boxes | Closed form, with no random numbers. |
    /// | A point mass at c, and g | The point mass, with overlap g(c); empty if g(c) = 0. |
    /// | A formula and a predicate | Rejection, while about 1 draw in 20,000 is accepted. Below 1 in 1,600 that yields fewer than 10,000 particles. |
    /// | Any other formulas | Adaptive importance sampling with about `particles` draws. |
    /// | Particles and a density or region | Reweighting (Algorithm 1) while a quarter of the particles stay effective; otherwise sampling from their kernel estimate times the other, unless the reweighted particles refute that. |
    /// | Two sets of particles | The same, with the estimate of the wider set as the density. Unless that is a Gaussian, the product of both estimates is sampled, and corrected by both sets. |
    ///
    /// A sampled result keeps its formula, so repeated conjunction does not degrade. Sampling
    /// adapts for a few milliseconds per pair of components in one variable, tens in ten, and then
    /// costs O(`particles`). It handles up to 40 variables. A predicate is taken to hold nowhere if
    /// none of a million draws meets it, nor of 20,000 points spread over 700 standard deviations.
    ///
    /// Mixture and empirical laws are taken apart first. Over several variables, one with more than
    /// 256 combinations of parts is drawn as particles instead. Of at most 2²⁴ pairs of parts, 2²⁰
    /// may overlap and 4,096 need sampling.
    ///
    /// A result from a kernel estimate is checked against the particles, and where they are many it
    /// is given their moments. The estimate of a bell, or of a positive variable that some power
    /// makes one, has tails, which are believed to 3.5 to 5 standard deviations. Any other ends
    /// near the last particles. From four variables on, the kernels give way to a few Gaussians,
    /// over the variables or their normal scores, if those predict held-out particles better.
    ///
    /// A result is refused if a fraction of one more particle, where they are sparse, would change
    /// it. It is empty only outside their known support, or if they end abruptly on every side.
    ///
    /// Particles that are moved between conjunctions remember their
    /// descent. If the evidence keeps pulling one way, they are split so as to populate that tail,
    /// and a result that has outrun them is an error.
    ///
    /// # Errors
    /// [`Error::Uninformed`] if the result lies, or descends from, where an operand known only by
    /// its particles has next to none, and [`Error::Intractable`] if no proposal fits. Also if the
    /// dimensions differ, there are too many parts, or `particles` is 0 or too large.
    pub fn conjunction(
        &self,
        other: &Self,
        particles: usize,
        rng: &mut impl Rng,
    ) -> Result<Conjunction, Error> {
        check_count(particles, self.common_dimension(other)?.unwrap_or(1))?;
        let mut products = Vec::new();
        let (f, g) = if self.is_homogeneous() || other.is_homogeneous() {
            (self.clone(), other.clone())
        } else {
            (
                self.in_pieces(particles, rng)?,
                other.in_pieces(particles, rng)?,
            )
        };
        match (&f.0, &g.0) {
            (State::Empty, _) | (_, State::Empty) => {}
            (State::Homogeneous, state) | (state, State::Homogeneous) => {
                let ln_overlap = match state {
                    State::Mixture(_) => 0.0,
                    State::Region(region) => region.ln_volume(particles, rng)?,
                    _ => f64::INFINITY,
                };
                if ln_overlap > f64::NEG_INFINITY {
                    return Ok(Conjunction {
                        density: Self(state.clone()),
                        ln_overlap,
                    });
                }
            }
            (State::Region(a), State::Region(b)) => {
                return Conjunction::of_regions(a, b, particles, rng);
            }
            (State::Mixture(f), State::Region(region))
            | (State::Region(region), State::Mixture(f)) => {
                check_sampled(
                    f.cut_by(region)
                        .filter(|f| !(f.is_level() && region.is_box())),
                )?;
                for (weight, f) in &f.0 {
                    products.extend(
                        Product::within(f, region, rng)?.map(|product| (weight.ln(), product)),
                    );
                }
            }
            (State::Mixture(f), State::Mixture(g)) => {
                let pairs = f.pairs(g)?;
                check_sampled(pairs.iter().filter(|[f, g]| !f.1.has_exact_product(&g.1)))?;
                for [(v, f), (w, g)] in pairs {
                    products
                        .extend(Product::of(f, g, rng)?.map(|product| (v.ln() + w.ln(), product)));
                }
            }
        }
        Conjunction::sum(products, particles, rng)
    }

    /// f(x | x ∈ region): the conjunction with its indicator (Chiachío et al., Definition 5).
    ///
    /// # Errors
    /// As [`conjunction`](Self::conjunction).
    pub fn condition(
        &self,
        region: &Region,
        particles: usize,
        rng: &mut impl Rng,
    ) -> Result<Self, Error> {
        Ok(self
            .conjunction(&region.clone().into(), particles, rng)?
            .density)
    }

    /// Whether ∫fg > 0, which enables a transition (Chiachío et al., Definition 7).
    ///
    /// Parametric states and boxes are judged by their supports. Particles overlap a state once
    /// 30 lie where it does, or fewer if their conjunction can tell what lies around them. Only
    /// what remains needs the search of a conjunction. Particles overlap any Gaussian, so their
    /// conjunction with a distant one may still be refused.
    ///
    /// # Errors
    /// If the dimensions differ, a particle is not finite, or the search fails.
    pub fn overlaps(&self, other: &Self, rng: &mut impl Rng) -> Result<bool, Error> {
        self.common_dimension(other)?;
        let decides = |answer: &Result<bool, Error>| *answer != Ok(false);
        let (f, g) = (self.in_pieces(PROBES, rng)?, other.in_pieces(PROBES, rng)?);
        let answer = match (&f.0, &g.0) {
            (State::Mixture(f), State::Region(region))
            | (State::Region(region), State::Mixture(f)) => {
                f.0.iter()
                    .map(|(_, f)| Product::exists_within(f, region, rng))
                    .find(decides)
            }
            (State::Mixture(f), State::Mixture(g)) => {
                let pairs = f.pairs(g)?.into_iter();
                pairs
                    .map(|[f, g]| Product::exists(&f.1, &g.1, rng))
                    .find(decides)
            }
            _ => Some(Ok(!self.conjunction(other, 1, rng)?.density.is_empty())),
        };
        answer.unwrap_or(Ok(false))
    }

    /// ln ∫ f₁ f₂ ⋯ fₙ, with the conventions of [`Conjunction::ln_overlap`].
    ///
    /// `[f, g]` gives ln ∫fg and `[f, g, g]` gives ln ∫fg², the expectations in the bounds on
    /// information content (Chiachío et al., Eqs. 13 and 14). Costs a conjunction per factor.
    ///
    /// # Errors
    /// As [`conjunction`](Self::conjunction).
    pub fn ln_product_integral(
        factors: &[&Self],
        particles: usize,
        rng: &mut impl Rng,
    ) -> Result<f64, Error> {
        let (mut product, mut ln_integral) = (Self::homogeneous(), f64::INFINITY);
        for factor in factors {
            let next = product.conjunction(factor, particles, rng)?;
            // A mixture had its integral divided out, whereas a region is still an indicator.
            let was_normalised = matches!(product.0, State::Mixture(_)) && !next.density.is_empty();
            ln_integral = next.ln_overlap + if was_normalised { ln_integral } else { 0.0 };
            product = next.density;
        }
        Ok(ln_integral)
    }
}
