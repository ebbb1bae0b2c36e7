//! A step's reports as columns, which the threads fill as they go.

use super::Report;

/// The fields of [`Report`] that every step hands out, in the types that numpy gets them in.
///
/// Filling them after the step would be serial work, on reports that lie in other cores' caches.
#[derive(Debug)]
#[allow(missing_docs)]
pub struct Columns<'a> {
    /// This and the next three have an item for each row.
    pub rewards: &'a mut [f64],
    pub seeds: &'a mut [u64],
    pub scores: &'a mut [i64],
    pub lives: &'a mut [i64],
    /// This and the next have a 0 or 1 for each environment.
    pub terminations: &'a mut [u8],
    pub truncations: &'a mut [u8],
    /// Memory of any size, which the calling thread zeroes while the others are stepping.
    pub blanks: Vec<&'a mut [u8]>,
}

impl Columns<'_> {
    pub(super) fn fit(&self, envs: usize, seats: usize) -> bool {
        let rows = [self.rewards.len(), self.seeds.len(), self.scores.len(), self.lives.len()];
        rows == [envs * seats; 4] && [self.terminations.len(), self.truncations.len()] == [envs; 2]
    }

    /// Takes away the first `envs` environments, or as many as are left, and all the blanks.
    pub(super) fn split_off(&mut self, envs: usize, seats: usize) -> Self {
        fn front<'a, T>(column: &mut &'a mut [T], count: usize) -> &'a mut [T] {
            column.split_off_mut(..count.min(column.len())).unwrap_or_default()
        }
        Self {
            rewards: front(&mut self.rewards, envs * seats),
            seeds: front(&mut self.seeds, envs * seats),
            scores: front(&mut self.scores, envs * seats),
            lives: front(&mut self.lives, envs * seats),
            terminations: front(&mut self.terminations, envs),
            truncations: front(&mut self.truncations, envs),
            blanks: std::mem::take(&mut self.blanks),
        }
    }

    /// Writes the reports of one environment's seats.
    #[inline(always)]
    pub(super) fn put(&mut self, env: usize, reports: &[Report]) {
        for (report, row) in reports.iter().zip(env * reports.len()..) {
            (self.rewards[row], self.seeds[row]) = (report.reward, report.seed);
            (self.scores[row], self.lives[row]) = (report.score as i64, report.lives.into());
        }
        self.terminations[env] = reports[0].terminated.into();
        self.truncations[env] = reports[0].truncated.into();
    }
}
