//! Studies against closed forms.

use ppn_engine::{Distribution, Dynamics, Ending, Mean, Memory, Net, NetBuilder, Servers};
use ppn_engine::{Study, Summary, Transition, TransitionBuilder};

use crate::fixtures::{assert_close, assert_share, study};

fn go(
    from: &str,
    to: &str,
    delay: Result<Distribution, particle_density::Error>,
) -> TransitionBuilder {
    let transition = Transition::builder(format!("{from} to {to}"));
    transition
        .input(from, 1)
        .output(to, 1)
        .delay(delay.unwrap())
}

fn places(builder: NetBuilder, names: &[&str]) -> NetBuilder {
    let add = |net: NetBuilder, (i, &name)| net.symbolic_place(name, u64::from(i == 0));
    names.iter().enumerate().fold(builder, add)
}

fn continuous(names: &[&str]) -> NetBuilder {
    places(Net::builder().continuous(), names)
}

/// One part that fails at rate 1.
fn decay(builder: NetBuilder) -> Net {
    let fail = go("up", "down", Distribution::exponential(1.0));
    places(builder, &["up", "down"])
        .transition(fail)
        .build()
        .unwrap()
}

fn until<'net>(net: &'net Net, condition: &str) -> Study<'net> {
    study(net).until(net.condition(condition).unwrap())
}

/// A gamma law of shape 1 is exponential, but is run with timers.
const EXPONENTIALS: [fn(f64) -> Result<Distribution, particle_density::Error>; 2] =
    [Distribution::exponential, |rate| {
        Distribution::gamma(1.0, rate.recip())
    }];

#[test]
fn a_queue_with_three_servers_follows_erlangs_formula() {
    for law in EXPONENTIALS {
        let arrive = Transition::builder("arrive").output("queue", 1);
        let serve = Transition::builder("serve").input("queue", 1);
        let net = Net::builder().continuous().symbolic_place("queue", 0);
        let net = net
            .transition(arrive.delay(law(2.0).unwrap()))
            .transition(serve.delay(law(1.0).unwrap()).servers(Servers::Finite(3)));
        let summary = study(&net.build().unwrap())
            .horizon(2000.0)
            .run(0..40)
            .unwrap();
        assert_close(summary.mean_tokens(0), 26.0 / 9.0);
        assert_close(summary.occupancy(0), 8.0 / 9.0);
        assert_close(summary.throughput(1), 2.0);
    }
}

#[test]
fn a_queue_with_constant_service_follows_pollaczek_and_khinchine() {
    for (servers, length) in [(Servers::Finite(1), 0.75), (Servers::Infinite, 0.5)] {
        let arrive = Transition::builder("arrive").output("queue", 1);
        let serve = Transition::builder("serve")
            .input("queue", 1)
            .servers(servers);
        let net = Net::builder().continuous().symbolic_place("queue", 0);
        let net = net
            .transition(arrive.delay(Distribution::exponential(1.0).unwrap()))
            .transition(serve.delay(Distribution::constant(0.5).unwrap()));
        let summary = study(&net.build().unwrap())
            .horizon(2000.0)
            .run(0..40)
            .unwrap();
        assert_close(summary.mean_tokens(0), length);
    }
}

#[test]
fn an_interrupted_job_follows_the_laws_of_resuming_and_of_restarting() {
    // A job of length 2 on a machine that fails at rate 1 and takes 0.5 to mend.
    for (memory, time) in [(Memory::Age, 3.0), (Memory::Enabling, 1.5 * 2f64.exp_m1())] {
        let job = Transition::builder("job").test("up", 1).output("done", 1);
        let net = continuous(&["up", "down", "done"])
            .transition(go("up", "down", Distribution::exponential(1.0)))
            .transition(go("down", "up", Distribution::uniform(0.0, 1.0)))
            .transition(
                job.delay(Distribution::constant(2.0).unwrap())
                    .memory(memory),
            );
        let net = net.build().unwrap();
        let summary = until(&net, "tokens(done) > 0").run(0..5000).unwrap();
        assert_close(summary.time(Ending::Until), time);
    }
}

