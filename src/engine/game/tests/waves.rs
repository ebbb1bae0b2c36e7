use super::*;

fn shoot_the_last_rock(game: &mut Game) -> Events {
    game.put_shot(Owner::Ship, at(900, 950));
    game.step(NO_INPUT)
}

#[test]
fn next_wave_comes_4_seconds_after_the_last_rock() {
    let mut game = Game::scene(&without_saucer());
    assert!(shoot_the_last_rock(&mut game).contains(&Event::WaveCleared { wave: 1 }));
    assert_eq!(game.ticks_until(|game| game.rocks().len() > 0), 240);
    assert_eq!((game.wave, game.rocks().len()), (2, 6));
}

#[test]
fn waves_have_4_6_8_10_and_then_11_rocks() {
    let sizes =
        [1, 2, 3, 4, 5, 6, u32::MAX].map(|wave| Rules::classic().params().rocks_in_wave(wave));
    assert_eq!(sizes, [4, 6, 8, 10, 11, 11, 11]);
}

#[test]
fn clearing_the_last_wave_wins_and_no_more_come() {
    let mut game = Game::scene(&classic_with(|values| values.last_wave = Some(1)));
    assert!(
        shoot_the_last_rock(&mut game)
            .contains(&Event::GameEnded { outcome: Outcome::Won, winners: Players(1) })
    );
    game.wait(5000);
    assert_eq!(
        (game.rocks().len(), game.players[0].lives, game.outcome),
        (0, 4, Some(Outcome::Won))
    );
}

#[test]
fn rocks_and_saucer_enter_on_an_edge_and_clear_of_the_ship() {
    let rules = classic_with(|values| {
        (values.wave_delay, values.saucer_away) = (Milliseconds(0), Milliseconds(16))
    });
    for seed in 0..300 {
        let mut game = Game::scene(&rules);
        game.reseed(seed);
        game.move_ship_to(at(20, 1000));
        shoot_the_last_rock(&mut game);
        assert_eq!(game.rocks().len(), 6);
        for body in game.rocks().map(|rock| rock.body).chain([game.saucer().unwrap().body]) {
            assert!(body.position.x == 0 || body.position.y == 0);
            assert!(!body.touches(at(20, 1000), 96 * 64), "seed {seed}");
        }
    }
}
