//! Several players.

use super::*;

fn rules_for(players: u32, change: impl FnOnce(&mut RuleValues)) -> Rules {
    classic_with(|values| {
        (values.players, values.saucer) = (players, false);
        change(values);
    })
}

impl Game {
    fn put_shot_of(&mut self, player: usize, position: Position) {
        let body = Body { id: self.take_id(), position, radius: 128, ..Body::default() };
        self.add_shot(body, Owner::Ship, player);
    }

    fn place_of(&self, player: usize) -> Position {
        self.players[player].ship.unwrap().position()
    }

    /// Puts a shot of `firer`'s on the ship of `victim`.
    fn aim_at(&mut self, firer: usize, victim: usize) {
        self.put_shot_of(firer, self.place_of(victim));
    }

    fn each<T>(&self, of: impl Fn(&Player) -> T) -> Vec<T> {
        self.players().iter().map(of).collect()
    }
}

#[test]
fn ships_start_evenly_round_the_centre_and_head_along_the_ring() {
    for players in 2..=8 {
        let game = Game::new(&rules_for(players, |_| ()), players.into());
        let offset = |player: usize| game.place_of(player % players as usize) - Position::CENTRE;
        let gap = |player| (offset(player + 1) - offset(player)).length_squared().isqrt() / 64;
        for (player, ship) in game.ships() {
            assert!((offset(player).length_squared().isqrt() - 256 * 64).abs() <= 1);
            assert!(offset(player).dot(ship.heading.direction()).abs() < 1 << 15);
            assert!((gap(player) - gap(0)).abs() <= 2, "{players} players");
        }
    }
}

#[test]
fn shot_kills_an_opponent_and_earns_its_firer_the_ships_points() {
    let mut game = Game::scene(&rules_for(2, |_| ()));
    game.aim_at(1, 0);
    let lost = game.wait(1).into_iter().find(|it| matches!(it, Event::ShipLost { .. }));
    assert!(matches!(
        lost,
        Some(Event::ShipLost { player: 0, credit: Players(2), points: 500, .. })
    ));
    assert_eq!(game.each(|it| (it.lives, it.score)), [(3, 0), (4, 500)]);
}

/// The first player's `hits` in the next tick.
fn hits_in_a_tick(game: &mut Game) -> u32 {
    let mut tally = crate::episode::Tally::of(0, game.params());
    game.wait(1).into_iter().for_each(|event| tally.hear(event));
    tally.hits
}

#[test]
fn shot_that_destroys_a_rock_is_one_hit_whatever_else_it_touches() {
    let rules = rules_for(4, |it| {
        (it.teams, it.shots_collide, it.shots_kill_teammates) = (Some(2), true, true)
    });
    // On its own ship, an opponent's and a team-mate's, and with or without an opponent's shot.
    for (ship, has_other_shot) in (0..3).flat_map(|ship| [(ship, false), (ship, true)]) {
        let mut game = Game::scene(&rules);
        game.put_rock(RockSize::Small, game.place_of(ship));
        game.aim_at(0, ship);
        if has_other_shot {
            game.aim_at(1, ship);
        }
        assert_eq!(hits_in_a_tick(&mut game), 1, "on ship {ship}");
    }
}

#[test]
fn each_shot_that_ends_on_an_opponent_is_a_hit_and_none_on_a_teammate() {
    let rules = rules_for(4, |it| (it.teams, it.shots_kill_teammates) = (Some(2), true));
    for (ship, hits) in [(0, 0), (1, 2), (2, 0)] {
        let mut game = Game::scene(&rules);
        (0..2).for_each(|_| game.aim_at(0, ship));
        assert_eq!(hits_in_a_tick(&mut game), hits, "on ship {ship}");
    }
}

#[test]
fn lost_ship_takes_only_its_own_shots_with_it_if_the_rules_say_so() {
    for (outlive, left) in [(true, &[0, 1][..]), (false, &[1])] {
        let mut game = Game::scene(&rules_for(2, |it| it.shots_outlive_ship = outlive));
        (0..2).for_each(|player| game.put_shot_of(player, at(20, 20)));
        game.aim_at(1, 0);
        game.wait(1);
        assert_eq!(Vec::from_iter(game.shots().map(|shot| shot.player)), left);
    }
}

#[test]
fn each_side_is_hurt_only_as_its_rule_says() {
    for (victim, hulls, bits) in (0..16).map(|bits| (1 + bits % 2, bits & 2 != 0, bits >> 2)) {
        let (opponents, teammates) = (bits & 1 != 0, bits & 2 != 0);
        let mut game = Game::scene(&rules_for(4, |it| {
            it.teams = Some(2);
            (it.shots_kill_opponents, it.shots_kill_teammates) =
                (opponents ^ hulls, teammates ^ hulls);
            (it.hulls_kill_opponents, it.hulls_kill_teammates) =
                (opponents ^ !hulls, teammates ^ !hulls);
        }));
        if hulls {
            game.move_ship_to(game.place_of(victim));
        } else {
            game.aim_at(0, victim);
        }
        game.wait(1);
        let is_hurt = if victim == 1 { opponents } else { teammates };
        assert_eq!(game.players[victim].ship.is_none(), is_hurt, "{victim} {hulls} {bits}");
        assert_eq!(game.score(), if is_hurt && victim == 1 && !hulls { 500 } else { 0 });
    }
}

