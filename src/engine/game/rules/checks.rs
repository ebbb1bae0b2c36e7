//! Refuses rules that the engine could not play rightly.

use arrayvec::ArrayVec;

use super::quantities::Quantity;
use super::scenario::{HEADING, Scenario};
use super::sizes::{Keyed, RockValues, SaucerValues, keyed};
use super::{MilliPx, MilliPxPerSecond, Range, RuleValues, Unit};
use crate::game::units::TICKS_PER_SECOND;
use crate::game::{MAX_SHOTS, MAX_SHOTS_OF_ONE_SHIP_GAME, RockSize, SaucerSize};

/// Why some rules were refused. Numbers are stored values.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum InvalidRules {
    #[error("{key} must be {range}, not {}", range.unit.decimal(*value))]
    OutOfRange { key: &'static str, range: Range, value: i64 },
    #[error("{} ({}) must not exceed {} ({})", low.0, unit.decimal(low.1), high.0, unit.decimal(high.1))]
    Exceeds { unit: Unit, low: (&'static str, i64), high: (&'static str, i64) },
    #[error("ship_shots and saucer_shots add up to {0}; the most is {MAX_SHOTS_OF_ONE_SHIP_GAME}")]
    TooManyShots(u32),
    #[error("ship_shots for all players and saucer_shots add up to {0}; the most is {MAX_SHOTS}")]
    TooManyPlayersShots(u32),
    #[error("{players} players do not make {teams} equal teams")]
    UnequalTeams { players: u32, teams: u32 },
    #[error("players is {players}, so a scenario must place that many ships, not {ships}")]
    WrongShipCount { ships: usize, players: u32 },
    #[error("the ship starts at {} px/s, above ship_top_speed ({})", SPEED.decimal(*speed), SPEED.decimal(*top))]
    ShipTooFast { speed: i64, top: i64 },
    #[error(
        "a shot could pass through its target between two ticks: shot_speed, ship_top_speed and \
         {speed_key} add up to {} px/s, but {radius_key} and shot_radius allow {}",
        SPEED.decimal(*closing), SPEED.decimal(*limit)
    )]
    Tunnelling { speed_key: &'static str, radius_key: &'static str, closing: i64, limit: i64 },
}

const SPEED: Unit = Unit::PxPerSecond;

impl InvalidRules {
    /// The keys whose values are at fault.
    pub fn keys(&self) -> ArrayVec<&'static str, 5> {
        match *self {
            Self::OutOfRange { key, .. } => ArrayVec::from_iter([key]),
            Self::Exceeds { low, high, .. } => ArrayVec::from_iter([low.0, high.0]),
            Self::TooManyShots(_) => ArrayVec::from_iter(["ship_shots", "saucer_shots"]),
            Self::TooManyPlayersShots(_) => {
                ArrayVec::from_iter(["players", "ship_shots", "saucer_shots"])
            }
            Self::UnequalTeams { .. } => ArrayVec::from_iter(["teams", "players"]),
            Self::WrongShipCount { .. } => ArrayVec::from_iter(["ship", "players"]),
            Self::ShipTooFast { .. } => ArrayVec::from_iter(["ship", "ship_top_speed"]),
            Self::Tunnelling { speed_key, radius_key, .. } => {
                ["shot_speed", "ship_top_speed", speed_key, radius_key, "shot_radius"].into()
            }
        }
    }
}

fn require(holds: bool, otherwise: InvalidRules) -> Result<(), InvalidRules> {
    if holds { Ok(()) } else { Err(otherwise) }
}

impl Range {
    pub(super) fn require(self, key: &'static str, value: i64) -> Result<(), InvalidRules> {
        require(self.contains(value), InvalidRules::OutOfRange { key, range: self, value })
    }
}

fn require_at_most<T: Quantity>(low: Keyed<T>, high: Keyed<T>) -> Result<(), InvalidRules> {
    let [low, high] = [low, high].map(|(key, value)| (key, value.stored()));
    require(low.1 <= high.1, InvalidRules::Exceeds { unit: T::UNIT, low, high })
}

pub(super) fn check(values: &RuleValues, scenario: &Scenario) -> Result<(), InvalidRules> {
    for (rule, value) in values.iter() {
        rule.range.require(rule.key, value)?;
    }
    check_scenario(values, scenario)?;
    require_at_most(keyed!(values.first_wave_rocks), keyed!(values.max_rocks))?;
    require_at_most(("rocks", scenario.rocks.len() as u32), keyed!(values.max_rocks))?;
    let shots = values.ship_shots + if values.saucer { values.saucer_shots } else { 0 };
    require(shots as usize <= MAX_SHOTS_OF_ONE_SHIP_GAME, InvalidRules::TooManyShots(shots))?;
    let (players, teams) = (values.players, values.teams.unwrap_or(1));
    let shots = shots + (players - 1) * values.ship_shots;
    require(shots as usize <= MAX_SHOTS, InvalidRules::TooManyPlayersShots(shots))?;
    require(players.is_multiple_of(teams), InvalidRules::UnequalTeams { players, teams })?;

    for size in RockSize::ALL {
        let RockValues { radius, min_speed, max_speed, .. } = values.of_rock(size);
        require_at_most(min_speed, max_speed)?;
        check_tunnelling(values, radius, max_speed)?;
        for rock in scenario.rocks.iter().filter(|rock| rock.size == size) {
            check_tunnelling(values, radius, ("rocks", rock.motion.speed()))?;
        }
    }
    for size in SaucerSize::ALL {
        if let SaucerValues { is_on: true, radius, .. } = values.of_saucer(size) {
            check_tunnelling(values, radius, keyed!(values.saucer_speed))?;
        }
    }
    Ok(())
}

fn check_scenario(values: &RuleValues, scenario: &Scenario) -> Result<(), InvalidRules> {
    let motions = scenario.rocks.iter().map(|rock| rock.motion);
    for motion in motions.chain(scenario.ships.iter().map(|ship| ship.motion)) {
        for (key, range, value) in motion.fields() {
            range.require(key, value)?;
        }
    }
    for ship in &scenario.ships {
        HEADING.require("heading", ship.heading)?;
        let (speed, top) = (ship.motion.speed().0, values.ship_top_speed.0);
        require(speed <= top, InvalidRules::ShipTooFast { speed, top })?;
    }
    let (ships, players) = (scenario.ships.len(), values.players);
    require([0, players as usize].contains(&ships), InvalidRules::WrongShipCount { ships, players })
}

/// Head on, the ship's fastest shot and a target must not pass each other between two ticks.
fn check_tunnelling(
    values: &RuleValues,
    (radius_key, radius): Keyed<MilliPx>,
    (speed_key, speed): Keyed<MilliPxPerSecond>,
) -> Result<(), InvalidRules> {
    let closing = values.shot_speed.0 + values.ship_top_speed.0 + speed.0;
    let limit = 2 * (radius.0 + values.shot_radius.0) * i64::from(TICKS_PER_SECOND);
    let tunnelling = InvalidRules::Tunnelling { speed_key, radius_key, closing, limit };
    require(!values.gun || closing <= limit, tunnelling)
}
