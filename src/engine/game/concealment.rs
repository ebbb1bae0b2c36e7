//! A game with some of its objects taken out, to be shown in place of the whole.

use super::saucer::SaucerTimers;
use super::{Bodies, Body, Game, Player, Position, Timer, indices};

impl<Tag: Copy, const N: usize> Bodies<Tag, N> {
    fn conceal(&mut self, is_shown: impl Fn(Position) -> bool) {
        let positions = self.positions[..self.len()].iter();
        let shown = positions.rfold(0, |bits, &position| bits << 1 | u64::from(is_shown(position)));
        self.len = 0;
        for index in indices(shown) {
            let (body, tag) = self.get(index);
            self.push(Body { id: 0, ..body }, tag);
        }
    }
}

impl Game {
    /// A copy [for one player](Game::for_player), with only its ship and the objects whose centres
    /// are shown. It is not to be played.
    ///
    /// Whatever would tell of the others goes too: the waits for the saucer and the next wave, the
    /// wave's number, which is then 0, the ids, which count every object that has appeared, and all
    /// that other players have but a ship and its shield.
    #[doc(hidden)]
    pub fn concealing(&self, player: usize, is_shown: impl Fn(Position) -> bool) -> Self {
        let mut game = self.clone();
        game.conceal(player, is_shown);
        game
    }

    /// As [`Game::concealing`], in place.
    pub(crate) fn conceal(&mut self, player: usize, is_shown: impl Fn(Position) -> bool) {
        if player > 0 {
            self.renumber(player);
        }
        let count = self.player_count();
        for other in &mut self.players[1..count] {
            let ship = other.ship.filter(|ship| is_shown(ship.position()));
            let shield = if ship.is_some() { other.shield } else { Timer::default() };
            *other = Player { ship, shield, ..Player::default() };
        }
        self.turn_order = core::array::from_fn(|player| player as u8);
        self.rocks.conceal(&is_shown);
        self.shots.conceal(&is_shown);
        self.saucer = self.saucer.filter(|saucer| is_shown(saucer.body.position));
        self.saucer.iter_mut().for_each(|saucer| saucer.body.id = 0);
        let players = self.players[..count].iter_mut();
        players.flat_map(|player| &mut player.ship).for_each(|ship| ship.id = 0);
        (self.saucer_timers, self.wave_timer) = (SaucerTimers::default(), Timer::default());
        (self.wave, self.next_id) = (0, 0);
    }
}
