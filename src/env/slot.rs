//! One environment: a game, and the episode that is being made of it.

use std::sync::Arc;

use super::actions::sticky_ticks;
use super::observation::Observer;
use super::reward::Tally;
use super::{LazyView, Options, state};
use crate::game::{Game, Input, Rules};
use crate::render::View;
use crate::replay::{History, Replay, ReplayError, Session};
use crate::seeds::{Purpose, Stream};

/// The key under which a replay's metadata holds the options of its environment.
pub(crate) const OPTIONS_KEY: &str = "env";

const OBSERVED_TOGETHER: usize = 4;

/// What a step or a reset tells, besides the observation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// The step's reward.
    pub reward: f64,
    /// The seed that recreates this episode.
    pub seed: u64,
    /// The score so far.
    pub score: u64,
    /// The ship in play and those in reserve.
    pub lives: u32,
    /// Whether the game or task has ended.
    pub terminated: bool,
    /// Whether the time limit has been reached.
    pub truncated: bool,
    /// The last tick's input, if the episode has had a tick.
    pub executed: Option<Input>,
}

/// An episode in figures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// Its length.
    pub ticks: u64,
    /// The wave reached.
    pub wave: u32,
    /// Shots that the ship fired.
    pub shots: u32,
    /// Those of them that hit a rock or the saucer.
    pub hits: u32,
}

#[derive(Clone, Debug)]
struct Sticky {
    stream: Stream,
    requested: History,
}

impl Sticky {
    fn new(seed: u64) -> Self {
        Self { stream: Stream::new(seed, Purpose::StickyActions), requested: History::default() }
    }
}

/// One environment. Every call must be given the options that it was made with.
#[derive(Clone, Debug)]
#[repr(C)]
pub struct Slot {
    shots: u32,
    hits: u32,
    terminated: bool,
    truncated: bool,
    executed: Option<Input>,
    observer: Observer,
    sticky: Option<Box<Sticky>>,
    view: LazyView,
    session: Session,
}

impl Slot {
    /// Starts an episode. `options` must have passed [`Options::check`].
    pub fn new(rules: Arc<Rules>, options: &Options, seed: u64) -> Self {
        let session = Session::new(rules, seed);
        Self {
            shots: 0,
            hits: 0,
            terminated: false,
            truncated: false,
            executed: None,
            observer: Observer::new(options, session.game()),
            sticky: options.is_sticky().then(|| Box::new(Sticky::new(seed))),
            view: LazyView::default(),
            session,
        }
    }

    /// Starts another episode under the same rules.
    #[inline(never)]
    pub fn restart(&mut self, seed: u64) {
        self.session.restart(seed);
        self.observer.restart(self.session.game());
        self.view = LazyView::default();
        (self.shots, self.hits, self.executed) = (0, 0, None);
        (self.terminated, self.truncated) = (false, false);
        if let Some(sticky) = &mut self.sticky {
            **sticky = Sticky::new(seed);
        }
    }

    /// Hides the true future of the game and of sticky actions. There is no replay from here on.
    pub fn reseed(&mut self, seed: u64) {
        self.session.reseed(seed);
        self.view = LazyView::starting_at(&self.session);
        if let Some(sticky) = &mut self.sticky {
            sticky.stream = Sticky::new(seed).stream;
        }
    }

    /// Plays one step of an episode that has not ended, and returns its reward.
    #[inline(never)]
    pub fn step(&mut self, options: &Options, action: Input) -> f64 {
        let (start, limit) = (self.game().tick(), options.tick_limit());
        let end = limit.min(start + u64::from(options.frameskip));
        let stuck = self.sticky.as_ref().map_or(0, |sticky| {
            sticky_ticks(
                sticky.stream,
                options.repeat_action_probability,
                start,
                (end - start) as u32,
            )
        });

        let mut tally = Tally::default();
        let ships_to_lose = if options.terminal_on_life_loss { 1 } else { u32::MAX };
        let is_terminal =
            |game: &Game, tally: &Tally| game.is_over() | (tally.ships_lost >= ships_to_lose);
        let (mut input, mut until) = match stuck {
            0 => (action, end),
            _ => (self.executed.unwrap_or_default(), start + u64::from(stuck)),
        };
        loop {
            let ticks = (until - self.game().tick()) as u32;
            tally.ticks_alive += self.session.hold(input, ticks, &mut tally, is_terminal);
            self.terminated = is_terminal(self.game(), &tally);
            if self.terminated || until == end {
                break;
            }
            (input, until) = (action, end);
        }

        let now = self.game().tick();
        if let Some(sticky) = &mut self.sticky {
            sticky.requested.push(action, (now - start) as u32);
        }
        self.truncated = now >= limit;
        self.executed = Some(input);
        self.shots += tally.shots_fired;
        self.hits += tally.hits;
        self.observer.follow(self.session.game());
        let reward = options.reward.of(&tally);
        if options.reward_clip { reward.clamp(-1.0, 1.0) } else { reward }
    }

    /// Overwrites `out`, of [`Options::observation_bytes`], with the observation.
    #[inline]
    pub fn observe(&mut self, out: &mut [u8]) {
        self.observer.write(&self.session, &mut self.view, out);
    }

    /// [`Self::observe`] for each of some slots that have the same options, but faster.
    #[inline]
    pub(super) fn observe_all(slots: &mut [Self], out: &mut [u8], bytes_each: usize) {
        let mut done = 0;
        if slots.first().is_some_and(|slot| matches!(slot.observer, Observer::State)) {
            for group in slots.as_chunks::<OBSERVED_TOGETHER>().0 {
                state::write(group.each_ref().map(Self::game), &mut out[done * bytes_each..]);
                done += OBSERVED_TOGETHER;
            }
        }
        for (index, slot) in slots.iter_mut().enumerate().skip(done) {
            slot.observe(&mut out[index * bytes_each..][..bytes_each]);
        }
    }

    /// How things stand, after a step that earned `reward`.
    #[inline(always)]
    pub fn report(&self, reward: f64) -> Report {
        Report {
            reward,
            seed: self.session.seed(),
            score: self.game().score(),
            lives: self.game().lives(),
            terminated: self.terminated,
            truncated: self.truncated,
            executed: self.executed,
        }
    }

    /// Whether the episode is terminated or truncated.
    #[inline(always)]
    pub fn has_ended(&self) -> bool {
        self.terminated | self.truncated
    }

    /// The episode so far, in figures.
    pub fn statistics(&self) -> Statistics {
        Statistics {
            ticks: self.game().tick(),
            wave: self.game().wave(),
            shots: self.shots,
            hits: self.hits,
        }
    }

    /// The game now.
    #[inline(always)]
    pub fn game(&self) -> &Game {
        self.session.game()
    }

    /// The game with its inputs.
    pub fn session(&self) -> &Session {
        &self.session
    }

    /// The game with its visual effects.
    pub fn view(&mut self) -> &View {
        self.view.of(&self.session)
    }

    /// The episode so far, with `options` in its metadata.
    pub fn replay(&self, options: &Options) -> Result<Replay, ReplayError> {
        let mut replay = self.session.replay(self.truncated)?;
        replay.metadata.insert(OPTIONS_KEY.into(), serde_json::json!(options));
        if let Some(sticky) = &self.sticky {
            replay.set_requested_inputs(sticky.requested.last(replay.ticks()));
        }
        Ok(replay)
    }
}
