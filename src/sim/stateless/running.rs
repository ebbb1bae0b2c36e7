//! A call: its arrays, their checks, and the sharing of its rows among threads.

use arrayvec::ArrayVec;

use super::Stateless;
use super::arrays::{Arrays, Output};
use super::unpacked::Opening;
use crate::env::{EnvError, Workers, require};

/// What a call does to each row. Every array has a row for each environment.
///
/// | operation | input | outputs |
/// |---|---|---|
/// | resets | two `u32`, the high half first | states, observations |
/// | steps | an action for each player | states, observations, final observations, reports |
/// | `Observe` | states | observations |
/// | `ObserveGlobally` | states | global states |
///
/// A step's states are read, and then overwritten. An `"ale"` action is an `i32`, and the others
/// are `f32`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// Starts the training episode that some random bits choose.
    Reset,
    /// Starts the episode of a seed.
    ResetTo,
    /// Steps, and starts the next episode if this one has ended. Only then does it write the final
    /// observation.
    Step,
    /// Steps, unless the episode has ended. It writes no final observation.
    StepWithoutReset,
    /// Gives each player's observation.
    Observe,
    /// Gives every player's `"state"`, with no limit of sight.
    ObserveGlobally,
}

impl Operation {
    /// The operation of a name in Python.
    pub fn named(name: &[u8]) -> Result<Self, EnvError> {
        Ok(match name {
            b"reset" => Self::Reset,
            b"reset_to" => Self::ResetTo,
            b"step" => Self::Step,
            b"step_env" => Self::StepWithoutReset,
            b"observe" => Self::Observe,
            b"observe_globally" => Self::ObserveGlobally,
            _ => {
                return Err(EnvError::Invalid(format!(
                    "unknown operation {}",
                    name.escape_ascii()
                )));
            }
        })
    }
}

/// What one call at a time may use.
pub(super) struct Kept {
    workers: Workers,
    /// Where rules are drawn: those of each row at the last call. Drawing takes as long as many steps.
    openings: Vec<Option<Opening>>,
}

impl Kept {
    pub fn new(threads: usize) -> Self {
        Self { workers: Workers::new(threads), openings: Vec::new() }
    }
}

impl Stateless {
    /// The shape and numpy type of a row of each output.
    pub fn outputs(&self, operation: Operation) -> ArrayVec<(ArrayVec<usize, 4>, &'static str), 4> {
        let (options, shape) = (&self.options, |axes: &[usize]| axes.iter().copied().collect());
        let states = (shape(&[self.state_bytes() / 4]), "uint32");
        let observations = |floats| {
            let axes = std::iter::once(options.players).chain(options.observation_shape());
            (axes.collect(), if options.observes_floats() { floats } else { "uint8" })
        };
        match operation {
            Operation::Reset | Operation::ResetTo => {
                [states, observations("float32")].into_iter().collect()
            }
            Operation::Step | Operation::StepWithoutReset => {
                let reports = (shape(&[options.players, self.column_count]), "uint32");
                // Most final observations are left unwritten, and as floats could pass for NaNs.
                [states, observations("float32"), observations("uint32"), reports].into()
            }
            Operation::Observe => ArrayVec::from_iter([observations("float32")]),
            Operation::ObserveGlobally => {
                ArrayVec::from_iter([(shape(&[options.global_state_len()]), "float32")])
            }
        }
    }

    /// The size of a row of the input, and of each output.
    pub fn row_bytes(&self, operation: Operation) -> (usize, ArrayVec<usize, 4>) {
        let bytes = |shape: &[usize], dtype| {
            shape.iter().product::<usize>() * if dtype == "uint8" { 1 } else { 4 }
        };
        let input = match operation {
            Operation::Reset | Operation::ResetTo => size_of::<u64>(),
            Operation::Step | Operation::StepWithoutReset => {
                self.options.players * bytes(self.options.action_set.shape(), "float32")
            }
            Operation::Observe | Operation::ObserveGlobally => self.state_bytes(),
        };
        (input, self.outputs(operation).iter().map(|(shape, dtype)| bytes(shape, *dtype)).collect())
    }

    /// Does `operation` to every row. It fails only if the arrays' sizes do not fit.
    pub fn run(
        &self,
        operation: Operation,
        input: &[u8],
        outputs: &mut [&mut [u8]],
    ) -> Result<(), EnvError> {
        let (input_bytes, output_bytes) = self.row_bytes(operation);
        let count = input.len() / input_bytes;
        let sizes = || outputs.iter().map(|output| output.len());
        let wanted = || output_bytes.iter().map(|bytes| bytes.saturating_mul(count));
        require(input.len().is_multiple_of(input_bytes) && sizes().eq(wanted()), || {
            let (sizes, wanted) = (Vec::from_iter(sizes()), Vec::from_iter(wanted()));
            format!("an input of {} bytes needs outputs of {wanted:?}, not {sizes:?}", input.len())
        })?;
        if count == 0 {
            return Ok(());
        }

        // A call that overlaps another, as on a second device, does without what is kept.
        let (mut guard, mut own) = (self.kept.try_lock(), Kept::new(1));
        let Kept { workers, openings } = guard.as_deref_mut().unwrap_or(&mut own);
        if !self.options.random_rules.is_empty() && openings.len() < count {
            openings.resize_with(count, || None);
        }
        let outputs = outputs.iter_mut().zip(&output_bytes);
        let mut outputs = outputs.map(|(bytes, &row_bytes)| Output { bytes, row_bytes });
        let mut next = || outputs.next().unwrap_or_default();
        let mut rest = Arrays {
            count,
            input,
            input_row_bytes: input_bytes,
            states: if output_bytes.len() > 1 { next() } else { Output::default() },
            observations: next(),
            final_observations: next(),
            reports: next(),
        };
        let (threads, size) = workers.split_work(&self.options, self.options.players, count, 1);
        if threads == 1 {
            self.play(operation, &mut rest, openings);
        } else {
            let mut openings = openings.chunks_mut(size);
            let piece = |_| (rest.split_off(size), openings.next().unwrap_or_default());
            let mut pieces: Vec<_> = (0..count.div_ceil(size)).map(piece).collect();
            workers
                .run(threads, &mut pieces, |(rows, openings)| self.play(operation, rows, openings));
        }
        Ok(())
    }
}
