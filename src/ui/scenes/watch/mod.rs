//! Watching a replay or a live agent.

mod decisions;
mod field;
mod folder;
mod overlay;
mod panel;
mod reel;
mod takeover;

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use engine::game::Input;
use engine::game::units::TICKS_PER_SECOND;
pub use folder::list;
use overlay::Overlay;
pub use panel::HEIGHT;
pub use reel::{Death, Reel};
use serde::{Deserialize, Serialize};
use sim::agents::{AgentKind, Lineup, Policy};
use sim::env::{EnvError, OPTIONS_KEY, Slot};
use sim::matches::Matches;
use sim::render::{Canvas, View};
use sim::replay::provenance::OBSERVATIONS_KEY;
use sim::replay::{Departure, Replay, ReplayError};
use sim::tasks::Task;
use takeover::task_of;

use super::keys::{Action, Key};
use super::layout::Layout;
use super::scene::{Next, Scene, Shared};
use super::{Error, Games};
use crate::sound::Mixer;

const SECOND: u64 = TICKS_PER_SECOND as u64;
/// Speeds are in eighths of real time.
const REAL_TIME: u64 = 8;
const TOP_SPEED: u64 = 64 * REAL_TIME;
/// A jump to a death or a wave lands this long before it, to show how it came about.
pub const LEAD_TICKS: u64 = 2 * SECOND;
/// An agent too slow for the chosen speed gets this long a frame, so that keys still answer.
const THINKING_TIME: Duration = Duration::from_millis(10);

/// The buttons, with their labels.
const BUTTONS: [(&str, Input); 5] = [
    ("←", Input::LEFT),
    ("↑", Input::THRUST),
    ("→", Input::RIGHT),
    ("FIRE", Input::FIRE),
    ("JUMP", Input::HYPERSPACE),
];

/// What the user has chosen.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Controls {
    is_paused: bool,
    /// In eighths of real time.
    speed: u64,
    /// The player whose buttons and observation are shown, and whose seat a takeover takes.
    seat: usize,
    shows_circles: bool,
    shows_ghost: bool,
    shows_overlay: bool,
}

/// A replay or a live agent, ready to be shown in a window.
pub struct Watch {
    name: String,
    reel: Reel,
    /// What is played, for the agents that carry on the other seats after a takeover.
    task: Task,
    /// The replay, if it is of an env's episode, which a takeover then goes on with.
    episode: Option<Replay>,
    /// The agents for those seats, where the user has named any.
    lineup: Lineup,
    /// The name and digest of whoever played each seat of a replay, where they are known.
    recorded_agents: Vec<Option<(String, Option<String>)>>,
    /// What each observed, where the replay says so apart from its env's options.
    recorded_observations: serde_json::Value,
    /// Saved policies that may be among them.
    policies: Vec<Arc<Policy>>,
    /// The one that the user chose, which also serves a seat that no agent is named for.
    chosen_policy: Option<Arc<Policy>>,
    controls: Controls,
    /// Made when it is first drawn, for the chosen seat.
    overlay: RefCell<Option<Overlay>>,
    live: Option<Live>,
    ghost: Option<Reel>,
    /// Why the replay does not verify.
    fault: Option<ReplayError>,
    /// Eighths of a tick that are due.
    owed: u64,
    pointer: [i32; 2],
    is_dragging: bool,
    mixer: Mixer,
}

/// An agent that plays as it is watched.
struct Live {
    games: Games,
    /// That of the games, with the agent in the first seat.
    lineup: Arc<Lineup>,
    matches: Matches,
    failure: Option<EnvError>,
}

impl Live {
    fn slot(&self) -> &Slot {
        &self.matches.slots[0]
    }

    fn empty_reel(&self) -> Reel {
        Reel::new(self.slot().session(), self.games.task.options().sight(), &[])
    }
}

fn reel_of(replay: &Replay) -> Reel {
    Reel::new(replay.session_at(0), View::opening(replay).sight, replay.inputs())
}

impl Watch {
    fn new(name: String, reel: Reel, task: Task) -> Self {
        Self {
            name,
            reel,
            task,
            episode: None,
            lineup: Lineup::default(),
            recorded_agents: Vec::new(),
            recorded_observations: Default::default(),
            policies: Vec::new(),
            chosen_policy: None,
            controls: Controls {
                is_paused: false,
                speed: REAL_TIME,
                seat: 0,
                shows_circles: false,
                shows_ghost: true,
                shows_overlay: false,
            },
            overlay: RefCell::default(),
            live: None,
            ghost: None,
            fault: None,
            owed: 0,
            pointer: [0; 2],
            is_dragging: false,
            mixer: Mixer::new(),
        }
    }

    /// The replay in a file. One that departs from its recorded hashes still plays.
    pub fn load(path: &Path) -> Result<Self, Error> {
        let replay = Replay::load(path).map_err(|error| Error::at(path, error))?;
        Ok(Self::replay(path, &replay))
    }

