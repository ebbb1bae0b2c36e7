use engine::game::{Event, Kind, Owner, Position};
use twox_hash::XxHash64;

use super::*;
use crate::render::{Canvas, Format, Rect, View, Viewport};

const SIZE: usize = 512;
const FIELD: Viewport = Viewport { x: 0, y: 0, size: SIZE as i32 };

fn drawn(draw: impl FnOnce(&mut Canvas)) -> Vec<[u8; 3]> {
    let mut pixels = vec![[0; 3]; SIZE * SIZE];
    draw(&mut Canvas::new(pixels.as_flattened_mut(), SIZE as u32, SIZE as u32, Format::Rgb));
    pixels
}

fn scene(view: &View) -> Vec<[u8; 3]> {
    drawn(|canvas| view.draw_scene(canvas, FIELD))
}

/// How far from `centre`, in field pixels, each pixel is that the view's effects change.
fn effects(view: &View, centre: Position) -> Vec<i64> {
    let (with, without) = (scene(view), scene(&View::new(view.game().clone())));
    let place =
        |index: usize| Position { x: (index % SIZE * 128) as u16, y: (index / SIZE * 128) as u16 };
    let changed = (0..with.len()).filter(|&index| with[index] != without[index]);
    changed.map(|index| (place(index) - centre).length_squared().isqrt() / 64).collect()
}

fn wait(view: &mut View, ticks: u64) {
    for _ in 0..ticks {
        view.step(Input::empty());
    }
}

/// Holds `input` until `find` likes an event.
fn play_until<T>(view: &mut View, input: Input, find: impl Fn(Event) -> Option<T>) -> T {
    (0..20_000)
        .find_map(|_| view.step(input).into_iter().find_map(&find))
        .expect("it never happened")
}

fn far_rock() -> [PlacedRock; 1] {
    [rock(RockSize::Small, 100, 900)]
}

fn assert_splat_spreads(view: &mut View, place: Position) {
    let near =
        |view: &View| effects(view, place).into_iter().filter(|&it| it < 160).collect::<Vec<_>>();
    let fresh = near(view);
    assert!(fresh.len() > 8, "no splat");
    wait(view, 8);
    assert!(near(view).iter().max() > fresh.iter().max(), "the fragments stand still");
}

#[test]
fn a_rock_of_each_size_leaves_a_splat_that_spreads_and_goes() {
    for size in RockSize::ALL {
        let still = |values: &mut RuleValues| values.gun_cooldown = Milliseconds(100_000);
        let mut view = View::new(staged(ship(512, 512, 0), &[rock(size, 800, 512)], still));
        let place = play_until(&mut view, Input::FIRE, |event| match event {
            Event::RockDestroyed { body, .. } => Some(body.position),
            _ => None,
        });
        assert_splat_spreads(&mut view, place);
        wait(&mut view, View::MEMORY_TICKS - 8);
        assert_eq!(effects(&view, place), [0; 0]);
    }
}

#[test]
fn a_ship_leaves_a_splat_whether_it_is_hit_or_its_jump_fails() {
    let hit = staged(ship(512, 512, 0), &[rock(RockSize::Small, 520, 512)], |_| ());
    let unlucky = staged(ship(512, 512, 0), &far_rock(), |values| values.hyperspace_luck = 0);
    for (game, input, cause) in
        [(hit, Input::empty(), Some(Kind::Rock)), (unlucky, Input::HYPERSPACE, None)]
    {
        let mut view = View::new(game);
        let place = play_until(&mut view, input, |event| match event {
            Event::ShipLost { body, by, .. } if by == cause => Some(body.position),
            _ => None,
        });
        // The rock's splat is over by now.
        wait(&mut view, 40);
        assert_splat_spreads(&mut view, place);
    }
}

#[test]
fn a_saucer_leaves_a_splat() {
    let attract = Rules::classic().with(|values| values.ships = 0).unwrap();
    let mut view = View::new(Game::new(&attract, 1));
    let place = play_until(&mut view, Input::empty(), |event| match event {
        Event::SaucerDestroyed { body, .. } => Some(body.position),
        _ => None,
    });
    wait(&mut view, 40);
    assert_splat_spreads(&mut view, place);
}

#[test]
fn shots_that_end_each_other_leave_a_splat() {
    let mut view = View::new(staged(ship(512, 512, 0), &far_rock(), |values| {
        (values.saucer, values.shots_collide, values.shot_radius, values.ships) =
            (true, true, MilliPx(16_000), 1000);
    }));
    let place = play_until(&mut view, Input::FIRE | Input::LEFT, |event| match event {
        Event::ShotHit { body, target: Kind::Shot(_), .. } => Some(body.position),
        _ => None,
    });
    assert_splat_spreads(&mut view, place);
}

