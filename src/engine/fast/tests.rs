//! The fast path against the plain tick.

use fearless_simd::dispatch;
use proptest::prelude::*;

use super::*;
use crate::game::rules::RuleSpec;
use crate::game::{Event, MAX_PLAYERS, Rules};
use crate::simd;
use crate::testing::{any_rules, config, restless_ticks};

/// The events, and the length of each stretch that the fast path took.
fn play_fast(
    level: fearless_simd::Level,
    game: &mut Game,
    lookahead: &mut Lookahead,
    inputs: &[[Input; MAX_PLAYERS]],
) -> (Vec<Event>, Vec<u32>) {
    let (mut events, mut lengths) = (Vec::new(), Vec::new());
    let note = |_: &Game, _: &mut Vec<Event>, length| (lengths.push(length), true).1;
    let (ticks, input_at) =
        (inputs.len() as u32, |tick: u32, it: usize| inputs[tick as usize % inputs.len()][it]);
    dispatch!(level, simd => match game.players().len() {
        1 => play::<1, _, _>(simd, game, lookahead, ticks, input_at, &mut events, note),
        2 if ticks % 2 == 0 => play::<2, _, _>(simd, game, lookahead, ticks, input_at, &mut events, note),
        _ => play::<MAX_PLAYERS, _, _>(simd, game, lookahead, ticks, input_at, &mut events, note),
    });
    (events, lengths)
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn fast_path_plays_the_plain_game_at_every_simd_level(rules in any_rules(), seed: u64, stretch in 1..12usize) {
        let levels = simd::available();
        let mut plain = Game::new(&rules, seed);
        let (mut fast, mut lookahead) = (plain.clone(), Lookahead::default());
        let inputs: Vec<_> = restless_ticks(seed).take(3000).collect();
        for (inputs, (name, level)) in inputs.chunks(stretch).zip(levels.iter().cycle()) {
            let mut events = Vec::new();
            inputs.iter().for_each(|&input| plain.plain_tick(input, &mut events));
            prop_assert_eq!(play_fast(*level, &mut fast, &mut lookahead, inputs).0, events, "{}, tick {}", name, plain.tick());
            prop_assert_eq!(fast.hash(), plain.hash(), "{}, tick {}", name, plain.tick());
        }
    }
}

#[test]
fn fast_path_takes_no_short_cut_under_a_rule_that_it_does_not_know() {
    let longest_stretch = |rules: &Rules| {
        let inputs = [[Input::THRUST; MAX_PLAYERS]; 60];
        play_fast(simd::level(), &mut Game::new(rules, 1), &mut Lookahead::default(), &inputs)
            .1
            .into_iter()
            .max()
    };
    assert_eq!(longest_stretch(&Rules::classic()), Some(WINDOW_TICKS));
    let duel = Rules::classic().with(|values| values.players = 2).unwrap();
    assert_eq!(longest_stretch(&duel), Some(WINDOW_TICKS));
    assert_eq!(longest_stretch(&Rules::classic().with_changed_tag(100)), Some(1));
}

#[test]
fn every_rule_that_differs_from_classic_is_flagged() {
    for rule in RuleSpec::ALL {
        let (mut values, usual) =
            (Rules::classic().values().clone(), Rules::classic().values().iter());
        let (_, usual) = usual.into_iter().find(|(it, _)| it.tag == rule.tag).unwrap();
        values
            .set(rule, if usual == rule.range.max { rule.range.min } else { rule.range.max })
            .unwrap();
        assert_eq!(values.changed_tags(), 1 << rule.tag, "{}", rule.key);
    }
}
