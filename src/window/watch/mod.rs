//! Watching a replay or a live agent.

mod panel;
mod reel;
mod takeover;

use std::path::Path;
use std::time::{Duration, Instant};

pub(super) use panel::HEIGHT;

use super::keys::{Action, Key};
use super::scene::{Next, Scene, Shared};
use super::{Error, Games, Seating};
use crate::Replay;
use crate::agents::{AnyAgent, PlayError, Playing};
use crate::game::units::TICKS_PER_SECOND;
use crate::render::{Canvas, View};
use crate::replay::Departure;
use crate::sound::Mixer;
use crate::tasks::Task;
use reel::Reel;
use takeover::task_of;

const SECOND: u64 = TICKS_PER_SECOND as u64;
/// Speeds are in eighths of real time.
const REAL_TIME: u64 = 8;
const TOP_SPEED: u64 = 64 * REAL_TIME;
/// A jump to a death or a wave lands this long before it, to show how it came about.
const LEAD_TICKS: u64 = 2 * SECOND;
/// An agent too slow for the chosen speed gets this long a frame, so that keys still answer.
const THINKING_TIME: Duration = Duration::from_millis(10);

/// A replay or a live agent, ready to be shown by [`watch`](super::watch()).
pub struct Watch {
    name: String,
    reel: Reel,
    /// What is played, for the agents that carry on the other seats after a takeover.
    task: Task,
    /// Those agents, where the user has named any.
    seating: Seating,
    /// The name of whoever played each seat of a replay, where it is known.
    recorded_names: Vec<Option<String>>,
    /// The player whose buttons are shown, and whose seat a takeover takes.
    seat: usize,
    live: Option<Live>,
    ghost: Option<Reel>,
    departure: Option<Departure>,
    is_paused: bool,
    speed: u64,
    /// Eighths of a tick that are due.
    owed: u64,
    shows_circles: bool,
    shows_ghost: bool,
    pointer: [i32; 2],
    is_dragging: bool,
    mixer: Mixer,
}

struct Live {
    agent: AnyAgent,
    games: Games,
    playing: Playing,
    failure: Option<PlayError>,
}

fn reel_of(replay: &Replay) -> Reel {
    Reel::new(replay.session_at(0), View::opening(replay).sight, replay.inputs())
}

/// An agent's next game, with an empty reel for it.
fn next_game(agent: &AnyAgent, games: &mut Games) -> (Playing, Reel) {
    let seed = games.next().episode().seed();
    let playing = agent.start(&games.task, seed);
    let reel = Reel::new(playing.slot.session(), games.task.options().sight(), &[]);
    (playing, reel)
}

