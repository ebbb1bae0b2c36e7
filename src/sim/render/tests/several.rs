use std::collections::BTreeSet;

use engine::episode::Sight;
use engine::game::{Angle, Event, MAX_PLAYERS, Players};
use engine::testing::restless_ticks;

use super::*;
use crate::render::{Color, hud, palette};

const FOG: Sight = Sight { radius: 200 * 64, half_angle: Angle(1 << 15) };

/// Ships at these places, heading right, with one rock out of the way.
fn placed(places: &[(i64, i64)], teams: u32, change: impl FnOnce(&mut RuleValues)) -> View {
    let mut values =
        RuleValues { saucer: false, own_shots_kill: false, ..Rules::classic().values().clone() };
    (values.players, values.teams, values.shot_speed) =
        (places.len() as u32, Some(teams), MilliPxPerSecond(400_000));
    change(&mut values);
    let ships = places.iter().map(|&(x, y)| ship(x, y, 0)).collect();
    let rocks = [rock(RockSize::Small, 950, 950)].into_iter().collect();
    View::new(Game::new(&Rules::new(values, Scenario { ships, rocks }).unwrap(), 1))
}

fn play_until(view: &mut View, inputs: &[Input], is_it: impl Fn(&Event) -> bool) {
    assert!((0..2000).any(|_| view.step(inputs).iter().any(&is_it)), "it never happened");
}

fn has(view: &View, color: Color) -> bool {
    rgb(view, 1024).as_chunks().0.contains(&[color.red, color.green, color.blue])
}

#[test]
fn player_has_one_colour_to_itself_and_the_first_has_the_usual_one() {
    for (players, teams) in [(2, 1), (2, 2), (4, 2), (6, 3), (8, 4), (8, 8)] {
        let rules = Rules::classic().with(|it| (it.players, it.teams) = (players, Some(teams)));
        let view = View::new(Game::new(&rules.unwrap(), 1));
        let colors = (0..players).map(|it| palette::of_player(view.game().params(), it as usize));
        assert!(colors.clone().all(|color| has(&view, color)));
        assert_eq!(colors.clone().next(), Some(palette::SHIP));
        assert_eq!(BTreeSet::from_iter(colors.map(|it| [it.red, it.blue])).len(), players as usize);
    }
}

#[test]
fn picture_is_the_same_from_every_seat() {
    let rules = Rules::classic().with(|it| (it.players, it.teams, it.ships) = (4, Some(2), 9));
    let game = Game::new(&rules.unwrap(), 2);
    for sight in [None, Some(FOG)] {
        let mut views = [0, 1, 2, 3].map(|player| View::new(game.for_player(player)));
        views.iter_mut().for_each(|view| view.sight = sight);
        let mut losses = 0;
        for (tick, inputs) in restless_ticks(5).take(900).enumerate() {
            for (first, view) in views.iter_mut().enumerate() {
                let events = view.step([0, 1, 2, 3].map(|seat| inputs[(first + seat) % 4]));
                losses += events.iter().filter(|it| matches!(it, Event::ShipLost { .. })).count();
            }
            for player in (1..4).filter(|_| tick % 20 == 0) {
                let (ours, theirs) = (views[0].seen_by(player), views[player].in_sight());
                assert!(rgb(&ours, 160) == rgb(&theirs, 160), "player {player} at tick {tick}");
            }
        }
        assert!(losses > 0);
    }
}

#[test]
fn what_happens_out_of_sight_leaves_no_trace() {
    let [quiet, eventful] = [Input::empty(), Input::FIRE].map(|input| {
        let mut view = placed(&[(600, 700), (200, 200), (700, 700)], 3, |_| ());
        view.sight = Some(FOG);
        (0..25).for_each(|_| drop(view.step([input])));
        view
    });
    assert!(eventful.game().players()[2].ship.is_none());
    assert!(rgb(&quiet.seen_by(1), 256) == rgb(&eventful.seen_by(1), 256));
    assert!(rgb(&quiet.seen_by(0), 256) != rgb(&eventful.seen_by(0), 256));
}