#[test]
fn parts_that_share_a_crew_follow_the_machine_repair_model() {
    const PARTS: i32 = 20;
    let fail_rate = 0.04;
    let mut net = continuous(&["crew"]);
    for part in 0..PARTS {
        let [up, down, busy] = ["up", "down", "busy"].map(|state| format!("{state} {part}"));
        let start = go(&down, &busy, Distribution::constant(0.0)).input("crew", 1);
        net = places(net, &[&up, &down, &busy])
            .transition(go(
                &up,
                &down,
                EXPONENTIALS[usize::from(part < 5)](fail_rate),
            ))
            .transition(start.priority(part % 3).weight(f64::from(1 + part)))
            .transition(go(&busy, &up, Distribution::exponential(1.0)).output("crew", 1));
    }
    let terms = (0..PARTS).scan(1.0, |term, down| {
        *term *= f64::from(PARTS - down) * fail_rate;
        Some(*term)
    });
    let summary = study(&net.build().unwrap())
        .horizon(5000.0)
        .run(0..30)
        .unwrap();
    assert_close(summary.occupancy(0), (1.0 + terms.sum::<f64>()).recip());
}

#[test]
fn censored_runs_are_counted_apart_and_a_dead_marking_lasts_to_the_horizon() {
    let net = decay(Net::builder().continuous());
    let summary = study(&net).horizon(1.0).run(0..20_000).unwrap();
    let survival = (-1f64).exp();
    let censored = summary.count(Ending::Censored);
    assert_share(censored.try_into().unwrap(), 20_000, survival);
    assert_eq!(summary.firings(), 20_000 - censored);
    assert_close(summary.end_time(), 1.0 - survival);
    assert_close(
        summary.time(Ending::Deadlock),
        1.0 - survival / (1.0 - survival),
    );
    assert_close(summary.mean_tokens(1), survival);
}

#[test]
fn a_condition_on_the_time_is_met_between_firings_and_after_the_last() {
    let net = decay(Net::builder().continuous());
    let summary = until(&net, "t >= 0.5 and tokens(down) > 0")
        .run(0..20_000)
        .unwrap();
    assert_eq!(summary.count(Ending::Until), 20_000);
    assert_close(summary.end_time(), 0.5 + (-0.5f64).exp());

    let summary = until(&net, "t >= 0.5 and tokens(up) > 0")
        .run(0..20_000)
        .unwrap();
    assert_close(summary.share(Ending::Until), (-0.5f64).exp());
    assert_eq!(summary.time(Ending::Until).unwrap().mean, 0.5);
    assert_eq!(summary.count(Ending::Censored), 0);
}

#[test]
fn a_stepped_study_rounds_delays_up_and_skips_idle_steps() {
    // The delay is rounded up to a geometric number of steps, and the firing takes one more.
    for step in [0.5f64, 1e-12] {
        let net = decay(Net::builder().step_length(step));
        let summary = study(&net).run(0..10_000).unwrap();
        assert_eq!(summary.count(Ending::Deadlock), 10_000);
        assert_close(summary.end_time(), step - step / (-step).exp_m1());
        let summary = until(&net, "t >= 100").run(0..10).unwrap();
        assert_eq!(summary.time(Ending::Until).unwrap().mean, 100.0);
    }
}

#[test]
fn a_numerical_net_runs_until_its_densities_meet_the_condition() {
    let net = Net::builder()
        .variables(["x"])
        .dynamics("growth", Dynamics::new().next("x", "abs(x) + 1"))
        .dynamic_place("p", Distribution::uniform(0.0, 1.0).unwrap(), "growth");
    let net = net.build().unwrap();
    let summary = until(&net, "mean(p) > 7")
        .particles(100)
        .run(0..10)
        .unwrap();
    assert_eq!(summary.time(Ending::Until).unwrap().mean, 7.0);
}

