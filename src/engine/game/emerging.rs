//! Where and when ships appear.

use super::rules::Scenario;
use super::units::UNITS_PER_PX;
use super::{Angle, Body, Event, Game, Listener, Position, Ship, Vector};

/// Several ships start on a ring of this radius round the centre.
const RING_RADIUS: u16 = 256 * UNITS_PER_PX as u16;
const QUARTER_TURN: u16 = 1 << 14;
/// With several players, a ship returns at the best of this many drawn places.
const RETURN_PLACES: usize = 8;

impl Game {
    pub(super) fn place_first_ships(&mut self, scenario: &Scenario) {
        if self.is_over() {
            return;
        }
        if !scenario.ships.is_empty() {
            for (player, ship) in scenario.ships.iter().enumerate() {
                let (position, velocity) = (ship.motion.position(), ship.motion.velocity());
                self.launch_ship(player, position, velocity, ship.angle());
            }
        } else if self.is_multiplayer() {
            self.place_on_ring();
        } else {
            self.launch_ship(0, Position::CENTRE, Vector::default(), Angle::UP);
        }
    }

    /// The ring is turned at random, so that the field's edges favour nobody. Ships head along it,
    /// so that none starts in another's line of fire.
    fn place_on_ring(&mut self) {
        let (first, count) = (self.random.angle(), self.player_count());
        for player in 0..count {
            let angle = Angle(first.0.wrapping_add(((player << 16) / count) as u16));
            let position = Position::CENTRE + angle.direction().with_length(RING_RADIUS);
            let heading = Angle(angle.0.wrapping_add(QUARTER_TURN));
            self.launch_ship(player, position, Vector::default(), heading);
        }
    }

    /// A lone ship waits for safety. One of several waits for nothing that another player could
    /// withhold, and has a shield instead.
    pub(super) fn try_to_emerge(&mut self, player: usize, events: &mut dyn Listener) {
        let (position, heading) = if self.is_multiplayer() {
            self.players[player].shield.arm(self.tick, self.params.shield_time);
            (self.draw_safest_place(), self.random.angle())
        } else if self.players[player].respawn_limit.is_due(self.tick) || self.is_centre_safe() {
            (Position::CENTRE, Angle::UP)
        } else {
            return;
        };
        self.players[player].respawn.cancel();
        self.players[player].respawn_limit.cancel();
        let body = self.launch_ship(player, position, Vector::default(), heading);
        events.hear(Event::ShipEmerged { body, player });
    }

    fn is_centre_safe(&self) -> bool {
        self.has_only_rocks() && self.is_clear_of_rocks(Position::CENTRE)
    }

    fn is_clear_of_rocks(&self, place: Position) -> bool {
        !self.rocks().any(|rock| rock.body.touches(place, self.params.clear_space))
    }

    /// Whether there is no saucer and no shot.
    pub(crate) fn has_only_rocks(&self) -> bool {
        self.saucer.is_none() && self.shots.is_empty()
    }

    /// Places that are clear of rocks come first, and then those furthest from the nearest ship.
    fn draw_safest_place(&mut self) -> Position {
        let places = [(); RETURN_PLACES]
            .map(|()| Position { x: self.random.coordinate(), y: self.random.coordinate() });
        let safety = |&place: &Position| {
            let squares = self.ships().map(|(_, ship)| (ship.position() - place).length_squared());
            (self.is_clear_of_rocks(place), squares.min())
        };
        places.into_iter().max_by_key(safety).unwrap_or_default()
    }

    fn launch_ship(
        &mut self,
        player: usize,
        position: Position,
        velocity: Vector,
        heading: Angle,
    ) -> Body {
        let body = Body { id: self.take_id(), position, velocity, radius: self.params.ship_radius };
        self.players[player].launch(Ship::new(body, heading), self.tick, &self.params);
        self.move_to_last_turn(player);
        body
    }
}
