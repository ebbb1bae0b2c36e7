//! Who plays each game, and on which seed.

use serde::{Deserialize, Serialize};

/// One game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fixture {
    /// The index of its seed.
    pub round: u64,
    /// The agent of the even teams, and that of the odd ones. With one team, of its players.
    pub sides: [usize; 2],
}

/// Each pair plays each seed twice, with the seats swapped. Unless they are paired, each agent
/// plays each seed once. A pair's games are consecutive, so that its processes can be used again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Schedule {
    pub agents: usize,
    /// How many seeds are played.
    pub rounds: u64,
    pub is_paired: bool,
    pub pairs: Vec<[usize; 2]>,
}

impl Schedule {
    /// An odd number of games for a pair is rounded up.
    pub fn new(agents: usize, games: u64, is_paired: bool) -> Self {
        let pairs = (0..agents).flat_map(|one| (one + 1..agents).map(move |other| [one, other]));
        let rounds = if is_paired { games.div_ceil(2) } else { games };
        Self { agents, rounds, is_paired, pairs: pairs.collect() }
    }

    pub fn games(&self) -> u64 {
        self.rounds * if self.is_paired { 2 * self.pairs.len() } else { self.agents } as u64
    }

    pub fn fixture(&self, index: u64) -> Fixture {
        if !self.is_paired {
            return Fixture {
                round: index % self.rounds,
                sides: [(index / self.rounds) as usize; 2],
            };
        }
        let mut sides = self.pairs[(index / 2 / self.rounds) as usize];
        sides.rotate_left((index % 2) as usize);
        Fixture { round: index / 2 % self.rounds, sides }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn each_pair_plays_each_seed_once_from_each_side() {
        let schedule = Schedule::new(4, 5, true);
        let fixtures = (0..schedule.games()).map(|index| schedule.fixture(index));
        let played = BTreeSet::from_iter(fixtures.map(|it| (it.round, it.sides)));
        assert_eq!((schedule.games(), played.len()), (36, 36));
        assert!(played.iter().all(|&(round, [a, b])| round < 3 && a != b && a.max(b) < 4));
    }
}
