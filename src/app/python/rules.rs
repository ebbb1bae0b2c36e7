//! `Rules`.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use engine::game::Rules;
use pyo3::exceptions::{PyAttributeError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMapping, PyType};

use super::convert;
use super::errors::OrRaise;

/// A game's rules, in pixels and seconds. They never change once made.
///
/// `Rules("arcade", ships=1, saucer=False)` starts from a preset's name, the path of a TOML file,
/// a dict of changes or other rules, and applies the keywords. Each rule is an attribute;
/// `print(Rules().to_toml())` explains them all.
#[pyclass(name = "Rules", module = "asteroids_rl", frozen, eq)]
#[derive(PartialEq)]
pub struct PyRules(pub Arc<Rules>);

/// What `rules=` takes anywhere.
pub fn extract(rules: Option<&Bound<'_, PyAny>>) -> PyResult<Arc<Rules>> {
    rules.map_or_else(|| Ok(Rules::classic().into()), |it| in_place_of(&Rules::classic(), it))
}

/// The rules that are given where `usual` would hold. A mapping holds changes to those.
pub fn in_place_of(usual: &Rules, rules: &Bound<'_, PyAny>) -> PyResult<Arc<Rules>> {
    if let Ok(rules) = rules.cast::<PyRules>() {
        Ok(rules.get().0.clone())
    } else if let Ok(changes) = rules.cast::<PyMapping>() {
        Ok(usual.changed(&convert::table(Some(changes))?).or_raise()?.into())
    } else if let Ok(path) = convert::path(rules) {
        Ok(Rules::load(path).or_raise()?.into())
    } else {
        let message = format!(
            "rules must be a preset's name, a path, a dict or a Rules, not {}",
            rules.get_type()
        );
        Err(PyTypeError::new_err(message))
    }
}

#[pymethods]
impl PyRules {
    #[new]
    #[pyo3(signature = (preset=None, **changes))]
    fn new(
        preset: Option<&Bound<'_, PyAny>>,
        changes: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<Self> {
        Self(extract(preset)?).replace(changes)
    }

    /// The classic preset, with these changes.
    #[staticmethod]
    #[pyo3(signature = (**changes))]
    fn classic(changes: Option<&Bound<'_, PyDict>>) -> PyResult<Self> {
        Self(Rules::classic().into()).replace(changes)
    }

    /// The arcade preset, with these changes.
    #[staticmethod]
    #[pyo3(signature = (**changes))]
    fn arcade(changes: Option<&Bound<'_, PyDict>>) -> PyResult<Self> {
        Self(Rules::arcade().into()).replace(changes)
    }

    /// Reads the text of a rule file.
    #[staticmethod]
    fn from_toml(text: &str) -> PyResult<Self> {
        Ok(Self(Rules::from_toml(text).or_raise()?.into()))
    }

    /// These rules with some changed.
    #[pyo3(signature = (**changes))]
    fn replace(&self, changes: Option<&Bound<'_, PyDict>>) -> PyResult<Self> {
        changes.map_or_else(|| Ok(self.0.clone()), |it| in_place_of(&self.0, it)).map(Self)
    }

    /// Every rule, and the scenario if there is one. A rule that is turned off is None.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let dict = PyDict::new(py);
        for (key, value) in &self.0.to_table() {
            dict.set_item(key, convert::plain(py, &Some(value).filter(|it| !it.is_str()))?)?;
        }
        Ok(dict)
    }

    /// A commented rule file that gives exactly these rules.
    fn to_toml(&self) -> String {
        self.0.to_toml()
    }

    /// The name of the preset that these rules equal, or "custom".
    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    fn __getattr__<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        let known = engine::game::rules::RuleSpec::ALL.iter().map(|rule| rule.key);
        let value = self.to_dict(py)?.get_item(name)?;
        value.ok_or_else(|| PyAttributeError::new_err(engine::text::unknown("rule", name, known)))
    }

    fn __hash__(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.0.values().iter().for_each(|(_, value)| value.hash(&mut hasher));
        hasher.finish()
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        if self.0.name() != "custom" {
            return Ok(format!("Rules('{}')", self.0.name()));
        }
        let changes = self.0.changes_from(&Rules::classic()).into_iter();
        let changes =
            changes.map(|(key, _)| Ok(format!("{key}={}", self.__getattr__(py, &key)?.repr()?)));
        Ok(format!("Rules({})", changes.collect::<PyResult<Vec<_>>>()?.join(", ")))
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyType>, (Bound<'py, PyDict>,))> {
        Ok((py.get_type::<Self>(), (self.to_dict(py)?,)))
    }
}
