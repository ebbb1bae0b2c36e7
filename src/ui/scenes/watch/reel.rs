//! A game that can be wound to any tick.

use std::ops::Range;
use std::sync::Arc;

use engine::episode::{Deaths, Sight};
use engine::game::{Event, Events, Game, Input, Rules};
use sim::env::Slot;
use sim::render::View;
use sim::replay::{MAX_TICKS, Session};
use sim::tasks::Task;

/// Once there are this many, every other one is dropped. That bounds the memory.
const MOST_KEYFRAMES: usize = 2048;

/// The loss of a ship.
#[derive(Clone, Copy)]
pub struct Death {
    pub tick: u64,
    pub player: usize,
    pub cause: &'static str,
}

pub struct Reel {
    /// The game at tick 0.
    opening: Session,
    /// Tick by tick, and within a tick by player.
    inputs: Vec<Input>,
    /// The game at every multiple of `keyframe_ticks`.
    keyframes: Vec<View>,
    keyframe_ticks: u64,
    /// The game after the last input.
    end: View,
    shown: View,
    /// In order.
    pub deaths: Vec<Death>,
    /// The ticks at which the second and later waves began, in order.
    pub waves: Vec<u64>,
}

impl Reel {
    /// `opening` has not been played yet.
    pub fn new(opening: Session, sight: Option<Sight>, inputs: &[Input]) -> Self {
        let mut view = View::new(opening.game().clone());
        view.sight = sight;
        let mut reel = Self {
            deaths: Vec::new(),
            opening,
            inputs: Vec::with_capacity(inputs.len()),
            keyframes: vec![view.clone()],
            keyframe_ticks: 64,
            end: view.clone(),
            shown: view,
            waves: Vec::new(),
        };
        reel.extend(inputs);
        reel
    }

    /// Adds whole ticks at the end.
    pub fn extend(&mut self, inputs: &[Input]) {
        inputs.chunks(self.players()).for_each(|inputs| self.push(inputs));
    }

    fn push(&mut self, inputs: &[Input]) {
        self.inputs.extend(inputs);
        let tick = self.ticks();
        for event in &self.end.step(inputs) {
            match event {
                &Event::ShipLost { player, by, .. } => {
                    self.deaths.push(Death { tick, player, cause: Deaths::name(by) })
                }
                Event::WaveStarted { .. } if !self.end.game().is_over() => self.waves.push(tick),
                _ => {}
            }
        }
        if tick.is_multiple_of(self.keyframe_ticks) {
            self.keyframes.push(self.end.clone());
        }
        if self.keyframes.len() > MOST_KEYFRAMES {
            self.keyframe_ticks *= 2;
            self.keyframes.retain(|view| view.game().tick().is_multiple_of(self.keyframe_ticks));
        }
    }

    pub fn ticks(&self) -> u64 {
        (self.inputs.len() / self.players()) as u64
    }

    pub fn players(&self) -> usize {
        self.opening.game().players().len()
    }

    pub fn rules(&self) -> &Arc<Rules> {
        self.opening.rules()
    }

    pub fn seed(&self) -> u64 {
        self.opening.seed()
    }

    pub fn last_game(&self) -> &Game {
        self.end.game()
    }

    pub fn inputs_in(&self, ticks: Range<u64>) -> &[Input] {
        &self.inputs[self.span(ticks)]
    }

    /// The game at a tick that it has.
    pub fn game_at(&self, tick: u64) -> Game {
        let mut game = self.keyframes[(tick / self.keyframe_ticks) as usize].game().clone();
        game.play_slice(self.inputs_in(game.tick()..tick), &mut ());
        game
    }

    /// Where the inputs that take the game from one tick to another are kept.
    fn span(&self, ticks: Range<u64>) -> Range<usize> {
        ticks.start as usize * self.players()..ticks.end as usize * self.players()
    }

    pub fn shown(&self) -> &View {
        &self.shown
    }

    pub fn tick(&self) -> u64 {
        self.shown.game().tick()
    }