fn assert_ship_drops_in(view: &mut View) {
    let place = view.game().ship().unwrap().position();
    let mut extents = Vec::new();
    for _ in 0..4 {
        extents.push(effects(view, place).into_iter().max().unwrap_or(0));
        wait(view, 8);
    }
    assert!(
        extents[0] > 48 && extents.is_sorted_by(|a, b| a > b) && extents[3] == 0,
        "{extents:?}"
    );
}

#[test]
fn a_ship_that_emerges_drops_in_shrinking_to_its_size() {
    let rocks = [rock(RockSize::Small, 100, 100), far_rock()[0]];
    let mut view = View::new(staged(ship(100, 100, 0), &rocks, |_| ()));
    play_until(&mut view, Input::empty(), |it| {
        matches!(it, Event::ShipEmerged { .. }).then_some(())
    });
    assert_ship_drops_in(&mut view);
}

#[test]
fn a_ship_that_ends_a_jump_drops_in_shrinking_to_its_size() {
    let mut view = View::new(staged(ship(512, 512, 0), &far_rock(), |it| it.hyperspace_luck = 63));
    view.step(Input::HYPERSPACE);
    assert_ship_drops_in(&mut view);
}

#[test]
fn the_flame_shows_behind_the_ship_only_while_it_thrusts() {
    let flame_columns = |view: &View| {
        let warm =
            scene(view).into_iter().enumerate().filter(|(_, [red, _, blue])| red / 2 > *blue);
        warm.map(|(index, _)| index % SIZE).collect::<Vec<_>>()
    };
    let mut view = View::new(staged(ship(512, 512, 0), &far_rock(), |_| ()));
    view.step(Input::THRUST);
    assert!(flame_columns(&view).iter().max().is_some_and(|&x| x < SIZE / 2));
    view.step(Input::empty());
    assert_eq!(flame_columns(&view), [0; 0]);
}

/// Whether the whole picture has these words at the banner's place, and nothing else in white.
fn assert_banner(view: &View, words: &str) {
    use crate::render::{Align, TextStyle, palette};
    let white = |pixels: Vec<[u8; 3]>| {
        let below_the_score = pixels[SIZE * 64..].iter();
        below_the_score.map(|&pixel| pixel == [236, 241, 250]).collect::<Vec<_>>()
    };
    let style = TextStyle::new(30, palette::TEXT).aligned(Align::Centre);
    let expected = white(drawn(|canvas| canvas.text(words, 256, 180, style)));
    assert!(white(drawn(|canvas| view.draw(canvas, FIELD))) == expected, "no {words:?}");
}

#[test]
fn attract_mode_shows_moving_rocks_and_saucers_behind_game_over_and_no_ship() {
    let attract = Rules::classic().with(|values| values.ships = 0).unwrap();
    let mut view = View::new(Game::new(&attract, 3));
    let has = |view: &View, tint: fn(u8, u8) -> bool| {
        rgb(view, 512).as_chunks().0.iter().any(|&[red, _, blue]| tint(red, blue))
    };
    let (ship, saucer) =
        (|red, blue: u8| blue / 2 > red && blue > 100, |red, blue| red > 200 && blue < 140);
    let first = scene(&view);
    assert_banner(&view, "GAME OVER");
    play_until(&mut view, Input::all(), |it| {
        matches!(it, Event::SaucerEntered { .. }).then_some(())
    });
    assert_banner(&view, "GAME OVER");
    assert!(scene(&view) != first && has(&view, saucer) && !has(&view, ship));
    assert!(has(&View::new(Game::new(&Rules::classic(), 3)), ship));
}

#[test]
fn a_game_in_play_has_no_banner_and_a_won_game_says_so() {
    let rocks = [rock(RockSize::Small, 700, 512)];
    let mut view =
        View::new(staged(ship(512, 512, 0), &rocks, |values| values.last_wave = Some(1)));
    assert_banner(&view, "");
    play_until(&mut view, Input::FIRE, |it| matches!(it, Event::GameEnded { .. }).then_some(()));
    assert_banner(&view, "YOU WIN");
}

#[test]
fn the_hud_tells_score_ships_wave_and_ammo_apart() {
    let game = |change: fn(&mut RuleValues), ticks| {
        let mut view =
            View::new(staged(ship(512, 512, 0), &[rock(RockSize::Small, 560, 512)], change));
        view.step(Input::FIRE);
        wait(&mut view, ticks);
        drawn(|canvas| view.draw_hud(canvas, FIELD))
    };
    let huds = [
        game(|_| (), 0),
        game(|_| (), 60),
        game(|_| (), 300),
        game(|values| values.ships = 3, 0),
        game(|values| values.ships = 999, 0),
        game(|values| values.ships = 1000, 0),
        game(|values| values.ammo = Some(9), 0),
    ];
    assert_eq!(huds.iter().collect::<std::collections::BTreeSet<_>>().len(), huds.len());
}

