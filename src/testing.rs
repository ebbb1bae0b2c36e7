//! Generators and invariants that the unit tests share.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::game::rules::scenario::{HEADING, Motion, PLACE, PlacedRock, PlacedShip};
use crate::game::rules::{NONE, Range, RuleSpec, Scenario};
use crate::game::{Event, Game, Input, Owner, RockSize, Rules};
use crate::seeds::{Purpose, Stream};

/// The same cases at every run, unless `PROPTEST_CASES` or `PROPTEST_RNG_SEED` asks for others.
pub fn config(cases: u32) -> ProptestConfig {
    let fixed = ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    };
    proptest::test_runner::contextualize_config(fixed)
}

/// Random buttons, held for random lengths of time, with few jumps. For a seed from 2⁶³ up, half of them
/// are pressed only part of the way.
pub fn restless_inputs(seed: u64) -> impl Iterator<Item = Input> {
    let mut random = Stream::new(seed, Purpose::Agent);
    std::iter::repeat(()).flat_map(move |()| {
        let buttons = if random.below(20) == 0 { 32 } else { 16 };
        let (input, longest) =
            (Input::from_bits_truncate(random.below(buttons) as u8), 1 + random.below(60));
        let input = if seed > u64::MAX / 2 && random.below(2) == 0 {
            let [turn, thrust] = [(); 2].map(|()| random.below(257) as i32 - Input::LIMIT);
            input.with_turn(turn).with_thrust(thrust)
        } else {
            input
        };
        std::iter::repeat_n(input, 1 + random.below(longest))
    })
}

/// Often an extreme, and otherwise small more often than large.
fn any_value(range: Range, random: &mut Stream) -> i64 {
    match random.below(6) {
        0 => range.min,
        1 => range.max,
        2 if range.optional => NONE,
        _ => {
            range.min
                + ((random.below((range.max - range.min + 1) as usize) as i64) >> random.below(10))
        }
    }
}

fn any_motion(random: &mut Stream) -> Motion {
    let [x, y] = [(); 2].map(|()| random.below(PLACE.max as usize + 1) as i64);
    let [vx, vy] =
        [(); 2].map(|()| (random.below(4_000_001) as i64 - 2_000_000) >> random.below(8));
    Motion { x, y, vx, vy }
}

/// A preset after none, a few or hundreds of random changes, each kept if the rules stay valid.
pub fn any_rules() -> impl Strategy<Value = Rules> {
    any::<u64>().prop_map(|seed| {
        let random = &mut Stream::new(seed, Purpose::Agent);
        let mut rules = if random.below(2) == 0 { Rules::classic() } else { Rules::arcade() };
        for _ in 0..[0, 5, 30, 400][random.below(4)] {
            let (mut values, mut scenario): (_, Scenario) =
                (rules.values().clone(), rules.scenario().clone());
            match RuleSpec::ALL.get(random.below(RuleSpec::ALL.len() + 8)) {
                Some(rule) => values.set(rule, any_value(rule.range, random)).unwrap(),
                None if random.below(4) == 0 => {
                    scenario.ship = Some(PlacedShip {
                        motion: any_motion(random),
                        heading: any_value(HEADING, random),
                    });
                }
                None if scenario.rocks.is_full() => {}
                None => scenario.rocks.push(PlacedRock {
                    motion: any_motion(random),
                    size: RockSize::ALL[random.below(3)],
                }),
            }
            rules = Rules::new(values, scenario).unwrap_or(rules);
        }
        rules
    })
}

/// What holds for every tick of every game.
pub fn check_tick(before: &Game, after: &Game, events: &[Event]) {
    let params = after.params();
    assert!(after.rocks().len() <= params.max_rocks.into());
    assert!(after.rocks().is_sorted_by_key(|rock| rock.body.id));
    assert!(after.shots().is_sorted_by_key(|shot| shot.body.id));
    assert!(after.shots().all(|shot| (1..=params.shot_life).contains(&shot.ticks_left)));
    for (owner, most) in [(Owner::Ship, params.ship_shots), (Owner::Saucer, params.saucer_shots)] {
        assert!(after.shots().filter(|shot| shot.owner == owner).count() <= most.into());
    }
    if let Some(ship) = after.ship().filter(|_| !after.is_over()) {
        let speed_squared: i64 = ship.axes.iter().map(|axis| i64::from(axis.velocity).pow(2)).sum();
        assert!(speed_squared <= i64::from(params.ship_top_speed).pow(2));
    }
    let (mut score, mut lives) = (before.score(), u64::from(before.lives()));
    for event in events {
        match *event {
            Event::RockDestroyed { points, .. } | Event::SaucerDestroyed { points, .. } => {
                score += u64::from(points)
            }
            Event::ExtraShips { count } => lives = (lives + u64::from(count)).min(u32::MAX.into()),
            Event::ShipLost { .. } if !before.is_over() => lives -= 1,
            _ => {}
        }
    }
    assert_eq!((after.score(), u64::from(after.lives())), (score, lives));
    assert!(after.lives() > 0 || after.is_over());
    assert!(
        !before.is_over() || (after.score(), after.outcome()) == (before.score(), before.outcome())
    );
}
