//! Each test sets one scene and checks one rule.

mod analogue;
mod collisions;
mod pinned;
mod players;
mod properties;
mod saucer;
mod ship;
mod timer;
mod waves;

use super::rules::*;
use super::*;

const NO_INPUT: Input = Input::empty();

fn at(x: u16, y: u16) -> Position {
    Position { x: x * 64, y: y * 64 }
}

fn classic_with(change: impl FnOnce(&mut RuleValues)) -> Rules {
    Rules::classic().with(change).unwrap()
}

fn without_saucer() -> Rules {
    classic_with(|values| values.saucer = false)
}

impl Game {
    /// The ship at the centre, and only one small rock, at rest in a corner, to hold off the next wave.
    fn scene(rules: &Rules) -> Self {
        let mut game = Self::new(rules, 1);
        game.rocks.remove(u64::MAX >> (64 - game.rocks.len()));
        game.put_rock(RockSize::Small, at(900, 950));
        game
    }

    /// Takes away the scene's rock, which starts the wait for the next wave.
    fn clear_field(&mut self) {
        self.rocks.remove(1);
        self.run_wave_timer(&mut ());
    }

    fn put_rock(&mut self, size: RockSize, position: Position) {
        self.add_rock(size, position, Vector::default());
    }

    fn put_shot(&mut self, owner: Owner, position: Position) {
        let radius = self.params.shot_radius;
        let body = Body { id: self.take_id(), position, radius, ..Body::default() };
        self.add_shot(body, owner, 0);
    }

    /// A saucer that stays where it is, and neither fires nor leaves.
    fn put_saucer(&mut self, position: Position) {
        let radius = self.params.saucer_radius[0];
        let body = Body { id: self.take_id(), position, radius, ..Body::default() };
        self.saucer = Some(Saucer { body, size: SaucerSize::Large });
        self.saucer_timers.visit.cancel();
    }

    fn move_ship_to(&mut self, position: Position) {
        self.players[0].ship.as_mut().unwrap().place(position);
    }

    fn wait(&mut self, ticks: usize) -> Vec<Event> {
        self.hold(NO_INPUT, ticks)
    }

    fn hold(&mut self, input: Input, ticks: usize) -> Vec<Event> {
        let mut events = Vec::new();
        let mut plain = self.clone();
        (0..ticks).for_each(|_| plain.plain_tick(input, &mut events));
        let mut fast_events = Vec::new();
        self.play(self.for_each_player(&[input]).repeat(ticks), &mut fast_events);
        assert_eq!((self.hash(), &fast_events), (plain.hash(), &events));
        events
    }

    /// Ticks with no input until `happened` holds.
    fn ticks_until(&mut self, happened: impl Fn(&Self) -> bool) -> usize {
        (1..10_000)
            .find(|_| {
                self.wait(1);
                happened(self)
            })
            .expect("it never happened")
    }

    fn sizes(&self) -> Vec<RockSize> {
        self.rocks().skip(1).map(|rock| rock.size).collect()
    }
}

/// In px/s.
fn speed(velocity: Vector) -> i64 {
    (velocity.length_squared() * 3600).isqrt() / 64
}
