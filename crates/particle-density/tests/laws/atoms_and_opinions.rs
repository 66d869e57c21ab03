use particle_density::{Density, Distribution as D};

use crate::oracle::{INF, assert_close, rng};

#[test]
fn an_empirical_law_steps_at_its_values() {
    let law = D::empirical(&[3.0, 1.0, 3.0, -0.0, 0.0]).unwrap();
    assert_eq!(
        [-1.0, 0.0, 0.5, 1.0, 3.0].map(|x| law.cdf(x)),
        [0.0, 0.4, 0.4, 0.6, 1.0]
    );
    assert_eq!(
        [0.1, 0.4, 0.41, 0.6, 0.61].map(|p| law.quantile(p)),
        [0.0, 0.0, 1.0, 1.0, 3.0]
    );
    assert_eq!([0.0, 2.0, 3.0].map(|x| law.mass_at(x)), [0.4, 0.0, 0.4]);
    assert_eq!(
        (law.pdf(1.0), law.pdf(2.0), law.has_density()),
        (INF, 0.0, false)
    );
    assert_close(law.mean(), 1.4, 1e-15);
    assert_close(law.variance(), 1.84, 1e-15);
    assert_eq!(
        D::weighted_empirical(&[1.0, 2.0], &[0.0, 5.0]),
        D::constant(2.0)
    );
}

#[test]
fn a_mixture_keeps_its_atoms_apart_from_its_density() {
    let steps = D::weighted_empirical(&[0.0, 2.0], &[3.0, 1.0]).unwrap();
    let law = D::mixture([(1.0, steps), (1.0, D::uniform(0.0, 4.0).unwrap())]).unwrap();
    assert_eq!([0.0, 1.0, 2.0].map(|x| law.mass_at(x)), [0.375, 0.0, 0.125]);
    assert_eq!([0.0, 1.0, 2.0].map(|x| law.cdf(x)), [0.375, 0.5, 0.75]);
    assert_eq!([0.2, 0.375, 0.7].map(|p| law.quantile(p)), [0.0, 0.0, 2.0]);
    assert_eq!((law.has_density(), law.entropy()), (false, -INF));
    let mut draws = vec![0.0; 40_000];
    law.fill(&mut draws, &mut rng());
    for atom in [0.0, 2.0] {
        let share = draws.iter().filter(|&&x| x == atom).count() as f64 / 4e4;
        assert_close(share, law.mass_at(atom), 5.0 * 0.5 / 200.0);
    }
}

#[test]
fn an_opinion_has_the_quantiles_that_were_given() {
    for given in [
        &[(0.95, 30.0), (0.05, 2.0), (0.5, 5.0)][..],
        &[(0.0, 0.0), (0.1, 2.0), (0.5, 5.0), (0.9, 6.0), (1.0, 9.0)],
        &[(0.0, 1.0), (0.2, 2.0), (1.0, 9.0)],
    ] {
        let law = D::from_quantiles(given.iter().copied()).unwrap();
        for &(p, x) in given {
            assert_close(law.quantile(p), x, 1e-11);
        }
    }
    let normal = D::normal(7.0, 2.0).unwrap();
    let law = D::from_quantiles([0.1, 0.3, 0.8].map(|p| (p, normal.quantile(p)))).unwrap();
    assert_close(law.ln_pdf(-20.0), normal.ln_pdf(-20.0), 1e-9);
    assert_close(law.entropy(), normal.entropy(), 1e-9);
}

#[test]
fn pert_peaks_at_the_mode() {
    let law = D::pert(2.0, 3.0, 10.0).unwrap();
    assert_close(law.mean(), 4.0, 1e-14);
    assert!(law.pdf(3.0) > law.pdf(2.999).max(law.pdf(3.001)));
}

