use engine::game::{Angle, Owner, Position};
use proptest::prelude::*;

use super::*;
use crate::render::{Canvas, Format, View, Viewport};

const SIZE: usize = 84;

fn sprites_for(game: &Game, size: usize) -> Arc<Sprites> {
    Arc::new(Sprites::new(game.params(), size as u32))
}

/// The pixels within `reach` of a place: their offsets from it in 1/64 pixel, and their levels.
fn around(frame: &[u8], place: Position, reach: i64) -> Vec<(i64, i64, i64)> {
    let offset = |pixel: usize, from: u16| {
        let centre = ((2 * pixel + 1) << 15) / SIZE;
        i64::from((centre as u16).wrapping_sub(from) as i16) * SIZE as i64 / 1024
    };
    let pixels = frame.iter().enumerate().map(|(index, &level)| {
        (offset(index % SIZE, place.x), offset(index / SIZE, place.y), i64::from(level))
    });
    pixels.filter(|&(x, y, _)| x * x + y * y <= (64 * reach).pow(2)).collect()
}

fn brightest(frame: &[u8], place: Position, reach: i64) -> i64 {
    around(frame, place, reach).iter().map(|&(_, _, level)| level).max().unwrap()
}

#[test]
fn the_ships_heading_can_be_read_from_one_frame() {
    for rules in [Rules::classic(), Rules::arcade()] {
        let sprites = Arc::new(Sprites::new(rules.params(), SIZE as u32));
        for degrees in 0..360 {
            let start = ship(400 + degrees % 13, 400 + degrees % 17, degrees);
            let game = staged(start, &[rock(RockSize::Small, 0, 0)], |values| {
                *values = rules.values().clone();
            });
            let ship = game.ship().unwrap();
            let pixels = around(&grey_frame(&sprites, &game), ship.position(), 6);
            // Its light is spread most along its length, and is heavier at the tail.
            let moment = |angle: u16, power: u32| {
                let direction = Angle(angle).direction();
                let along = |x: i64, y: i64| {
                    (x * i64::from(direction.x) + y * i64::from(direction.y)) >> 14
                };
                pixels.iter().map(|&(x, y, level)| level * along(x, y).pow(power)).sum::<i64>()
            };
            let forwards = (0..=u16::MAX).step_by(256).filter(|&angle| moment(angle, 1) < 0);
            let seen = forwards.max_by_key(|&angle| moment(angle, 2)).unwrap();
            let error = i32::from(seen.wrapping_sub(ship.heading.0) as i16).abs() * 360 / 65_536;
            assert!(error <= 8, "{degrees}° looks {error}° off");
        }
    }
}

#[test]
fn every_shot_is_brighter_than_anything_else_and_the_saucers_are_the_brightest() {
    let mut seen = [0, 0];
    for rules in [Rules::classic(), Rules::arcade()] {
        let mut game = Game::new(&rules.with(|values| values.ships = 100).unwrap(), 2);
        let sprites = sprites_for(&game, SIZE);
        while game.tick() < 3000 {
            game.play([busy_input(game.tick()); 3], &mut ());
            let frame = grey_frame(&sprites, &game);
            for shot in game.shots() {
                let floor = if shot.owner == Owner::Ship { 180 } else { 220 };
                let level = brightest(&frame, shot.body.position, 1);
                assert!(level > floor, "{level} for {shot:?} at tick {}", game.tick());
                seen[shot.owner as usize] += 1;
            }
        }
    }
    assert!(seen.iter().all(|&shots| shots > 100), "{seen:?}");
}

#[test]
fn rocks_the_saucer_and_the_ship_each_have_their_own_brightness() {
    let rocks = [0, 1, 2].map(|size| rock(RockSize::ALL[size], 300 + 200 * size as i64, 200));
    for small_saucer_from in [0, 1000] {
        let mut game = staged(ship(512, 512, 0), &rocks, |values| {
            (values.saucer, values.saucer_away, values.small_saucer_from) =
                (true, Milliseconds(17), Some(small_saucer_from));
        });
        game.play([Input::empty(); 2], &mut ());
        let frame = grey_frame(&sprites_for(&game, SIZE), &game);
        for rock in game.rocks() {
            assert!((80..=96).contains(&brightest(&frame, rock.body.position, 6)), "{rock:?}");
        }
        assert!((120..=136).contains(&brightest(&frame, game.saucer().unwrap().body.position, 3)));
        assert_eq!(brightest(&frame, game.ship().unwrap().position(), 3), 180);
    }
}

#[test]
fn a_move_of_a_quarter_pixel_shows() {
    let frames = (0..12).map(|step| {
        let game = staged(ship(0, 0, 0), &[rock(RockSize::Medium, 500 + 4 * step, 500)], |_| ());
        grey_frame(&sprites_for(&game, 64), &game)
    });
    assert_eq!(frames.collect::<std::collections::BTreeSet<_>>().len(), 12);
}