#[test]
fn intervals_cover_the_truth_nineteen_times_in_twenty() {
    // Runs of unequal length: up for a mean of 3, then down for a mean of 1, and over.
    let net = continuous(&["up", "down", "over"])
        .transition(go("up", "down", Distribution::uniform(1.0, 5.0)))
        .transition(go("down", "over", Distribution::uniform(0.0, 2.0)));
    let net = net.build().unwrap();
    let studies = (0..3000).map(|i| study(&net).run(30 * i..30 * (i + 1)).unwrap());
    let studies: Vec<_> = studies.collect();
    let assert_covers = |figure: fn(&Summary) -> Option<Mean>, truth: f64| {
        let intervals = studies.iter().map(|s| figure(s).unwrap().interval.unwrap());
        let hits = intervals.filter(|(lower, upper)| (lower..upper).contains(&&truth));
        assert_share(hits.count(), studies.len(), 0.95);
    };
    assert_covers(|summary| Some(summary.end_time()), 4.0);
    assert_covers(|summary| summary.occupancy(0), 0.75);
    assert_covers(|summary| summary.throughput(1), 0.25);
}

#[test]
fn ranges_of_runs_add_up_to_the_whole() {
    let net = decay(Net::builder().continuous());
    let study = study(&net).horizon(1.0);
    let [whole, first, second] = [0..5000, 0..1234, 1234..5000].map(|r| study.run(r).unwrap());
    let merged = first.merged(&second).unwrap();
    assert_eq!(merged.firings(), whole.firings());
    let upper = |summary: &Summary| summary.mean_tokens(0).unwrap().interval.unwrap().1;
    assert!((upper(&merged) - upper(&whole)).abs() < 1e-12);
}

#[test]
fn the_result_and_the_first_failure_are_the_same_on_any_number_of_threads() {
    let net = decay(Net::builder().continuous());
    let sound = study(&net).horizon(1.0);
    let failing = until(&net, "t >= 6 and tokens(up) > 0 and sqrt(-tokens(up)) > 0");
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
        pool.build().unwrap().install(|| {
            let failure = failing.run(0..u64::MAX).unwrap_err();
            (sound.run(7..20_000).unwrap(), failure.to_string())
        })
    };
    let alone = on(1);
    assert!(alone.1.starts_with("run ") && alone.1.contains("step 0: the condition"));
    assert_eq!(on(3), alone);
}

#[test]
fn a_study_takes_the_very_steps_of_a_run_with_its_stream() {
    for parts in [3, 40] {
        let mut net = continuous(&["crew", "log"]).capacity("log", 5);
        for part in 0..parts {
            let [up, down, busy] = ["up", "down", "busy"].map(|state| format!("{state} {part}"));
            let law = || Distribution::exponential(1.0 + f64::from(part * part));
            net = places(net, &[&up, &down, &busy])
                .transition(go(&up, &down, law()))
                .transition(go(&down, &busy, Distribution::constant(0.0)).input("crew", 1))
                .transition(go(&busy, &up, law()).output("crew", 1));
        }
        let every = || Distribution::exponential(1.0).unwrap();
        let net = net
            .transition(Transition::builder("note").output("log", 2).delay(every()))
            .transition(Transition::builder("wipe").reset("log").delay(every()));
        let net = net.build().unwrap();
        let [mut rng, _] = Study::streams(3, 8);
        let mut run = ppn_engine::Run::new(&net, 2, &mut rng).unwrap();
        for _ in 0..5000 {
            run.step(&mut rng).unwrap();
        }
        let summary = Study::new(&net).seed(3).steps(5000).run(8..9).unwrap();
        assert_eq!(
            (summary.firings(), summary.end_time().mean),
            (5000, run.marking().tick().t)
        );
    }
}

#[test]
fn a_dead_marking_is_censored_if_the_condition_holds_only_after_the_horizon() {
    for builder in [Net::builder(), Net::builder().continuous()] {
        let net = decay(builder);
        let summary = until(&net, "t >= 200").horizon(100.0).run(0..10).unwrap();
        assert_eq!(summary.count(Ending::Censored), 10);
    }
}

