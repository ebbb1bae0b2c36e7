//! The scenes, driven as a user would but with no display.

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use engine::game::{Input, Rules};
use sim::agents::{AgentKind, Lineup};
use sim::render::{Canvas, Color, Format, palette};
use sim::replay::{EndReason, Replay};
use sim::tasks::Task;
use tempfile::TempDir;

use super::{Archive, Games, Watch};
use crate::scenes::app::App;
use crate::scenes::keys::Action::{self, Close, Grab, LetGo, LoseFocus, Point, Press, Release};
use crate::scenes::keys::Key::{self, Down, End, Enter, Escape, Left, Letter, Right, Space, Up};
use crate::scenes::play::Title;
use crate::scenes::scene::Scene;
use crate::scenes::store::Store;

/// A window in which a field pixel is a pixel, with room for the timeline.
const WINDOW: [u32; 2] = [1024, crate::scenes::watch::HEIGHT as u32];
const TIMELINE_Y: i32 = 1065;

struct User {
    app: App,
    folder: TempDir,
    recorded: Rc<RefCell<Vec<PathBuf>>>,
}

fn games(rules: Rules) -> Games {
    Games {
        task: Task::every_tick(rules.into(), sim::replay::MAX_TICKS),
        seed: 1,
        repeat_seed: false,
        lineup: Lineup::default(),
    }
}

fn one_ship() -> Rules {
    Rules::classic().with(|values| values.ships = 1).unwrap()
}

fn spin(rules: Rules, seed: u64, ticks: u64) -> Replay {
    AgentKind::Spin.record(Arc::new(rules), seed, ticks, |_| true).unwrap()
}

fn watch_of(replay: &Replay) -> Watch {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, replay.to_bytes().unwrap()).unwrap();
    Watch::load(file.path()).unwrap()
}

impl User {
    fn new(scene: impl Scene + 'static, file: Option<&str>) -> Self {
        let (folder, recorded) = (TempDir::new().unwrap(), Rc::new(RefCell::new(Vec::new())));
        let (file, paths) = (file.map(|name| folder.path().join(name)), recorded.clone());
        let archive = Archive::new(file, move |path| paths.borrow_mut().push(path.into()));
        Self {
            app: App::new(Box::new(scene), Box::new(archive.in_folder(folder.path()))),
            folder,
            recorded,
        }
    }

    fn playing(rules: Rules) -> Self {
        let mut user = Self::new(Title::new(games(rules)), None);
        user.tap(&[Enter]);
        user
    }

    fn watching(replay: &Replay) -> Self {
        Self::new(watch_of(replay), None)
    }

    fn act(&mut self, actions: &[Action]) -> &mut Self {
        actions.iter().for_each(|&action| self.app.act(action).unwrap());
        self
    }

    fn tap(&mut self, keys: &[Key]) -> &mut Self {
        keys.iter().fold(self, |user, &key| user.act(&[Press(key), Release(key)]))
    }

    fn wait(&mut self, ticks: u64) -> &mut Self {
        for _ in 0..ticks {
            self.app.tick().unwrap();
        }
        self
    }

    fn hears_anything(&mut self) -> bool {
        (0..40).any(|_| self.app.tick().unwrap().iter().any(|frame| *frame != [0; 2]))
    }

    fn look_at(&mut self, [width, height]: [u32; 2]) -> Vec<[u8; 3]> {
        let mut pixels = vec![[1, 2, 3]; (width * height) as usize];
        self.app.draw(&mut Canvas::new(pixels.as_flattened_mut(), width, height, Format::Rgb));
        pixels
    }

    fn look(&mut self) -> Vec<[u8; 3]> {
        self.look_at(WINDOW)
    }

    fn sees(&mut self, color: Color) -> bool {
        self.look().contains(&[color.red, color.green, color.blue])
    }

    /// Every recording so far, each of which must verify.
    fn replays(&self) -> Vec<Replay> {
        let replays = self
            .recorded
            .borrow()
            .iter()
            .map(|path| Replay::load(path).unwrap())
            .collect::<Vec<_>>();
        replays.iter().for_each(|replay| assert!(replay.verify().is_ok()));
        replays
    }

    /// What has been watched up to the shown tick, found by taking over and leaving at once.
    fn watched(&mut self) -> Replay {
        self.tap(&[Letter('t'), Escape]).replays().pop().unwrap()
    }

    fn high_scores(&self, rules: &Rules) -> Vec<u64> {
        let archive = Archive::new(None, |_| {}).in_folder(self.folder.path());
        archive.high_scores(rules).unwrap().iter().map(|entry| entry.score).collect()
    }
}

mod playing;
mod several;
mod watching;
