//! A list of the replays in a folder.

use std::path::{Path, PathBuf};

use engine::text::clock;
use sim::render::Align;
use sim::replay::Replay;

use super::Watch;
use crate::scenes::Error;
use crate::scenes::menu::{Column, Menu, Rows, backdrop};
use crate::scenes::scene::{Next, Scene};

struct Folder<F> {
    root: PathBuf,
    paths: Vec<PathBuf>,
    prepare: F,
}

/// Lists `paths`, which are in `root`. `prepare` is given each that is chosen, before it is shown.
pub fn list(
    root: &Path,
    paths: Vec<PathBuf>,
    prepare: impl Fn(&Path, Watch) -> Watch + 'static,
) -> Box<dyn Scene> {
    let folder = Folder { root: root.into(), paths, prepare };
    Box::new(Menu::new("REPLAYS", root.to_string_lossy().into(), folder, backdrop(1)))
}

impl<F: Fn(&Path, Watch) -> Watch + 'static> Rows for Folder<F> {
    const COLUMNS: &[Column] = &[
        Column("FILE", 56, Align::Left, 26),
        Column("PLAYED BY", 480, Align::Left, 14),
        Column("SCORE", 850, Align::Right, 9),
        Column("TIME", 968, Align::Right, 7),
    ];
    const VERB: &str = "WATCH";

    fn count(&self) -> usize {
        self.paths.len()
    }

    fn cells(&self, row: usize) -> Vec<String> {
        let path = &self.paths[row];
        let name = path.strip_prefix(&self.root).unwrap_or(path).with_extension("");
        let name = name.to_string_lossy().into();
        let Ok(replay) = Replay::load(path) else { return vec![name, "UNREADABLE".into()] };
        let source = format!("{:.14}", replay.agent_of(0).unwrap_or(replay.source()));
        vec![name, source, replay.score().to_string(), clock(replay.ticks())]
    }

    fn choose(&self, row: usize) -> Result<Next, Error> {
        let path = &self.paths[row];
        let watch = (self.prepare)(path, Watch::load(path)?);
        watch.check_lineup().map(|()| Next::Open(Box::new(watch)))
    }
}
