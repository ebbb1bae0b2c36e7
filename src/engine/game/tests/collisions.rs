use RockSize::{Large, Medium, Small};

use super::*;

const SHIPS_SHOT: Kind = Kind::Shot(Owner::Ship);
const SAUCERS_SHOT: Kind = Kind::Shot(Owner::Saucer);

/// Puts two objects on one spot. Gives whether each is destroyed, and the score.
fn meet(rules: &Rules, one: Kind, other: Kind) -> (bool, bool, u64) {
    let mut game = Game::scene(rules);
    let ids = [one, other].map(|kind| {
        match kind {
            Kind::Rock => game.put_rock(Large, at(200, 200)),
            Kind::Saucer => game.put_saucer(at(200, 200)),
            Kind::Shot(owner) => game.put_shot(owner, at(200, 200)),
            Kind::Ship => {
                game.move_ship_to(at(200, 200));
                return 0;
            }
        }
        game.next_id - 1
    });
    game.step(NO_INPUT);
    let bodies = game.rocks().map(|it| it.body).chain(game.shots().map(|it| it.body));
    let bodies = bodies.chain(game.saucer().map(|it| it.body)).chain(game.ship().map(Ship::body));
    let left: Vec<_> = bodies.map(|body| body.id).collect();
    (!left.contains(&ids[0]), !left.contains(&ids[1]), game.players[0].score)
}

#[test]
fn collision_table_holds_for_every_pair_and_only_the_ships_shots_score() {
    let table = [
        (Kind::Rock, Kind::Rock, false, 0),
        (Kind::Rock, Kind::Ship, true, 0),
        (Kind::Rock, Kind::Saucer, true, 0),
        (Kind::Rock, SHIPS_SHOT, true, 20),
        (Kind::Rock, SAUCERS_SHOT, true, 0),
        (Kind::Ship, Kind::Saucer, true, 0),
        (Kind::Ship, SHIPS_SHOT, true, 0),
        (Kind::Ship, SAUCERS_SHOT, true, 0),
        (Kind::Saucer, SHIPS_SHOT, true, 200),
        (Kind::Saucer, SAUCERS_SHOT, true, 0),
        (SHIPS_SHOT, SHIPS_SHOT, false, 0),
        (SHIPS_SHOT, SAUCERS_SHOT, false, 0),
        (SAUCERS_SHOT, SAUCERS_SHOT, false, 0),
    ];
    for (one, other, destroyed, score) in table {
        assert_eq!(
            meet(&Rules::classic(), one, other),
            (destroyed, destroyed, score),
            "{one:?}, {other:?}"
        );
        assert_eq!(
            meet(&Rules::classic(), other, one),
            (destroyed, destroyed, score),
            "{other:?}, {one:?}"
        );
    }
}

#[test]
fn arcade_ramming_scores_and_own_shots_pass_through() {
    let arcade = Rules::arcade();
    assert_eq!(meet(&arcade, Kind::Ship, Kind::Rock), (true, true, 20));
    assert_eq!(meet(&arcade, Kind::Ship, Kind::Saucer), (true, true, 200));
    assert_eq!(meet(&arcade, Kind::Ship, SHIPS_SHOT), (false, false, 0));
    assert_eq!(meet(&arcade, Kind::Saucer, SAUCERS_SHOT), (false, false, 0));
}

#[test]
fn with_shots_collide_only_opposing_shots_end_each_other() {
    let rules = classic_with(|values| values.shots_collide = true);
    assert_eq!(meet(&rules, SHIPS_SHOT, SAUCERS_SHOT), (true, true, 0));
    assert_eq!(meet(&rules, SHIPS_SHOT, SHIPS_SHOT), (false, false, 0));
    assert_eq!(meet(&rules, SAUCERS_SHOT, SAUCERS_SHOT), (false, false, 0));
}

