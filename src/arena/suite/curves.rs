//! The learning curve that a run may hand in with a task's replays.

use std::path::Path;

use super::SuiteError;
use super::checking::refused;

const FILE: &str = "curve.csv";
const MAX_BYTES: u64 = 16 << 20;

/// Env steps of training, each with the mean measure of the episodes at that point.
pub type Curve = Vec<[f64; 2]>;

/// The curve in a task's `folder`. It is empty if there is none.
pub(super) fn read(folder: &Path) -> Result<Curve, SuiteError> {
    let path = folder.join(FILE);
    if !sim::files::exists(&path) {
        return Ok(Curve::new());
    }
    let bytes = sim::files::read_small(&path, MAX_BYTES).map_err(|error| refused(&path, error))?;
    parse(&bytes).map_err(|cause| refused(&path, cause))
}

/// Other columns, and rows with no measure, are passed over, so that a learner's log will do.
fn parse(bytes: &[u8]) -> Result<Curve, String> {
    let mut reader = csv::ReaderBuilder::new().trim(csv::Trim::All).from_reader(bytes);
    let header = reader.headers().map_err(|error| error.to_string())?;
    let columns = ["steps", "measure"].map(|name| header.iter().position(|it| it == name));
    let [Some(steps), Some(measure)] = columns else {
        return Err("its header must name the columns steps and measure".into());
    };
    let mut curve = Curve::new();
    for row in reader.records() {
        let row = row.map_err(|error| error.to_string())?;
        let line = row.position().map_or(0, csv::Position::line);
        let number = |column: usize| row[column].parse().ok().filter(|it: &f64| it.is_finite());
        let earlier = curve.last().map_or(0.0, |point| point[0]);
        match (number(steps), number(measure)) {
            // NumPy's mean of no episodes is NaN.
            _ if row[measure].is_empty() || row[measure].parse().is_ok_and(f64::is_nan) => {}
            (Some(steps), Some(measure)) if steps >= earlier => curve.push([steps, measure]),
            _ => return Err(format!("line {line}: it needs two numbers, and steps must not fall")),
        }
    }
    Ok(curve)
}
