//! What each operation does to a group of rows.
//!
//! Unpacking, playing and packing each wait for the one before. Taking a few rows through a stage
//! together keeps the processor busy meanwhile.

use std::ops::Range;

use engine::episode::{Episode, state};
use engine::game::{Input, MAX_PLAYERS};
use engine::{seeds, simd};

use super::arrays::{Arrays, Buffers};
use super::row::{Opening, Row};
use super::{Operation, Stateless};
use crate::env::ObsType;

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
}

impl Stateless {
    pub(super) fn scratch(&self) -> Scratch {
        Box::new(std::array::from_fn(|_| {
            let (mut episode, mut opening) = (self.start(0), None);
            Row { env: self, episode: &mut episode, opening: &mut opening }.open(0);
            Place { episode, opening, is_valid: true, step: Step::default() }
        }))
    }

    #[inline(never)]
    pub(super) fn play(&self, operation: Operation, arrays: &mut Arrays, scratch: &mut Scratch) {
        for first in (0..arrays.count).step_by(GROUP) {
            let rows = first..arrays.count.min(first + GROUP);
            let mut group = Group { env: self, rows, places: scratch, arrays };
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
                    group.keep(|row, buffers, index, _| row.load(buffers.input(index)))
                }
            }
            group.observe(operation == Operation::ObserveGlobally);
        }
    }
}

impl Group<'_, '_> {
    /// Gives `stage` each row that is still valid, with its index and its step. The row stays
    /// valid if it says so.
    #[inline(always)]
    fn keep(&mut self, mut stage: impl FnMut(&mut Row, &mut Buffers, usize, &mut Step) -> bool) {
        for (index, place) in self.rows.clone().zip(&mut *self.places) {
            if place.is_valid {
                let opening = self.arrays.openings.get_mut(index).unwrap_or(&mut place.opening);
                let mut row = Row { env: self.env, episode: &mut place.episode, opening };
                if !stage(&mut row, &mut self.arrays.buffers, index, &mut place.step) {
                    place.is_valid = false;
                    discard(&mut row, &mut self.arrays.buffers, index);
                }
            }
        }
    }

    fn reset(&mut self, seed_of: fn(u64) -> u64) {
        self.keep(|row, buffers, index, _| {
            let [high, low]: [u32; 2] = bytemuck::pod_read_unaligned(buffers.input(index));
            row.restart(seed_of(u64::from(high) << 32 | u64::from(low)), buffers.states.row(index));
            true
        });
    }

    #[inline(always)]
    fn step(&mut self, players: usize, resets: bool) {
        self.keep(
            #[inline(always)]
            |row, buffers, index, step| {
                row.env.read_actions(buffers.input(index), &mut step.inputs[..players])
                    && row.load(buffers.states.row(index))
            },
        );
        self.keep(
            #[inline(always)]
            |row, buffers, index, step| {
                if let Some(coming) = buffers.states.start_of(index + GROUP) {
                    simd::prefetch::<{ Episode::PACKED_BUSY_BYTES }, _>(coming);
                }
                step.had_ended = row.episode.has_ended();
                if !step.had_ended {
                    row.step(&step.inputs[..players]);
                }
                true
            },
        );
        self.keep(
            #[inline(always)]
            |row, buffers, index, step| {
                row.env.report(row.episode, players, buffers.reports.row(index));
                if !step.had_ended {
                    row.store(buffers.states.row(index));
                }
                if resets && row.episode.has_ended() {
                    row.observe(buffers.final_observations.row(index));
                    row.restart(seeds::derive(row.episode.seed()), buffers.states.row(index));
                }
                true
            },
        );
    }

    #[inline(always)]
    fn observe(&mut self, is_global: bool) {
        let (env, level, places) = (self.env, simd::level(), &self.places[..self.rows.len()]);
        let (players, bytes) = (env.options.players, env.observation_bytes);
        let is_plain = env.options.obs_type == ObsType::State
            && !(is_global || env.options.observe_rules || env.settings.sight.is_some());
        if is_plain && places.iter().all(|place| place.is_valid) {
            let out = self.arrays.buffers.observations.rows(self.rows.clone());
            let done =
                state::write_games(level, places, |it| it.episode.game(), players, out, bytes);
            if done == places.len() * players {
                return;
            }
        }
        self.keep(|row, buffers, index, _| {
            match is_global {
                true => row.episode.observe_globally(level, buffers.observations.row(index)),
                false => row.observe(buffers.observations.row(index)),
            }
            true
        });
    }
}

/// An invalid state becomes zeros, which are invalid too.
#[cold]
fn discard(row: &mut Row, buffers: &mut Buffers, index: usize) {
    buffers.states.row(index).fill(0);
    buffers.observations.row(index).fill(0);
    if let reports @ [_, ..] = buffers.reports.row(index) {
        row.env.report_invalid(reports);
    }
}
