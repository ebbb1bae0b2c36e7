//! Generators and invariants that the unit tests share.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::game::rules::scenario::{HEADING, Motion, PLACE, PlacedRock, PlacedShip};
use crate::game::rules::{NONE, Range, RuleSpec, Scenario};
use crate::game::{Event, Game, Input, MAX_PLAYERS, Owner, RockSize, Rules};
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

/// [`restless_inputs`] for each of as many players as there can be.
pub fn restless_ticks(seed: u64) -> impl Iterator<Item = [Input; MAX_PLAYERS]> {
    let mut each: [_; MAX_PLAYERS] = std::array::from_fn(|it| restless_inputs(seed ^ it as u64));
    std::iter::repeat_with(move || each.each_mut().map(|inputs| inputs.next().unwrap()))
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
/// Half of them start with several players.
pub fn any_rules() -> impl Strategy<Value = Rules> {
    any::<u64>().prop_map(|seed| {
        let random = &mut Stream::new(seed, Purpose::Agent);
        let mut rules = if random.below(2) == 0 { Rules::classic() } else { Rules::arcade() };
        let players = [1, 1, 1, 1, 2, 3, 4, 8][random.below(8)];
        let teams = [None, Some(1), Some(2)][random.below(3)].filter(|it| players % it == 0);
        rules = rules.with(|values| (values.players, values.teams) = (players, teams)).unwrap();
        for _ in 0..[0, 5, 30, 400][random.below(4)] {
            let (mut values, mut scenario): (_, Scenario) =
                (rules.values().clone(), rules.scenario().clone());
            match RuleSpec::ALL.get(random.below(RuleSpec::ALL.len() + 8)) {
                Some(rule) => values.set(rule, any_value(rule.range, random)).unwrap(),
                None if random.below(4) == 0 => {
                    let ship = |_| PlacedShip {
                        motion: any_motion(random),
                        heading: any_value(HEADING, random),
                    };
                    scenario.ships = (0..values.players).map(ship).collect();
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
    let shots_of = |side| after.shots().filter(|shot| (shot.owner, shot.player) == side).count();
    assert!(shots_of((Owner::Saucer, 0)) <= params.saucer_shots.into());
    for (number, (old, new)) in before.players().iter().zip(after.players()).enumerate() {
        assert!(shots_of((Owner::Ship, number)) <= params.ship_shots.into());
        if let Some(ship) = new.ship.filter(|_| !after.is_over()) {
            let square: i64 = ship.axes.iter().map(|axis| i64::from(axis.velocity).pow(2)).sum();
            assert!(square <= i64::from(params.ship_top_speed).pow(2));
        }
        let (mut score, mut lives) = (old.score, u64::from(old.lives));
        for event in events {
            match *event {
                Event::RockDestroyed { points, credit, .. }
                | Event::SaucerDestroyed { points, credit, .. }
                    if credit.contains(number) =>
                {
                    score += u64::from(points)
                }
                Event::ExtraShips { player, count } if player == number => {
                    lives = (lives + u64::from(count)).min(u32::MAX.into())
                }
                Event::ShipLost { player, .. } if player == number && !before.is_over() => {
                    lives -= 1
                }
                Event::ShipLost { player, credit, points, .. }
                    if credit.contains(number)
                        && params.team_of(player) != params.team_of(number) =>
                {
                    score += u64::from(points)
                }
                _ => {}
            }
        }
        assert_eq!((new.score, u64::from(new.lives)), (score, lives));
        // Whoever has a ship left is flying it, or waiting for it.
        let is_waiting = after.timers_of(number).ship.ticks_left(after.tick()).is_some();
        assert!(after.is_over() || (new.lives > 0) == (new.ship.is_some() ^ is_waiting));
        assert!(!before.is_over() || new.score == old.score);
    }
    assert!(after.players().iter().any(|player| player.lives > 0) || after.is_over());
    let ending = |game: &Game| (game.outcome(), game.winners());
    assert!(!before.is_over() || ending(after) == ending(before));
}
