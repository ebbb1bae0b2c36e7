//! Waves of rocks, and where things enter the field.

use super::rules::Scenario;
use super::{Body, Event, Game, Listener, Outcome, Position, RockSize};

/// An edge of the field.
#[derive(Clone, Copy)]
pub(super) enum Edge {
    /// x = 0.
    Left,
    /// y = 0.
    Top,
}

impl Game {
    /// The wave in play or just cleared, from 1. It stands still once the game is over.
    pub fn wave(&self) -> u32 {
        self.wave
    }

    pub(super) fn place_first_rocks(&mut self, scenario: &Scenario) {
        if scenario.rocks.is_empty() {
            self.bring_rocks();
        }
        for rock in &scenario.rocks {
            self.add_rock(rock.size, rock.motion.position(), rock.motion.velocity());
        }
    }

    pub(super) fn run_wave_timer(&mut self, events: &mut dyn Listener) {
        if !self.rocks.is_empty() {
            return;
        }
        if self.params.last_wave.is_some_and(|last| self.wave >= last.into()) {
            self.end(events);
        }
        if self.outcome == Some(Outcome::Won) {
            return;
        }
        self.wave_timer.arm(self.tick, self.params.wave_delay);
        if self.wave_timer.fires(self.tick) {
            self.wave = self.wave.saturating_add((!self.is_over()).into());
            self.bring_rocks();
            events.hear(Event::WaveStarted { wave: self.wave });
            for player in self.in_turn() {
                self.players[player].ammo = self.params.ammo;
                if self.params.waves_revive && self.players[player].lives == 0 && !self.is_over() {
                    self.give_ships(player, 1, events);
                }
            }
        }
    }

    fn bring_rocks(&mut self) {
        for _ in 0..self.params.rocks_in_wave(self.wave) {
            let edge = if self.random.below(2) == 0 { Edge::Left } else { Edge::Top };
            let position =
                self.entry_point(edge, self.params.rock_radius[RockSize::Large as usize]);
            self.launch_rock(RockSize::Large, position);
        }
    }

    /// A random place on `edge`. If that is too near a ship, another is tried for each player: half
    /// a field further along, then a quarter, three quarters, an eighth, and so on.
    pub(super) fn entry_point(&mut self, edge: Edge, radius: u16) -> Position {
        let drawn = self.random.coordinate();
        let place = |attempt: u16| {
            let along = drawn.wrapping_add(attempt.reverse_bits());
            match edge {
                Edge::Left => Position { x: 0, y: along },
                Edge::Top => Position { x: along, y: 0 },
            }
        };
        let is_clear = |&position: &Position| {
            let entrant = Body { position, radius, ..Body::default() };
            !self.ships().any(|(_, ship)| entrant.touches(ship.position(), self.params.clear_space))
        };
        let last = self.params.players.into();
        (0..last).map(place).find(is_clear).unwrap_or(place(last))
    }
}
