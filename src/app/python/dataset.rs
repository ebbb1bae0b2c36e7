//! The native side of `Dataset`.

use std::io::Read;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use engine::seeds::{Purpose, Stream};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::sync::MutexExt;
use pyo3::types::{PyBytes, PyDict};
use sim::dataset::{Dataset, Reading, Track};
use sim::env::{EnvError, MAX_THREADS, require_observations_fit};
use sim::replay::{Fingerprint, MAX_TICKS, Replay, find_repeats};

use super::arrays::{Array, Arrays};
use super::classes::PyReplay;
use super::errors::{OrRaise, Raise};
use super::pool::Pool;
use super::{actions, convert};

/// Replays that are read between two looks at Ctrl-C.
const CHUNK: usize = 256;
/// Far more than a replay of 100 hours takes, unless it is a golden.
const MOST_FILE_BYTES: u64 = 1 << 30;

/// By their indices, the files that repeat a game, each with the other, and those that are cut short.
type Flaws = (Vec<(usize, usize)>, Vec<usize>);

/// A replay's file, or its bytes.
#[derive(FromPyObject)]
enum Source {
    Bytes(PyBackedBytes),
    Path(PathBuf),
}

impl Source {
    fn read(&self) -> Result<(Replay, Box<[u8]>), EnvError> {
        let mut file = Vec::new();
        match self {
            Self::Bytes(bytes) => file.extend_from_slice(bytes),
            Self::Path(path) => drop(
                (sim::files::open(path)
                    .and_then(|it| it.take(MOST_FILE_BYTES).read_to_end(&mut file)))
                .map_err(|error| EnvError::Replay(error.into()))?,
            ),
        }
        Ok((Replay::read(&file[..])?, file.into()))
    }

    fn blame(&self, error: EnvError) -> PyErr {
        match (self, error) {
            (Self::Path(path), EnvError::Replay(error)) => EnvError::at(path, error),
            (Self::Path(path), error) => EnvError::Invalid(format!("{}: {error}", path.display())),
            (Self::Bytes(_), error) => error,
        }
        .raise()
    }
}

/// Raises `ValueError` for a game on an evaluation's seed.
#[pyfunction]
pub fn require_training_game(replay: &PyReplay) -> PyResult<()> {
    sim::dataset::require_training_game(&replay.inner).or_raise()
}

#[pyclass(name = "Dataset", module = "asteroids_rl._native", frozen)]
pub struct PyDataset {
    reading: Reading,
    inner: Mutex<Inner>,
}

struct Inner {
    dataset: Dataset,
    random: Stream,
    pool: Pool,
}