    /// As [`Watch::load`], for a replay that has been read from `path` already.
    pub fn replay(path: &Path, replay: &Replay) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into();
        let agent = |seat| {
            Some((replay.agent_of(seat)?.into(), replay.agent_sha256_of(seat).map(Into::into)))
        };
        Self {
            fault: replay.verify().err(),
            episode: replay.metadata.contains_key(OPTIONS_KEY).then(|| replay.clone()),
            recorded_agents: (0..replay.players()).map(agent).collect(),
            recorded_observations: replay.metadata.get(OBSERVATIONS_KEY).cloned().into(),
            ..Self::new(name, reel_of(replay), task_of(replay))
        }
    }

    /// Has the agents of `lineup` play the other seats after a takeover, not those that did before.
    pub fn with_lineup(self, lineup: Lineup) -> Self {
        Self { lineup, ..self }
    }

    /// Has the overlay show this policy's probabilities, in the seats that it played and in any that
    /// no agent is named for.
    pub fn with_policy(self, policy: Arc<Policy>) -> Self {
        Self { chosen_policy: Some(policy.clone()), ..self }.knowing(&[policy])
    }

    /// Has it recognise these policies in the seats that they played.
    pub(crate) fn knowing(mut self, policies: &[Arc<Policy>]) -> Self {
        self.policies.extend_from_slice(policies);
        self
    }

    pub(crate) fn check_lineup(&self) -> Result<(), Error> {
        Ok(self.task.seat(self.lineup.clone()).map(drop)?)
    }

    /// An agent that plays the first seat as it is watched. The games' task is one that
    /// [`Task::for_agent`] gave.
    pub fn agent(agent: AgentKind, mut games: Games) -> Result<Self, Error> {
        let name = agent.full_name();
        let (lineup, seed) =
            (games.task.seat(games.lineup.clone().led_by(agent))?, games.next_seed());
        let (matches, task) = (Matches::one(&games.task, &lineup, seed), games.task.clone());
        let live = Live { games, lineup, matches, failure: None };
        let watch = Self::new(name, live.empty_reel(), task);
        Ok(Self { live: Some(live), ..watch })
    }

    /// Shows a second replay, faintly, at the same tick.
    pub fn with_ghost(mut self, ghost: &Replay) -> Self {
        self.set_ghost(ghost);
        self
    }

    /// Where the replay stops agreeing with its recorded hashes, if it does.
    pub fn departure(&self) -> Option<&Departure> {
        if let Some(ReplayError::Departs(departure)) = &self.fault { Some(departure) } else { None }
    }
}

/// For whatever shows it.
#[doc(hidden)]
impl Watch {
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn reel(&self) -> &Reel {
        &self.reel
    }

    pub fn fault(&self) -> Option<&ReplayError> {
        self.fault.as_ref()
    }

    pub fn has_ghost(&self) -> bool {
        self.ghost.is_some()
    }

    pub fn set_ghost(&mut self, ghost: &Replay) {
        self.ghost.insert(reel_of(ghost)).seek(self.reel.tick());
    }

    pub fn controls(&self) -> Controls {
        self.controls
    }

    pub fn set_controls(&mut self, controls: Controls) {
        let (speed, seat) =
            (controls.speed.clamp(1, TOP_SPEED), controls.seat % self.reel.players());
        self.controls = Controls { speed, seat, ..controls };
    }

    /// Whether the chosen seat held each of the buttons in the tick that is shown.
    pub fn buttons(&self) -> [bool; BUTTONS.len()] {
        let input = self.reel.last_inputs().get(self.controls.seat).copied().unwrap_or_default();
        BUTTONS.map(|(_, button)| input.contains(button))
    }

    fn is_growing(&self) -> bool {
        self.live.as_ref().is_some_and(|live| !live.slot().is_over() && live.failure.is_none())
    }

    pub fn is_at_end(&self) -> bool {
        self.reel.tick() == self.reel.ticks() && !self.is_growing()
    }

    /// The ticks that the timeline stands for. A live game's leaves room to grow into.
    fn span(&self) -> u64 {
        let minutes = self.reel.ticks() / (60 * SECOND) + 1;
        if self.is_growing() { minutes * 60 * SECOND } else { self.reel.ticks().max(1) }
    }

    /// Lets a live agent play on towards `tick`.
    fn extend_to(&mut self, tick: u64) {
        // A browser has no clock to ask, nor any live agent.
        let deadline = self.live.as_ref().map(|_| Instant::now() + THINKING_TIME);
        while self.reel.ticks() < tick
            && self.is_growing()
            && let Some(live) = &mut self.live
        {
            live.failure = live.matches.step(&[], &mut || true).err();
            self.reel.extend(&live.slot().inputs_since(self.reel.ticks()));
            if Some(Instant::now()) > deadline {
                break;
            }
        }
    }

