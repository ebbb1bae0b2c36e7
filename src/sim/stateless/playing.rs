//! What each operation does to a group of rows.
//!
//! Unpacking, playing and packing each wait for the one before. Taking a few rows through a stage
//! together keeps the processor busy meanwhile.

use std::ops::Range;
use std::sync::PoisonError;

use engine::episode::{Episode, state};
use engine::game::{Input, MAX_PLAYERS};
use engine::{seeds, simd};

use super::arrays::Arrays;
use super::unpacked::{Opening, Unpacked};
use super::{Operation, Stateless};
use crate::env::ActionSet;
use crate::env::actions::{decode, from_ale, from_buttons, from_numbers};

/// As many as are observed together.
const GROUP: usize = 4;

/// Where a group is unpacked. It stays in the fastest cache.
pub(super) type Scratch = Box<[Place; GROUP]>;

pub(super) struct Place {
    episode: Episode,
    /// That of every episode, unless rules are drawn.
    opening: Option<Opening>,
    is_valid: bool,
    step: Step,
}

/// What the stages of a step hand on.
#[derive(Default)]
struct Step {
    inputs: [Input; MAX_PLAYERS],
    /// Whether the episode had ended before it.
    had_ended: bool,
}

/// Some rows of a call, and their places.
struct Group<'a, 'b> {
    env: &'a Stateless,
    rows: Range<usize>,
    places: &'a mut [Place; GROUP],
    arrays: &'a mut Arrays<'b>,
    /// Each row's, where rules are drawn.
    openings: &'a mut [Option<Opening>],
}

impl Stateless {
    fn scratch(&self) -> Scratch {
        Box::new(std::array::from_fn(|_| {
            let (mut episode, mut opening) = (self.start(0), None);
            Unpacked { env: self, episode: &mut episode, opening: &mut opening }.open(0);
            Place { episode, opening, is_valid: true, step: Step::default() }
        }))
    }

    #[inline(never)]
    pub(super) fn play(
        &self,
        operation: Operation,
        arrays: &mut Arrays,
        openings: &mut [Option<Opening>],
    ) {
        let idle = || self.idle_scratch.lock().unwrap_or_else(PoisonError::into_inner);
        let found = idle().pop();
        let mut scratch = found.unwrap_or_else(|| self.scratch());
        for first in (0..arrays.count).step_by(GROUP) {
            let rows = first..arrays.count.min(first + GROUP);
            let mut group = Group { env: self, rows, places: &mut scratch, arrays, openings };
            group.places.iter_mut().for_each(|place| place.is_valid = true);
            // As a constant, one player takes the loops over the players away.
            match (operation, self.options.players) {
                (Operation::Step, 1) => group.step(1, true),
                (Operation::Step | Operation::StepWithoutReset, players) => {
                    group.step(players, operation == Operation::Step)
                }
                (Operation::Reset, _) => group.reset(seeds::for_training),
                (Operation::ResetTo, _) => group.reset(|seed| seed),
                (Operation::Observe | Operation::ObserveGlobally, _) => {
                    group.run_stage(|row, arrays, index, _| row.load(arrays.input(index)))
                }
            }
            group.observe(operation == Operation::ObserveGlobally);
        }
        idle().push(scratch);
    }
}

impl Group<'_, '_> {
    /// Gives `stage` each row that is still valid, with its index and its step. The row stays
    /// valid if it says so.
    #[inline(always)]
    fn run_stage(
        &mut self,
        mut stage: impl FnMut(&mut Unpacked, &mut Arrays, usize, &mut Step) -> bool,
    ) {
        for (index, place) in self.rows.clone().zip(&mut *self.places) {
            if place.is_valid {
                let opening = self.openings.get_mut(index).unwrap_or(&mut place.opening);
                let mut row = Unpacked { env: self.env, episode: &mut place.episode, opening };
                if !stage(&mut row, self.arrays, index, &mut place.step) {
                    place.is_valid = false;
                    discard(&mut row, self.arrays, index);
                }
            }
        }
    }

    fn reset(&mut self, seed_of: fn(u64) -> u64) {
        self.run_stage(|row, arrays, index, _| {
            let [high, low]: [u32; 2] = bytemuck::pod_read_unaligned(arrays.input(index));
            row.restart(seed_of(u64::from(high) << 32 | u64::from(low)), arrays.states.row(index));
            true
        });
    }

    #[inline(always)]
    fn step(&mut self, players: usize, resets: bool) {
        self.run_stage(
            #[inline(always)]
            |row, arrays, index, step| {
                let (actions, inputs) = (arrays.input(index), &mut step.inputs[..players]);
                let is_valid = match row.env.options.action_set {
                    ActionSet::Ale => {
                        decode(actions, inputs, |it: i32| from_ale(it.into())).is_ok()
                    }
                    ActionSet::Buttons => decode(actions, inputs, from_buttons::<f32>).is_ok(),
                    ActionSet::Continuous => decode(actions, inputs, from_numbers).is_ok(),
                };
                is_valid && row.load(arrays.states.row(index))
            },
        );
        self.run_stage(
            #[inline(always)]
            |row, arrays, index, step| {
                if let Some(coming) =
                    arrays.states.bytes.get((index + GROUP) * arrays.states.row_bytes)
                {
                    simd::prefetch::<{ Episode::PACKED_BUSY_BYTES }, _>(coming);
                }
                step.had_ended = row.episode.has_ended();
                if !step.had_ended {
                    row.step(&step.inputs[..players]);
                }
                true
            },
        );
        self.run_stage(
            #[inline(always)]
            |row, arrays, index, step| {
                row.env.report(row.episode, players, arrays.reports.row(index));
                if !step.had_ended {
                    row.store(arrays.states.row(index));
                }
                if resets && row.episode.has_ended() {
                    row.observe(arrays.final_observations.row(index));
                    row.restart(row.episode.next_seed(), arrays.states.row(index));
                }
                true
            },
        );
    }

    #[inline(always)]
    fn observe(&mut self, is_global: bool) {
        let (env, level, places) = (self.env, simd::level(), &self.places[..self.rows.len()]);
        let (players, bytes) = (env.options.players, env.observation_bytes);
        let is_plain = env.options.is_plain_state() && !is_global && env.settings.sight.is_none();
        if is_plain && places.iter().all(|place| place.is_valid) {
            let out = self.arrays.observations.rows(self.rows.clone());
            return state::write_games(level, places, |it| it.episode.game(), players, out, bytes);
        }
        self.run_stage(|row, arrays, index, _| {
            match is_global {
                true => row.episode.observe_globally(level, arrays.observations.row(index)),
                false => row.observe(arrays.observations.row(index)),
            }
            true
        });
    }
}

/// An invalid state becomes zeros, which are invalid too.
#[cold]
fn discard(row: &mut Unpacked, arrays: &mut Arrays, index: usize) {
    arrays.states.row(index).fill(0);
    arrays.observations.row(index).fill(0);
    if let reports @ [_, ..] = arrays.reports.row(index) {
        row.env.report_invalid(reports);
    }
}