impl Watch {
    fn new(name: String, reel: Reel, task: Task) -> Self {
        Self {
            name,
            reel,
            task,
            seating: Seating::default(),
            recorded_names: Vec::new(),
            seat: 0,
            live: None,
            ghost: None,
            departure: None,
            is_paused: false,
            speed: REAL_TIME,
            owed: 0,
            shows_circles: false,
            shows_ghost: true,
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
        let names = (0..replay.players()).map(|player| replay.agent_of(player).map(Into::into));
        Self {
            departure: replay.first_departure(),
            recorded_names: names.collect(),
            ..Self::new(name, reel_of(replay), task_of(replay))
        }
    }

    /// Has the agents of `seating` play the other seats after a takeover, not those that did before.
    pub fn with_seating(self, seating: Seating) -> Self {
        Self { seating, ..self }
    }

    pub(super) fn check_seating(&self) -> Result<(), Error> {
        self.seating.check(&self.task)
    }

    /// An agent that plays as it is watched. The games' task is one that [`AnyAgent::task`] gave,
    /// and their seating has the agents of its lineup.
    pub fn agent(agent: AnyAgent, mut games: Games) -> Self {
        let (name, (playing, reel)) = (agent.name(), next_game(&agent, &mut games));
        let watch = Self::new(name, reel, games.task.clone());
        Self { live: Some(Live { agent, games, playing, failure: None }), ..watch }
    }

    /// Shows a second replay, faintly, at the same tick.
    pub fn with_ghost(self, ghost: &Replay) -> Self {
        Self { ghost: Some(reel_of(ghost)), ..self }
    }

    /// Where the replay stops agreeing with its recorded hashes, if it does.
    pub fn departure(&self) -> Option<&Departure> {
        self.departure.as_ref()
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    fn is_growing(&self) -> bool {
        self.live.as_ref().is_some_and(|live| !live.playing.has_ended() && live.failure.is_none())
    }

    fn is_at_end(&self) -> bool {
        self.reel.tick() == self.reel.ticks() && !self.is_growing()
    }

    /// The ticks that the timeline stands for. A live game's leaves room to grow into.
    fn span(&self) -> u64 {
        let minutes = self.reel.ticks() / (60 * SECOND) + 1;
        if self.is_growing() { minutes * 60 * SECOND } else { self.reel.ticks().max(1) }
    }

    /// Lets a live agent play on towards `tick`.
    fn extend_to(&mut self, tick: u64) {
        let deadline = Instant::now() + THINKING_TIME;
        while self.reel.ticks() < tick
            && self.is_growing()
            && let Some(live) = &mut self.live
        {
            live.failure = live.playing.step().err();
            self.reel.extend(&live.playing.slot.inputs_since(self.reel.ticks()));
            if Instant::now() > deadline {
                break;
            }
        }
    }

    fn seek(&mut self, tick: u64) {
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
        self.reel
            .deaths
            .iter()
            .flatten()
            .chain(&self.reel.waves)
            .map(|tick| tick.saturating_sub(LEAD_TICKS))
    }

    /// The keys that go on working while they are held.
    fn wind(&mut self, key: Key) {
        let now = self.reel.tick();
        match key {
            Key::Left | Key::Right => {
                self.is_paused = true;
                self.skip(if key == Key::Left { -1 } else { 1 });
            }
            Key::A => self.skip(-5 * SECOND as i64),
            Key::D => self.skip(5 * SECOND as i64),
            Key::PageDown | Key::Letter('n') => {
                self.seek(self.landings().filter(|&tick| tick > now).min().unwrap_or(now));
            }
            Key::PageUp | Key::Letter('b') => {
                // While playing, the landing that has only just gone by is not the one meant.
                let before = now.saturating_sub(if self.is_paused { 0 } else { SECOND / 2 });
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
                self.is_paused ^= true
            }
            Key::Space | Key::Enter | Key::Letter('p' | 'r') => self.restart(),
            Key::Up | Key::W => self.speed = (self.speed * 2).min(TOP_SPEED),
            Key::Down | Key::S => self.speed = (self.speed / 2).max(1),
            Key::Tab => self.seat = (self.seat + 1) % self.reel.players(),
            Key::Home => self.seek(0),
            Key::End => self.seek(u64::MAX),
            Key::Letter('c') => self.shows_circles ^= true,
            Key::Letter('g') => self.shows_ghost ^= true,
            _ => self.wind(key),
        }
        Ok(Next::Stay)
    }

    /// From the beginning: of the same replay, or of an agent's next game.
    fn restart(&mut self) {
        if let Some(live) = &mut self.live {
            (live.playing, self.reel) = next_game(&live.agent, &mut live.games);
        }
        self.is_paused = false;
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
            return Err(Error::Agent(failure));
        }
        if self.is_paused || self.is_dragging || self.is_at_end() {
            return Ok(false);
        }
        self.owed += self.speed;
        let tick = self.reel.tick() + self.owed / REAL_TIME;
        self.owed %= REAL_TIME;
        self.extend_to(tick);
        if self.speed == REAL_TIME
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
        panel::draw(self, canvas);
    }
}
