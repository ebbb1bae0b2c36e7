mod canvas;
mod pixels;
mod scene;
mod several;
mod thumbnails;

use std::sync::Arc;

use engine::game::rules::scenario::{Motion, PlacedRock, PlacedShip};
use engine::game::rules::*;
use engine::game::{Game, Input, RockSize, Rules};

use super::{FrameStack, Sprites, View};

/// At rest, in field pixels.
fn at(x: i64, y: i64) -> Motion {
    Motion { x: x * 1000, y: y * 1000, vx: 0, vy: 0 }
}

fn ship(x: i64, y: i64, degrees: i64) -> PlacedShip {
    PlacedShip { motion: at(x, y), heading: degrees * 1000 }
}

fn rock(size: RockSize, x: i64, y: i64) -> PlacedRock {
    PlacedRock { motion: at(x, y), size }
}

/// A classic game with this opening, no saucer, and whatever else `change` sets.
fn staged(ship: PlacedShip, rocks: &[PlacedRock], change: impl FnOnce(&mut RuleValues)) -> Game {
    let mut values = RuleValues { saucer: false, ..Rules::classic().values().clone() };
    change(&mut values);
    let scenario =
        Scenario { ships: [ship].into_iter().collect(), rocks: rocks.iter().copied().collect() };
    Game::new(&Rules::new(values, scenario).unwrap(), 1)
}

/// Turns, fires, thrusts and now and then jumps.
fn busy_input(tick: u64) -> Input {
    let mut input = Input::FIRE | Input::RIGHT;
    input.set(Input::THRUST, tick % 50 < 20);
    input.set(Input::HYPERSPACE, tick % 400 == 399);
    input
}

fn grey_frame(sprites: &Arc<Sprites>, game: &Game) -> Vec<u8> {
    let mut frame = vec![0xAA; sprites.size().pow(2) as usize];
    FrameStack::new(sprites.clone(), 1, game).write(&mut frame);
    frame
}

fn rgb(view: &View, size: u32) -> Vec<u8> {
    let mut picture = vec![0xAA; 3 * size.pow(2) as usize];
    view.rgb(size, &mut picture);
    picture
}

/// A square picture moved half its size right and down, wrapping round.
fn rolled_by_half<T: Clone>(picture: &[T], size: usize) -> Vec<T> {
    let mut picture = picture.to_vec();
    picture.rotate_right(size * (size / 2));
    picture.chunks_mut(size).for_each(|row| row.rotate_right(size / 2));
    picture
}
