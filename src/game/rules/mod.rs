//! Rules are data: one engine plays every preset, task and user's file.

mod checks;
mod numbers;
pub mod scenario;
mod table;

pub use checks::InvalidRules;
pub use numbers::{DRAG_SCALE, Numbers};
pub use scenario::Scenario;
pub use table::{NONE, RULES, Range, Rule, Unit, Values};

/// A set of rules that is known to be playable.
///
/// ```
/// use asteroids_rl::Rules;
///
/// let one_ship = Rules::classic().with(|values| values.ships = 1).unwrap();
/// assert_eq!(one_ship.numbers().ships, 1);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rules {
    values: Values,
    scenario: Scenario,
    numbers: Numbers,
}

impl Rules {
    /// The rules after Ron Jeffries' Asteroids programs.
    pub fn classic() -> Self {
        Self::unchecked(Values::CLASSIC, Scenario::default())
    }

    /// The 1979 machine's numbers, on the same engine.
    pub fn arcade() -> Self {
        Self::unchecked(Values::ARCADE, Scenario::default())
    }

    /// Checks the values and the scenario, each alone and together.
    pub fn new(values: Values, scenario: Scenario) -> Result<Self, InvalidRules> {
        checks::check(&values, &scenario)?;
        Ok(Self::unchecked(values, scenario))
    }

    /// These rules with some values changed.
    pub fn with(&self, change: impl FnOnce(&mut Values)) -> Result<Self, InvalidRules> {
        let mut values = self.values.clone();
        change(&mut values);
        Self::new(values, self.scenario.clone())
    }

    fn unchecked(values: Values, scenario: Scenario) -> Self {
        Self { numbers: Numbers::new(&values), values, scenario }
    }

    /// The rules as users state them and replays store them.
    pub fn values(&self) -> &Values {
        &self.values
    }

    /// The opening.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// The rules in the engine's units.
    pub fn numbers(&self) -> &Numbers {
        &self.numbers
    }
}