#[test]
fn a_deadline_that_passes_unused_does_not_put_off_a_deadlock() {
    for (builder, end) in [(Net::builder(), 4.0), (Net::builder().continuous(), 3.0)] {
        let late = Transition::builder("late").guard("tokens(down) > 1 and t < 100");
        let net = places(builder, &["up", "down"])
            .transition(go("up", "down", Distribution::constant(3.0)))
            .transition(late);
        let summary = study(&net.build().unwrap()).run(0..2).unwrap();
        assert_eq!(summary.time(Ending::Deadlock).unwrap().mean, end);
    }
}

#[test]
fn a_transition_that_waits_for_readings_keeps_no_run_alive() {
    let unit = || Distribution::normal(0.0, 1.0).unwrap();
    let gauge = Transition::builder("gauge").input("health", 1);
    let net = places(Net::builder(), &["up", "down"])
        .variables(["x"])
        .numerical_place("health", unit())
        .transition(go("up", "down", Distribution::constant(3.0)))
        .transition(gauge.reading("depth", "x", unit()));
    let summary = study(&net.build().unwrap()).run(0..2).unwrap();
    assert_eq!((summary.count(Ending::Deadlock), summary.firings()), (2, 2));
}

#[cfg(feature = "serde")]
#[test]
fn a_saved_summary_merges_as_the_original_does() {
    let fail = Transition::builder("fail").input("up", 1);
    let net = Net::builder().continuous().symbolic_place("up", 2);
    let net = net.transition(fail.delay(Distribution::exponential(0.1).unwrap()));
    let net = net.build().unwrap();
    let [first, second] = [0..30, 30..50].map(|runs| study(&net).run(runs).unwrap());
    let saved = serde_json::to_string(&second).unwrap();
    let loaded: Summary = serde_json::from_str(&saved).unwrap();
    assert_eq!(first.clone().merged(&loaded), first.merged(&second));
}

#[test]
fn intervals_are_those_of_student_and_wilson_for_the_single_runs() {
    // The 97.5% points of Student's law with 19 degrees of freedom, and of the normal law.
    const T: f64 = 2.093_024_054;
    const Z: f64 = 1.959_963_985;
    let net = continuous(&["up", "down", "over"])
        .transition(go("up", "down", Distribution::uniform(1.0, 5.0)))
        .transition(go("down", "over", Distribution::uniform(0.0, 2.0)));
    let net = net.build().unwrap();
    let study = until(&net, "tokens(over) > 0").horizon(4.5);
    let single = |i| {
        let run = study.run(i..i + 1).unwrap();
        let time = run.total_time();
        (time, time * run.occupancy(0).unwrap().mean)
    };
    let (times, ups): (Vec<_>, Vec<_>) = (0..20).map(single).unzip();
    let summary = study.run(0..20).unwrap();

    // A mean is the ratio of the amounts to a base of 1 for each run.
    let assert_ratio = |found: Mean, amounts: &[f64], bases: &[f64]| {
        let base = bases.iter().sum::<f64>() / 20.0;
        let ratio = amounts.iter().sum::<f64>() / 20.0 / base;
        let squares = amounts
            .iter()
            .zip(bases)
            .map(|(y, x)| (y - ratio * x).powi(2));
        let half = T * (squares.sum::<f64>() / (20.0 * 19.0)).sqrt() / base;
        let (lower, upper) = found.interval.unwrap();
        let error = (lower - (ratio - half)).hypot(upper - (ratio + half));
        assert!(error < 1e-7, "{found:?} for {ratio} ± {half}");
    };
    assert_ratio(summary.end_time(), &times, &[1.0; 20]);
    assert_ratio(summary.mean_tokens(0).unwrap(), &ups, &times);

    // Wilson's ends are the probabilities from which the share is Z standard errors away.
    let share = summary.share(Ending::Until);
    let (lower, upper) = share.interval.unwrap();
    for (p, side) in [(lower, Z), (upper, -Z)] {
        assert!((share.mean - p - side * (p * (1.0 - p) / 20.0).sqrt()).abs() < 1e-7);
    }
}
