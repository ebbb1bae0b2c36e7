//! The scenes, as a page drives them. Each request is a JSON object, with a file's bytes if it has one.

mod exports;
mod form;
mod shelf;

use std::sync::Arc;
use std::time::Duration;

use engine::game::Rules;
use engine::text::clock;
use form::Form;
use serde::Deserialize;
use serde_json::{Value, json};
use shelf::Shelf;
use sim::agents::Policy;
use sim::env::{CUT_SHORT_KEY, OPTIONS_KEY};
use sim::render::{Canvas, Color, Format, SIZES, palette};
use sim::replay::{EndReason, MAX_TICKS, Replay};
use sim::tasks::Task;

use super::Setup;
use crate::scenes::app::App;
use crate::scenes::clock::Clock;
use crate::scenes::keys::{Action, Key};
use crate::scenes::play::{Choices, Flight, Start};
use crate::scenes::scene::Next;
use crate::scenes::watch::{Controls, Death, LEAD_TICKS};
use crate::scenes::{Games, Watch};
use crate::sound::{Frame, SAMPLE_RATE};

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
enum Request {
    /// Keeps a policy file, for the overlay and as an opponent.
    AddPolicy,
    /// Lists the tasks and agents for a new game.
    Offer {
        setup: Option<Box<Setup>>,
        has_keys: bool,
        random: [u32; 2],
    },
    Play {
        form: Form,
        random: [u32; 2],
    },
    /// `policy` names one that was chosen for this replay, and serves its seats that name no agent.
    Watch {
        name: String,
        policy: Option<String>,
    },
    Ghost,
    Describe,
    Control {
        controls: Controls,
    },
    Seek {
        tick: u64,
    },
    Mute {
        is_muted: bool,
    },
    /// `code` and `label` are a keyboard event's `code` and `key`.
    Key {
        code: String,
        label: Option<String>,
        is_down: bool,
        is_repeat: bool,
    },
    LoseFocus,
    /// Plays the ticks that are due, and draws the picture if it has changed.
    Frame {
        milliseconds: f64,
        size: u32,
        date: String,
    },
    /// The replay of the game in flight, so far.
    Replay,
    /// The replay of a game that has ended, until there are no more.
    TakeEnded,
    /// Makes one file of several, which are given end to end. Each has its name and length here.
    Zip {
        files: Vec<(String, u64)>,
    },
}

type Reply = Result<Value, Box<dyn std::error::Error>>;

struct Player {
    app: App,
    shelf: Shelf,
    policies: Vec<Arc<Policy>>,
    choices: Choices,
    ghost: Option<Replay>,
    clock: Clock<Duration>,
    picture: Vec<u8>,
    sound: Vec<Frame>,
    file: Vec<u8>,
}

/// Where the page finds these bytes, until its next request.
fn span(bytes: &[u8]) -> Value {
    json!([bytes.as_ptr() as usize, bytes.len()])
}

fn joined([high, low]: [u32; 2]) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

impl Player {
    fn new() -> Self {
        let shelf = Shelf::default();
        let mut app = App::empty(Box::new(shelf.clone()));
        app.shared.is_page = true;
        let (policies, choices) = (Vec::new(), Choices(Vec::new()));
        let (picture, sound, file) = Default::default();
        Self {
            app,
            shelf,
            policies,
            choices,
            ghost: None,
            clock: Clock::new(Duration::ZERO),
            picture,
            sound,
            file,
        }
    }

    fn answer(&mut self, request: Request, file: &[u8]) -> Reply {
        self.app.needs_drawing |= !matches!(request, Request::Frame { .. });
        match request {
            Request::AddPolicy => {
                let policy = Arc::new(Policy::from_bytes(file.into())?);
                self.policies.push(policy.clone());
                return Ok(policy.name().into());
            }
            Request::Offer { setup, has_keys, random } => {
                let free_play = || {
                    let task = Task::every_tick(Rules::classic().into(), MAX_TICKS);
                    Ok(Games { task, seed: 0, repeat_seed: false, lineup: Default::default() })
                };
                let given = setup.map_or_else(free_play, |setup| setup.games(&self.policies))?;
                (self.choices, self.app.shared.has_keys) = (Choices::beside(given), has_keys);
                self.shelf.set_token(joined(random));
                return Ok(form::offer(&self.choices, &self.policies));
            }
            Request::Play { form, random } => {
                let games = form.games(&self.choices, &self.policies, joined(random))?;
                let flight = Flight::new(Start::Fresh(games.into()), &mut self.app.shared)?;
                self.app.go(Next::Restart(Box::new(flight)))?;
            }
            Request::Watch { name, policy } => {
                let mut watch = Watch::replay(name.as_ref(), &Replay::read(file)?);
                self.ghost.iter().for_each(|ghost| watch.set_ghost(ghost));
                let chosen = self.policies.iter().filter(|it| Some(it.name()) == policy);
                let watch = chosen.cloned().fold(watch, Watch::with_policy);
                self.app.go(Next::Restart(Box::new(watch.knowing(&self.policies))))?;
            }
            Request::Ghost => {
                let ghost = self.ghost.insert(Replay::read(file)?);
                self.app.scene::<Watch>().into_iter().for_each(|watch| watch.set_ghost(ghost));
                return Ok(json!({"fault": ghost.verify().err().map(|it| it.to_string())}));
            }
            Request::Describe => return Ok(describe(self.watch()?)),
            Request::Control { controls } => self.watch()?.set_controls(controls),
            Request::Seek { tick } => self.watch()?.seek(tick),
            Request::Mute { is_muted } => self.app.is_muted = is_muted,
            Request::Key { code, label, is_down, is_repeat } => {
                let is_watching = self.app.scene::<Watch>().is_some();
                // Tab is the browser's, and a page can be neither quit nor left.
                let is_ours = |&key: &Key| {
                    !matches!(
                        (self.app.meaning_of(key), is_watching),
                        (Key::Tab | Key::Letter('q'), _) | (Key::Escape, true)
                    )
                };
                let Some(key) =
                    Key::of(&code, label.as_deref()).filter(|key| !is_down || is_ours(key))
                else {
                    return Ok(false.into());
                };
                self.app.act(match (is_down, is_repeat) {
                    (true, false) => Action::Press(key),
                    (true, true) => Action::Repeat(key),
                    (false, _) => Action::Release(key),
                })?;
                return Ok(true.into());
            }
            Request::LoseFocus => self.app.act(Action::LoseFocus)?,
            Request::Frame { milliseconds, size, date } => {
                self.shelf.set_date(date);
                return self.frame(Duration::try_from_secs_f64(milliseconds / 1000.0)?, size);
            }
            Request::Replay => {
                let flight = self.app.scene::<Flight>().ok_or("no game is being played")?;
                let game = flight
                    .replay()?
                    .filter(shelf::is_begun)
                    .map(|replay| (flight.path.clone(), replay));
                return self.hand_over(game);
            }
            Request::TakeEnded => return self.hand_over(self.shelf.take()),
            Request::Zip { files } => {
                self.file = shelf::zipped(files, file)?;
                return Ok(span(&self.file));
            }
        }
        Ok(Value::Null)
    }

