//! An episode's step: frameskip, sticky actions, the tallies and the end.

use fearless_simd::{Level, Simd, dispatch};

use super::{Episode, Executed, Seat, StepSettings, Terms, near_misses};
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
    #[inline(always)]
    pub fn step(&mut self, level: Level, action: Input) -> Executed {
        match self.game.is_multiplayer() {
            false => self.step_players(level, [action])[0],
            true => {
                let mut first = Executed::default();
                self.step_all(level, &[action], |player, it| {
                    first = if player == 0 { it } else { first }
                });
                first
            }
        }
    }

    /// As [`Episode::step`], with an action for each player. `each` is told what each executed.
    #[inline(always)]
    pub fn step_all(&mut self, level: Level, actions: &[Input], each: impl FnMut(usize, Executed)) {
        match self.game.players().len() {
            1 => self.step_and_tell::<1>(level, actions, each),
            2 => self.step_and_tell::<2>(level, actions, each),
            _ => self.step_and_tell::<MAX_PLAYERS>(level, actions, each),
        }
    }

    #[inline(always)]
    fn step_and_tell<const N: usize>(
        &mut self,
        level: Level,
        actions: &[Input],
        mut each: impl FnMut(usize, Executed),
    ) {
        let actions = core::array::from_fn(|it| actions.get(it).copied().unwrap_or_default());
        let executed = self.step_out_of_line::<N>(level, actions);
        (0..self.players::<N>()).for_each(|player| each(player, executed[player]));
    }

    #[inline(never)]
    fn step_out_of_line<const N: usize>(
        &mut self,
        level: Level,
        actions: [Input; N],
    ) -> [Executed; N] {
        self.step_players(level, actions)
    }

    #[inline(always)]
    fn players<const N: usize>(&self) -> usize {
        fast::players::<N>(&self.game).len()
    }

    #[inline(always)]
    fn step_players<const N: usize>(&mut self, level: Level, actions: [Input; N]) -> [Executed; N] {
        let StepSettings { frameskip, tick_limit, stickiness, .. } = self.settings;
        let ticks = frameskip.min(tick_limit.saturating_sub(self.game.tick() as u32));
        for player in 0..self.players::<N>() {
            self.seats[player].tally.step = Terms::default();
        }
        let executed = if stickiness == 0 && ticks > 0 {
            let action_ticks = self.hold::<N>(level, actions, ticks);
            [Executed { action_ticks, ..Executed::default() }; N]
        } else {
            self.play_sticky(level, actions, ticks)
        };
        self.truncated = self.game.tick() >= u64::from(tick_limit);
        executed
    }

    /// The ticks are played in stretches through which no player's input changes.
    #[inline(never)]
    fn play_sticky<const N: usize>(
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
            played += self.hold::<N>(level, inputs, until - played);
            if self.terminated {
                break;
            }
        }
        for executed in &mut executed[..players] {
            executed.stuck.1 = executed.stuck.1.min(played);
            executed.action_ticks = played - executed.stuck.1;
        }
        executed
    }

    /// Holds `inputs` for `ticks`, or until the episode terminates, and says for how many.
    #[inline(always)]
    fn hold<const N: usize>(&mut self, level: Level, inputs: [Input; N], ticks: u32) -> u32 {
        let players = self.players::<N>();
        for (seat, input) in self.seats[..players].iter_mut().zip(inputs) {
            seat.last_input = Some(input);
        }
        match self.settings.counts_near_misses {
            true => self.play_counting_near_misses::<N>(level, inputs, ticks),
            false => self.play::<N>(level, inputs, ticks),
        }
    }

    #[inline(never)]
    fn play_counting_near_misses<const N: usize>(
        &mut self,
        level: Level,
        inputs: [Input; N],
        ticks: u32,
    ) -> u32 {
        for played in 1..=ticks {
            self.play::<N>(level, inputs, 1);
            for player in 0..self.players::<N>() {
                self.seats[player].tally.step.near_misses +=
                    near_misses::count(&self.game, player, 1);
            }
            if self.terminated {
                return played;
            }
        }
        ticks
    }

    #[inline(always)]
    fn play<const N: usize>(&mut self, level: Level, inputs: [Input; N], ticks: u32) -> u32 {
        dispatch!(level, simd => self.play_with::<N, _>(simd, inputs, ticks))
    }

    #[inline(always)]
    fn play_with<const N: usize, S: Simd>(
        &mut self,
        simd: S,
        inputs: [Input; N],
        ticks: u32,
    ) -> u32 {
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
            !is_terminal
        };
        let (input_at, seats) =
            (move |_, player| inputs[player], &mut Seats(&mut seats[..players]));
        let played = fast::play::<N, S, _>(simd, game, lookahead, ticks, input_at, seats, go_on);
        self.terminated = is_terminal;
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