#[test]
fn frames_come_oldest_first_and_a_restart_forgets_them() {
    let mut game = Game::new(&Rules::classic(), 4);
    let sprites = sprites_for(&game, SIZE);
    let written = |stack: &FrameStack| {
        let mut out = vec![0xAA; 3 * SIZE * SIZE];
        stack.write(&mut out);
        out
    };
    let mut stack = FrameStack::new(sprites.clone(), 3, &game);
    let mut frames = vec![grey_frame(&sprites, &game); 3];
    for _ in 0..8 {
        assert!(written(&stack) == frames[frames.len() - 3..].concat());
        assert!(written(&stack.clone()) == written(&stack));
        game.play([Input::FIRE; 4], &mut ());
        stack.push(&game);
        frames.push(grey_frame(&sprites, &game));
    }
    stack.restart(&game);
    assert!(written(&stack) == grey_frame(&sprites, &game).repeat(3));
}

#[test]
fn a_frame_holds_only_objects() {
    let rocks = [rock(RockSize::Small, 512, 512)];
    let mut game = staged(ship(512, 512, 0), &rocks, |values| values.ships = 1);
    game.step(Input::THRUST);
    assert!(game.is_over());
    assert_eq!(grey_frame(&sprites_for(&game, SIZE), &game), [0; SIZE * SIZE]);
}

#[test]
fn sprites_suit_only_rules_with_their_radii() {
    let classic = Rules::classic();
    let sprites = Sprites::new(classic.params(), 84);
    assert!(sprites.suit(classic.with(|values| values.ships = 1).unwrap().params()));
    assert!(
        !sprites.suit(classic.with(|values| values.shot_radius = MilliPx(3000)).unwrap().params())
    );
}

#[test]
fn a_rock_covers_about_its_hit_circle_at_every_size_in_bounded_memory() {
    let game = staged(ship(0, 0, 0), &[rock(RockSize::Large, 512, 512)], |values| {
        (values.ships, values.large_rock_radius, values.ship_radius) =
            (0, MilliPx(128_000), MilliPx(128_000));
    });
    for size in [84, 128, 129, 256, 257, 1000, 2000, 4096] {
        let sprites = sprites_for(&game, size);
        assert!(sprites.pixels.len() <= 8 << 20);
        let area = grey_frame(&sprites, &game).iter().filter(|&&level| level >= 48).count();
        let percent = 100 * area * 64 * 100 / (314 * size * size);
        assert!((85..=105).contains(&percent), "{percent}% at size {size}");
    }
}

fn with_radii(values: &mut RuleValues, radii: [i64; 7]) {
    (values.gun, values.saucer, values.saucer_away, values.saucer_fire_interval) =
        (false, true, Milliseconds(17), Milliseconds(17));
    values.shot_radius = MilliPx((radii[6] / 4).max(500));
    [
        values.large_rock_radius,
        values.medium_rock_radius,
        values.small_rock_radius,
        values.large_saucer_radius,
        values.small_saucer_radius,
        values.ship_radius,
        _,
    ] = radii.map(MilliPx);
}

fn radii() -> impl Strategy<Value = [i64; 7]> {
    prop::array::uniform7(prop_oneof![Just(1000), Just(128_000), 1000..128_000_i64])
}

proptest! {
    #![proptest_config(engine::testing::config(48))]

    #[test]
    fn objects_show_on_every_side_of_an_edge(
        radii in radii(),
        half_size in prop_oneof![8..64_usize, 64..400_usize],
        places in prop::array::uniform8(924..1124_i64),
        degrees in 0..360_i64,
    ) {
        let play = |shift: i64| {
            let [x, y, places @ ..] = places.map(|place| (place + shift) % 1024);
            let rocks = [0, 1, 2].map(|it| rock(RockSize::ALL[it], places[it], places[it + 3]));
            staged(ship(x, y, degrees), &rocks, |values| with_radii(values, radii))
        };
        let (size, sprites) = (2 * half_size, sprites_for(&play(0), 2 * half_size));
        let at_the_corner = grey_frame(&sprites, &play(0));
        prop_assert!(rolled_by_half(&at_the_corner, size) == grey_frame(&sprites, &play(512)));
    }

    #[test]
    fn any_valid_radii_give_pictures_of_any_size(radii in radii(), size in 16..300_usize, seed: u64) {
        let rules = Rules::classic().with(|values| with_radii(values, radii)).unwrap();
        let mut view = View::new(Game::new(&rules, seed));
        let sprites = sprites_for(view.game(), size);
        let viewport = Viewport { x: -3, y: 5, size: size as i32 };
        let mut picture = vec![0; size * size * 4];
        for tick in 0..420 {
            view.step(busy_input(tick));
            if tick % 101 == 0 {
                let has_rocks = view.game().rocks().len() > 0;
                prop_assert!(!has_rocks || grey_frame(&sprites, view.game()).iter().any(|&it| it > 20));
                view.draw(&mut Canvas::new(&mut picture, size as u32, size as u32, Format::Bgra), viewport);
            }
        }
    }
}
