//! Rocks, and how they split.

use arrayvec::ArrayVec;

use super::collisions::{Cause, Victims};
use super::score::Points;
use super::{Bodies, Body, Event, Game, Listener, Position, Vector};

/// The most rocks that any rules allow at once.
pub const MAX_ROCKS: usize = 64;

pub(crate) type Rocks = Bodies<RockSize, MAX_ROCKS>;

/// The three sizes of rock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::NoUninit)]
#[allow(missing_docs)]
#[repr(u8)]
pub enum RockSize {
    #[default]
    Large,
    Medium,
    Small,
}

impl RockSize {
    /// Largest first.
    pub const ALL: [Self; 3] = [Self::Large, Self::Medium, Self::Small];

    /// "large", "medium" or "small".
    pub fn name(self) -> &'static str {
        ["large", "medium", "small"][self as usize]
    }

    fn of_fragments(self) -> Option<Self> {
        Self::ALL.get(self as usize + 1).copied()
    }
}

/// A rock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rock {
    /// Its circle.
    pub body: Body,
    /// Its size.
    pub size: RockSize,
}

impl Game {
    /// The rocks, oldest first.
    #[inline]
    pub fn rocks(&self) -> impl ExactSizeIterator<Item = Rock> + Clone {
        self.rocks.iter().map(|(body, size)| Rock { body, size })
    }

    pub(crate) fn rock_columns(&self) -> &Rocks {
        &self.rocks
    }

    pub(super) fn add_rock(&mut self, size: RockSize, position: Position, velocity: Vector) {
        let radius = self.params.rock_radius[size as usize];
        let body = Body { id: self.take_id(), position, velocity, radius };
        self.rocks.push(body, size);
    }

    /// Sends a new rock off from `position` in a random direction, at a random speed.
    pub(super) fn launch_rock(&mut self, size: RockSize, position: Position) {
        let direction = self.random.angle().direction();
        let [slowest, fastest] = self.params.rock_speed[size as usize];
        let speed = self.random.between(slowest, fastest);
        self.add_rock(size, position, direction.with_length(speed));
    }

    /// Removes every victim and then adds the fragments that fit.
    pub(super) fn split_rocks(
        &mut self,
        victims: &Victims<MAX_ROCKS>,
        earned: &mut Points,
        events: &mut dyn Listener,
    ) {
        let mut splits = ArrayVec::<_, MAX_ROCKS>::new();
        for (index, Cause { kind: by, credit }) in victims.each() {
            let (body, size) = self.rocks.get(index);
            let points = self.award(self.params.rock_points[size as usize], by, credit, earned);
            splits.extend(size.of_fragments().map(|smaller| (smaller, body.position)));
            events.hear(Event::RockDestroyed { body, size, by, credit, points });
        }
        self.rocks.remove(victims.bits());

        let room = usize::from(self.params.max_rocks).saturating_sub(self.rocks.len());
        for &(size, position) in splits.iter().flat_map(|split| [split; 2]).take(room) {
            self.launch_rock(size, position);
        }
        if victims.bits() != 0 && self.rocks.is_empty() {
            events.hear(Event::WaveCleared { wave: self.wave });
        }
    }
}
