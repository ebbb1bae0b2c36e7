//! The rules in the engine's own units.

use super::{MilliPxPerSecond, Milliseconds, RuleValues};
use crate::game::units::divide_rounded;
use crate::game::{MAX_PLAYERS, Players, RockSize, SaucerSize};

/// The value of [`Params::drag_kept`] that keeps all of the ship's speed.
pub const DRAG_SCALE: u32 = 1 << 24;

/// The rules as a game carries them: lengths in 1/64 px, times in ticks, angles in 1/65,536 turn.
///
/// Each field is the rule of that name in [`RuleValues`]. Arrays have an item for each [`RockSize`]
/// or [`SaucerSize`], in its order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
#[non_exhaustive]
#[repr(C)]
pub struct Params {
    /// A bit at the tag of each rule that differs from `classic`'s.
    pub(crate) changed_tags: u128,
    /// In the ship's fine units, as is its top speed.
    pub ship_thrust: u32,
    pub ship_top_speed: u32,
    /// The part of a coasting ship's speed that a tick leaves, out of [`DRAG_SCALE`].
    pub drag_kept: u32,
    pub ship_turn_rate: u16,
    pub ship_radius: u16,
    pub shot_radius: u16,
    pub saucer_speed: u16,
    pub gun_cooldown: u16,
    pub hyperspace_recharge: u16,
    pub ship_delay: u16,
    pub wave_delay: u16,
    pub saucer_away: u16,
    pub saucer_stay: u16,
    pub ammo: Option<u16>,
    pub players: u8,
    pub ship_shots: u8,
    pub saucer_shots: u8,
    pub shots_collide: bool,
    pub own_shots_kill: bool,
    pub ships: u16,
    pub ship_wait_limit: u16,
    pub clear_space: u16,
    pub shot_speed: u16,
    pub shot_life: u16,
    pub saucer_course_interval: u16,
    pub saucer_fire_interval: u16,
    pub saucer_aim_error: u16,
    pub saucer_radius: [u16; SaucerSize::ALL.len()],
    /// In thousandths.
    pub saucer_aimed: [u16; SaucerSize::ALL.len()],
    pub rock_radius: [u16; RockSize::ALL.len()],
    /// The slowest and the fastest.
    pub rock_speed: [[u16; 2]; RockSize::ALL.len()],
    pub last_wave: Option<u16>,
    pub first_wave_rocks: u8,
    pub more_rocks_per_wave: u8,
    pub max_wave_rocks: u8,
    pub max_rocks: u8,
    pub hyperspace_luck: u8,
    pub hyperspace: bool,
    pub gun: bool,
    pub saucer: bool,
    pub ramming_scores: bool,
    pub rock_points: [u32; RockSize::ALL.len()],
    pub saucer_points: [u32; SaucerSize::ALL.len()],
    pub extra_ship_every: Option<u32>,
    pub small_saucer_from: Option<u32>,
    /// As many as the players, where the rule is "none".
    pub teams: u8,
    pub shots_kill_opponents: bool,
    pub shots_kill_teammates: bool,
    pub hulls_kill_opponents: bool,
    pub hulls_kill_teammates: bool,
    pub last_team_wins: bool,
    pub waves_revive: bool,
    pub shots_outlive_ship: bool,
    pub shield_time: u16,
    pub time_limit: Option<u16>,
    pub ship_points: u32,
    /// For each player, it and its team-mates.
    teams_with: [Players; MAX_PLAYERS],
    /// For each player, those whose shots destroy its ships.
    deadly_to: [Players; MAX_PLAYERS],
}

/// 2^(-1 / half-life), as (1 - x/2) / (1 + x/2) with x = ln 2 / half-life.
fn drag_kept(half_life_ticks: u16) -> u32 {
    const LN_2: i64 = 11_629_080;
    let scale = i64::from(DRAG_SCALE);
    let twice = 2 * i64::from(half_life_ticks) * scale;
    (scale - divide_rounded(2 * LN_2 * scale, twice + LN_2)) as u32
}

