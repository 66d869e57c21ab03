//! Arcs, servers, memory and the continuous clock, on histories that are known exactly.

use ppn_engine::{Distribution, Dynamics, Memory, Net, NetBuilder, Servers, Transition};
use ppn_engine::{Marking, TransitionBuilder};

use crate::fixtures::{assert_close, assert_share, history, rng, run, run_for, study};

fn after(name: &str, delay: f64) -> TransitionBuilder {
    Transition::builder(name).delay(Distribution::constant(delay).unwrap())
}

fn net(
    builder: NetBuilder,
    places: &[(&str, u64)],
    transitions: impl IntoIterator<Item = TransitionBuilder>,
) -> Net {
    let add = |net: NetBuilder, &(name, tokens): &(&str, u64)| net.symbolic_place(name, tokens);
    let builder = places.iter().fold(builder, add);
    let builder = transitions
        .into_iter()
        .fold(builder, NetBuilder::transition);
    builder.build().unwrap()
}

fn continuous() -> NetBuilder {
    Net::builder().continuous()
}

/// The first firings on the continuous clock, as `name@time`.
fn timeline(net: &Net, firings: usize) -> String {
    let (mut run, mut rng) = (run(net), rng());
    let mut next = || {
        let name = net.transitions()[*run.step(&mut rng).unwrap().fired().first()?].name();
        Some(format!("{name}@{}", run.marking().tick().t))
    };
    let events: Vec<_> = (0..firings).map_while(|_| next()).collect();
    events.join(" ")
}

#[test]
fn a_place_that_is_reset_and_refilled_is_left_refilled() {
    for builder in [Net::builder(), continuous()] {
        let refill = after("refill", 0.0).input("go", 1).input("tank", 1);
        let refill = refill.reset("tank").output("tank", 3);
        let net = net(builder, &[("tank", 7), ("go", 1)], [refill]);
        assert_eq!(run_for(&net, 1).marking().symbolic(), [3, 0]);
    }
}

#[test]
fn in_one_step_resets_follow_every_input_and_precede_every_output() {
    let mut transitions = [
        after("fill", 0.0).output("tank", 2),
        after("drain", 0.0).reset("tank"),
        after("draw", 0.0).input("tank", 1).output("cup", 1),
    ];
    for _ in 0..3 {
        transitions.rotate_left(1);
        let net = net(
            Net::builder(),
            &[("tank", 5), ("cup", 0)],
            transitions.clone(),
        );
        assert_eq!(run_for(&net, 1).marking().symbolic(), [2, 1]);
    }
}

#[test]
fn a_test_arc_needs_tokens_and_takes_none() {
    let reader = |name, weight| after(name, 0.0).test("key", weight);
    let readers = [reader("a", 2), reader("b", 2), reader("c", 3)];
    let net = net(Net::builder(), &[("key", 2)], readers);
    assert_eq!(history(&net, 2), ["ab", "ab"]);
}

#[test]
fn no_firing_and_no_step_overfills_a_place() {
    for builder in [Net::builder(), continuous()] {
        let add = |name, weight| after(name, 1.0).output("bin", weight);
        let refill = after("refill", 1.0).reset("bin").output("bin", 3);
        let take = after("take", 1.0).input("bin", 2);
        let transitions = [add("one", 1), add("two", 2), add("never", 4), refill, take];
        let net = net(builder.capacity("bin", 3), &[("bin", 0)], transitions);
        let (mut run, mut rng) = (run(&net), rng());
        let mut seen = [false; 4];
        for _ in 0..1000 {
            assert!(!run.step(&mut rng).unwrap().fired().contains(&2));
            seen[usize::try_from(run.marking().symbolic()[0]).unwrap()] = true;
        }
        assert!(seen[1] && seen[3]);
    }
}

#[test]
fn transitions_with_no_delay_go_first_whatever_the_priorities() {
    let transitions = [
        after("a", 1.0).input("p", 1).output("q", 1).priority(9),
        after("b", 1.0).input("r", 1).priority(5),
        after("now", 0.0).input("q", 1).priority(-1),
    ];
    let net = net(continuous(), &[("p", 1), ("q", 0), ("r", 1)], transitions);
    assert_eq!(timeline(&net, 9), "a@1 now@1 b@1");
}

#[test]
fn decimal_delays_that_end_together_tie() {
    let transitions = [
        after("tick", 0.1).input("p", 1).priority(1),
        after("tock", 0.3).input("q", 1),
    ];
    let net = net(continuous(), &[("p", 3), ("q", 1)], transitions);
    assert_eq!(timeline(&net, 9), "tick@0.1 tick@0.2 tick@0.3 tock@0.3");
}