#[test]
fn players_on_one_screen_see_what_either_does_in_their_own_colours() {
    let mut view = placed(&[(200, 200), (700, 200), (200, 700), (300, 700)], 4, |_| ());
    view.sight = Some(FOG);
    let seen = view.in_sight_of(Players(0b110));
    assert_eq!(Vec::from_iter(seen.game().ships().map(|(player, _)| player)), [1, 2, 3]);
    assert!(has(&seen, palette::of_player(view.game().params(), 3)));
}

#[test]
fn banner_names_the_winners_or_a_draw() {
    let ending = |teams, inputs: &[Input]| {
        let places = [(400, 200), (300, 200), (300, 600), (400, 700)];
        let mut view = placed(&places, teams, |it| it.time_limit = Some(Milliseconds(1000)));
        assert_eq!(hud::banner(view.game()), None);
        play_until(&mut view, inputs, |it| matches!(it, Event::GameEnded { .. }));
        hud::banner(view.game()).unwrap().0
    };
    assert_eq!(ending(2, &[]), "DRAW");
    assert_eq!(ending(2, &[Input::empty(), Input::FIRE]), "PLAYERS 1+3 WIN");
    assert_eq!(ending(4, &[Input::empty(), Input::FIRE]), "PLAYER 1 WINS");
    assert_eq!(ending(1, &[]), "YOU WIN");
}

#[test]
fn eight_players_are_drawn_at_any_size() {
    let rules = Rules::classic().with(|it| {
        (it.players, it.ships, it.ammo, it.time_limit) =
            (MAX_PLAYERS as u32, 99, Some(50), Some(Milliseconds(2000)))
    });
    let mut view = View::new(Game::new(&rules.unwrap(), 1));
    for inputs in restless_ticks(1).take(130) {
        view.step(inputs);
    }
    for size in [16, 63, 64, 160, 333] {
        assert!(!rgb(&view, size).as_chunks().0.contains(&[0xAA; 3]), "at {size} px");
    }
}

/// The greys in a square of an 84 px frame, from a corner in field pixels.
fn patch(game: &Game, (x, y): (usize, usize), side: usize) -> Vec<u8> {
    let frame = grey_frame(&Sprites::new(game.params(), 84).into(), game);
    let [x, y, side] = [x, y, side].map(|it| it * 84 / 1024);
    frame.chunks(84).skip(y).take(side).flat_map(|row| row[x..][..side].to_vec()).collect()
}

#[test]
fn grey_frame_tells_the_three_sides_ships_and_shots_apart() {
    let mut view = placed(&[(200, 128), (200, 384), (200, 640), (200, 896)], 2, |_| ());
    view.step([Input::FIRE; 4]);
    (0..30).for_each(|_| drop(view.step([])));
    let brightest = |x, player: usize| {
        patch(view.game(), (x, 28 + 256 * player), 200).into_iter().max().unwrap()
    };
    assert_eq!([0, 1, 2, 3].map(|player| brightest(100, player)), [180, 244, 120, 244]);
    let [own, opponents, teammates] = [0, 1, 2].map(|player| brightest(320, player));
    assert!(teammates + 30 < own && own < opponents && teammates > 96, "{teammates} {own}");
}

#[test]
fn shield_shows_in_both_kinds_of_picture_while_it_lasts() {
    let mut view = placed(&[(300, 200), (400, 200)], 2, |_| ());
    play_until(&mut view, &[Input::FIRE], |it| matches!(it, Event::ShipLost { .. }));
    play_until(&mut view, &[], |it| matches!(it, Event::ShipEmerged { .. }));
    let ink = |view: &View| {
        let grey = grey_frame(&Sprites::new(view.game().params(), 84).into(), view.game());
        [grey, rgb(view, 159)].map(|it| it.into_iter().map(u32::from).sum::<u32>())
    };
    while view.game().players()[1].shield_ticks(view.game().tick()) > 1 {
        view.step([]);
    }
    let with = ink(&view);
    view.step([]);
    let without = ink(&view);
    assert!(with[0] > without[0] + 1000 && with[1] > without[1] + 1000, "{with:?} {without:?}");
}
