//! Audits random conjunctions over one variable against quadrature.
//!
//! `cargo run --release -p particle-density --example audit -- FIRST_SEED COUNT`
//!
//! Each seed gives two laws or mixtures, which are conjoined as formulas and as particles. A result
//! is wrong if it is off by 0.25 standard deviations in its mean, by a factor of 1.4 in its variance
//! or of 2 in its overlap, or if it is empty and should not be, or the reverse. A refusal is needless
//! if 100 effective particles of each set lie under the other law. Both kinds are listed.

mod laws;
mod quadrature;

use std::collections::BTreeMap;

use particle_density::{Conjunction, Error};

use crate::{laws::Mixture, quadrature::Integral};

const PARTICLES: usize = 10_000;
const AMPLE: f64 = 100.0;

#[derive(Clone, Copy)]
enum Verdict {
    Right,
    Refused,
    Needless,
    Wrong,
}

/// The count of each verdict, for each kind of conjunction.
type Tally = BTreeMap<(&'static str, &'static str), [usize; 4]>;

/// The verdict on what was `found` with `witnesses` effective particles, and the reason.
fn judge(
    found: Result<Conjunction, Error>,
    exact: Option<Integral>,
    witnesses: f64,
) -> Result<(Verdict, String), Error> {
    let (found, exact) = match (found, exact) {
        (Err(error), Some(_)) if witnesses >= AMPLE => {
            return Ok((Verdict::Needless, format!("needless {error:?}")));
        }
        (Err(_), _) => return Ok((Verdict::Refused, String::new())),
        (Ok(found), None) if found.density.is_empty() => {
            return Ok((Verdict::Right, String::new()));
        }
        (Ok(found), Some(exact)) if !found.density.is_empty() => (found, exact),
        (Ok(_), None) => return Ok((Verdict::Wrong, "wrong, not empty".into())),
        (Ok(_), Some(_)) => return Ok((Verdict::Wrong, "wrong, empty".into())),
    };
    let shift = (found.density.mean()?[0] - exact.mean) / exact.variance.sqrt();
    let variance = found.density.variance()?[0] / exact.variance;
    let overlap = (found.ln_overlap - exact.ln_mass).exp();
    let is_within = |ratio: f64, factor: f64| (factor.recip()..factor).contains(&ratio);
    if shift.abs() < 0.25 && is_within(variance, 1.4) && is_within(overlap, 2.0) {
        return Ok((Verdict::Right, String::new()));
    }
    let reason = format!("wrong, mean {shift:+.2}, variance ×{variance:.3}, overlap ×{overlap:.2}");
    Ok((Verdict::Wrong, reason))
}

fn audit(seed: u64, tally: &mut Tally) -> Result<(), Error> {
    let rng = &mut particle_density::rng(seed);
    let (laws, modes) = match seed % 4 {
        0 | 1 => ("single laws", [1, 1]),
        2 => ("mixtures", [3, 1]),
        _ => ("mixtures", [2, 2]),
    };
    let far = if seed.is_multiple_of(3) { 10.0 } else { 3.5 };
    let [f, g] = Mixture::pair(modes, far, rng);
    let exact = Integral::of(&[&f, &g])?;
    // So far out, rounding swamps the differences between log-densities that quadrature needs.
    if exact.is_some_and(|exact| exact.ln_mass < -1e12) {
        return Ok(());
    }
    // Draws of f that are weighted by g have the effective size N (∫fg)² / ∫fg².
    let witnesses = |weight| {
        let both = exact.zip(Integral::of(&[&f, &g, weight])?);
        let share = both.map_or(0.0, |(a, b)| (2.0 * a.ln_mass - b.ln_mass).exp());
        Ok::<_, Error>(share * PARTICLES as f64)
    };
    let (of_f, of_g, all) = (witnesses(&g)?, witnesses(&f)?, f64::INFINITY);

    let (a, b) = (f.formula(rng)?, g.formula(rng)?);
    let (x, y, law) = (f.particles(rng)?, g.particles(rng)?, g.clone());
    let results = [
        ("formula ∧ formula", all, a.conjunction(&b, PARTICLES, rng)),
        (
            "particles ∧ formula",
            of_f,
            x.conjunction(&b, PARTICLES, rng),
        ),
        (
            "particles ∧ particles",
            of_f.min(of_g),
            x.conjunction(&y, PARTICLES, rng),
        ),
        (
            "formula ∧ likelihood",
            all,
            a.update(move |x: &[f64]| law.ln_pdf(x[0]), PARTICLES, rng),
        ),
    ];
    for (kind, witnesses, found) in results {
        let (verdict, reason) = judge(found, exact, witnesses)?;
        tally.entry((kind, laws)).or_default()[verdict as usize] += 1;
        if !reason.is_empty() {
            println!("seed {seed}, {kind}, {witnesses:.1} effective: {reason}\n  {f}\n  {g}");
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments = std::env::args().skip(1).map(|text| text.parse());
    let Ok(&[first, count]) = arguments.collect::<Result<Vec<u64>, _>>().as_deref() else {
        return Err("give two whole numbers: the first seed and the count".into());
    };
    let mut tally = Tally::new();
    for seed in first..first.saturating_add(count) {
        audit(seed, &mut tally)?;
    }
    println!("{:36}   right refused (needlessly)   wrong", "");
    for ((kind, laws), [right, refused, needless, wrong]) in tally {
        let refused = refused + needless;
        println!("{kind:24}{laws:12}{right:8}{refused:8}{needless:13}{wrong:8}");
    }
    Ok(())
}
