//! Small pictures, which are made of sprites, beside the rasteriser's own.

use engine::episode::Sight;
use engine::game::Angle;
use engine::testing::restless_ticks;

use super::*;
use crate::render::{Canvas, Format, Viewport, palette};

/// Moments of games with every kind of object and effect, and of every colour.
fn moments() -> Vec<View> {
    let changes: [fn(&mut RuleValues); 5] = [
        |it| it.ships = 3,
        |it| (it.ships, it.shots_collide, it.ship_radius) = (99, true, MilliPx(19_000)),
        |it| (it.players, it.teams, it.ships) = (2, Some(2), 99),
        |it| (it.players, it.teams, it.ships) = (4, Some(2), 99),
        |it| (it.players, it.ships) = (8, 99),
    ];
    let sights = [(300, 1 << 13), (300, 1 << 15), (700, 1 << 13)]
        .map(|(px, half_angle)| Some(Sight { radius: px * 64, half_angle: Angle(half_angle) }));
    let mut moments = Vec::new();
    for (seed, change) in changes.into_iter().enumerate() {
        let mut view = View::new(Game::new(&Rules::classic().with(change).unwrap(), seed as u64));
        let players = view.game().players().len();
        for (tick, inputs) in restless_ticks(seed as u64).take(3000).enumerate() {
            view.step(&inputs[..players]);
            if tick % 37 == 0 {
                let mut moment = view.clone();
                moment.sight = sights.get(tick / 37 % 8).copied().flatten();
                moments.push(moment);
            }
        }
    }
    moments
}

fn rasterised(view: &View, size: u32) -> Vec<u8> {
    let mut picture = vec![0; 3 * size.pow(2) as usize];
    let viewport = Viewport { x: 0, y: 0, size: size as i32 };
    view.draw(&mut Canvas::new(&mut picture, size, size, Format::Rgb), viewport);
    picture
}

/// How many bytes of `one` are far brighter than those of every pixel of `other` within a pixel.
fn strays(one: &[u8], other: &[u8], size: usize) -> usize {
    let is_stray = |&(index, &level): &(usize, &u8)| {
        let (y, x, channel) = (index / 3 / size, index / 3 % size, index % 3);
        let around = |at: usize| [at + size - 1, at, at + 1].map(|at| at % size).into_iter();
        let is_dimmer =
            |y: usize, x: usize| level.saturating_sub(other[3 * (y * size + x) + channel]) > 24;
        is_dimmer(y, x) && around(y).all(|y| around(x).all(|x| is_dimmer(y, x)))
    };
    one.iter().enumerate().filter(|&(index, &level)| level > other[index]).filter(is_stray).count()
}

#[test]
fn a_small_picture_is_close_to_the_rasterisers() {
    let (moments, space) =
        (moments(), [palette::SPACE.red, palette::SPACE.green, palette::SPACE.blue]);
    for size in [16, 32, 47, 64, 84, 96, 128] {
        let (mut error, mut ink, mut inked, mut misplaced) = (0, 0, 0, 0);
        for view in &moments {
            let (ours, exact) = (rgb(view, size), rasterised(view, size));
            for ((&ours, &exact), &space) in ours.iter().zip(&exact).zip(space.iter().cycle()) {
                error += usize::from(ours.abs_diff(exact));
                ink += usize::from(exact - space);
                inked += usize::from(exact > space);
            }
            misplaced +=
                strays(&exact, &ours, size as usize) + strays(&ours, &exact, size as usize);
        }
        // Lines are a pixel wide, so moving one by an eighth of that changes a fifth of its ink.
        assert!(error < ink * 3 / 10, "{size} px: off by {error} of {ink}");
        assert!(misplaced < inked / 40, "{size} px: {misplaced} of {inked} bytes are misplaced");
    }
}

#[test]
fn a_small_picture_does_not_depend_on_those_drawn_before() {
    let moments = moments();
    let mut cases = Vec::from_iter(moments.iter().flat_map(|it| [(it, 63), (it, 64)]));
    let draw_all = |cases: &[(&View, u32)]| {
        // Each thread has its own sprites.
        let draw = || Vec::from_iter(cases.iter().map(|&(view, size)| rgb(view, size)));
        std::thread::scope(|scope| scope.spawn(draw).join().unwrap())
    };
    let forwards = draw_all(&cases);
    cases.reverse();
    assert!(draw_all(&cases).iter().rev().eq(&forwards));
}

#[test]
fn a_small_picture_shows_each_effect() {
    let rocks = [rock(RockSize::Small, 100, 900)];
    let start = View::new(staged(ship(512, 512, 0), &rocks, |it| it.hyperspace_luck = 63));
    let doomed = View::new(staged(ship(100, 900, 0), &rocks, |_| ()));
    for (mut view, input) in
        [(start.clone(), Input::THRUST), (start, Input::HYPERSPACE), (doomed, Input::empty())]
    {
        view.step(input);
        let plain = View::new(view.game().clone());
        for size in [32, 64, 128] {
            let (with, without) = (rgb(&view, size), rgb(&plain, size));
            assert!(strays(&with, &without, size as usize) > 0, "{input:?} at {size} px");
        }
    }
}

#[test]
fn a_small_picture_wraps_round_whatever_the_size_of_a_rock() {
    for radius in [64_000, 128_000] {
        let picture = |shift: i64, size: u32| {
            let rocks = [rock(RockSize::Large, (1000 + shift) % 1024, 20 + shift)];
            let ship = ship(2 + shift, 400 + shift, 270);
            let view = View::new(staged(ship, &rocks, |it| it.large_rock_radius = MilliPx(radius)));
            rgb(&view, size).as_chunks::<3>().0.to_vec()
        };
        for size in [16, 22, 64, 128] {
            assert!(
                rolled_by_half(&picture(0, size), size as usize) == picture(512, size),
                "{size}"
            );
        }
    }
}

#[test]
fn a_picture_over_128_px_is_the_rasterisers() {
    let view = View::new(Game::new(&Rules::classic(), 1));
    assert!(rgb(&view, 129) == rasterised(&view, 129));
}
