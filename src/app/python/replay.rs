//! `Replay`.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyDict, PyType};
use sim::describe;
use sim::env::{ActionSet, Options, Transitions, require_observations_fit};
use sim::replay::{Fingerprint, Replay, diff_replays, find_repeats, find_replays_warning};
use ui::export;

use super::arrays::{Array, Arrays, Fresh};
use super::classes::{PyGame, PyReplay};
use super::errors::{OrRaise, os_error, replay_error_at};
use super::rules::PyRules;
use super::{actions, convert};

impl PyReplay {
    /// The replay with its metadata as Python has it now.
    pub(super) fn current(&self, py: Python<'_>) -> PyResult<Replay> {
        let text: String = convert::from_package(py, "_replays", "metadata_json")?
            .call1((&self.metadata,))?
            .extract()?;
        let mut replay = self.inner.clone();
        replay.metadata = serde_json::from_str(&text)
            .map_err(|_| sim::replay::ReplayError::TooMuchMetadata)
            .or_raise()?;
        Ok(replay)
    }
}

/// For each file that holds the same game as another, or its beginning, the path of that other.
#[pyfunction]
pub fn repeated_replays(py: Python<'_>, paths: Vec<PathBuf>) -> Vec<Option<PathBuf>> {
    let load = |index: usize| Replay::load(&paths[index]).ok();
    let fingerprints = (0..paths.len()).filter_map(|it| Some((it, Fingerprint::of(&load(it)?))));
    let repeats = py.detach(|| find_repeats(fingerprints.collect(), load));
    (0..paths.len()).map(|index| Some(paths[*repeats.get(&index)?].clone())).collect()
}

#[pymethods]
impl PyReplay {
    /// Reads a file. One that was cut short gives its valid beginning, with `complete` False.
    #[classmethod]
    fn load(
        class: &Bound<'_, PyType>,
        #[pyo3(from_py_with = convert::path)] path: PathBuf,
    ) -> PyResult<Self> {
        Self::new(class.py(), Replay::load(&path).map_err(|error| replay_error_at(&path, error))?)
    }

    /// As `load`, from a file's bytes.
    #[classmethod]
    fn from_bytes(class: &Bound<'_, PyType>, data: PyBackedBytes) -> PyResult<Self> {
        Self::new(class.py(), Replay::read(&data[..]).or_raise()?)
    }

    /// The paths of the .replay files in and below a folder, by name.
    #[staticmethod]
    fn find(
        py: Python<'_>,
        #[pyo3(from_py_with = convert::path)] folder: PathBuf,
    ) -> PyResult<Vec<PathBuf>> {
        let mut warnings = Vec::new();
        let found = find_replays_warning(&folder, |warning| warnings.push(warning));
        for warning in warnings {
            py.import("warnings")?.call_method1("warn", (warning,))?;
        }
        found.map_err(|error| os_error(&folder, &error))
    }

