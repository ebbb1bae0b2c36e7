use super::*;
use crate::game::player::jump_fails;

fn waiting_scene() -> Game {
    let mut game = Game::scene(&without_saucer());
    game.lose_ship(0, None, 0, &mut ());
    game
}

fn has_ship(game: &Game) -> bool {
    game.players[0].ship.is_some()
}

#[test]
fn game_opens_with_the_ship_at_rest_at_the_centre_and_the_first_wave() {
    let game = Game::new(&Rules::classic(), 0);
    let ship = game.players[0].ship.unwrap();
    assert_eq!(
        (ship.position(), ship.axes.map(|it| it.velocity), ship.heading),
        (at(512, 512), [0, 0], Angle::UP)
    );
    assert_eq!((game.rocks().len(), game.players[0].lives, game.wave), (4, 4, 1));
}

#[test]
fn ship_turns_200_degrees_a_second_and_left_cancels_right() {
    for (input, degrees) in
        [(Input::RIGHT, 110), (Input::LEFT, 70), (Input::LEFT | Input::RIGHT, 270)]
    {
        let mut game = Game::scene(&Rules::classic());
        game.hold(input, 60);
        assert_eq!(
            (u32::from(game.players[0].ship.unwrap().heading.0) * 360 + 32_768) >> 16,
            degrees
        );
    }
}

#[test]
fn thrust_adds_120_px_per_second_up_to_500_and_coasting_halves_it_in_1_4_seconds() {
    let mut game = Game::scene(&without_saucer());
    let speed = |game: &Game| speed(game.players[0].ship.unwrap().velocity());
    game.hold(Input::THRUST, 60);
    assert_eq!(speed(&game), 120);
    game.hold(Input::THRUST, 600);
    assert_eq!(speed(&game), 499);
    game.wait(84);
    assert_eq!(speed(&game), 250);
    game.wait(3000);
    assert_eq!(game.players[0].ship.unwrap().axes.map(|it| it.velocity), [0, 0]);
}

#[test]
fn shot_lives_3_seconds() {
    let mut game = Game::scene(&without_saucer());
    game.step(Input::FIRE);
    assert_eq!(speed(game.shots().next().unwrap().body.velocity), 199);
    assert_eq!(game.ticks_until(|game| game.shots().len() == 0), 180);
}

#[test]
fn held_fire_repeats_at_the_cooldown_with_four_in_flight() {
    let mut game = Game::scene(&without_saucer());
    let fired = |tick: &u64| {
        assert_eq!(game.tick + 1, *tick);
        game.step(Input::FIRE).iter().any(|event| matches!(event, Event::ShotFired { .. }))
    };
    assert_eq!((1..200).filter(fired).collect::<Vec<_>>(), [1, 11, 21, 31, 182, 192]);
}

#[test]
fn ship_that_holds_thrust_and_fire_never_meets_its_own_shots() {
    for preset in [Rules::classic(), Rules::arcade()] {
        let rules = preset
            .with(|it| {
                (it.saucer, it.own_shots_kill, it.wave_delay) =
                    (false, true, Milliseconds(1_000_000))
            })
            .unwrap();
        for turn_ticks in 0..28 {
            let mut game = Game::scene(&rules);
            game.clear_field();
            game.hold(Input::RIGHT, turn_ticks);
            game.hold(Input::THRUST | Input::FIRE, 3000);
            assert_eq!(game.players[0].lives, u32::from(rules.params().ships));
        }
    }
}

#[test]
fn limited_ammo_runs_out_and_a_new_ship_brings_more() {
    let mut game =
        Game::scene(&classic_with(|values| (values.ammo, values.saucer) = (Some(2), false)));
    game.hold(Input::FIRE, 100);
    assert_eq!((game.shots().len(), game.players[0].ammo), (2, Some(0)));
    game.lose_ship(0, None, 0, &mut ());
    game.ticks_until(has_ship);
    assert_eq!(game.players[0].ammo, Some(2));
}

#[test]
fn gun_and_hyperspace_can_be_turned_off() {
    let mut game =
        Game::scene(&classic_with(|it| (it.gun, it.hyperspace, it.saucer) = (false, false, false)));
    assert_eq!(game.hold(Input::FIRE | Input::HYPERSPACE, 1000), []);
}

#[test]
fn lost_ship_emerges_at_the_centre_after_3_seconds() {
    let mut game = Game::scene(&without_saucer());
    game.put_rock(RockSize::Small, at(512, 512));
    game.step(NO_INPUT);
    assert_eq!(game.ticks_until(has_ship), 180);
    assert_eq!(game.players[0].ship.unwrap().position(), at(512, 512));
}

#[test]
fn rock_50_px_right_of_and_below_the_centre_blocks_emergence_and_one_at_100_100_does_not() {
    for (position, blocks) in
        [(at(562, 562), true), (at(100, 100), false), (at(672, 512), true), (at(673, 512), false)]
    {
        let mut game = waiting_scene();
        game.put_rock(RockSize::Large, position);
        game.wait(200);
        assert_eq!(game.players[0].ship.is_none(), blocks, "{position:?}");
    }
}

