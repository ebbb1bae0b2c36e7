//! A game as plain bytes, for callers that must keep it in an array. They are no stored format.
//!
//! The rules are not among them, and `episode` adds the shots and the rocks. Unpacking takes any
//! bytes, and refuses those that the rules could not play without overflowing a number or a list.

use bytemuck::{NoUninit, Pod, bytes_of, pod_read_unaligned};

use super::saucer::SaucerTimers;
use super::units::FINE_BITS;
use super::{
    Angle, Body, FineAxis, Game, MAX_PLAYERS, Outcome, Params, Player, Players, Saucer, SaucerSize,
    Ship, Timer,
};

const NO_SHIP: Ship =
    Ship { id: 0, axes: [FineAxis { position: 0, velocity: 0 }; 2], heading: Angle(0), radius: 0 };

/// Writes values one after another.
#[doc(hidden)]
pub struct Writer<'a>(pub &'a mut [u8]);

impl Writer<'_> {
    #[inline(always)]
    pub fn put<T: NoUninit>(&mut self, value: T) {
        let place;
        (place, self.0) = core::mem::take(&mut self.0).split_at_mut(size_of::<T>());
        place.copy_from_slice(bytes_of(&value));
    }
}

/// Reads what a [`Writer`] wrote.
#[doc(hidden)]
pub struct Reader<'a>(pub &'a [u8]);

impl Reader<'_> {
    #[inline(always)]
    pub fn take<T: Pod>(&mut self) -> T {
        let place;
        (place, self.0) = self.0.split_at(size_of::<T>());
        pod_read_unaligned(place)
    }
}

impl Player {
    #[inline(always)]
    fn pack(&self, out: &mut Writer) {
        // Every field is named, here and below, so that a new one cannot be forgotten.
        let Self { ship, score, lives, ammo, gun, hyperspace, respawn, respawn_limit, shield } =
            *self;
        out.put(*self.ship.as_ref().unwrap_or(&NO_SHIP));
        out.put([gun, hyperspace, respawn]);
        out.put([respawn_limit.narrowed(), shield.narrowed()]);
        out.put(score);
        out.put(lives);
        out.put([ammo.unwrap_or(0), ship.is_some().into()]);
    }

    #[inline(always)]
    fn unpack(&mut self, from: &mut Reader, params: &Params, is_over: bool) -> bool {
        let ship = Ship { radius: params.ship_radius, ..from.take() };
        let [gun, hyperspace, respawn] = from.take();
        let [respawn_limit, shield] = from.take::<[i32; 2]>().map(Timer::widened);
        let (score, lives, [ammo, has_ship]): (u64, u32, [u16; 2]) =
            (from.take(), from.take(), from.take());
        let (has_ship, is_waiting) = (has_ship != 0, respawn != Timer::default());
        // A scenario's ship can start one rounding above the top speed.
        let top_speed = params.ship_top_speed + (1 << FINE_BITS);
        let speed = ship.axes[0].velocity.unsigned_abs().max(ship.axes[1].velocity.unsigned_abs());
        let (ship, ammo) = (has_ship.then_some(ship), params.ammo.map(|_| ammo));
        *self = Self { ship, score, lives, ammo, gun, hyperspace, respawn, respawn_limit, shield };
        let ships_owed = u32::from(has_ship) + u32::from(is_waiting);
        (speed <= top_speed) & (score < 1 << 56) & (is_over | (ships_owed <= lives.min(1)))
    }
}

impl Game {
    /// Replaces the rules with others of as many players, before a game of those is unpacked.
    pub fn set_params(&mut self, params: &Params) {
        self.params = *params;
    }

    /// `players` is their number, which as a constant makes every offset one.
    #[inline(always)]
    pub fn pack(&self, players: usize, out: &mut Writer) {
        let Self {
            tick,
            saucer,
            saucer_timers: SaucerTimers { visit, course, gun },
            wave_timer,
            end_timer,
            wave,
            next_id,
            turn_order,
            outcome,
            winners,
            next_saucer_heads_right,
            params: _,
            players: ref all_players,
            shots: _,
            rocks: _,
            ref random,
        } = *self;
        let Body { id, position, velocity, .. } = saucer.unwrap_or_default().body;
        out.put([visit, course, gun, wave_timer, end_timer]);
        out.put(<[u64; 2]>::from(random.logical_state()));
        out.put(turn_order);
        out.put([tick as u32, wave, next_id, id]);
        out.put(position);
        out.put(velocity);
        out.put([
            saucer.map_or(0, |saucer| 1 + saucer.size as u8),
            outcome.map_or(0, |outcome| 1 + outcome as u8),
            winners.0,
            next_saucer_heads_right.into(),
        ]);
        for player in &all_players[..players] {
            player.pack(out);
        }
    }

    /// Becomes the packed game, under its own rules. After `false` it must not be played or shown.
    #[inline(always)]
    pub fn unpack(&mut self, players: usize, from: &mut Reader) -> bool {
        let [visit, course, gun, wave_timer, end_timer] = from.take();
        self.saucer_timers = SaucerTimers { visit, course, gun };
        (self.wave_timer, self.end_timer) = (wave_timer, end_timer);
        let [seed, words] = from.take();
        self.random.resume(seed, words);
        self.turn_order = from.take();
        let [tick, wave, next_id, id]: [u32; 4] = from.take();
        (self.tick, self.wave, self.next_id) = (tick.into(), wave, next_id);
        let (position, velocity) = (from.take(), from.take());
        let [saucer, outcome, winners, heads_right]: [u8; 4] = from.take();
        self.saucer = SaucerSize::ALL.get(usize::from(saucer).wrapping_sub(1)).map(|&size| {
            let radius = self.params.saucer_radius[size as usize];
            Saucer { body: Body { id, position, velocity, radius }, size }
        });
        self.outcome = match outcome {
            0 => None,
            1 => Some(Outcome::Lost),
            _ => Some(Outcome::Won),
        };
        self.winners = Players(winners) & Players::first(players);
        self.next_saucer_heads_right = heads_right != 0;

        let turns = self.turn_order[..players].iter().map(|&it| 1u32 << it.min(MAX_PLAYERS as u8));
        let mut is_playable =
            (turns.fold(0, |all, bit| all | bit) == (1 << players) - 1) & (tick < 1 << 31);
        for player in &mut self.players[..players] {
            is_playable &= player.unpack(from, &self.params, outcome != 0);
        }
        is_playable
    }
}
