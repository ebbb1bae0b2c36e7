//! Rules are data: one engine plays every preset, task and user's file.

mod checks;
mod params;
mod quantities;
pub mod scenario;
mod sizes;
mod table;

pub use checks::InvalidRules;
pub use params::{DRAG_SCALE, Params};
pub use quantities::{
    MilliPx, MilliPxPerSecond, MilliPxPerSecondSquared, Millidegrees, MillidegreesPerSecond,
    Milliseconds, NONE, Range, Thousandths, Unit,
};
pub use scenario::Scenario;
pub use table::{RuleSpec, RuleValues};

/// A set of rules that is known to be playable.
///
/// ```
/// # use asteroids_rl_engine::game as asteroids_rl;
/// use asteroids_rl::Rules;
///
/// let one_ship = Rules::classic().with(|values| values.ships = 1).unwrap();
/// assert_eq!(one_ship.params().ships, 1);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rules {
    values: RuleValues,
    scenario: Scenario,
    params: Params,
}

impl Rules {
    /// The rules after Ron Jeffries' Asteroids programs.
    pub fn classic() -> Self {
        Self::unchecked(RuleValues::classic(), Scenario::default())
    }

    /// The 1979 machine's numbers, on the same engine.
    pub fn arcade() -> Self {
        Self::unchecked(RuleValues::arcade(), Scenario::default())
    }

    /// Checks the values and the scenario, each alone and together.
    pub fn new(values: RuleValues, scenario: Scenario) -> Result<Self, InvalidRules> {
        checks::check(&values, &scenario)?;
        Ok(Self::unchecked(values, scenario))
    }

    /// These rules with some values changed.
    pub fn with(&self, change: impl FnOnce(&mut RuleValues)) -> Result<Self, InvalidRules> {
        let mut values = self.values.clone();
        change(&mut values);
        Self::new(values, self.scenario.clone())
    }

    /// These rules, as if one with this tag had been added to the table and turned on.
    #[cfg(test)]
    pub(crate) fn with_changed_tag(mut self, tag: u16) -> Self {
        self.params.changed_tags |= 1 << tag;
        self
    }

    fn unchecked(values: RuleValues, scenario: Scenario) -> Self {
        Self { params: Params::new(&values), values, scenario }
    }

    /// The rules as users state them and replays store them.
    pub fn values(&self) -> &RuleValues {
        &self.values
    }

    /// The number of players.
    pub fn players(&self) -> usize {
        self.params.players.into()
    }

    /// The opening.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// The rules in the engine's units.
    pub fn params(&self) -> &Params {
        &self.params
    }
}
