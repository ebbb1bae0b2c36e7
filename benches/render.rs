//! How long pictures take. Run with `cargo bench --bench render`.
//!
//! Each figure is the median of many rounds, on one thread.

mod timing;

use std::hint::black_box;
use std::sync::Arc;

use asteroids_rl::render::{Canvas, Format, FrameStack, Sprites, View, Viewport};
use asteroids_rl::{Game, Input, Rules};
use timing::{median, time};

const STACKS: usize = 256;
const DEPTH: usize = 4;
const FRAMESKIP: usize = 4;

/// Scattered presses of every button but hyperspace.
fn buttons(game: &Game, slot: usize) -> Input {
    let bits = (game.tick() / 4 + ((slot as u64) << 20)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    Input::from_bits_truncate((bits >> 60) as u8)
}

/// Pushes and writes a batch of stacks into one array, as the vector environment does.
fn stacks(name: &str, rules: &Rules, size: u32) {
    let sprites = Arc::new(Sprites::new(rules.params(), size));
    let mut games: Vec<_> = (0..STACKS).map(|seed| Game::new(rules, seed as u64)).collect();
    let mut stacks: Vec<_> =
        games.iter().map(|game| FrameStack::new(sprites.clone(), DEPTH, game)).collect();
    let stack_bytes = DEPTH * size.pow(2) as usize;
    let mut out = vec![0; STACKS * stack_bytes];
    let (rounds, mut rocks, mut next_seed) = (1000, 0, STACKS as u64);
    let batch = median(rounds, || {
        for (slot, game) in games.iter_mut().enumerate() {
            if game.is_over() {
                *game = Game::new(rules, next_seed);
                next_seed += 1;
            }
            game.play([buttons(game, slot); FRAMESKIP], &mut ());
            rocks += game.rocks().len();
        }
        time(|| {
            for ((stack, game), out) in
                stacks.iter_mut().zip(&games).zip(out.chunks_mut(stack_bytes))
            {
                stack.push(game);
                stack.write(black_box(out));
            }
        })
    });
    let zeroing = median(rounds, || time(|| black_box(&mut out).fill(0)));
    let ring = out.clone();
    let copying = median(rounds, || time(|| black_box(&mut out).copy_from_slice(&ring)));
    println!(
        "pixels {DEPTH}×{size}×{size}, {name} ({} rocks): {:?} a stack; zeroing one takes {:?}, copying {:?}",
        rocks / (rounds * STACKS),
        batch / STACKS as u32,
        zeroing / STACKS as u32,
        copying / STACKS as u32,
    );
}

fn pictures(rules: &Rules) {
    let mut view = View::new(Game::new(rules, 1));
    while view.game().rocks().len() < 30 {
        view.step(Input::FIRE | Input::RIGHT);
    }
    for (size, format) in
        [(1024, Format::Rgba), (2048, Format::Rgba), (512, Format::Rgb), (84, Format::Rgb)]
    {
        let mut out = vec![0; size as usize * size as usize * format.bytes()];
        let viewport = Viewport { x: 0, y: 0, size: size as i32 };
        let frame = median(200, || {
            time(|| view.draw(&mut Canvas::new(black_box(&mut out), size, size, format), viewport))
        });
        println!("{format:?} {size}×{size}, {} rocks: {frame:?}", view.game().rocks().len());
    }
    for size in [32, 64, 128, 256] {
        let mut out = vec![0; 3 * size as usize * size as usize];
        let frame = median(200, || time(|| view.rgb(size, black_box(&mut out))));
        println!("View::rgb at {size}, with any sprites in the cache: {frame:?}");
    }
    let ticks = 10_000;
    let steps = median(50, || {
        let mut view = view.clone();
        time(|| (0..ticks).for_each(|_| drop(black_box(view.step(buttons(view.game(), 0))))))
    });
    println!("View::step: {:?}", steps / ticks);
}

fn main() {
    let classic = Rules::classic();
    let busy = classic.with(|values| (values.first_wave_rocks, values.ships) = (16, 1000));
    let busy = busy.expect("these rules are valid");
    stacks("classic", &classic, 84);
    stacks("arcade", &Rules::arcade(), 84);
    stacks("busy", &busy, 84);
    stacks("classic", &classic, 128);
    for size in [84, 256, 4096] {
        let drawing = median(50, || time(|| drop(black_box(Sprites::new(classic.params(), size)))));
        println!("Sprites::new at {size}: {drawing:?}");
    }
    pictures(&busy);
}