impl PyDataset {
    /// A learner's threads may add and sample side by side, and take turns.
    fn lock(&self, py: Python<'_>) -> MutexGuard<'_, Inner> {
        self.inner.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl PyDataset {
    #[new]
    fn new(
        first: u64,
        options: &Bound<'_, PyDict>,
        player: Option<&Bound<'_, PyAny>>,
        takes_evaluation_games: bool,
        max_steps: Option<&Bound<'_, PyAny>>,
        num_threads: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        let others = ["seed", "player", "max_steps", "num_threads", "evaluation_games"];
        let changes = convert::options(Some(options), others)?;
        let player = convert::player(player, engine::game::MAX_PLAYERS)?;
        let max_steps =
            max_steps.map(|it| convert::whole("max_steps", it, 1..=u64::MAX)).transpose()?;
        let threads =
            num_threads.map(|it| convert::whole("num_threads", it, 1..=MAX_THREADS as u64));
        let threads = threads.transpose()?.map_or_else(convert::default_threads, |it| it as usize);
        let dataset = Dataset::new(player, max_steps, first, threads);
        let inner = Inner { dataset, random: Stream(0), pool: Pool::new(options.py())? };
        Ok(Self {
            reading: Reading { changes, player, takes_evaluation_games },
            inner: inner.into(),
        })
    }

    /// Adds episodes in order. If they are `searched` files, each that repeats another's game is left
    /// out.
    fn add(&self, py: Python<'_>, sources: Vec<Source>, searched: bool) -> PyResult<Flaws> {
        let dataset = &mut self.lock(py).dataset;
        let (mut tracks, mut fingerprints, mut cut) = (Vec::new(), Vec::new(), Vec::new());
        for chunk in sources.chunks(CHUNK) {
            let prepared = py.detach(|| {
                dataset.prepare(chunk, |source| {
                    let (replay, file) = source.read()?;
                    let track = Track::new(&replay, file, &self.reading)?;
                    Ok((track, Fingerprint::of(&replay), replay.end().is_none()))
                })
            });
            for (source, prepared) in chunk.iter().zip(prepared) {
                let (mut track, fingerprint, is_cut) =
                    prepared.map_err(|error| source.blame(error))?;
                dataset.admit(&mut track, &tracks).map_err(|error| source.blame(error))?;
                fingerprints.extend(searched.then_some((tracks.len(), fingerprint)));
                cut.extend((searched && is_cut).then_some(tracks.len()));
                tracks.push(track);
            }
            py.check_signals()?;
        }
        let repeats = find_repeats(fingerprints, |index| Some(sources[index].read().ok()?.0));
        for (_, track) in tracks.into_iter().enumerate().filter(|it| !repeats.contains_key(&it.0)) {
            dataset.add(track);
        }
        cut.retain(|index| !repeats.contains_key(index));
        Ok((repeats.into_iter().collect(), cut))
    }

    /// Starts the stream of samples afresh, or with a `worker` goes on to a stream of that one's own.
    #[pyo3(signature = (seed, worker=false))]
    fn seed(&self, seed: &Bound<'_, PyAny>, worker: bool) -> PyResult<()> {
        let (random, seed) = (&mut self.lock(seed.py()).random, convert::seed(seed)?);
        *random = Stream::new(if worker { random.word(seed) } else { seed }, Purpose::Agent);
        Ok(())
    }

    /// Where the stream of samples is.
    #[getter]
    fn position(&self, py: Python<'_>) -> u64 {
        self.lock(py).random.0
    }

    #[setter]
    fn set_position(&self, py: Python<'_>, position: u64) {
        self.lock(py).random = Stream(position);
    }

    #[getter]
    fn steps(&self, py: Python<'_>) -> u64 {
        self.lock(py).dataset.steps()
    }

    /// The first episode's number, and that after the last.
    #[getter]
    fn episodes(&self, py: Python<'_>) -> (u64, u64) {
        let episodes = self.lock(py).dataset.episodes();
        (episodes.start, episodes.end)
    }

    #[getter]
    fn options<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        convert::plain(py, &self.lock(py).dataset.options().map(|it| it.interface()))
    }

    fn file<'py>(&self, py: Python<'py>, episode: i128) -> PyResult<Bound<'py, PyBytes>> {
        let dataset = &self.lock(py).dataset;
        let file = episode.try_into().ok().and_then(|episode| dataset.file(episode));
        let missing = || {
            PyIndexError::new_err(format!(
                "episode {episode} is not among {:?}",
                dataset.episodes()
            ))
        };
        file.map(|file| PyBytes::new(py, file)).ok_or_else(missing)
    }

    /// The fields of `Samples`, for `count` random runs, or for the one at `index`.
    fn sample<'py>(
        &self,
        count: &Bound<'py, PyAny>,
        length: &Bound<'py, PyAny>,
        index: Option<u64>,
    ) -> PyResult<[Array<'py>; 8]> {
        let (py, count) = (count.py(), convert::whole("count", count, 1..=1 << 24)? as usize);
        let length = convert::whole("length", length, 1..=MAX_TICKS)? as usize;
        let Inner { dataset, random, pool } = &mut *self.lock(py);
        let runs = match index {
            Some(index) => dataset.runs(length, |_| std::iter::once(index)),
            None => dataset.draw(count, length, random),
        };
        let (runs, shape) = (runs.or_raise()?, [count, length]);
        let (options, mut arrays) = (dataset.options().expect("it has runs"), pool.for_call(py));
        require_observations_fit(count * (length + 1), options.observation_bytes()).or_raise()?;
        let (action_set, mut observations) =
            (options.action_set, arrays.observations_in(options, &[count, length + 1])?);
        let out = observations.slice();
        let steps = py.detach(|| dataset.play(&runs, length, out));
        Ok([
            observations.finish(),
            actions::to_array_in(py, action_set, &shape, steps.iter().map(|it| it.action))?,
            arrays.collect(&shape, steps.iter().map(|it| it.reward))?,
            arrays.collect(&shape, steps.iter().map(|it| it.terminated))?,
            arrays.collect(&shape, steps.iter().map(|it| it.truncated))?,
            arrays.collect(&shape, steps.iter().map(|it| it.cost))?,
            arrays.collect(&[count], runs.iter().map(|it| it.episode as i64))?,
            arrays.collect(&[count], runs.iter().map(|it| it.step as i64))?,
        ])
    }
}