#[test]
fn rock_that_two_players_hit_at_once_earns_both_its_points() {
    let mut game = Game::scene(&rules_for(3, |_| ()));
    game.put_rock(RockSize::Small, at(20, 20));
    [0, 2].into_iter().for_each(|player| game.put_shot_of(player, at(20, 20)));
    game.wait(1);
    assert_eq!(game.each(|it| it.score), [100, 0, 100]);
}

#[test]
fn each_player_has_its_own_shots_and_ammunition() {
    let mut game = Game::scene(&rules_for(2, |it| (it.ship_shots, it.ammo) = (2, Some(5))));
    game.play([Input::FIRE, NO_INPUT].repeat(30).into_iter().chain([Input::FIRE; 2]), &mut ());
    assert_eq!(game.each(|it| it.ammo), [Some(3), Some(4)]);
}

#[test]
fn ship_returns_on_time_and_far_from_an_opponent_who_keeps_firing() {
    for seed in 0..50 {
        let mut game = Game::scene(&rules_for(2, |it| it.own_shots_kill = false));
        game.reseed(seed);
        game.aim_at(0, 1);
        game.wait(1);
        game.hold(Input::FIRE, 179);
        assert!(game.players[1].ship.is_none());
        game.hold(Input::FIRE, 1);
        assert!((game.place_of(1) - game.place_of(0)).length_squared() > (300 * 64i64).pow(2));
    }
}

fn just_returned() -> Game {
    let mut game = Game::scene(&rules_for(2, |_| ()));
    game.aim_at(1, 0);
    game.ticks_until(|game| game.lives() == 3 && game.ship().is_some());
    game.put_rock(RockSize::Small, game.place_of(0));
    game
}

#[test]
fn shield_lasts_its_time() {
    assert_eq!(just_returned().ticks_until(|game| game.ship().is_none()), 120);
}

#[test]
fn firing_ends_the_shield() {
    let mut game = just_returned();
    game.hold(Input::FIRE, 1);
    assert!(game.ship().is_none());
}

#[test]
fn last_team_with_a_ship_wins_with_its_fallen() {
    let mut game = Game::scene(&rules_for(4, |it| (it.teams, it.ships) = (Some(2), 1)));
    game.aim_at(0, 1);
    game.aim_at(1, 0);
    game.wait(1);
    assert!(!game.is_over());
    game.aim_at(1, 2);
    game.wait(1);
    assert_eq!((game.outcome(), game.winners()), (Some(Outcome::Won), Players(0b1010)));
}

#[test]
fn equal_players_who_destroy_each_other_draw() {
    let mut game = Game::scene(&rules_for(2, |it| it.ships = 1));
    game.aim_at(0, 1);
    game.aim_at(1, 0);
    game.wait(1);
    assert_eq!((game.outcome(), game.winners()), (Some(Outcome::Lost), Players(0)));
}

#[test]
fn time_limit_ranks_by_ships_and_then_score_or_by_score_alone() {
    for (last_team_wins, first_lives, winner) in [(true, 4, 1), (true, 5, 0), (false, 5, 1)] {
        let mut game = Game::scene(&rules_for(2, |it| {
            (it.time_limit, it.last_team_wins) = (Some(Milliseconds(1000)), last_team_wins)
        }));
        (game.players[0].lives, game.players[1].score) = (first_lives, 20);
        assert_eq!(game.ticks_until(Game::is_over), 60);
        assert_eq!(game.winners(), Players::only(winner));
    }
}

#[test]
fn without_last_team_wins_a_survivor_plays_on() {
    let mut game = Game::scene(&rules_for(2, |it| (it.ships, it.last_team_wins) = (1, false)));
    game.aim_at(0, 1);
    game.wait(600);
    assert!(!game.is_over() && game.players[1].ship.is_none());
}

#[test]
fn only_team_wins_by_lasting_until_the_time_limit() {
    let mut game = Game::scene(&rules_for(1, |it| it.time_limit = Some(Milliseconds(500))));
    assert_eq!((game.ticks_until(Game::is_over), game.outcome()), (30, Some(Outcome::Won)));
}

#[test]
fn new_wave_revives_only_players_who_are_out() {
    let mut game =
        Game::scene(&rules_for(2, |it| (it.teams, it.ships, it.waves_revive) = (Some(1), 1, true)));
    game.lose_ship(1, None, 0, &mut ());
    game.clear_field();
    game.ticks_until(|game| game.wave() == 2);
    assert_eq!(game.each(|it| it.lives), [1, 1]);
    assert_eq!(game.timers_of(1).ship.ticks_left(game.tick()), Some(180));
}

#[test]
fn saucer_aims_at_the_nearest_ship() {
    let rules = rules_for(2, |it| {
        (it.saucer, it.large_saucer_aimed, it.saucer_aim_error) =
            (true, Thousandths(1000), Millidegrees(0))
    });
    for player in 0..2 {
        let mut game = Game::scene(&rules);
        game.put_saucer(game.place_of(player) + Vector { x: 100 * 64, y: 0 });
        game.saucer_timers.gun.arm(0, 1);
        game.wait(1);
        assert_eq!(game.shots().next().unwrap().body.velocity, Vector { x: -213, y: 0 });
    }
}

#[test]
fn seats_that_do_not_fit_are_refused() {
    let refusal =
        |change: fn(&mut RuleValues)| Rules::classic().with(change).unwrap_err().to_string();
    assert_eq!(
        refusal(|it| (it.players, it.teams) = (3, Some(2))),
        "3 players do not make 2 equal teams"
    );
    assert!(refusal(|it| (it.players, it.ship_shots) = (8, 6)).contains("add up to 50"));
}
