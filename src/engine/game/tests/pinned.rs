//! Pins the numbers that every replay depends on.

use super::*;

#[test]
fn presets_have_the_rule_books_numbers() {
    let pinned = "\
        ships 4 3, extra_ship_every 10000 10000, ship_radius 12 10, ship_turn_rate 200 260, \
        ship_thrust 120 235, ship_top_speed 500 492, drag_half_life 1.4 2.9, ship_delay 3 3.4, \
        ship_wait_limit 60 60, clear_space 96 96, hyperspace 1 1, hyperspace_recharge 5 0.8, \
        hyperspace_luck 44 44, gun 1 1, gun_cooldown 0.167 0.133, ammo -1 -1, ship_shots 4 4, \
        shot_radius 2 2, shot_speed 200 484, shot_life 3 1.15, own_shots_kill 1 0, shots_collide 0 0, \
        ramming_scores 0 1, large_rock_radius 64 33, medium_rock_radius 32 18, small_rock_radius 16 10.5, \
        large_rock_min_speed 100 46, large_rock_max_speed 100 123, medium_rock_min_speed 100 46, \
        medium_rock_max_speed 100 238, small_rock_min_speed 100 46, small_rock_max_speed 100 238, \
        large_rock_points 20 20, medium_rock_points 50 50, small_rock_points 100 100, \
        first_wave_rocks 4 4, more_rocks_per_wave 2 2, max_wave_rocks 11 11, max_rocks 64 26, \
        wave_delay 4 2.1, last_wave -1 -1, saucer 1 1, saucer_away 7 9, saucer_stay 7 8.3, \
        saucer_speed 150 123, saucer_course_interval 1.5 2.1, large_saucer_radius 20 18, \
        small_saucer_radius 10 10.5, large_saucer_points 200 200, small_saucer_points 1000 1000, \
        small_saucer_from 3000 10000, saucer_fire_interval 0.5 0.65, saucer_shots 2 2, \
        large_saucer_aimed 0.25 0, small_saucer_aimed 1 1, saucer_aim_error 6 22, players 1 1, \
        teams -1 -1, shots_kill_opponents 1 1, shots_kill_teammates 0 0, hulls_kill_opponents 0 0, \
        hulls_kill_teammates 0 0, ship_points 500 500, shield_time 2 2, last_team_wins 1 1, \
        time_limit -0.001 -0.001, waves_revive 0 0, shots_outlive_ship 1 1";
    let (classic, arcade) = (Rules::classic(), Rules::arcade());
    let rows = classic.values().iter().zip(arcade.values().iter()).map(
        |((rule, classic), (_, arcade))| {
            (
                rule.tag,
                format!(
                    "{} {} {}",
                    rule.key,
                    rule.range.unit.decimal(classic),
                    rule.range.unit.decimal(arcade)
                ),
            )
        },
    );
    assert_eq!(
        rows.collect::<Vec<_>>(),
        (1..).zip(pinned.split(", ").map(String::from)).collect::<Vec<_>>()
    );
    assert_eq!((classic.params().gun_cooldown, arcade.params().gun_cooldown), (10, 8));
    assert_eq!(classic.with(|_| ()), Ok(classic));
    assert_eq!(arcade.with(|_| ()), Ok(arcade));
}

#[test]
fn random_stream_is_chacha8_with_our_own_range_function() {
    // The published keystream of ChaCha8 under a zero key starts 3e 00 ef 2f 89 5f 40 d6 7f 5b b8 e8.
    let mut random = Random::new(0);
    assert_eq!(random.coordinate(), 0x2fef);
    assert_eq!(random.below(63), 52);
    assert_eq!(random.between(10, 20), 19);
    assert_eq!(random.logical_state(), (0, 3));
}

#[test]
#[allow(clippy::float_arithmetic, clippy::disallowed_types)]
fn directions_are_the_rounded_cosine_and_sine() {
    for index in 0..1024 {
        let (sin, cos) = (f64::from(index) * std::f64::consts::TAU / 1024.0).sin_cos();
        let [x, y] = [cos, sin].map(|part| (part * 16_384.0).round() as i16);
        assert_eq!(Angle(index * 64).direction(), Vector { x, y }, "{index}");
    }
}
