//! A game with some of its objects taken out, to be shown in place of the whole.

use super::saucer::SaucerTimers;
use super::{Bodies, Game, Player, Position, Timer};

impl<Tag: Copy, const N: usize> Bodies<Tag, N> {
    fn conceal(&mut self, is_shown: impl Fn(Position) -> bool) {
        let bits = self.positions[..self.len()].iter().rev().map(|&at| u64::from(!is_shown(at)));
        self.remove(bits.fold(0, |hidden, bit| hidden << 1 | bit));
        self.forget_ids();
    }
}

impl Game {
    /// A copy [for one player](Game::for_player), with only its ship and the objects whose centres
    /// are shown. It is not to be played.
    ///
    /// Whatever would tell of the others goes too: the waits for the saucer and the next wave, the
    /// wave's number, which is then 0, the ids, which count every object that has appeared, and all
    /// that other players have but a ship and its shield.
    pub(crate) fn concealing(&self, player: usize, is_shown: impl Fn(Position) -> bool) -> Self {
        let mut game = self.clone();
        if player > 0 {
            game.renumber(player);
        }
        for other in &mut game.players[1..self.player_count()] {
            let ship = other.ship.filter(|ship| is_shown(ship.position()));
            let shield = if ship.is_some() { other.shield } else { Timer::default() };
            *other = Player { ship, shield, ..Player::default() };
        }
        game.turn_order = core::array::from_fn(|player| player as u8);
        game.rocks.conceal(&is_shown);
        game.shots.conceal(&is_shown);
        game.saucer = game.saucer.filter(|saucer| is_shown(saucer.body.position));
        game.saucer.iter_mut().for_each(|saucer| saucer.body.id = 0);
        let players = game.players[..self.player_count()].iter_mut();
        players.flat_map(|player| &mut player.ship).for_each(|ship| ship.id = 0);
        (game.saucer_timers, game.wave_timer) = (SaucerTimers::default(), Timer::default());
        (game.wave, game.next_id) = (0, 0);
        game
    }
}
