//! Sets of players, the order in which they act, and a game as one of them sees it.

use core::ops::{BitAnd, BitOr, Sub};

use super::{Game, Owner, Player, Ship};

/// The most players in a game.
pub const MAX_PLAYERS: usize = 8;

/// A set of players: bit `i` stands for player `i`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Players(pub u8);

impl Players {
    /// Only this player.
    pub const fn only(player: usize) -> Self {
        Self(1 << player)
    }

    /// The first `count` players.
    pub const fn first(count: usize) -> Self {
        Self(((1u16 << count) - 1) as u8)
    }

    /// Whether it has this player.
    pub const fn contains(self, player: usize) -> bool {
        (self.0 >> player) & 1 == 1
    }

    /// Whether it has no player.
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Its players, lowest first.
    pub fn iter(self) -> impl Iterator<Item = usize> + Clone {
        indices(self.0.into())
    }
}

impl FromIterator<usize> for Players {
    fn from_iter<T: IntoIterator<Item = usize>>(players: T) -> Self {
        players.into_iter().map(Self::only).fold(Self::default(), BitOr::bitor)
    }
}

impl BitOr for Players {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Players {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Players {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

/// As a list of the players' numbers.
impl serde::Serialize for Players {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(self.iter())
    }
}

/// The indices of the set bits, lowest first.
pub(crate) fn indices(mut bits: u64) -> impl Iterator<Item = usize> + Clone {
    core::iter::from_fn(move || {
        let index = bits.trailing_zeros() as usize;
        bits &= bits.checked_sub(1)?;
        Some(index)
    })
}

impl Game {
    /// The players, in the order of their numbers.
    #[inline]
    pub fn players(&self) -> &[Player] {
        &self.players[..self.player_count()]
    }

    /// As [`Game::players`], where their number is known to be `N`, or `N` is [`MAX_PLAYERS`].
    #[inline(always)]
    pub(crate) fn first_players<const N: usize>(&self) -> &[Player] {
        if N < MAX_PLAYERS { &self.players[..N] } else { self.players() }
    }

    /// One player, whose number is below [`MAX_PLAYERS`].
    #[doc(hidden)]
    pub fn player_at(&self, player: usize) -> &Player {
        &self.players[player % MAX_PLAYERS]
    }

    /// Every ship on the field, with its player's number.
    #[inline]
    pub fn ships(&self) -> impl Iterator<Item = (usize, &Ship)> + Clone {
        self.players().iter().enumerate().filter_map(|(seat, it)| Some((seat, it.ship.as_ref()?)))
    }

    /// Whether there is more than one player.
    pub fn is_multiplayer(&self) -> bool {
        self.params.players > 1
    }

    #[inline]
    pub(super) fn player_count(&self) -> usize {
        usize::from(self.params.players).clamp(1, MAX_PLAYERS)
    }

    /// The players in the order of their latest ships' ids. Their numbers decide nothing.
    pub(super) fn in_turn(&self) -> impl Iterator<Item = usize> + use<> {
        self.turns_of(self.player_count())
    }

    /// As [`Game::in_turn`], where the number of `players` is at hand.
    pub(super) fn turns_of(&self, players: usize) -> impl Iterator<Item = usize> + use<> {
        let order = if players == 1 { 0 } else { u64::from_le_bytes(self.turn_order) };
        (0..players).map(move |place| (order >> (8 * place)) as usize % MAX_PLAYERS)
    }

    pub(super) fn move_to_last_turn(&mut self, player: usize) {
        let place = self.in_turn().position(|it| it == player).unwrap_or(0);
        let count = self.player_count();
        self.turn_order[place..count].rotate_left(1);
    }

    /// The same game with the players renumbered, so that `player` is the first. Player `i` there
    /// is player (`player` + `i`) mod their count here, which keeps the teams.
    pub fn for_player(&self, player: usize) -> Self {
        let mut game = self.clone();
        game.renumber(player);
        game
    }

    pub(crate) fn renumber(&mut self, first: usize) {
        let count = self.player_count();
        let number = |old: usize| if old < first { old + count - first } else { old - first };
        self.players[..count].rotate_left(first);
        for player in &mut self.turn_order[..count] {
            *player = number((*player).into()) as u8;
        }
        let shots = self.shots.len();
        for tag in self.shots.tags[..shots].iter_mut().filter(|tag| tag.owner == Owner::Ship) {
            tag.player = number(tag.player.into()) as u8;
        }
        self.winners = self.winners.iter().map(number).collect();
    }
}
