//! `Replay.export`, and the reports on evaluations.

use std::path::Path;

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use sim::agents::AgentKind;
use ui::export::report::{self, ReportPage};
use ui::export::{ExportError, Format, Progress, Settings};

use super::classes::PyReplay;
use super::convert;
use super::errors::{OrRaise, Raise, Signals, os_error};

pub fn settings(keywords: Option<&Bound<'_, PyDict>>) -> PyResult<Settings> {
    let mut table = convert::table(keywords.map(|it| it.as_mapping()))?;
    table.retain(|_, value| value.as_str() != Some("none"));
    table
        .try_into()
        .map_err(|error| PyValueError::new_err(error.to_string().trim().replace('\n', " ")))
}

/// Writes the report on an evaluation's replays to `path`, or with none gives it for a notebook.
#[pyfunction]
pub fn report_page(
    py: Python<'_>,
    title: String,
    replays: Vec<Py<PyReplay>>,
    path: Option<&Bound<'_, PyAny>>,
    policy: Option<&Bound<'_, PyAny>>,
    curve: Option<&[u8]>,
) -> PyResult<Option<String>> {
    let [path, policy] = [path, policy].map(|it| it.map(convert::path).transpose());
    let (path, policy) =
        (path?, policy?.as_deref().map(AgentKind::load_policy).transpose().or_raise()?);
    if path.as_deref().is_some_and(|path| !matches!(Format::of(path), Ok(Format::Html))) {
        return Err(PyValueError::new_err("a report's name must end in .html"));
    }
    let folder = Path::new("");
    let report = ReportPage {
        title,
        folder,
        paths: &Vec::from_iter((0..replays.len() as u64).map(|it| arena::runner::path(folder, it))),
        load: &|index| Ok(replays[index].get().inner.clone()),
        policy,
        most_bytes: if path.is_some() {
            report::MOST_BYTES
        } else {
            report::MOST_BYTES_IN_NOTEBOOK
        },
    };
    run(py, path.as_deref().unwrap_or("the page".as_ref()), |progress| {
        let results = report.read(progress)?;
        let (page, _) = report.write(&results, curve.map(report::curve).unwrap_or_default())?;
        let saved = path.as_deref().map(|path| page.save(path)).transpose()?;
        Ok(saved.is_none().then(|| page.in_notebook()))
    })
}

/// Runs an export with the GIL released, until Ctrl-C.
pub fn run<T: Send>(
    py: Python<'_>,
    path: &Path,
    export: impl FnOnce(Progress) -> Result<T, ExportError> + Send,
) -> PyResult<T> {
    let mut signals = Signals::default();
    let result = py.detach(|| export(&mut |_, _| signals.are_quiet()));
    signals.into_result()?;
    result.map_err(|error| match error {
        ExportError::Io(error) => os_error(path, &error),
        ExportError::Env(error) => error.raise(),
        ExportError::Invalid(message) => PyValueError::new_err(message),
        error => PyRuntimeError::new_err(error.to_string()),
    })
}
