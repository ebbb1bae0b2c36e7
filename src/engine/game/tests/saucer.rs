use super::*;
use crate::game::units::lead;

/// An empty field, where the saucer meets nothing.
fn peaceful_scene() -> Game {
    let mut game = Game::scene(&classic_with(|values| values.wave_delay = Milliseconds(1_000_000)));
    game.clear_field();
    game.players[0].ship = None;
    game
}

fn has_saucer(game: &Game) -> bool {
    game.saucer.is_some()
}

#[test]
fn saucer_is_away_7_seconds_stays_7_and_alternates_from_the_left_edge() {
    let mut game = peaceful_scene();
    for heads_right in [true, false, true] {
        assert_eq!(game.ticks_until(has_saucer), 420);
        let body = game.saucer().unwrap().body;
        assert_eq!(
            (body.position.x, body.velocity),
            (0, Vector { x: if heads_right { 160 } else { -160 }, y: 0 })
        );
        assert_eq!(game.ticks_until(|game| !has_saucer(game)), 420);
    }
}

#[test]
fn killing_the_saucer_restarts_its_time_away_in_full() {
    let mut game = peaceful_scene();
    game.wait(700);
    let body = game.saucer().unwrap().body;
    game.put_shot(Owner::Ship, body.position + body.velocity);
    game.step(NO_INPUT);
    assert_eq!(game.players[0].score, 200);
    assert_eq!(game.ticks_until(has_saucer), 420);
}

#[test]
fn saucer_is_small_from_3000_points() {
    for (score, size) in [(2999, SaucerSize::Large), (3000, SaucerSize::Small)] {
        let mut game = peaceful_scene();
        game.players[0].score = score;
        game.wait(420);
        assert_eq!(game.saucer().unwrap().size, size);
    }
}

#[test]
fn saucer_changes_course_to_level_half_the_time_and_up_or_down_a_quarter_each() {
    let mut counts = [0; 3];
    for seed in 0..2000 {
        let mut game = peaceful_scene();
        game.reseed(seed);
        game.wait(420 + 90);
        let Some(Saucer { body, .. }) = game.saucer() else { continue };
        let courses = [(113, -113), (160, 0), (113, 113)];
        counts[courses.iter().position(|&it| it == (body.velocity.x, body.velocity.y)).unwrap()] +=
            1;
    }
    assert!(matches!(counts, [440..560, 930..1070, 440..560]), "{counts:?}");
}

#[test]
fn saucer_holds_fire_while_there_is_no_ship() {
    let mut game = Game::new(&classic_with(|values| values.ships = 0), 0);
    let events = game.wait(10_000);
    assert!(events.iter().any(|event| matches!(event, Event::SaucerEntered { .. })));
    assert!(!events.iter().any(|event| matches!(event, Event::ShotFired { .. })));
}

#[test]
fn saucer_fires_every_half_second_without_its_own_velocity() {
    let mut game = Game::scene(&Rules::classic());
    game.wait(420);
    assert_eq!(game.ticks_until(|game| game.shots().len() == 1), 30);
    assert_eq!(game.ticks_until(|game| game.shots().len() == 2), 30);
    assert!(game.shots().all(|shot| (198..=200).contains(&speed(shot.body.velocity))));
}

#[test]
fn aimed_shot_leads_a_moving_ship_the_short_way_round() {
    let rules = classic_with(|it| {
        (it.large_saucer_aimed, it.saucer_aim_error, it.drag_half_life) =
            (Thousandths(1000), Millidegrees(0), None)
    });
    let mut game = Game::scene(&rules);
    game.put_saucer(at(100, 300));
    game.move_ship_to(at(900, 200));
    game.players[0].ship.as_mut().unwrap().axes[1].velocity = 120 << 16;
    game.saucer_timers.gun.arm(0, 1);
    game.step(NO_INPUT);
    game.saucer_timers.gun.cancel();
    assert!(game.shots().next().unwrap().body.velocity.x < 0);
    let by = Some(Kind::Shot(Owner::Saucer));
    assert!(
        game.wait(180)
            .iter()
            .any(|event| matches!(event, Event::ShipLost { by: culprit, .. } if *culprit == by))
    );
}

#[test]
fn aimed_shot_goes_straight_at_a_ship_that_no_lead_can_catch() {
    for velocity in [Vector { x: 0, y: 400 }, Vector { x: 400, y: 10 }] {
        assert_eq!(lead(Vector { x: 9000, y: 0 }, velocity, 1000, 213), Vector { x: 16_384, y: 0 });
    }
}