    fn watch(&mut self) -> Result<&mut Watch, &'static str> {
        self.app.scene().ok_or("no replay is being watched")
    }

    fn frame(&mut self, now: Duration, size: u32) -> Reply {
        let ticks = self.clock.take_ticks(now);
        self.sound.clear();
        for _ in 0..ticks {
            self.sound.extend(self.app.tick()?);
        }
        let size = size.clamp(*SIZES.start(), *SIZES.end());
        let bytes = size.pow(2) as usize * Format::Rgba.bytes();
        let is_new =
            self.app.is_running() && (self.app.needs_drawing || self.picture.len() != bytes);
        if is_new {
            self.picture.resize(bytes, 0);
            self.app.draw(&mut Canvas::new(&mut self.picture, size, size, Format::Rgba));
        }
        let watch = self.app.scene::<Watch>().map(|watch| {
            let tick = watch.reel().tick();
            json!({
                "tick": tick,
                "time": clock(tick),
                "controls": watch.controls(),
                "buttons": watch.buttons(),
                "is_at_end": watch.is_at_end(),
                "has_ghost": watch.has_ghost(),
                "can_take_over": watch.can_take_over(),
            })
        });
        let flight = self.app.scene::<Flight>().map(|flight| {
            json!({
                "tick": flight.game().tick(),
                "state": flight.phase,
                "is_fresh": matches!(flight.start, Start::Fresh(_)),
                "has_gun": flight.game().params().gun,
                "has_hyperspace": flight.game().params().hyperspace,
            })
        });
        Ok(json!({
            "picture": is_new.then(|| span(&self.picture)),
            "size": size,
            "sound": span(bytemuck::cast_slice(&self.sound)),
            "sample_rate": SAMPLE_RATE,
            "is_muted": self.app.is_muted,
            "changes": self.app.changes,
            "watch": watch,
            "flight": flight,
        }))
    }

    fn hand_over(&mut self, game: Option<(std::path::PathBuf, Replay)>) -> Reply {
        let Some((name, replay)) = game else { return Ok(Value::Null) };
        self.file = replay.to_bytes()?;
        let is_finished = match replay.metadata.contains_key(OPTIONS_KEY) {
            true => !replay.metadata.contains_key(CUT_SHORT_KEY),
            false => replay.end().is_some_and(|end| end.reason != EndReason::Stopped),
        };
        let takeover = Some(replay.first_own_tick()).filter(|&tick| tick > 0);
        let about = format!(
            "{}: {} points in {}{}, {}",
            form::task_name(&self.choices, &replay),
            engine::text::listed(replay.scores()),
            clock(replay.ticks()),
            takeover.map(|tick| format!(", taken over at {}", clock(tick))).unwrap_or_default(),
            if is_finished { "finished" } else { "unfinished" },
        );
        Ok(
            json!({"name": name, "about": about, "ticks": replay.ticks(), "bytes": span(&self.file)}),
        )
    }
}

/// All that stays the same while a replay is watched.
fn describe(watch: &Watch) -> Value {
    let (reel, game) = (watch.reel(), watch.reel().last_game());
    let players = (0..reel.players()).map(|player| {
        let Color { red, green, blue, .. } = palette::of_player(game.params(), player);
        let policy = watch.policy_in(player).map(|policy| policy.name());
        json!({"name": watch.name_in(player), "policy": policy, "color": format!("rgb({red} {green} {blue})")})
    });
    let deaths = reel.deaths.iter().map(|&Death { tick, player, cause }| {
        json!({"tick": tick, "time": clock(tick), "player": player, "cause": cause})
    });
    json!({
        "name": watch.name(),
        "fault": watch.fault().map(ToString::to_string),
        "last_good_tick": watch.departure().map(|it| it.last_good_tick),
        "hash": game.hash().to_string(),
        "scores": engine::text::listed(game.players().iter().map(|player| player.score)),
        "rules": reel.rules().description(),
        "ticks": reel.ticks(),
        "time": clock(reel.ticks()),
        "players": Vec::from_iter(players),
        "deaths": Vec::from_iter(deaths),
        "waves": reel.waves,
        "lead_ticks": LEAD_TICKS,
    })
}