#[test]
fn rocks_split_in_two_at_their_place_and_score_20_50_100() {
    for (size, fragments, points) in
        [(Large, &[Medium; 2][..], 20), (Medium, &[Small; 2], 50), (Small, &[], 100)]
    {
        let mut game = Game::scene(&Rules::classic());
        game.put_rock(size, at(200, 200));
        game.put_shot(Owner::Ship, at(200, 210));
        game.step(NO_INPUT);
        assert_eq!((&game.sizes()[..], game.players[0].score), (fragments, points));
        for Rock { body, .. } in game.rocks().skip(1) {
            assert_eq!(body.position, at(200, 200));
            assert!((99..=101).contains(&speed(body.velocity)));
        }
    }
}

#[test]
fn hits_cross_the_edges_and_need_real_contact() {
    for (shot, hits) in [(at(1020, 1020), true), (at(968, 10), true), (at(967, 10), false)] {
        let mut game = Game::scene(&Rules::classic());
        game.put_rock(Large, at(10, 10));
        game.put_shot(Owner::Ship, shot);
        game.step(NO_INPUT);
        assert_eq!(game.players[0].score == 20, hits, "{shot:?}");
    }
}

#[test]
fn rock_hit_by_two_shots_splits_once_and_both_shots_end() {
    for owners in [[Owner::Ship; 2], [Owner::Ship, Owner::Saucer], [Owner::Saucer, Owner::Ship]] {
        let mut game = Game::scene(&Rules::classic());
        game.put_rock(Large, at(200, 200));
        game.put_shot(owners[0], at(190, 200));
        game.put_shot(owners[1], at(210, 200));
        game.step(NO_INPUT);
        assert_eq!(
            (game.sizes(), game.players[0].score, game.shots().len()),
            (vec![Medium; 2], 20, 0)
        );
    }
}

#[test]
fn shot_that_touches_two_rocks_splits_both() {
    let mut game = Game::scene(&Rules::classic());
    game.put_rock(Large, at(150, 200));
    game.put_rock(Medium, at(220, 200));
    game.put_shot(Owner::Ship, at(200, 200));
    game.step(NO_INPUT);
    assert_eq!(
        (&game.sizes()[..], game.players[0].score),
        (&[Medium, Medium, Small, Small][..], 70)
    );
}

#[test]
fn fragment_cannot_be_hit_in_the_tick_of_its_birth() {
    let mut game =
        Game::scene(&classic_with(|values| values.medium_rock_radius = MilliPx(100_000)));
    game.put_rock(Large, at(200, 200));
    game.put_shot(Owner::Ship, at(200, 200));
    game.put_shot(Owner::Ship, at(280, 200));
    game.step(NO_INPUT);
    assert_eq!((game.players[0].score, game.shots().len()), (20, 1));
    game.step(NO_INPUT);
    assert_eq!((game.players[0].score, game.shots().len()), (120, 0));
}

#[test]
fn at_max_rocks_a_split_yields_what_fits_oldest_parent_first() {
    let mut game = Game::scene(&classic_with(|values| values.max_rocks = 4));
    game.put_rock(Medium, at(220, 200));
    game.put_rock(Large, at(150, 200));
    game.put_shot(Owner::Ship, at(200, 200));
    game.step(NO_INPUT);
    assert_eq!(game.sizes(), [Small, Small, Medium]);
}

#[test]
fn rules_that_let_a_shot_pass_through_a_target_are_refused() {
    // A small saucer and a shot are 24 px across together, which is 1,440 px/s.
    assert!(Rules::classic().with(|values| values.shot_speed = MilliPxPerSecond(790_000)).is_ok());
    let error = Rules::classic()
        .with(|values| values.shot_speed = MilliPxPerSecond(791_000))
        .unwrap_err()
        .to_string();
    assert!(error.contains("pass through") && error.contains("small_saucer_radius"));
    assert!(Rules::classic().with(|values| values.small_rock_radius = MilliPx(4000)).is_err());
}
