//! Under limited sight: the game as the planner has seen it, and guesses at what it has not.

use engine::episode::Sight;
use engine::game::{Angle, Body, Event, Game, Input, Position, RockSize};
use engine::seeds::Stream;

use super::circles::{CAPACITY, Circles, members};
use super::geometry::PX;

/// After a longer gap between two views, it starts afresh.
const LONGEST_GAP_TICKS: u64 = 256;
/// These stand for the two fragments of a rock.
const GUESSES_PER_SPLIT: u16 = 8;
/// No rock is guessed to appear this near the ship.
const CLEAR_SPACE: u16 = 80 * PX as u16;

/// Rocks that may be there. Each goes once its place is seen.
#[derive(Clone, Debug)]
pub struct Guesses {
    pub circles: Circles,
    pub all: u64,
    pub chances: [f32; CAPACITY],
}

#[derive(Clone, Debug)]
pub struct Memory {
    pub sight: Sight,
    game: Option<Game>,
    pub guesses: Guesses,
}

impl Guesses {
    fn add(&mut self, body: Body, tick: u64, chance: f32, random: &mut Stream) {
        let index = members(!self.all).next().unwrap_or_else(|| random.below(CAPACITY));
        self.circles.set(index, body, tick);
        (self.chances[index], self.all) = (chance, self.all | 1 << index);
    }
}

fn any_rock(game: &Game, size: usize, position: Position, angle: Angle) -> Body {
    let [slowest, fastest] = game.params().rock_speed[size];
    let velocity = angle.direction().with_length(slowest.midpoint(fastest));
    Body { id: 0, position, velocity, radius: game.params().rock_radius[size] }
}

impl Memory {
    pub fn new(sight: Sight) -> Self {
        let guesses = Guesses { circles: Circles::default(), all: 0, chances: [0.0; CAPACITY] };
        Self { sight, game: None, guesses }
    }

    /// Takes a [masked](Sight::mask) view, with `held` pressed since the last. Gives a forecast from
    /// it and from all that was seen before and should now be out of sight.
    pub fn update(&mut self, mut view: Game, held: Input, random: &mut Stream) -> Game {
        let (is_shown, tick) = (self.sight.test(&view), view.tick());
        let earlier =
            self.game.take().filter(|it| tick.wrapping_sub(it.tick()) <= LONGEST_GAP_TICKS);
        let mut remembered = earlier.unwrap_or_else(|| view.clone());
        let mut events = Vec::new();
        let inputs = remembered.for_each_player(&[held]);
        let ticks = (tick - remembered.tick()) as usize;
        remembered.play_slice(&inputs.repeat(ticks), &mut events);
        view.recall(&remembered, &is_shown);

        for event in events {
            let Event::RockDestroyed {
                body,
                size: size @ (RockSize::Large | RockSize::Medium),
                ..
            } = event
            else {
                continue;
            };
            let first = random.take() as u16;
            for turn in 0..GUESSES_PER_SPLIT {
                let angle = Angle(first.wrapping_add(turn * (u16::MAX / GUESSES_PER_SPLIT)));
                let fragment = any_rock(&view, size as usize + 1, body.position, angle);
                self.guesses.add(fragment, tick, 2.0 / f32::from(GUESSES_PER_SPLIT), random);
            }
        }
        self.guess_anywhere(&view, random);
        for index in members(self.guesses.all) {
            let is_seen = is_shown(self.guesses.circles.get(index, tick).position);
            self.guesses.all &= !(u64::from(is_seen) << index);
        }
        self.game.insert(view).clone()
    }

    /// Any place may hide a rock. With none known, a wave may have come in at the edges.
    fn guess_anywhere(&mut self, game: &Game, random: &mut Stream) {
        let is_empty = game.rocks().len() == 0;
        for index in 0..if is_empty { 3 } else { 1 } {
            let [x, y, angle] = std::array::from_fn(|_| random.take() as u16);
            let position = [Position { x, y }, Position { x: 0, y }, Position { x, y: 0 }][index];
            let rock = any_rock(game, usize::from(index == 0), position, Angle(angle));
            if !game.ship().is_some_and(|ship| rock.touches(ship.position(), CLEAR_SPACE)) {
                self.guesses.add(rock, game.tick(), if is_empty { 0.1 } else { 0.03 }, random);
            }
        }
    }
}