#[test]
fn objects_and_effects_show_on_every_side_of_an_edge() {
    let play = |shift: i64| {
        let place = |at: i64| (at + shift) % 1024;
        let rocks = [
            rock(RockSize::Large, place(1000), place(20)),
            rock(RockSize::Small, place(1020), place(300)),
        ];
        let mut view = View::new(staged(ship(place(2), place(400), 270), &rocks, |_| ()));
        for _ in 0..28 {
            view.step(Input::FIRE | Input::THRUST);
        }
        assert_eq!(view.game().score(), 100);
        drawn(|canvas| {
            view.draw_scene(canvas, FIELD);
            view.draw_hit_circles(canvas, FIELD);
        })
    };
    assert!(rolled_by_half(&play(0), SIZE) == play(512));
}

#[test]
fn nothing_is_drawn_outside_the_viewport() {
    let view = View::new(staged(ship(0, 0, 0), &[rock(RockSize::Large, 1020, 500)], |_| ()));
    let viewport = Viewport { x: 150, y: 50, size: 200 };
    let draw = |canvas: &mut Canvas| {
        view.draw(canvas, viewport);
        view.draw_ghost(canvas, viewport);
        view.draw_hit_circles(canvas, viewport);
    };
    assert!(drawn(draw) == drawn(|canvas| canvas.with_clip(Rect::new(150, 50, 200, 200), draw)));
}

#[test]
fn a_ghost_is_dimmer_than_the_game() {
    let view = View::new(Game::new(&Rules::classic(), 1));
    let light = |pixels: Vec<[u8; 3]>| pixels.iter().map(|it| u32::from(it[1])).sum::<u32>();
    let ghost = light(drawn(|canvas| view.draw_ghost(canvas, FIELD)));
    assert!(ghost > 0 && ghost < light(scene(&view)) / 3);
}

#[test]
fn a_tick_looks_the_same_however_it_was_reached_and_drawing_changes_no_game() {
    let mut plain = Game::new(&Rules::classic(), 9);
    let mut straight = View::new(plain.clone());
    for _ in 0..30 {
        let mut joined_late = View::new(plain.clone());
        for _ in 0..View::MEMORY_TICKS {
            let input = busy_input(plain.tick());
            plain.step(input);
            straight.step(input);
            joined_late.step(input);
        }
        assert!(rgb(&joined_late, 256) == rgb(&straight, 256), "at tick {}", plain.tick());
        assert_eq!(straight.game().hash(), plain.hash());
    }
}

#[test]
fn playing_many_ticks_at_once_gives_the_picture_of_single_steps() {
    let mut stepped = View::new(Game::new(&Rules::classic(), 9));
    let mut played = stepped.clone();
    for length in (0..200).step_by(7) {
        let now = stepped.game().tick();
        let inputs: Vec<_> = (now..now + length).map(busy_input).collect();
        inputs.iter().for_each(|&input| drop(stepped.step(input)));
        played.play(&inputs);
        assert!(rgb(&played, 256) == rgb(&stepped, 256), "at tick {}", now + length);
    }
}

#[test]
fn every_object_is_visible_at_every_size() {
    let mut view = View::new(staged(ship(300, 600, 0), &[rock(RockSize::Small, 800, 850)], |_| ()));
    view.step(Input::FIRE);
    wait(&mut view, 100);
    let game = view.game();
    let shot = game.shots().find(|shot| shot.owner == Owner::Ship).unwrap();
    let bodies = [game.ship().unwrap().body(), game.rocks().next().unwrap().body, shot.body];
    for size in (16..100).chain([255, 256, 1023, 4096]) {
        let picture = rgb(&view, size);
        for body in bodies {
            let pixel = |place: u16| (u32::from(place) * size) >> 16;
            let (x, y, reach) =
                (pixel(body.position.x), pixel(body.position.y), pixel(body.radius) + 1);
            let around = (y - reach..=y + reach)
                .flat_map(|y| (x - reach..=x + reach).map(move |x| y * size + x));
            let brightest = around.map(|index| picture[3 * index as usize + 1]).max();
            assert!(brightest > Some(100), "{body:?} at size {size}");
        }
    }
}

#[test]
fn pictures_have_the_same_bytes_on_every_machine() {
    let rocks = [
        rock(RockSize::Small, 400, 300),
        rock(RockSize::Large, 10, 1000),
        rock(RockSize::Medium, 700, 600),
    ];
    let mut view = View::new(staged(ship(300, 290, 5), &rocks, |_| ()));
    for _ in 0..28 {
        view.step(Input::FIRE | Input::THRUST);
    }
    let grey = |size| grey_frame(&Arc::new(Sprites::new(view.game().params(), size)), view.game());
    let digests = [rgb(&view, 84), rgb(&view, 512), grey(84), grey(2048)];
    assert_eq!(
        digests.map(|bytes| format!("{:016x}", XxHash64::oneshot(0, &bytes))),
        ["7a64c82c44d113e5", "14c755f8fd84dd82", "17fcee0f63e074d4", "93d42754edd026a5"]
    );
}