#[test]
fn rivals_on_the_continuous_clock_win_in_proportion_to_their_weights() {
    for delay in [0.0, 2.0] {
        let rival = |name, weight| {
            let rival = after(name, delay).input("token", 1).weight(weight);
            rival.servers(Servers::Infinite)
        };
        let rivals = [rival("a", 1.0), rival("b", 1.4), rival("c", 7.6)];
        let net = net(continuous(), &[("token", 20_000)], rivals);
        let winners = history(&net, 20_000);
        for (name, share) in [("a", 0.1), ("b", 0.14)] {
            let wins = winners.iter().filter(|winner| *winner == name).count();
            assert_share(wins, 20_000, share);
        }
    }
}

/// A job of length 5 that is interrupted from time 2 to time 6.
fn interrupted(builder: NetBuilder, memory: Memory) -> Net {
    let job = after("job", 5.0).input("work", 1).memory(memory);
    net(builder, &[("work", 1)], [job.guard("t < 2 or t >= 6")])
}

#[test]
fn age_memory_resumes_a_delay_and_enabling_memory_restarts_it() {
    for (memory, end) in [(Memory::Age, 9), (Memory::Enabling, 11)] {
        assert_eq!(
            timeline(&interrupted(continuous(), memory), 9),
            format!("job@{end}")
        );
        let steps = history(&interrupted(Net::builder(), memory), 20);
        assert_eq!(steps.iter().position(|fired| fired == "job"), Some(end));
    }
}

#[test]
fn servers_run_delays_side_by_side_and_the_last_to_start_is_the_first_to_stop() {
    let transitions = |servers| {
        [
            after("in", 1.0).input("door", 1).output("queue", 1),
            after("out", 10.0).input("queue", 1).servers(servers),
            after("quit", 0.0)
                .input("queue", 1)
                .input("once", 1)
                .guard("t >= 5"),
        ]
    };
    let places = [("door", 4), ("queue", 0), ("once", 1)];
    for (servers, ends) in [
        (Servers::Finite(1), "out@11 out@21 out@31"),
        (Servers::Finite(2), "out@11 out@12 out@21"),
        (Servers::Infinite, "out@11 out@12 out@13"),
    ] {
        let events = timeline(&net(continuous(), &places, transitions(servers)), 99);
        assert_eq!(events, format!("in@1 in@2 in@3 in@4 quit@5 {ends}"));
    }
    let serve = after("s", 2.0).input("queue", 1).servers(Servers::Infinite);
    let stepped = net(Net::builder(), &[("queue", 3)], [serve]);
    assert_eq!(history(&stepped, 6), ["", "", "s", "s", "s", ""]);
}

#[test]
fn a_guard_turns_at_the_time_that_it_names() {
    let once = |guard| after("a", 0.0).input("p", 1).guard(guard);
    for (guard, events) in [
        ("t >= 2.5", "a@2.5 a@2.5"),
        ("t == 7", "a@7 a@7"),
        ("10 / tokens(p) <= t", "a@5 a@10"),
        ("t > 1", "a@1.0000000000000002 a@1.0000000000000002"),
        ("t >= 3 and t < 2", ""),
    ] {
        assert_eq!(
            timeline(&net(continuous(), &[("p", 2)], [once(guard)]), 9),
            events
        );
    }
}

#[test]
fn what_needs_the_stepped_clock_is_refused_when_the_net_is_built() {
    let base = || continuous().variables(["x"]);
    let normal = || Distribution::normal(0.0, 1.0).unwrap();
    let guarded = |guard| {
        let net = base().numerical_place("p", normal());
        net.transition(after("a", 1.0).guard(guard))
    };
    let moving = base().dynamics("d", Dynamics::new().next("x", "x + 1"));
    for (builder, name) in [
        (
            moving.dynamic_place("p", normal(), "d"),
            "dynamics of place `p`",
        ),
        (guarded("dt > 1"), "`dt`"),
        (guarded("mod(t, 24) < 8"), "`t`"),
        (guarded("t > t^2"), "`t`"),
        (guarded("probability(p, x > t) > 0.5"), "`t`"),
        (guarded("probability(p, x^2 > t) > 0.5"), "`t`"),
    ] {
        let error = builder.build().unwrap_err().to_string();
        assert!(
            error.contains(name) && error.contains("needs the stepped clock"),
            "{error}"
        );
    }
}

#[test]
fn information_flows_on_the_continuous_clock() {
    let unit = || Distribution::normal(0.0, 1.0).unwrap();
    let inspect = after("inspect", 2.0).input("p", 1).density(unit());
    let accept = after("accept", 0.0)
        .input("open", 1)
        .guard("variance(p) < 0.3");
    let builder = continuous().variables(["x"]).numerical_place("p", unit());
    let net = net(builder, &[("open", 1)], [inspect, accept]);
    assert_eq!(timeline(&net, 4), "inspect@2 inspect@4 inspect@6 accept@6");
}