impl Params {
    /// Converts values that are each within their range.
    pub(super) fn new(values: &RuleValues) -> Self {
        let speed = |speed: MilliPxPerSecond| speed.units_per_tick() as u16;
        let (players, teams) =
            (values.players as usize, values.teams.unwrap_or(values.players) as usize);
        let rocks = RockSize::ALL.map(|size| values.of_rock(size));
        let saucers = SaucerSize::ALL.map(|size| values.of_saucer(size));
        let teams_with: [Players; MAX_PLAYERS] =
            core::array::from_fn(|player| (player % teams..players).step_by(teams).collect());
        let only_if = |is_on: bool, set: Players| if is_on { set } else { Players::default() };
        let deadly_to = core::array::from_fn(|victim| {
            only_if(values.own_shots_kill, Players::only(victim))
                | only_if(values.shots_kill_teammates, teams_with[victim] - Players::only(victim))
                | only_if(values.shots_kill_opponents, Players::first(players) - teams_with[victim])
        });
        Self {
            changed_tags: values.changed_tags(),
            ship_thrust: values.ship_thrust.fine_units_per_tick_squared(),
            ship_top_speed: values.ship_top_speed.fine_units_per_tick(),
            drag_kept: values.drag_half_life.map(Milliseconds::ticks).map_or(DRAG_SCALE, drag_kept),
            ship_turn_rate: values.ship_turn_rate.units_per_tick(),
            ship_radius: values.ship_radius.units(),
            shot_radius: values.shot_radius.units(),
            saucer_speed: speed(values.saucer_speed),
            gun_cooldown: values.gun_cooldown.ticks(),
            hyperspace_recharge: values.hyperspace_recharge.ticks(),
            ship_delay: values.ship_delay.ticks(),
            wave_delay: values.wave_delay.ticks(),
            saucer_away: values.saucer_away.ticks(),
            saucer_stay: values.saucer_stay.ticks(),
            ammo: values.ammo.map(|shots| shots as u16),
            ship_shots: values.ship_shots as u8,
            saucer_shots: if values.saucer { values.saucer_shots as u8 } else { 0 },
            shots_collide: values.shots_collide,
            own_shots_kill: values.own_shots_kill,
            ships: values.ships as u16,
            ship_wait_limit: values.ship_wait_limit.ticks(),
            clear_space: values.clear_space.units(),
            shot_speed: speed(values.shot_speed),
            shot_life: values.shot_life.ticks(),
            saucer_course_interval: values.saucer_course_interval.ticks(),
            saucer_fire_interval: values.saucer_fire_interval.ticks(),
            saucer_aim_error: values.saucer_aim_error.units(),
            saucer_radius: saucers.map(|saucer| saucer.radius.1.units()),
            saucer_aimed: saucers.map(|saucer| saucer.aimed.0 as u16),
            rock_radius: rocks.map(|rock| rock.radius.1.units()),
            rock_speed: rocks.map(|rock| [rock.min_speed.1, rock.max_speed.1].map(speed)),
            last_wave: values.last_wave.map(|wave| wave as u16),
            first_wave_rocks: values.first_wave_rocks as u8,
            more_rocks_per_wave: values.more_rocks_per_wave as u8,
            max_wave_rocks: values.max_wave_rocks as u8,
            max_rocks: values.max_rocks as u8,
            hyperspace_luck: values.hyperspace_luck as u8,
            hyperspace: values.hyperspace,
            gun: values.gun,
            saucer: values.saucer,
            ramming_scores: values.ramming_scores,
            rock_points: rocks.map(|rock| rock.points),
            saucer_points: saucers.map(|saucer| saucer.points),
            extra_ship_every: values.extra_ship_every,
            small_saucer_from: values.small_saucer_from,
            players: values.players as u8,
            teams: teams as u8,
            teams_with,
            deadly_to,
            shots_kill_opponents: values.shots_kill_opponents,
            shots_kill_teammates: values.shots_kill_teammates,
            hulls_kill_opponents: values.hulls_kill_opponents,
            hulls_kill_teammates: values.hulls_kill_teammates,
            last_team_wins: values.last_team_wins,
            waves_revive: values.waves_revive,
            shots_outlive_ship: values.shots_outlive_ship,
            shield_time: values.shield_time.ticks(),
            time_limit: values.time_limit.map(Milliseconds::ticks),
            ship_points: values.ship_points,
        }
    }

    /// The team of a player.
    pub fn team_of(&self, player: usize) -> usize {
        usize::from(player as u8 % self.teams)
    }

    /// A player and its team-mates.
    pub fn team_with(&self, player: usize) -> Players {
        self.teams_with[player % MAX_PLAYERS]
    }

    /// The players of all teams but this one's.
    pub fn opponents_of(&self, player: usize) -> Players {
        Players::first(self.players.into()) - self.team_with(player)
    }

    /// Whether the shots of `firer` destroy the ships of `victim`.
    pub fn shots_kill(&self, firer: usize, victim: usize) -> bool {
        self.deadly_to(victim).contains(firer)
    }

    /// The players whose shots destroy the ships of `victim`.
    pub fn deadly_to(&self, victim: usize) -> Players {
        self.deadly_to[victim % MAX_PLAYERS]
    }

    /// Whether two players' ships destroy each other on touching.
    pub fn hulls_kill(&self, one: usize, other: usize) -> bool {
        if self.team_with(one).contains(other) {
            self.hulls_kill_teammates
        } else {
            self.hulls_kill_opponents
        }
    }

    /// The rocks that a wave brings. A first wave above `max_wave_rocks` keeps its size.
    pub fn rocks_in_wave(&self, wave: u32) -> u8 {
        let growth = wave.saturating_sub(1).saturating_mul(self.more_rocks_per_wave.into());
        let most = self.max_wave_rocks.max(self.first_wave_rocks).min(self.max_rocks);
        growth.saturating_add(self.first_wave_rocks.into()).min(most.into()) as u8
    }
}