    /// The file's bytes.
    fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        Ok(PyBytes::new(py, &self.current(py)?.to_bytes().or_raise()?))
    }

    /// Writes the file, whole or not at all.
    fn save(
        &self,
        py: Python<'_>,
        #[pyo3(from_py_with = convert::path)] path: PathBuf,
    ) -> PyResult<()> {
        self.current(py)?.save(&path).map_err(|error| replay_error_at(&path, error))
    }

    /// The game's seed.
    #[getter]
    fn seed(&self) -> u64 {
        self.inner.seed()
    }

    /// The seed that an env was reset with. It is the game's, unless the env had `num_levels`.
    #[getter]
    fn episode_seed(&self) -> u64 {
        self.inner.episode_seed()
    }

    /// Its length.
    #[getter]
    fn ticks(&self) -> u64 {
        self.inner.ticks()
    }

    /// The recorded score, which `verify()` checks.
    #[getter]
    fn score(&self) -> u64 {
        self.inner.score()
    }

    /// Each player's recorded score. `score` is the first player's.
    #[getter]
    fn scores(&self) -> Vec<u64> {
        self.inner.scores()
    }

    /// The recorded winners: a whole team, or nobody.
    #[getter]
    fn winners(&self) -> Vec<usize> {
        self.inner.winners().iter().collect()
    }

    /// The game's rules.
    #[getter]
    fn rules(&self) -> PyRules {
        PyRules(self.inner.rules().clone())
    }

    /// The input that was executed at each tick, as `Game.step` takes it: uint8 buttons, or in a
    /// game that has analogue inputs, rows of "continuous" actions. With several players, the second
    /// axis is theirs.
    #[getter]
    fn inputs<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        let (replay, inputs) = (&self.inner, self.inner.inputs().iter().copied());
        let shape = &[replay.ticks() as usize, replay.players()][..replay.players().min(2)];
        match replay.is_analogue() {
            true => actions::to_array_in(py, ActionSet::Continuous, shape, inputs),
            false => Fresh(py).collect(shape, inputs.map(|input| input.bits())),
        }
    }

    /// Who played it: an agent's name; "play" or "takeover" for the window; or "unknown".
    #[getter]
    fn source(&self, py: Python<'_>) -> PyResult<String> {
        Ok(self.current(py)?.source().into())
    }

    /// Whether the file has its end record.
    #[getter]
    fn complete(&self) -> bool {
        self.inner.end().is_some()
    }

    /// For the first player: "game over", "won", "lost", "truncated" or "stopped". None if incomplete.
    #[getter]
    fn end_reason(&self) -> Option<&'static str> {
        self.inner.end_reason_of(0)
    }

    /// Plays it again. Raises ReplayError, naming where it went wrong.
    fn verify(&self, py: Python<'_>) -> PyResult<()> {
        py.detach(|| self.inner.verify().map(drop)).or_raise()
    }

    /// Every event of the game, as `Game.step` gives them, each with its "tick".
    fn events<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let events = py.detach(|| self.inner.events()).or_raise()?;
        let described = events.into_iter().map(|(tick, event)| {
            py.check_signals()?;
            let event =
                convert::plain(py, &describe::event_in(self.inner.rules().params(), event))?;
            event.set_item(pyo3::intern!(py, "tick"), tick).map(|()| event)
        });
        described.collect()
    }

    /// Whether it has a golden's hashes.
    #[getter]
    fn is_golden(&self) -> bool {
        self.inner.is_golden()
    }

    /// The same inputs recorded afresh, with a hash of each part of the state at every tick.
    fn golden(&self, py: Python<'_>) -> PyResult<Self> {
        let replay = self.current(py)?;
        Self::new(py, py.detach(|| replay.rerecord_as_golden()).or_raise()?)
    }

    /// The first tick and field at which it differs from `other`, or None.
    fn diff(&self, other: &Self) -> Option<String> {
        diff_replays(&self.inner, &other.inner).map(|difference| difference.to_string())
    }

    /// The game after `tick` ticks, to go on from.
    fn game_at(&self, tick: &Bound<'_, PyAny>) -> PyResult<PyGame> {
        Ok(self.inner.session_at(convert::whole("tick", tick, 0..=self.inner.ticks())?).into())
    }

    /// The episode's steps, under the env options that it was played with, but for these.
    ///
    /// A game that came from no env has a step for each tick, with "buttons" actions. One that
    /// a person took over starts there, unless `from_tick` says otherwise. With several players,
    /// they are those of `player`, which is 0 unless given.
    #[pyo3(signature = (*, from_tick=None, player=None, **options))]
    fn transitions<'py>(
        &self,
        py: Python<'py>,
        from_tick: Option<&Bound<'py, PyAny>>,
        player: Option<&Bound<'py, PyAny>>,
        options: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (replay, changes) =
            (self.current(py)?, convert::options(options, ["from_tick", "player"])?);
        let (options, player) = (
            Options::of(&replay).or_raise()?.changed(&changes).or_raise()?,
            convert::player(player, replay.players())?,
        );
        let mut episode = Transitions::of_player(&replay, options, player).or_raise()?;
        let from_tick = from_tick.map(|it| convert::whole("from_tick", it, 0..=replay.ticks()));
        episode.skip_to(from_tick.transpose()?.unwrap_or(replay.first_own_tick()));
        let first_tick = episode.slot().game().tick();
        let (options, count) = (episode.options().clone(), episode.len());
        let bytes = options.observation_bytes();
        require_observations_fit(count + 1, bytes).or_raise()?;
        let mut observations = Fresh(py).observations(&options, Some(count + 1))?;
        let mut steps = Vec::with_capacity(count);
        for part in observations.slice::<u8>().chunks_mut(bytes * ((1 << 24) / bytes).max(1)) {
            py.detach(|| {
                for out in part.chunks_exact_mut(bytes) {
                    episode.observe(out);
                    steps.extend(episode.next());
                }
            });
            py.check_signals()?;
        }
        convert::from_package(py, "_replays", "Transitions")?.call1((
            observations.finish(),
            actions::to_array(py, options.action_set, steps.iter().map(|it| it.action))?,
            Fresh(py).collect(&[count], steps.iter().map(|it| it.reward))?,
            Fresh(py).collect(&[count], steps.iter().map(|it| it.terminated))?,
            Fresh(py).collect(&[count], steps.iter().map(|it| it.truncated))?,
            convert::plain(py, &options)?,
            first_tick,
            options
                .cost
                .map(|_| Fresh(py).collect(&[count], steps.iter().map(|it| it.cost)))
                .transpose()?,
        ))
    }

    /// Writes a .html, .gif, .png, .apng, .wav, .mp4 or .npz file, by the ending of `path`.
    #[pyo3(signature = (path, **settings))]
    fn export(
        &self,
        py: Python<'_>,
        #[pyo3(from_py_with = convert::path)] path: PathBuf,
        settings: Option<&Bound<'_, PyDict>>,
    ) -> PyResult<()> {
        let (replay, settings) = (self.current(py)?, super::export::settings(settings)?);
        super::export::run(py, &path, |progress| export::save(&replay, &path, &settings, progress))
    }

    /// Plays it in a notebook.
    fn _repr_html_(&self, py: Python<'_>) -> PyResult<String> {
        let replay = self.current(py)?;
        super::export::run(py, "the page".as_ref(), |_| {
            Ok(ui::export::page::Page::of_replay(&replay, &Default::default())?.in_notebook())
        })
    }

    fn __eq__(&self, py: Python<'_>, other: &Self) -> PyResult<bool> {
        Ok(self.current(py)? == other.current(py)?)
    }

    fn __reduce__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyAny>, (Bound<'py, PyBytes>,))> {
        Ok((py.get_type::<Self>().getattr("from_bytes")?, (self.to_bytes(py)?,)))
    }

    fn __repr__(&self) -> String {
        let (seed, ticks, ending) = (self.seed(), self.ticks(), self.inner.ending());
        match &self.scores()[..] {
            [score] => format!("<Replay seed={seed} ticks={ticks} score={score}, {ending}>"),
            scores => format!("<Replay seed={seed} ticks={ticks} scores={scores:?}, {ending}>"),
        }
    }
}
