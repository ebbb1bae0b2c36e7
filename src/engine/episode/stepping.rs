//! An episode's step: frameskip, sticky actions, the tallies and the end.

use fearless_simd::{Level, Simd, dispatch};

use super::{Episode, Executed, Seat, StepSettings, TERMINATED, TRUNCATED, Terms, near_misses};
use crate::fast;
use crate::game::{Event, Game, Input, Listener, MAX_PLAYERS};

/// Tells each seat's tally of every event.
struct Seats<'a>(&'a mut [Seat]);

impl Listener for Seats<'_> {
    fn hear(&mut self, event: Event) {
        self.0.iter_mut().for_each(|seat| seat.tally.hear(event));
    }
}

impl Episode {
    /// Plays one step of an episode that has not ended. Its reward's terms are then in the tally.
    /// Any other players press nothing.
    pub fn step(&mut self, level: Level, action: Input) -> Executed {
        match self.game.is_multiplayer() {
            false => self.step_players(level, [action])[0],
            true => self.step_seats(level, &[action])[0],
        }
    }

    /// As [`Episode::step`], with an action for each player. `each` is told what each executed.
    #[inline(always)]
    pub fn step_all(
        &mut self,
        level: Level,
        actions: &[Input],
        mut each: impl FnMut(usize, Executed),
    ) {
        let executed = self.step_seats(level, actions);
        (0..self.game.players().len()).for_each(|player| each(player, executed[player]));
    }

    #[inline(never)]
    fn step_seats(&mut self, level: Level, actions: &[Input]) -> [Executed; MAX_PLAYERS] {
        let action = |player: usize| actions.get(player).copied().unwrap_or_default();
        let mut executed = [Executed::default(); MAX_PLAYERS];
        match self.game.players().len() {
            1 => [executed[0]] = self.step_players(level, [action(0)]),
            2 => [executed[0], executed[1]] = self.step_players(level, [action(0), action(1)]),
            _ => executed = self.step_players(level, core::array::from_fn(action)),
        }
        executed
    }

    #[inline(always)]
    fn players<const N: usize>(&self) -> usize {
        self.game.first_players::<N>().len()
    }

    #[inline(always)]
    fn step_players<const N: usize>(&mut self, level: Level, actions: [Input; N]) -> [Executed; N] {
        let StepSettings { frameskip, tick_limit, stickiness, counts_near_misses, .. } =
            self.settings;
        let ticks = frameskip.min(tick_limit.saturating_sub(self.game.tick() as u32));
        for player in 0..self.players::<N>() {
            self.seats[player].tally.step = Terms::default();
        }
        let executed = if stickiness == 0 && !counts_near_misses && ticks > 0 {
            let action_ticks = self.hold::<N>(level, actions, ticks);
            [Executed { action_ticks, ..Executed::default() }; N]
        } else {
            self.play_in_stretches(level, actions, ticks)
        };
        let is_truncated = self.game.tick() >= u64::from(tick_limit);
        self.ends = self.ends & TERMINATED | (TRUNCATED * u8::from(is_truncated));
        executed
    }

    /// Within a stretch no player's input changes, and near misses can come only in its last tick.
    #[inline(never)]
    fn play_in_stretches<const N: usize>(
        &mut self,
        level: Level,
        actions: [Input; N],
        ticks: u32,
    ) -> [Executed; N] {
        let (mut executed, players) = ([Executed::default(); N], self.players::<N>());
        for (player, executed) in executed[..players].iter_mut().enumerate() {
            let previous = self.seats[player].last_input.unwrap_or_default();
            executed.stuck = (previous, self.sticky_ticks(player, ticks));
        }
        let mut played = 0;
        while played < ticks {
            let (mut inputs, mut until) = (actions, ticks);
            for (input, &Executed { stuck, .. }) in inputs.iter_mut().zip(&executed[..players]) {
                if played < stuck.1 {
                    (*input, until) = (stuck.0, until.min(stuck.1));
                }
            }
            let counts = self.settings.counts_near_misses;
            if counts && near_misses::are_possible(level, &self.game) {
                until = played + 1;
            }
            let stretch = self.hold::<N>(level, inputs, until - played);
            if counts && stretch == 1 {
                for (player, seat) in self.seats[..players].iter_mut().enumerate() {
                    seat.tally.step.near_misses += near_misses::count(&self.game, player, 1);
                }
            }
            played += stretch;
            if self.is_terminated() {
                break;
            }
        }
        for executed in &mut executed[..players] {
            executed.stuck.1 = executed.stuck.1.min(played);
            executed.action_ticks = played - executed.stuck.1;
        }
        if self.settings.counts_near_misses
            && let Some(weights) = &self.cost_weights
        {
            self.seats[..players].iter_mut().for_each(|it| it.cost += weights.of(&it.tally.step));
        }
        executed
    }

    /// Holds `inputs` for up to `ticks`, and says for how many. It stops when the episode terminates,
    /// and where near misses are counted, after one tick or run of quiet ticks.
    #[inline(always)]
    fn hold<const N: usize>(&mut self, level: Level, inputs: [Input; N], ticks: u32) -> u32 {
        let players = self.players::<N>();
        for (seat, input) in self.seats[..players].iter_mut().zip(inputs) {
            seat.last_input = Some(input);
        }
        dispatch!(level, simd => self.play::<N, _>(simd, inputs, ticks))
    }

    #[inline(always)]
    fn play<const N: usize, S: Simd>(&mut self, simd: S, inputs: [Input; N], ticks: u32) -> u32 {
        let players = self.players::<N>();
        let Self { game, lookahead, seats, settings, .. } = self;
        let mut is_terminal = false;
        let go_on = |game: &Game, Seats(seats): &mut Seats, ticks: u32| {
            is_terminal = game.is_over();
            for (player, seat) in seats[..players].iter_mut().enumerate() {
                let alive = ticks * u32::from(game.player_at(player).ship.is_some());
                let terms = &mut seat.tally.step;
                terms.ticks_alive += alive;
                terms.thrust_levels += alive * inputs[player].thrust() as u32;
                is_terminal |= settings.terminal_on_life_loss && terms.ships_lost > 0;
            }
            !(is_terminal | settings.counts_near_misses)
        };
        let (input_at, seats) =
            (move |_, player| inputs[player], &mut Seats(&mut seats[..players]));
        let played = fast::play::<N, S, _>(simd, game, lookahead, ticks, input_at, seats, go_on);
        self.ends = TERMINATED * u8::from(is_terminal);
        played
    }

    /// Of the next `ticks`, how many repeat a player's previous input. Once the action is through,
    /// it stays.
    #[inline(always)]
    fn sticky_ticks(&self, player: usize, ticks: u32) -> u32 {
        let (first, stickiness) =
            (self.game.tick() + ((player as u64) << 32), self.settings.stickiness);
        let sticks =
            |&tick: &u32| self.sticky_stream.word(first + u64::from(tick)) >> 32 < stickiness;
        (0..ticks).take_while(sticks).count() as u32
    }
}
