//! The hash of the logical state: field by field, little-endian, whatever the memory layout.

use twox_hash::XxHash64;

use super::{Body, Game, Outcome, Owner, Timer, Writer};

/// The parts of a game's state, in the order in which they are hashed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Part {
    /// Tick, score, lives, wave, outcome and the next id.
    Counters,
    Ship,
    Rocks,
    Saucer,
    Shots,
    Timers,
    RandomStream,
}

impl Part {
    /// Every part, in order.
    pub const ALL: [Self; 7] = [
        Self::Counters,
        Self::Ship,
        Self::Rocks,
        Self::Saucer,
        Self::Shots,
        Self::Timers,
        Self::RandomStream,
    ];

    /// Its name in messages.
    pub fn name(self) -> &'static str {
        ["counters", "ship", "rocks", "saucer", "shots", "timers", "random stream"][self as usize]
    }
}

/// The fullest game takes under 2,200.
const MOST_BYTES: usize = 2304;

impl Writer<'_> {
    #[inline(always)]
    fn put_body(&mut self, body: Body) {
        let Body { id, position, velocity, .. } = body;
        let pair = |x: u16, y: u16| u32::from(x) | u32::from(y) << 16;
        let words = [id, pair(position.x, position.y), pair(velocity.x as u16, velocity.y as u16)];
        self.put(words.map(u32::to_le));
    }
}

impl Game {
    /// A digest of everything that the game's future depends on, apart from its rules.
    pub fn hash(&self) -> u64 {
        self.hash_of(&Part::ALL)
    }

    /// A digest of some parts of the state.
    pub fn hash_of(&self, parts: &[Part]) -> u64 {
        let mut buffer = [0; MOST_BYTES];
        let mut bytes = Writer(&mut buffer);
        for &part in parts {
            self.describe(part, &mut bytes);
        }
        let len = MOST_BYTES - bytes.0.len();
        XxHash64::oneshot(0, &buffer[..len])
    }

    /// The random stream's seed, and the number of words drawn from it.
    pub fn random_state(&self) -> (u64, u64) {
        self.random.logical_state()
    }

    /// The id that the next object will have.
    pub fn next_id(&self) -> u32 {
        self.next_id
    }

    #[inline(always)]
    fn describe(&self, part: Part, bytes: &mut Writer) {
        match part {
            Part::Counters => {
                bytes.put(self.tick.to_le_bytes());
                bytes.put(self.score().to_le_bytes());
                bytes.put(self.lives().to_le_bytes());
                bytes.put(self.wave.to_le_bytes());
                bytes.put(self.next_id.to_le_bytes());
                bytes.put([match self.outcome {
                    None => 0u8,
                    Some(Outcome::Lost) => 1,
                    Some(Outcome::Won) => 2,
                }]);
                if self.is_multiplayer() {
                    for player in &self.players()[1..] {
                        bytes.put(player.score.to_le_bytes());
                        bytes.put(player.lives.to_le_bytes());
                    }
                    self.in_turn().for_each(|player| bytes.put([player as u8]));
                    bytes.put([self.winners.0]);
                }
            }
            Part::Ship => {
                for player in self.players() {
                    bytes.put([u8::from(player.ship.is_some())]);
                    if let Some(ship) = &player.ship {
                        bytes.put(ship.id.to_le_bytes());
                        ship.axes.iter().for_each(|axis| bytes.put(axis.position.to_le_bytes()));
                        ship.axes.iter().for_each(|axis| bytes.put(axis.velocity.to_le_bytes()));
                        bytes.put(ship.heading.0.to_le_bytes());
                    }
                    if let Some(ammo) = player.ammo {
                        bytes.put(ammo.to_le_bytes());
                    }
                }
            }
            Part::Rocks => {
                bytes.put([self.rocks.len() as u8]);
                for rock in self.rocks() {
                    bytes.put_body(rock.body);
                    bytes.put([rock.size as u8]);
                }
            }
            Part::Saucer => {
                bytes.put([self.next_saucer_heads_right, self.saucer.is_some()].map(u8::from));
                if let Some(saucer) = self.saucer() {
                    bytes.put_body(saucer.body);
                    bytes.put([saucer.size as u8]);
                }
            }
            Part::Shots => {
                bytes.put([self.shots().len() as u8]);
                for shot in self.shots() {
                    bytes.put_body(shot.body);
                    bytes.put([if shot.owner == Owner::Ship { shot.player as u8 } else { 255 }]);
                    bytes.put(shot.ticks_left.to_le_bytes());
                }
            }
            Part::Timers => {
                let mut put = |timer: Timer| {
                    bytes.put(timer.ticks_left(self.tick).unwrap_or(u16::MAX).to_le_bytes());
                };
                self.timers().named().into_iter().for_each(|(_, timer)| put(timer));
                if self.is_multiplayer() {
                    put(self.player().shield);
                    for it in &self.players()[1..] {
                        [it.gun, it.hyperspace, it.respawn, it.shield]
                            .into_iter()
                            .for_each(&mut put);
                    }
                }
                if self.params.time_limit.is_some() {
                    put(self.end_timer);
                }
            }
            Part::RandomStream => {
                let (seed, words) = self.random_state();
                bytes.put(seed.to_le_bytes());
                bytes.put(words.to_le_bytes());
            }
        }
    }
}
