//! Input past a limit is refused, and input at it is handled, without much memory or stack.

use std::iter::repeat;

use particle_density::{
    Density, Distribution, Error, Grid, MAX_DIMENSION, MAX_PARTS, MAX_VALUES, Region, Resampler,
    literal,
};

use crate::oracle::{
    INF, N, assert_close, cloud, gamma, interval, moments, normal, rng, such_that, uniform,
};

#[track_caller]
fn assert_too_many<T>(result: Result<T, Error>, limit: usize) {
    let message = result.err().map_or_default(|error| error.to_string());
    assert!(
        message.contains(&format!("more than {limit} ")),
        "{message}"
    );
}

#[test]
fn every_operation_refuses_too_many_particles() {
    let rng = &mut rng();
    let (f, g) = (gamma(2.0, 1.0), cloud(&normal(1.0, 1.0), rng));
    let patch = interval(0.0, 1.0).such_that(|x: &[f64]| x[0] > 0.5);
    for found in [MAX_VALUES + 1, usize::MAX] {
        let errors = [
            f.draw(found, rng).err(),
            g.clone().particles_mut(found, rng).err(),
            f.conjunction(&g, found, rng).err(),
            f.condition(&patch, found, rng).err(),
            f.update(|x: &[f64]| -x[0], found, rng).err(),
            f.probability(&patch, found, rng).err(),
            g.entropy(found, rng).err(),
            f.kl_divergence(&g, found, rng).err(),
            f.information_content(&patch, found, rng).err(),
            Density::from(patch.clone()).normalised(found, rng).err(),
            Density::disjunction([(1.0, &f), (1.0, &g)], found, rng).err(),
            Density::ln_product_integral(&[&f, &g], found, rng).err(),
            literal::reweighting_conjunction(&f, &g, found, rng).err(),
            literal::resampling_disjunction([(1.0, &f)], found, rng).err(),
            Resampler::default().ancestors(&[1.0], found, rng).err(),
        ];
        for error in errors {
            assert_eq!(
                error,
                Some(Error::TooManyParticles {
                    found,
                    limit: MAX_VALUES
                })
            );
        }
        assert!(Grid::new(0.0, 1.0, found).is_err() && Region::everywhere(found).is_err());
    }
}

#[test]
fn an_endless_iterator_is_refused() {
    let (law, rng) = (Distribution::exponential(1.0).unwrap(), &mut rng());
    let state = Density::from(law.clone());
    assert_too_many(Region::new(repeat((0.0, 1.0))), MAX_DIMENSION);
    assert_too_many(Density::independent(repeat(law.clone())), MAX_DIMENSION);
    assert_too_many(Distribution::from_quantiles(repeat((0.5, 1.0))), MAX_PARTS);
    assert_too_many(Distribution::mixture(repeat((1.0, law))), MAX_PARTS);
    assert_too_many(
        Density::disjunction(repeat((1.0, &state)), N, rng),
        MAX_PARTS,
    );
}

#[test]
fn mixtures_with_too_many_pieces_are_refused() {
    let rng = &mut rng();
    let laws = |count| (1..=count).map(|k| (1.0, Distribution::exponential(f64::from(k)).unwrap()));
    let many = Distribution::mixture(laws(5000)).unwrap();
    assert_too_many(
        Distribution::mixture(vec![(1.0, many.clone()); 1 << 16]),
        MAX_PARTS,
    );
    let (many, fewer) = (
        Density::from(many),
        Distribution::mixture(laws(300)).unwrap().into(),
    );
    assert_too_many(many.conjunction(&many, N, rng), 1 << 24);
    assert_too_many(many.kl_divergence(&fewer, N, rng), 1 << 24);
    assert_too_many(many.conjunction(&fewer, N, rng), 1 << 20);
    assert_too_many(many.conjunction(&normal(0.0, 1.0), N, rng), 4096);
    assert_too_many(many.condition(&interval(1.0, INF), N, rng), 4096);
    assert_too_many(many.probability(&such_that(|x| x > 1.0), N, rng), 4096);
    assert_too_many(many.update(|x: &[f64]| -x[0], N, rng), 4096);

    let values: Vec<_> = (0..1 << 15).map(f64::from).collect();
    let shared = vec![(1.0, Distribution::empirical(&values).unwrap()); 64];
    let atoms = Density::from(Distribution::mixture(laws(1).chain(shared)).unwrap());
    assert_too_many(atoms.conjunction(&uniform(0.0, 1.0), N, rng), 1 << 20);
}

#[test]
fn the_most_independent_variables_need_no_matrix() {
    let laws = vec![Distribution::normal(1.0, 2.0).unwrap(); MAX_DIMENSION];
    let memory = allocation_counter::measure(|| {
        let state = Density::independent(laws).unwrap();
        assert_eq!(moments(&state), (1.0, 4.0));
        let drawn = Density::from(state.draw(10, &mut rng()).unwrap());
        assert_close(drawn.variance().unwrap().mean(), 3.6, 0.1);
    });
    assert!(memory.bytes_max < 1000 * MAX_DIMENSION as u64, "{memory:?}");
}

#[test]
fn a_long_chain_of_conjunctions_stays_small() {
    let (mut state, rng) = (normal(0.0, 1.0), &mut rng());
    let memory = allocation_counter::measure(|| {
        for _ in 0..9999 {
            state = state
                .conjunction(&normal(0.0, 1.0), N, rng)
                .unwrap()
                .density;
        }
    });
    assert_close(moments(&state).1, 1e-4, 1e-15);
    assert!(memory.bytes_max < 1 << 16, "{memory:?}");
}

#[cfg(feature = "serde")]
#[test]
fn the_format_limits_how_deep_mixtures_nest() {
    let nested = |depth| {
        let text = r#"{"mixture": [{"density": "#.repeat(depth) + "1" + &"}]}".repeat(depth);
        serde_json::from_str::<Distribution>(&text).map_err(|error| error.to_string())
    };
    assert_eq!(nested(41).ok(), Distribution::constant(1.0).ok());
    assert!(nested(100_000).unwrap_err().contains("recursion limit"));
}