#[test]
fn a_loop_that_takes_no_time_names_a_transition_and_the_step_where_time_stopped() {
    let transitions = [
        after("enter", 2.0).input("start", 1).output("p", 1),
        after("spin", 0.0).input("p", 1).output("p", 1),
    ];
    let net = net(continuous(), &[("start", 1), ("p", 0)], transitions);
    let error = run_for(&net, 1)
        .pass_instant(&mut rng())
        .unwrap_err()
        .to_string();
    assert!(
        error.starts_with("step 1: the delay of transition `spin`"),
        "{error}"
    );
}

#[test]
fn too_many_tokens_or_running_delays_are_errors_on_the_continuous_clock() {
    let add = after("add", 1.0).output("heap", 1);
    let serve = after("serve", 1.0)
        .input("heap", 1)
        .servers(Servers::Infinite);
    for (transition, site) in [
        (add, "step 0: the output `heap` of transition `add`"),
        (serve, "step 0: the servers of transition `serve`"),
    ] {
        let net = net(continuous(), &[("heap", u64::MAX)], [transition]);
        let error = run(&net).step(&mut rng()).unwrap_err().to_string();
        assert!(error.starts_with(site), "{error}");
    }
}

#[test]
fn skipping_idle_steps_changes_nothing() {
    let random = |name| Transition::builder(name).delay(Distribution::uniform(0.0, 30.0).unwrap());
    let transitions = [
        random("a")
            .input("p", 1)
            .output("q", 1)
            .servers(Servers::Infinite),
        random("b")
            .input("q", 1)
            .output("p", 1)
            .memory(Memory::Age)
            .inhibitor("p", 2),
        after("c", 7.0)
            .input("q", 1)
            .output("p", 1)
            .guard("t > 100.1 and t <= 700"),
    ];
    let net = net(
        Net::builder().step_length(0.3),
        &[("p", 3), ("q", 0)],
        transitions,
    );
    let firings = |most| {
        let (mut run, mut rng, mut firings, mut calls) = (run(&net), rng(), Vec::new(), 0);
        while firings.len() < 200 {
            run.skip_idle(most, &mut rng).unwrap();
            let (tick, fired) = (
                Marking::tick(run.marking()),
                run.step(&mut rng).unwrap().fired(),
            );
            firings.extend(fired.iter().map(|&index| (tick, index)));
            calls += 1;
        }
        (firings, calls)
    };
    let ((plain, steps), (skipped, calls)) = (firings(0), firings(u64::MAX));
    assert_eq!(plain, skipped);
    assert!(calls < 500 && steps > 3000, "{calls} and {steps}");
}

#[test]
fn decimal_delays_that_start_at_a_random_time_tie_too() {
    for (tick, tock, order) in [(1, 0, "saaab"), (0, 1, "saaba")] {
        let start = Transition::builder("s").delay(Distribution::uniform(0.0, 50.0).unwrap());
        let transitions = [
            start.input("go", 1).output("p", 3).output("q", 1),
            after("a", 0.1).input("p", 1).priority(tick),
            after("b", 0.3).input("q", 1).priority(tock),
        ];
        let net = net(continuous(), &[("go", 1), ("p", 0), ("q", 0)], transitions);
        let mut rng = rng();
        for _ in 0..100 {
            let (mut run, mut names, mut times) = (run(&net), String::new(), Vec::new());
            for _ in 0..5 {
                names += net.transitions()[run.step(&mut rng).unwrap().fired()[0]].name();
                times.push(run.marking().tick().t);
            }
            assert_eq!((&*names, times[3]), (order, times[4]));
        }
    }
}

#[test]
fn a_delay_that_is_restarted_at_once_keeps_its_chance_in_a_tie() {
    let transitions = [
        after("a", 1.0).input("prize", 1).inhibitor("flash", 1),
        after("b", 1.0).input("prize", 1),
        after("on", 0.0).input("go", 1).output("flash", 1),
        after("off", 0.0).input("flash", 1).output("dark", 1),
    ];
    let places = [("prize", 1), ("go", 1), ("flash", 0), ("dark", 0)];
    let net = net(continuous(), &places, transitions);
    let summary = study(&net).run(0..4000).unwrap();
    assert_close(summary.throughput(0), 0.5);
}

#[test]
fn rivals_share_the_room_that_the_tokens_leave() {
    let fillers = ["a", "b", "c"].map(|name| after(name, 0.0).output("bin", 1));
    let net = net(Net::builder().capacity("bin", 5), &[("bin", 3)], fillers);
    assert_eq!(run_for(&net, 1).marking().symbolic(), [5]);
}