#[test]
fn a_refusal_says_what_to_change() {
    for (result, message) in [
        (
            D::from_quantiles([(0.1, 3.0), (0.9, 2.0)]),
            "quantiles: the value at p = 0.9 (2) is not above that at p = 0.1 (3)",
        ),
        (
            D::from_quantiles([(5.0, 3.0), (95.0, 4.0)]),
            "quantiles: p (5) is not from 0 to 1",
        ),
        (
            D::from_quantiles([(0.0, 0.0), (0.5, 4.0)]),
            "quantiles: one quantile gives a tail no width",
        ),
        (D::empirical(&[]), "empirical: there are no values"),
        (
            D::empirical(&[1.0, INF]),
            "empirical: the value at index 1 (inf) is not a finite",
        ),
        (
            D::weighted_empirical(&[1.0, 2.0], &[1.0, -1.0]),
            "weights: the one at index 1 (-1) is negative",
        ),
        (D::mixture([]), "mixture: there are no parts"),
        (
            D::truncated_normal(0.0, 1.0, 2.0, 1.0),
            "truncated_normal: no number lies from min (2) to max (1)",
        ),
        (
            D::student_t(0.0, 0.0, 1.0),
            "student_t: dof (0) is not from 0.1 to",
        ),
        (D::beta(1.0, 0.0), "beta: beta (0) is not above 0"),
    ] {
        let found = result.unwrap_err().to_string();
        assert!(found.starts_with(message), "{found}");
    }
}

#[test]
fn pieces_that_meet_do_not_both_count_where_they_do() {
    let bars = [(1.0, -1.0, 0.0), (3.0, -0.0, 1.0), (4.0, 1.0, 3.0)];
    let bars = D::mixture(bars.map(|(w, min, max)| (w, D::uniform(min, max).unwrap()))).unwrap();
    let opinion = D::from_quantiles([(0.05, 6.0), (0.5, 10.0), (0.95, 16.0)]).unwrap();
    for (law, x, height) in [
        (&bars, -1.0, 0.125),
        (&bars, 0.0, 0.375),
        (&bars, 1.0, 0.25),
        (&bars, 3.0, 0.25),
        (&opinion, 10.0, opinion.pdf(10.0 + 1e-9)),
    ] {
        let mut each = [x];
        law.ln_pdf_each(&mut each);
        assert_close(law.pdf(x), height, 1e-12);
        assert_close(each[0].exp(), height, 1e-12);
    }
}

#[test]
fn the_level_that_an_atom_reaches_gives_that_atom() {
    for rest in [1e-2, 1e-4, 1e-6, 1e-9, 1e-12] {
        let atoms = [(0.5, 0.0), (0.5 - rest, 1.0), (rest, 2.0)];
        let law = D::mixture(atoms.map(|(w, x)| (w, D::constant(x).unwrap()))).unwrap();
        assert_eq!(law.quantile(law.cdf(1.0)), 1.0);
        assert_eq!(law.quantile(1.0 - 0.5 * rest), 2.0);
    }
}

#[test]
fn a_mixture_goes_over_a_slice_without_allocating() {
    let law = D::from_quantiles([(0.0, 0.0), (0.5, 10.0), (0.95, 16.0)]).unwrap();
    let mut values = [[3.0; 1000]; 2];
    let allocations = allocation_counter::measure(|| {
        law.ln_pdf_each(&mut values[0]);
        law.ln_cdf_each(&mut values[1]);
    });
    assert_eq!(allocations.count_total, 0);
    assert_close(values[0][999].exp(), 0.05, 1e-15);
    assert_close(values[1][999].exp(), 0.15, 1e-15);
}

#[test]
fn an_atom_where_two_pieces_meet_is_weighed_once() {
    let rng = &mut rng();
    let bars = [0.0, 1.0].map(|start| (1.0 + start, D::uniform(start, start + 1.0).unwrap()));
    let opinion = D::from_quantiles([(0.05, -3.0), (0.5, 1.0), (0.95, 7.0)]).unwrap();
    for law in [D::mixture(bars).unwrap(), opinion] {
        let [whole, atom, flat] = [
            law.clone(),
            D::constant(1.0).unwrap(),
            D::uniform(0.0, 2.0).unwrap(),
        ]
        .map(Density::from);
        let found = whole.conjunction(&atom, 100, rng).unwrap();
        assert_close(found.ln_overlap, law.ln_pdf(1.0 + 1e-12), 1e-9);
        assert!(flat.kl_divergence(&whole, 100, rng).unwrap().is_finite());
    }
}
