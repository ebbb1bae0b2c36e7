use proptest::prelude::*;

use super::*;
use crate::testing::{any_rules, config, restless_inputs, restless_ticks};

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn copied_game_goes_on_identically(rules in any_rules(), seed: u64, split in 0..2000usize) {
        let mut inputs = restless_inputs(seed);
        let mut game = Game::new(&rules, seed);
        game.play(inputs.by_ref().take(split), &mut ());
        let mut copy = game.clone();
        for input in inputs.take(500) {
            prop_assert_eq!(game.step(input), copy.step(input));
        }
        prop_assert_eq!(game.hash(), copy.hash());
    }

    #[test]
    fn game_copied_over_any_other_goes_on_identically(rules in any_rules(), other in any_rules(), seed: u64) {
        let (mut game, mut copy) = (Game::new(&rules, seed), Game::new(&other, !seed));
        game.play(restless_inputs(seed).take(900), &mut ());
        copy.play(restless_inputs(!seed).take(900), &mut ());
        copy.clone_from(&game);
        for inputs in restless_ticks(seed).take(500) {
            prop_assert_eq!(game.step(inputs), copy.step(inputs));
        }
        prop_assert_eq!(game.hash(), copy.hash());
    }

    /// So no seat can have an advantage that the start does not give it.
    #[test]
    fn renumbering_the_players_changes_nothing_else(rules in any_rules(), seed: u64, first in 0..MAX_PLAYERS) {
        let (players, mut game) = (rules.players(), Game::new(&rules, seed));
        let first = first % players;
        let mut renumbered = game.for_player(first);
        for mut inputs in restless_ticks(seed).take(3000) {
            game.plain_tick(inputs, &mut ());
            inputs[..players].rotate_left(first);
            renumbered.plain_tick(inputs, &mut ());
        }
        prop_assert_eq!(game.for_player(first).hash(), renumbered.hash());
    }

    /// Tests are built with overflow checks on.
    #[test]
    fn any_valid_rules_play_within_their_limits(rules in any_rules(), seed: u64) {
        let mut game = Game::new(&rules, seed);
        for input in restless_ticks(seed).take(5000) {
            let before = game.clone();
            let mut events = Vec::new();
            game.plain_tick(input, &mut events);
            crate::testing::check_tick(&before, &game, &events);
        }
    }
}
