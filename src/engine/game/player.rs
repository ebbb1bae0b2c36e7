//! A player: the ship, its gun and hyperspace, and its loss.

use super::collisions::Cause;
use super::{Event, Game, Input, Listener, Owner, Params, Position, Ship, Timer};

/// A jump lands between these on each axis: the inner 80% of the field.
const JUMP_RANGE: (u16, u16) = (6554, 58982);
/// A jump draws a whole number below this.
const JUMP_DRAWS: u32 = 63;

/// Everything that belongs to one player.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Player {
    /// The ship, unless it is lost and waiting to return.
    pub ship: Option<Ship>,
    /// Points so far. They stand still once the game is over.
    pub score: u64,
    /// The ship in play and those in reserve.
    pub lives: u32,
    /// Shots left, where the rules limit them.
    pub ammo: Option<u16>,
    pub(super) gun: Timer,
    pub(super) hyperspace: Timer,
    pub(super) respawn: Timer,
    /// When the next ship stops waiting for safety.
    pub(super) respawn_limit: Timer,
    pub(super) shield: Timer,
}

impl Player {
    pub(super) fn new(params: &Params) -> Self {
        Self { lives: params.ships.into(), ammo: params.ammo, ..Self::default() }
    }

    pub(crate) fn is_gun_loaded(&self, shots_in_flight: usize, params: &Params) -> bool {
        self.ammo != Some(0) && shots_in_flight < params.ship_shots.into()
    }

    /// The ticks after `now` until its shield is gone. Nothing touches the ship while there are any.
    #[inline]
    pub fn shield_ticks(&self, now: u64) -> u16 {
        self.shield.ticks_to_wait(now)
    }

    pub(super) fn launch(&mut self, ship: Ship, now: u64, params: &Params) {
        self.ship = Some(ship);
        self.ammo = params.ammo;
        if params.gun {
            self.gun.arm(now, 0);
        }
        if params.hyperspace {
            self.hyperspace.arm(now, 0);
        }
    }
}

/// Whether a jump with this draw fails. The more rocks there are, the safer it is.
pub(super) fn jump_fails(draw: u32, rocks: usize, params: &Params) -> bool {
    draw >= rocks as u32 + u32::from(params.hyperspace_luck)
}

impl Game {
    /// The player.
    pub fn player(&self) -> &Player {
        &self.players[0]
    }

    /// The ship, unless it is lost and waiting to return.
    #[inline]
    pub fn ship(&self) -> Option<&Ship> {
        self.player().ship.as_ref()
    }

    /// Shots left, where the rules limit them.
    pub fn ammo(&self) -> Option<u16> {
        self.player().ammo
    }

    /// Turns, thrusts, fires and jumps, in that order.
    pub(super) fn apply_input(&mut self, player: usize, input: Input, events: &mut dyn Listener) {
        let input = if self.is_over() { Input::empty() } else { input };
        let Some(ship) = &mut self.players[player].ship else { return };
        ship.steer(input, &self.params);

        if input.contains(Input::FIRE)
            && self.players[player].is_gun_loaded(self.shots_of(Owner::Ship, player), &self.params)
            && self.players[player].gun.fires(self.tick)
        {
            self.fire_gun(player, events);
        }
        if input.contains(Input::HYPERSPACE) && self.players[player].hyperspace.fires(self.tick) {
            self.jump(player, events);
        }
    }

    fn fire_gun(&mut self, player: usize, events: &mut dyn Listener) {
        let firer = &mut self.players[player];
        let Some(ship) = firer.ship else { return };
        firer.gun.arm(self.tick, self.params.gun_cooldown);
        firer.ammo = firer.ammo.map(|left| left - 1);
        firer.shield.cancel();
        self.fire(Owner::Ship, player, ship.body(), ship.heading.direction(), events);
    }

    fn jump(&mut self, player: usize, events: &mut dyn Listener) {
        let Player { ship: Some(ship), hyperspace, .. } = &mut self.players[player] else { return };
        let x = self.random.between(JUMP_RANGE.0, JUMP_RANGE.1);
        let y = self.random.between(JUMP_RANGE.0, JUMP_RANGE.1);
        ship.place(Position { x, y });
        if jump_fails(self.random.below(JUMP_DRAWS), self.rocks.len(), &self.params) {
            self.lose_ship(player, None, 0, events);
        } else {
            hyperspace.arm(self.tick, self.params.hyperspace_recharge);
            events.hear(Event::ShipJumped { body: ship.body(), player });
        }
    }

    /// `points` are what each opponent among those with the credit has earned for it.
    pub(super) fn lose_ship(
        &mut self,
        player: usize,
        cause: Option<Cause>,
        points: u32,
        events: &mut dyn Listener,
    ) {
        let (is_over, is_alone) = (self.is_over(), !self.is_multiplayer());
        let loser = &mut self.players[player];
        let Some(ship) = loser.ship.take() else { return };
        loser.gun.cancel();
        loser.hyperspace.cancel();
        loser.shield.cancel();
        if !is_over {
            loser.lives -= 1;
            if loser.lives > 0 {
                loser.respawn.arm(self.tick, self.params.ship_delay);
            }
            if is_alone {
                loser.respawn_limit.arm(self.tick, self.params.ship_wait_limit);
            }
        }
        let (by, credit) = (cause.map(|it| it.kind), cause.map(|it| it.credit).unwrap_or_default());
        events.hear(Event::ShipLost { body: ship.body(), player, by, credit, points });
        if !self.params.shots_outlive_ship {
            self.expire_shots_of(player, events);
        }
    }

    /// Adds to a player's ships. One who had none left is back after the usual delay.
    pub(super) fn give_ships(&mut self, player: usize, count: u32, events: &mut dyn Listener) {
        let gainer = &mut self.players[player];
        if gainer.lives == 0 {
            gainer.respawn.arm(self.tick, self.params.ship_delay);
        }
        gainer.lives = gainer.lives.saturating_add(count);
        events.hear(Event::ExtraShips { player, count });
    }
}
