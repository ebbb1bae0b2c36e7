//! How large a batch may be.

use engine::game::Rules;

use super::{EnvError, ObsType, Options, Slot};
use crate::error::require;
use crate::render::View;

/// The most environments in a batch.
pub const MAX_ENVS: usize = 1 << 20;
/// The most threads for a batch.
pub const MAX_THREADS: usize = 1024;
/// The most that one call's observations may take.
const MAX_OBSERVATION_BYTES: u64 = 16 << 30;
/// A smaller allocation is not worth trying out first.
const LEAST_TRIAL_BYTES: usize = 128 << 10;

/// An empty list with room for `count` slots, if there is memory for what they point to as well:
/// running out of it later would abort the process.
pub(super) fn room_for_slots(count: usize, options: &Options) -> Result<Vec<Slot>, EnvError> {
    // Roughly: an input history's first chunks, and the tiles of each frame or a view.
    let each_player = 256
        + if options.random_rules.is_empty() { 0 } else { size_of::<Rules>() }
        + match options.obs_type {
            ObsType::State | ObsType::FullState | ObsType::Objects => 0,
            ObsType::Pixels => 512 * options.stack_depth(),
            ObsType::Rgb => size_of::<View>(),
        };
    let extra = each_player * options.players;
    let (mut slots, mut trial) = (Vec::new(), Vec::<u8>::new());
    let trial_bytes = Some(count.saturating_mul(extra)).filter(|&it| it > LEAST_TRIAL_BYTES);
    (slots
        .try_reserve_exact(count)
        .and_then(|()| trial.try_reserve_exact(trial_bytes.unwrap_or(0))))
    .map_err(|_| EnvError::OutOfMemory(format!("{count} environments")))?;
    std::hint::black_box(trial);
    #[cfg(target_os = "linux")]
    prefer_huge_pages(slots.spare_capacity_mut());
    Ok(slots)
}

/// A slot is longer than a small page, so with those a large batch waits on the page tables.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn prefer_huge_pages<T>(memory: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = memory.as_mut_ptr().cast::<u8>();
    let skipped = start.align_offset(HUGE_PAGE);
    if let bytes @ HUGE_PAGE.. = size_of_val(memory).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE
    {
        // SAFETY: the range lies within `memory`, and the advice changes none of its contents.
        unsafe { libc::madvise(start.add(skipped).cast(), bytes, libc::MADV_HUGEPAGE) };
    }
}

/// Refuses a call whose observations no machine should be asked to hold.
pub fn require_observations_fit(count: usize, each: usize) -> Result<(), EnvError> {
    require((count as u64).saturating_mul(each as u64) <= MAX_OBSERVATION_BYTES, || {
        format!(
            "{count} observations of {each} bytes exceed the limit of {} GiB",
            MAX_OBSERVATION_BYTES >> 30
        )
    })
}
