//! The hash of the logical state: field by field, little-endian, whatever the memory layout.

use arrayvec::ArrayVec;
use twox_hash::XxHash64;

use super::{Body, Game, Outcome, Owner, Timer};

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

#[derive(Default)]
struct Bytes(ArrayVec<u8, 2304>);

impl Bytes {
    fn put<const N: usize>(&mut self, bytes: [u8; N]) {
        self.0.try_extend_from_slice(&bytes).expect("the fullest game takes under 2,200 bytes");
    }

    fn put_body(&mut self, body: Body) {
        self.put(body.id.to_le_bytes());
        self.put(body.position.x.to_le_bytes());
        self.put(body.position.y.to_le_bytes());
        self.put(body.velocity.x.to_le_bytes());
        self.put(body.velocity.y.to_le_bytes());
    }
}

impl Game {
    /// A digest of everything that the game's future depends on, apart from its rules.
    pub fn hash(&self) -> u64 {
        self.hash_of(&Part::ALL)
    }

    /// A digest of some parts of the state.
    pub fn hash_of(&self, parts: &[Part]) -> u64 {
        let mut bytes = Bytes::default();
        for &part in parts {
            self.describe(part, &mut bytes);
        }
        XxHash64::oneshot(0, &bytes.0)
    }

    /// The random stream's seed, and the number of words drawn from it.
    pub fn random_state(&self) -> (u64, u64) {
        self.random.logical_state()
    }

    /// The id that the next object will have.
    pub fn next_id(&self) -> u32 {
        self.next_id
    }

    fn describe(&self, part: Part, bytes: &mut Bytes) {
        match part {
            Part::Counters => {
                bytes.put(self.tick.to_le_bytes());
                bytes.put(self.score().to_le_bytes());
                bytes.put(self.lives().to_le_bytes());
                bytes.put(self.wave.to_le_bytes());
                bytes.put(self.next_id.to_le_bytes());
                bytes.put([match self.outcome {
                    None => 0,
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
                    bytes.put([player.ship.is_some().into()]);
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
                bytes.put([self.next_saucer_heads_right.into(), self.saucer.is_some().into()]);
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
