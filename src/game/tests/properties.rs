use proptest::prelude::*;

use super::*;
use crate::game::collisions::Contacts;
use crate::testing::{any_rules, config, restless_inputs};

/// The obvious way: every object against every other.
fn all_pairs(game: &Game) -> Contacts {
    let mut objects: Vec<_> =
        game.rocks().enumerate().map(|(index, it)| (Kind::Rock, index, it.body)).collect();
    objects
        .extend(game.shots().enumerate().map(|(index, it)| (Kind::Shot(it.owner), index, it.body)));
    objects.extend(game.ship().map(|it| (Kind::Ship, 0, it.body())));
    objects.extend(game.saucer().map(|it| (Kind::Saucer, 0, it.body)));
    let mut contacts = Contacts::default();
    for &(kind, index, body) in &objects {
        for &(other, other_index, other_body) in &objects {
            let are_shots = matches!((kind, other), (Kind::Shot(_), Kind::Shot(_)));
            let is_of_interest = kind != other && (!are_shots || game.numbers.shots_collide);
            if is_of_interest && body.touches(other_body.position, other_body.radius) {
                contacts.note(kind, index, other, 1 << other_index);
            }
        }
    }
    contacts
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn fast_path_finds_exactly_what_all_pairs_testing_finds(rules in any_rules(), seed: u64) {
        let mut game = Game::new(&rules, seed);
        for input in restless_inputs(seed).take(1500) {
            let mut halfway = game.clone();
            halfway.act_and_move(input, &mut ());
            let found = halfway.anything_may_touch().then(|| halfway.find_contacts());
            prop_assert_eq!(found.unwrap_or_default(), all_pairs(&halfway), "tick {}", halfway.tick);
            game.step(input);
        }
    }

    #[test]
    fn copied_game_goes_on_identically(rules in any_rules(), seed: u64, split in 0..2000usize) {
        let mut inputs = restless_inputs(seed);
        let mut game = Game::new(&rules, seed);
        game.play(inputs.by_ref().take(split), &mut ());
        let mut copy = game.clone();
        // The cache is not state, so a copy that has lost it must not differ either.
        copy.contact_possible = true;
        for input in inputs.take(500) {
            prop_assert_eq!(game.step(input), copy.step(input));
        }
        prop_assert_eq!(game.hash(), copy.hash());
    }

    #[test]
    fn quiet_ticks_are_exactly_ordinary_ticks(rules in any_rules(), seed: u64) {
        let mut game = Game::new(&rules, seed);
        for (index, input) in restless_inputs(seed).take(1500).enumerate() {
            game.step(input);
            let (mut quick, mut slow) = (game.clone(), game.clone());
            for _ in 0..quick.play_quiet_ticks(input, index as u32 % 5) {
                prop_assert_eq!(&slow.step(input)[..], []);
            }
            prop_assert_eq!(quick.hash(), slow.hash(), "tick {}", game.tick);
        }
    }

    /// Tests are built with overflow checks on.
    #[test]
    fn any_valid_rules_play_within_their_limits(rules in any_rules(), seed: u64) {
        let mut game = Game::new(&rules, seed);
        for input in restless_inputs(seed).take(5000) {
            let before = game.clone();
            let events = game.step(input);
            crate::testing::check_tick(&before, &game, &events);
        }
    }
}