    pub fn seek(&mut self, tick: u64) {
        self.reel.seek(tick);
        if let Some(ghost) = &mut self.ghost {
            ghost.seek(self.reel.tick());
        }
    }

    fn skip(&mut self, ticks: i64) {
        let tick = self.reel.tick().saturating_add_signed(ticks);
        self.extend_to(tick);
        self.seek(tick);
    }

    /// The places shortly before each death and wave.
    fn landings(&self) -> impl Iterator<Item = u64> {
        let deaths = self.reel.deaths.iter().map(|death| &death.tick);
        deaths.chain(&self.reel.waves).map(|tick| tick.saturating_sub(LEAD_TICKS))
    }

    /// The keys that go on working while they are held.
    fn wind(&mut self, key: Key) {
        let now = self.reel.tick();
        match key {
            Key::Left | Key::Right => {
                self.controls.is_paused = true;
                self.skip(if key == Key::Left { -1 } else { 1 });
            }
            Key::A => self.skip(-5 * SECOND as i64),
            Key::D => self.skip(5 * SECOND as i64),
            Key::PageDown | Key::Letter('n') => {
                self.seek(self.landings().filter(|&tick| tick > now).min().unwrap_or(now));
            }
            Key::PageUp | Key::Letter('b') => {
                // While playing, the landing that has only just gone by is not the one meant.
                let before =
                    now.saturating_sub(if self.controls.is_paused { 0 } else { SECOND / 2 });
                self.seek(self.landings().filter(|&tick| tick < before).max().unwrap_or(0));
            }
            _ => {}
        }
    }

    fn press(&mut self, key: Key, shared: &mut Shared) -> Result<Next, Error> {
        match key {
            Key::Escape => return Ok(Next::Back),
            Key::Letter('q') => return Ok(Next::Quit),
            Key::Letter('t') => return self.take_over(shared),
            Key::Space | Key::Enter | Key::Letter('p') if !self.is_at_end() => {
                self.controls.is_paused ^= true
            }
            Key::Space | Key::Enter | Key::Letter('p' | 'r') => self.restart(),
            Key::Up | Key::W => self.controls.speed = (self.controls.speed * 2).min(TOP_SPEED),
            Key::Down | Key::S => self.controls.speed = (self.controls.speed / 2).max(1),
            Key::Tab => self.controls.seat = (self.controls.seat + 1) % self.reel.players(),
            Key::Home => self.seek(0),
            Key::End => self.seek(u64::MAX),
            Key::Letter('c') => self.controls.shows_circles ^= true,
            Key::Letter('o') => self.controls.shows_overlay ^= true,
            Key::Letter('g') => self.controls.shows_ghost ^= true,
            _ => self.wind(key),
        }
        Ok(Next::Stay)
    }

    /// From the beginning: of the same replay, or of an agent's next game.
    fn restart(&mut self) {
        if let Some(live) = &mut self.live {
            let seed = live.games.next_seed();
            live.matches.replace(0, live.games.task.start_with(&live.lineup, seed));
            self.reel = live.empty_reel();
            self.overlay.take();
        }
        self.controls.is_paused = false;
        self.seek(0);
    }
}

impl Scene for Watch {
    fn act(&mut self, action: Action, shared: &mut Shared) -> Result<Next, Error> {
        match action.as_keyboard() {
            Action::Press(key) => return self.press(key, shared),
            Action::Repeat(key) => self.wind(key),
            Action::Point(pointer) => self.pointer = pointer,
            Action::Grab => self.is_dragging = panel::is_on_timeline(shared.area, self.pointer),
            Action::LetGo | Action::LoseFocus => self.is_dragging = false,
            _ => {}
        }
        if self.is_dragging {
            self.seek(panel::tick_under(shared.area, self.pointer, self.span()));
        }
        Ok(Next::Stay)
    }

    fn tick(&mut self, shared: &mut Shared) -> Result<bool, Error> {
        if let Some(failure) = self.live.as_mut().and_then(|live| live.failure.take()) {
            return Err(failure.into());
        }
        if self.controls.is_paused || self.is_dragging || self.is_at_end() {
            return Ok(false);
        }
        self.owed += self.controls.speed;
        let tick = self.reel.tick() + self.owed / REAL_TIME;
        self.owed %= REAL_TIME;
        self.extend_to(tick);
        if self.controls.speed == REAL_TIME
            && let Some(events) = self.reel.step()
        {
            shared.sound.extend(self.mixer.mix(
                self.reel.shown().game(),
                self.reel.last_inputs(),
                &events,
            ));
        }
        self.seek(tick);
        Ok(true)
    }

    fn draw(&self, canvas: &mut Canvas) {
        let mut layout = Layout::new(canvas, HEIGHT);
        field::draw(self, &mut layout);
        field::draw_captions(self, &mut layout);
        panel::draw(self, &mut layout);
    }

    fn draw_field(&self, canvas: &mut Canvas) {
        field::draw(self, &mut Layout::square(canvas));
    }
}
