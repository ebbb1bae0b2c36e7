//! Plays runs of steps again, each from the snapshot before it.

use std::sync::Arc;

use engine::simd;

use super::snapshots;
use super::track::{Setting, Track};
use crate::env::{Slot, Transition};

/// Runs whose snapshots are fetched from memory together, before any of them is played.
const RUNS_AHEAD: usize = 16;
/// About what a snapshot of one ship takes.
const PREFETCHED_BYTES: usize = 384;

/// Where some consecutive steps start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    /// Its episode's number.
    pub episode: u64,
    /// Its first step, counted as in that episode's transitions.
    pub step: usize,
}

/// One thread's slots, each for the episodes of one setting.
#[derive(Default)]
pub(super) struct Sampler {
    slots: Vec<(Arc<Setting>, Slot)>,
    scratch: Vec<u32>,
}

/// With more settings than this in a dataset, slots are made again and again.
const MOST_SLOTS: usize = 16;

impl Sampler {
    pub fn play<'a>(
        &mut self,
        runs: &[Run],
        track_of: impl Fn(&Run) -> &'a Track,
        player: usize,
        observations: &mut [u8],
        steps: &mut [Transition],
    ) {
        let (bytes, length) = (observations.len() / runs.len(), steps.len() / runs.len());
        let mut outputs = observations.chunks_mut(bytes).zip(steps.chunks_mut(length));
        for runs in runs.chunks(RUNS_AHEAD) {
            let starts = arrayvec::ArrayVec::<_, RUNS_AHEAD>::from_iter(runs.iter().map(|run| {
                let track = track_of(run);
                let first = track.first_step + run.step;
                let shown = first.saturating_sub(track.setting.options.steps_in_view());
                let (snapshot, from) = track.snapshots.before(shown);
                simd::prefetch::<PREFETCHED_BYTES, _>(&snapshot[0]);
                simd::prefetch::<128, _>(&track.script.actions_at(from)[0]);
                simd::prefetch::<{ size_of::<Track>() }, _>(track);
                (track, snapshot, [from, shown, first])
            }));
            for ((track, snapshot, [from, shown, first]), (out, steps)) in
                starts.into_iter().zip(&mut outputs)
            {
                let (slot, script) = (self.restore(track, snapshot), &track.script);
                (from..shown).for_each(|step| slot.skip(script.actions_at(step)));
                slot.begin_observing(|| {
                    track.setting.options.rules_of(track.setting.rules.clone(), track.seed)
                });
                (shown..first).for_each(|step| slot.step_alone_or_all(script.actions_at(step)));
                let mut out = out.chunks_exact_mut(bytes / (length + 1));
                out.next().into_iter().for_each(|out| slot.observe_as(player, out));
                for ((step, place), out) in (first..).zip(steps).zip(out) {
                    *place = script.play(step, slot, player);
                    slot.observe_as(player, out);
                }
            }
        }
    }

    #[inline]
    fn restore(&mut self, track: &Track, snapshot: &[u32]) -> &mut Slot {
        let found = self.slots.iter().position(|(setting, _)| Arc::ptr_eq(setting, &track.setting));
        let index = found.unwrap_or_else(|| {
            let Setting { options, rules } = &*track.setting;
            self.slots.truncate(MOST_SLOTS - 1);
            self.slots
                .insert(0, (track.setting.clone(), Slot::new(rules.clone(), options.clone(), 0)));
            self.scratch
                .resize(self.scratch.len().max(snapshots::scratch(rules.players()).len()), 0);
            0
        });
        let slot = &mut self.slots[index].1;
        slot.episode_mut().set_params(&track.params);
        snapshots::restore(snapshot, slot.episode_mut(), &mut self.scratch);
        slot
    }
}