#[test]
fn saucer_or_shot_anywhere_blocks_emergence() {
    let mut game = waiting_scene();
    game.put_saucer(at(10, 10));
    game.wait(500);
    assert!(game.players[0].ship.is_none());
    game.put_shot(Owner::Saucer, at(100, 700));
    game.remove_saucer();
    assert_eq!(game.ticks_until(has_ship), 180);
}

#[test]
fn blocked_ship_emerges_after_60_seconds_and_waiting_costs_no_ships() {
    let mut game = waiting_scene();
    game.put_rock(RockSize::Small, at(562, 562));
    assert_eq!(
        game.ticks_until(|game| {
            assert_eq!(game.players[0].lives, 3);
            has_ship(game)
        }),
        3600
    );
}

#[test]
fn losing_the_last_ship_ends_the_game_and_the_score_stands_still() {
    let mut game = Game::scene(&classic_with(|values| values.ships = 1));
    game.put_rock(RockSize::Large, at(512, 512));
    assert!(
        game.step(NO_INPUT)
            .contains(&Event::GameEnded { outcome: Outcome::Lost, winners: Players(0) })
    );
    game.put_shot(Owner::Ship, at(900, 950));
    let before = game.rocks().last();
    game.hold(Input::all(), 4000);
    assert_eq!((game.players[0].score, game.players[0].lives, game.players[0].ship), (0, 0, None));
    assert_ne!(game.rocks().last(), before);
}

#[test]
fn extra_ship_earned_on_the_tick_the_last_is_lost_saves_the_game() {
    let mut game = Game::scene(&classic_with(|values| values.ships = 1));
    game.players[0].score = 9990;
    game.put_rock(RockSize::Large, at(512, 512));
    game.put_shot(Owner::Ship, at(560, 512));
    assert!(game.step(NO_INPUT).contains(&Event::ExtraShips { player: 0, count: 1 }));
    assert_eq!((game.players[0].lives, game.is_over(), game.players[0].ship), (1, false, None));
    game.ticks_until(has_ship);
}

#[test]
fn game_with_no_ships_is_over_from_the_start() {
    let mut game = Game::new(&classic_with(|values| values.ships = 0), 0);
    assert!(game.is_over() && game.players[0].ship.is_none());
    assert_eq!(game.ticks_until(|game| game.saucer.is_some()), 420);
}

#[test]
fn jump_fails_if_the_draw_is_at_least_rocks_plus_44() {
    let params = *Rules::classic().params();
    for (draw, rocks, fails) in
        [(62, 19, false), (43, 0, false), (62, 18, true), (45, 0, true), (44, 0, true)]
    {
        assert_eq!(jump_fails(draw, rocks, &params), fails, "({draw}, {rocks})");
    }
}

/// A scene with one rock whose next jump will draw `draw`.
fn about_to_draw(draw: u32) -> Game {
    let mut game = Game::scene(&without_saucer());
    let third_draw = |seed| {
        let mut random = Random::new(seed);
        [(); 3].map(|()| random.below(63))[2]
    };
    game.reseed((0..).find(|&seed| third_draw(seed) == draw).unwrap());
    game
}

#[test]
fn saucer_is_not_counted_as_a_rock_in_hyperspace() {
    for (draw, lives) in [(44, 4), (45, 3)] {
        let mut game = about_to_draw(draw);
        game.put_saucer(at(0, 0));
        game.step(Input::HYPERSPACE);
        assert_eq!(game.players[0].lives, lives);
    }
}

#[test]
fn failed_jump_explodes_once_at_the_destination_and_the_next_ship_emerges_as_usual() {
    let mut game = about_to_draw(62);
    let events = game.hold(Input::HYPERSPACE, 180);
    assert!(
        matches!(events[..], [Event::ShipLost { body, by: None, .. }] if body.position != at(512, 512))
    );
    assert!(matches!(game.wait(1)[..], [Event::ShipEmerged { .. }]));
    assert_eq!(game.players[0].lives, 3);
    assert_eq!(game.step(Input::HYPERSPACE).len(), 1, "a new ship may jump at once");
}

#[test]
fn good_jump_keeps_heading_and_velocity_and_recharges_in_5_seconds() {
    let mut game = about_to_draw(0);
    game.hold(Input::THRUST | Input::LEFT, 30);
    let mut stayed = game.clone();
    stayed.step(NO_INPUT);
    game.step(Input::HYPERSPACE);
    let (jumped, stayed) = (game.players[0].ship.unwrap(), stayed.players[0].ship.unwrap());
    assert_eq!(
        (jumped.heading, jumped.axes.map(|it| it.velocity), game.players[0].lives),
        (stayed.heading, stayed.axes.map(|it| it.velocity), 4)
    );
    assert_ne!(jumped.position(), stayed.position());
    assert_eq!(game.hold(Input::HYPERSPACE, 299), []);
    assert_eq!(game.step(Input::HYPERSPACE).len(), 1);
}

#[test]
fn jumps_land_all_over_the_inner_80_percent() {
    let rules = classic_with(|values| values.hyperspace_luck = 63);
    let landings = (0..3000).flat_map(|seed| {
        let Event::ShipJumped { body, .. } = Game::new(&rules, seed).step(Input::HYPERSPACE)[0]
        else {
            panic!()
        };
        [body.position.x / 64, body.position.y / 64]
    });
    assert_eq!((landings.clone().min(), landings.max()), (Some(102), Some(921)));
}
