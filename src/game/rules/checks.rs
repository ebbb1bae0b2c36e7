//! Refuses rules that the engine could not play rightly.

use super::scenario::{HEADING, Scenario};
use super::table::{Range, RockValues, SaucerValues, Unit, Values};
use crate::game::units::TICKS_PER_SECOND;
use crate::game::{MAX_SHOTS, RockSize, SaucerSize};

/// Why some rules were refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct InvalidRules {
    /// The keys whose values are at fault.
    pub keys: Vec<String>,
    /// The cause, naming those keys.
    pub message: String,
}

fn require(
    holds: bool,
    keys: &[&str],
    message: impl FnOnce() -> String,
) -> Result<(), InvalidRules> {
    if holds {
        return Ok(());
    }
    Err(InvalidRules { keys: keys.iter().map(|&key| key.into()).collect(), message: message() })
}

fn require_in(range: Range, key: &str, value: i64) -> Result<(), InvalidRules> {
    require(range.contains(value), &[key], || {
        format!("{key} must be {range}, not {}", range.unit.decimal(value))
    })
}

fn require_at_most(unit: Unit, low: (&str, i64), high: (&str, i64)) -> Result<(), InvalidRules> {
    require(low.1 <= high.1, &[low.0, high.0], || {
        let (low_value, high_value) = (unit.decimal(low.1), unit.decimal(high.1));
        format!("{} ({low_value}) must not exceed {} ({high_value})", low.0, high.0)
    })
}

pub(super) fn check(values: &Values, scenario: &Scenario) -> Result<(), InvalidRules> {
    for (rule, value) in values.iter() {
        require_in(rule.range, rule.key, value)?;
    }
    check_scenario(values, scenario)?;
    let max_rocks = ("max_rocks", values.max_rocks);
    require_at_most(Unit::Count, ("first_wave_rocks", values.first_wave_rocks), max_rocks)?;
    require_at_most(Unit::Count, ("rocks", scenario.rocks.len() as i64), max_rocks)?;
    let shots = values.ship_shots + values.saucer * values.saucer_shots;
    require(shots <= MAX_SHOTS as i64, &["ship_shots", "saucer_shots"], || {
        format!("ship_shots and saucer_shots add up to {shots}; the most is {MAX_SHOTS}")
    })?;

    for size in RockSize::ALL {
        let RockValues { radius, min_speed, max_speed, .. } = values.of_rock(size);
        let key = |suffix| format!("{}_rock_{suffix}", size.name());
        let (radius, fastest) = ((&*key("radius"), radius), (&*key("max_speed"), max_speed));
        require_at_most(Unit::PxPerSecond, (&key("min_speed"), min_speed), fastest)?;
        check_tunnelling(values, radius, fastest)?;
        for rock in scenario.rocks.iter().filter(|rock| rock.size == size) {
            check_tunnelling(values, radius, ("rocks", rock.motion.speed()))?;
        }
    }
    for size in SaucerSize::ALL {
        if let SaucerValues { is_on: true, radius, .. } = values.of_saucer(size) {
            let key = format!("{}_saucer_radius", size.name());
            check_tunnelling(values, (&key, radius), ("saucer_speed", values.saucer_speed))?;
        }
    }
    Ok(())
}

fn check_scenario(values: &Values, scenario: &Scenario) -> Result<(), InvalidRules> {
    let motions = scenario.rocks.iter().map(|rock| rock.motion);
    for motion in motions.chain(scenario.ship.map(|ship| ship.motion)) {
        for (key, range, value) in motion.fields() {
            require_in(range, key, value)?;
        }
    }
    let Some(ship) = scenario.ship else { return Ok(()) };
    require_in(HEADING, "heading", ship.heading)?;
    require(ship.motion.speed() <= values.ship_top_speed, &["ship", "ship_top_speed"], || {
        let [speed, top] =
            [ship.motion.speed(), values.ship_top_speed].map(|it| Unit::PxPerSecond.decimal(it));
        format!("the ship starts at {speed} px/s, above ship_top_speed ({top})")
    })
}

/// Head on, the ship's fastest shot and a target must not pass each other between two ticks.
fn check_tunnelling(
    values: &Values,
    radius: (&str, i64),
    speed: (&str, i64),
) -> Result<(), InvalidRules> {
    let closing = values.shot_speed + values.ship_top_speed + speed.1;
    let limit = 2 * (radius.1 + values.shot_radius) * i64::from(TICKS_PER_SECOND);
    let keys = ["shot_speed", "ship_top_speed", speed.0, radius.0, "shot_radius"];
    require(values.gun == 0 || closing <= limit, &keys, || {
        let [closing, limit] = [closing, limit].map(|it| Unit::PxPerSecond.decimal(it));
        format!(
            "a shot could pass through its target between two ticks: shot_speed, ship_top_speed and \
             {} add up to {closing} px/s, but {} and shot_radius allow {limit}",
            speed.0, radius.0
        )
    })
}
