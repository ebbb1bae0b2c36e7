//! What a `@bot` is given. `_bot.py` has `View` and `Ship`, of which a step makes only one each.

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyList, PyType};
use sim::agents::view::{Body, OwnShip, Surroundings};
use sim::env::Options;

/// A rock, shot, saucer or ship as your ship sees it, in px, px/s and degrees.
#[pyclass(name = "Body", module = "asteroids_rl", frozen, subclass)]
pub struct PyBody(Body);

#[pymethods]
impl PyBody {
    /// Degrees from dead ahead, from -180 to 180. Right is positive.
    #[getter]
    fn bearing(&self) -> f32 {
        self.0.bearing()
    }

    /// Between the centres, the short way round the field.
    #[getter]
    fn distance(&self) -> f32 {
        self.0.distance
    }

    /// 0 for a shot.
    #[getter]
    fn radius(&self) -> f32 {
        self.0.radius
    }

    /// How fast the distance shrinks.
    #[getter]
    fn closing_speed(&self) -> f32 {
        self.0.closing_speed
    }

    /// Its speed across the line of sight. It is positive if the bearing grows.
    #[getter]
    fn sideways_speed(&self) -> f32 {
        self.0.sideways_speed
    }

    /// Its place: (ahead, right).
    #[getter]
    fn offset(&self) -> (f32, f32) {
        self.0.offset().into()
    }

    /// Its velocity relative to your ship: (ahead, right).
    #[getter]
    fn velocity(&self) -> (f32, f32) {
        self.0.velocity().into()
    }

    fn __repr__(&self) -> String {
        format!("Body({})", self.fields())
    }

    /// A bot that remembers one is copied to play another seat.
    fn __deepcopy__<'py>(this: Bound<'py, Self>, _memo: &Bound<'_, PyAny>) -> Bound<'py, Self> {
        this
    }
}

impl PyBody {
    fn fields(&self) -> String {
        let Body { distance, radius, closing_speed, sideways_speed, .. } = self.0;
        format!(
            "bearing={:.1}, distance={distance:.0}, radius={radius:.0}, \
             closing_speed={closing_speed:.0}, sideways_speed={sideways_speed:.0}",
            self.0.bearing()
        )
    }
}

/// Another player's ship.
#[pyclass(name = "OtherShip", module = "asteroids_rl", frozen, extends = PyBody)]
pub struct PyOtherShip {
    /// Your bearing as it sees you: 0 if it points at you.
    #[pyo3(get)]
    aim: f32,
    /// Whether nothing can touch it.
    #[pyo3(get)]
    has_shield: bool,
}

#[pymethods]
impl PyOtherShip {
    fn __repr__(this: PyRef<'_, Self>) -> String {
        let (body, shield) =
            (this.as_super().fields(), if this.has_shield { "True" } else { "False" });
        format!("OtherShip({body}, aim={:.1}, has_shield={shield})", this.aim)
    }
}

/// The `View` of a `"full_state"` observation.
pub fn view_of<'py>(
    py: Python<'py>,
    options: &Options,
    values: &[f32],
) -> PyResult<Bound<'py, PyAny>> {
    static SHIP: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    static VIEW: PyOnceLock<Py<PyType>> = PyOnceLock::new();

    let OwnShip { is_alive, velocity, can_fire, has_shield, lives, ammo, hyperspace_wait, cost } =
        OwnShip::of(options, values);
    let velocity = <(f32, f32)>::from(velocity);
    let ship = (is_alive, velocity, can_fire, has_shield, lives, ammo, hyperspace_wait, cost);
    let bodies = |list: Vec<Body>| PyList::new(py, list.into_iter().map(PyBody));
    let other_ship = |body: Body| {
        let ship = PyOtherShip { aim: body.aim, has_shield: body.has_shield };
        Bound::new(py, PyClassInitializer::from(PyBody(body)).add_subclass(ship))
    };
    let ships = |list: Vec<Body>| list.into_iter().map(other_ship).collect::<PyResult<Vec<_>>>();
    let seen = Surroundings::of(options, values);
    VIEW.import(py, "asteroids_rl._bot", "View")?.call1((
        SHIP.import(py, "asteroids_rl._bot", "Ship")?.call1(ship)?,
        bodies(seen.rocks)?,
        bodies(seen.saucers)?,
        bodies(seen.shots)?,
        bodies(seen.own_shots)?,
        ships(seen.opponents)?,
        ships(seen.teammates)?,
    ))
}