    /// Each player's buttons that led to the shown tick. None led to the first.
    pub fn last_inputs(&self) -> &[Input] {
        self.inputs_in(self.tick().saturating_sub(1)..self.tick())
    }

    /// Shows the next tick, if there is one, and tells what happened in it.
    pub fn step(&mut self) -> Option<Events> {
        self.inputs
            .get(self.span(self.tick()..self.tick() + 1))
            .map(|inputs| self.shown.step(inputs))
    }

    /// Shows `tick`, or the last if there is no such tick.
    pub fn seek(&mut self, tick: u64) {
        let tick = tick.min(self.ticks());
        let keyframe = &self.keyframes[(tick / self.keyframe_ticks) as usize];
        if !(keyframe.game().tick()..=tick).contains(&self.tick()) {
            self.shown.clone_from(keyframe);
        }
        for inputs in self.inputs[self.span(self.tick()..tick)].chunks(self.players()) {
            self.shown.step(inputs);
        }
    }

    /// The shown game with its history, to go on from with no env.
    pub fn branch(&self) -> Slot {
        let mut slot = Task::every_tick(self.rules().clone(), MAX_TICKS).start(self.opening.seed());
        self.inputs_in(0..self.tick()).chunks(self.players()).for_each(|tick| slot.step_all(tick));
        slot
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn opening() -> Session {
        Session::new(Arc::new(Rules::classic().with(|values| values.ships = 99).unwrap()), 7)
    }

    fn inputs(ticks: u64) -> Vec<Input> {
        (0..ticks).map(|tick| Input::from_bits_truncate((tick / 23 * 7) as u8 & 15)).collect()
    }

    fn look(view: &View) -> (u64, Vec<u8>) {
        let mut picture = vec![0; 128 * 128 * 3];
        view.rgb(128, &mut picture);
        (view.game().hash(), picture)
    }

    fn played_straight(inputs: &[Input]) -> View {
        let mut view = View::new(opening().game().clone());
        inputs.iter().for_each(|&input| drop(view.step(input)));
        view
    }

    proptest! {
        #![proptest_config(engine::testing::config(24))]

        #[test]
        fn any_order_of_seeks_gives_the_hash_and_picture_of_straight_playback(
            jumps in prop::collection::vec(prop_oneof![-3000i64..3000, -3i64..3], 12),
        ) {
            let inputs = inputs(4000);
            let mut reel = Reel::new(opening(), None, &inputs);
            for jump in jumps {
                let tick = reel.tick().saturating_add_signed(jump);
                reel.seek(tick);
                let straight = played_straight(&inputs[..inputs.len().min(tick as usize)]);
                prop_assert!(look(reel.shown()) == look(&straight), "at tick {tick}");
                prop_assert_eq!(reel.branch().game().hash(), straight.game().hash());
            }
        }
    }

    #[test]
    fn long_reel_keeps_few_keyframes_and_still_seeks_exactly() {
        let inputs = inputs(600_000);
        let mut reel = Reel::new(opening(), None, &inputs);
        assert!(reel.keyframes.len() <= MOST_KEYFRAMES);
        for tick in [600_000, 131_072, 131_071, 5] {
            reel.seek(tick);
            assert!(look(reel.shown()) == look(&played_straight(&inputs[..tick as usize])));
        }
    }

    #[test]
    fn deaths_and_waves_are_marked_at_their_ticks() {
        let mut reel = Reel::new(opening(), None, &inputs(20_000));
        assert!(!reel.deaths.is_empty() && !reel.waves.is_empty());
        let (deaths, waves) = (reel.deaths.clone(), reel.waves.clone());
        let mut around = |tick: u64| {
            [tick - 1, tick].map(|tick| {
                reel.seek(tick);
                reel.shown().game().clone()
            })
        };
        for Death { tick, .. } in deaths {
            assert_eq!(around(tick).map(|game| game.ship().is_some()), [true, false]);
        }
        for (tick, wave) in waves.into_iter().zip(2..) {
            assert_eq!(around(tick).map(|game| game.wave()), [wave - 1, wave]);
        }
    }
}
