//! Counts events: for a step's reward, and for an episode's figures.

use core::ops::AddAssign;

use crate::game::{Event, Input, Kind, Listener, Owner, Params, Players};

/// What a step's reward is made from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Terms {
    pub points: i64,
    pub rocks_hit: u32,
    pub ships_lost: u32,
    pub shots_fired: u32,
    pub ticks_alive: u32,
    /// 0 unless [`StepSettings::counts_near_misses`](super::StepSettings::counts_near_misses).
    pub near_misses: u32,
    pub waves_cleared: u32,
    /// The sum of [`Input::thrust`] over the ticks alive.
    pub thrust_levels: u32,
    /// Opponents' ships destroyed.
    pub kills: u16,
    /// 1 in the step in which the player's team wins.
    pub wins: u16,
}

impl Terms {
    /// The names of the terms that are whole numbers, as [`Reward`](super::Reward) has them.
    pub const COUNTED: [&str; 9] = [
        "points",
        "rocks_hit",
        "ships_lost",
        "shots_fired",
        "ticks_alive",
        "near_misses",
        "waves_cleared",
        "kills",
        "wins",
    ];

    /// How many of [`Terms::COUNTED`] a game of one ship can have.
    pub const OF_ONE_SHIP: usize = 7;

    /// The values of [`Terms::COUNTED`], in order.
    #[inline(always)]
    pub fn counts(&self) -> [i64; Self::COUNTED.len()] {
        [
            self.points,
            self.rocks_hit.into(),
            self.ships_lost.into(),
            self.shots_fired.into(),
            self.ticks_alive.into(),
            self.near_misses.into(),
            self.waves_cleared.into(),
            self.kills.into(),
            self.wins.into(),
        ]
    }

    /// The thrust, in ticks at its limit.
    #[inline(always)]
    pub fn thrust(&self) -> f64 {
        f64::from(self.thrust_levels) / f64::from(Input::LIMIT)
    }
}

/// The ships lost to each of [`Deaths::CAUSES`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Deaths<Count = u32>(pub [Count; 6]);

impl Deaths {
    /// What can destroy a ship, as [`Event::ShipLost`] has it.
    pub const CAUSES: [Option<Kind>; 6] = [
        Some(Kind::Rock),
        Some(Kind::Saucer),
        Some(Kind::Shot(Owner::Saucer)),
        Some(Kind::Shot(Owner::Ship)),
        None,
        Some(Kind::Ship),
    ];
    /// How many of [`Deaths::CAUSES`] can destroy a lone ship.
    pub const OF_ONE_SHIP: usize = 5;

    /// A cause's name.
    pub fn name(cause: Option<Kind>) -> &'static str {
        cause.map_or("hyperspace", Kind::name)
    }
}

impl<Count: Copy + Into<u64>> Deaths<Count> {
    /// Each cause's name, with its count. One that needs several ships is left out while it has none.
    pub fn named(&self) -> impl Iterator<Item = (&'static str, Count)> + use<Count> {
        let all = Deaths::CAUSES.map(Deaths::name).into_iter().zip(self.0).enumerate();
        all.filter(|&(index, (_, count))| index < Deaths::OF_ONE_SHIP || count.into() > 0)
            .map(|(_, named)| named)
    }
}

impl AddAssign<Deaths> for Deaths<u64> {
    fn add_assign(&mut self, more: Deaths) {
        self.0.iter_mut().zip(more.0).for_each(|(count, more)| *count += u64::from(more));
    }
}

impl<Count: Copy + Into<u64> + serde::Serialize> serde::Serialize for Deaths<Count> {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_map(self.named())
    }
}

/// One player's events in an episode so far, and in its latest step. The default is a lone player's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// The latest step's reward terms.
    pub step: Terms,
    /// Shots that the ship has fired.
    pub shots: u32,
    /// The shots that hit a rock, the saucer or an opponent.
    pub hits: u32,
    /// Ships lost, by cause.
    pub deaths: Deaths,
    /// Opponents' ships destroyed.
    pub kills: u32,
    /// 1 once the player's team has won, −1 once another has, and otherwise 0.
    pub result: i8,
    pub(super) player: u8,
    pub(super) opponents: Players,
}

impl Tally {
    /// An empty tally, for this player of a game.
    pub fn of(player: usize, params: &Params) -> Self {
        Self { player: player as u8, opponents: params.opponents_of(player), ..Self::default() }
    }
}

impl Listener for Tally {
    fn hear(&mut self, event: Event) {
        let own = usize::from(self.player);
        match event {
            Event::RockDestroyed { by, credit, points, .. } if credit.contains(own) => {
                self.step.points += i64::from(points);
                self.step.rocks_hit += u32::from(by == Kind::Shot(Owner::Ship));
            }
            Event::SaucerDestroyed { credit, points, .. } if credit.contains(own) => {
                self.step.points += i64::from(points)
            }
            Event::ShipLost { player, by, .. } if player == own => {
                self.step.ships_lost += 1;
                for (count, cause) in self.deaths.0.iter_mut().zip(Deaths::CAUSES) {
                    *count += u32::from(cause == by);
                }
            }
            Event::ShipLost { player, credit, points, .. }
                if credit.contains(own) && self.opponents.contains(player) =>
            {
                self.step.points += i64::from(points);
                self.step.kills += 1;
                self.kills += 1;
            }
            Event::WaveCleared { .. } => self.step.waves_cleared += 1,
            Event::GameEnded { winners, .. } if winners.contains(own) => {
                (self.step.wins, self.result) = (1, 1)
            }
            Event::GameEnded { winners, .. } if !winners.is_empty() => self.result = -1,
            Event::ShotFired { owner: Owner::Ship, player, .. } if player == own => {
                self.step.shots_fired += 1;
                self.shots += 1;
            }
            Event::ShotHit { player, is_hit: true, .. } if player == own => self.hits += 1,
            _ => {}
        }
    }
}
