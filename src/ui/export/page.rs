//! Writes a page: one file, with the player, its games and any report on them.

use std::io::Read;
use std::sync::Arc;

use arena::results::EpisodeResult;
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::read::GzEncoder;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde::{Serialize, Serializer};
use serde_json::json;
use sha2::{Digest, Sha256};
use sim::agents::{AgentKind, BUILT_IN, Policy};
use sim::env::Options;
use sim::files::PAGE_MARK;
use sim::replay::{Replay, ReplayError};

use crate::export::report::{ending, winner};
use crate::export::{self, ExportError, Format, Settings};
use crate::scenes::Games;
use crate::web::Setup;

const PLAYER: &[u8] = include_bytes!("../web/assets/player.wasm.gz");
const SCRIPT: &str = concat!(
    include_str!("../web/assets/engine.js"),
    include_str!("../web/assets/speakers.js"),
    include_str!("../web/assets/stage.js"),
    include_str!("../web/assets/input.js"),
    include_str!("../web/assets/controls.js"),
    include_str!("../web/assets/library.js"),
    include_str!("../web/assets/form.js"),
    include_str!("../web/assets/own-games.js"),
    include_str!("../web/assets/report.js"),
    include_str!("../web/assets/tour.js"),
    include_str!("../web/assets/address.js"),
    include_str!("../web/assets/main.js"),
);
const POSTER_SIZE: u32 = 384;

/// A file's bytes, which a page has in base 64.
pub struct Bytes(Vec<u8>);

impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&BASE64_STANDARD.encode(&self.0))
    }
}

#[derive(Serialize)]
pub struct PageGame {
    pub name: String,
    bytes: Bytes,
    #[serde(skip)]
    agents: Vec<String>,
    /// Its row in a report.
    #[serde(flatten)]
    pub row: serde_json::Map<String, serde_json::Value>,
}

impl PageGame {
    pub fn new(name: String, replay: &Replay) -> Result<Self, ReplayError> {
        let agents = (0..replay.players()).filter_map(|seat| Some(replay.agent_of(seat)?.into()));
        let (bytes, agents) = (Bytes(replay.to_bytes()?), agents.collect());
        Ok(Self { name, bytes, agents, row: Default::default() })
    }

    pub fn size(&self) -> usize {
        self.bytes.0.len()
    }

    pub fn replay(&self) -> Result<Replay, ReplayError> {
        Replay::read(&self.bytes.0[..])
    }
}

#[derive(Default)]
pub struct Page {
    pub title: String,
    /// The first is shown when the page opens.
    pub games: Vec<PageGame>,
    /// Where it is then paused.
    pub tick: Option<u64>,
    pub ghost: Option<PageGame>,
    pub policies: Vec<Arc<Policy>>,
    pub setup: Option<Setup>,
    pub report: Option<Markup>,
}

pub(super) fn png_url(png: &[u8]) -> String {
    format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png))
}

fn gzipped(file: &[u8]) -> Bytes {
    let mut packed = Vec::new();
    GzEncoder::new(file, Compression::best()).read_to_end(&mut packed).expect("both are in memory");
    Bytes(packed)
}

impl Page {
    pub fn of_replay(replay: &Replay, settings: &Settings) -> Result<Self, ExportError> {
        let invalid = |path: &std::path::Path, cause: &dyn std::fmt::Display| {
            ExportError::Invalid(format!("{}: {cause}", path.display()))
        };
        let packed = |name, replay: &Replay| {
            PageGame::new(name, replay).map_err(|it| ExportError::Env(it.into()))
        };
        let ghost = settings.ghost.as_ref().map(|path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into();
            packed(name, &Replay::load(path).map_err(|it| invalid(path, &it))?)
        });
        let policy = settings.policy.as_ref().map(|path| {
            let policy =
                AgentKind::load_policy(path).map_err(|it| ExportError::Invalid(it.to_string()))?;
            let fits = policy.may_have_played(replay).then_some(policy);
            fits.ok_or_else(|| invalid(path, &"it did not play this game"))
        });
        let names = (0..replay.players()).map(|it| replay.entrant_of(it));
        let title = match (replay.players(), replay.source()) {
            _ if replay.verify().is_err() => "A game that does not verify".into(),
            (1, "unknown" | "play" | "takeover") => format!("A game of {} points", replay.score()),
            (1, agent) => format!("{agent}, {} points", replay.score()),
            _ => {
                let seats =
                    Options::of(replay).and_then(|it| EpisodeResult::of_players(replay, &it));
                let ending = match winner(replay, &seats.unwrap_or_default()) {
                    Some(winner) => format!("won by {winner}"),
                    None => ending(replay),
                };
                format!("{}: {ending}", engine::text::listed(names))
            }
        };
        Ok(Self {
            title,
            games: vec![packed(format!("seed-{}.replay", replay.episode_seed()), replay)?],
            tick: settings.tick.map(|_| settings.shown_tick(replay)).transpose()?,
            ghost: ghost.transpose()?,
            policies: Vec::from_iter(policy.transpose()?),
            ..Self::default()
        })
    }

    /// A page that opens ready to play. Its agents must be this crate's.
    pub fn for_playing(games: &Games) -> Result<Self, String> {
        games.seated().map_err(|error| error.to_string())?;
        if games.lineup.callers.len() > 2 {
            return Err("a page seats at most two people, since it reads no gamepads".into());
        }
        if let Some(agent) = games.lineup.agents().find(|agent| agent.external().is_some()) {
            return Err(format!("{} is Python, which a page cannot run", agent.name()));
        }
        let policies = games.lineup.agents().filter_map(AgentKind::policy).cloned().collect();
        let setup = Some(Setup::of(games));
        Ok(Self { title: "Play Asteroids".into(), policies, setup, ..Self::default() })
    }

    /// A picture of the first game, for viewers that run no scripts.
    fn poster(&self) -> Option<String> {
        let (replay, mut png) = (self.games.first()?.replay().ok()?, Vec::new());
        let tick = Some(self.tick.unwrap_or(replay.ticks() / 2));
        let settings = Settings { tick, size: Some(POSTER_SIZE), ..Settings::default() };
        export::write(&replay, Format::Png, &settings, &mut png, &mut |_, _| true).ok()?;
        Some(png_url(&png))
    }

    /// Writes it whole or not at all, and replaces only another such page.
    pub fn save(&self, path: &std::path::Path) -> std::io::Result<()> {
        sim::files::write_atomically(path, |file| file.write_all(self.html().as_bytes()))
    }

    pub fn html(&self) -> String {
        self.document(self.poster().as_deref(), false)
    }

    /// For a notebook's cell: the page in a frame, over a picture. A viewer that drops frames
    /// leaves the picture.
    pub fn in_notebook(&self) -> String {
        let poster = self.poster();
        let frame = "grid-area:1/1;width:100%;max-width:1100px;height:690px;border:0";
        let cell = html! {
            div style="display:grid" {
                @if let Some(poster) = &poster {
                    img src=(poster) alt=(self.title) style="grid-area:1/1;max-width:100%";
                }
                // Without allow-same-origin, nothing in it can reach the notebook. The warning
                // before closing is a modal.
                iframe title=(self.title) style=(frame) sandbox="allow-scripts allow-downloads allow-modals"
                    allow="fullscreen" srcdoc=(self.document(poster.as_deref(), true)) {}
            }
        };
        cell.into_string()
    }

    /// Those that it was given, and the built-in ones that played its games or may be played against.
    fn policy_files(&self) -> impl Iterator<Item = &[u8]> {
        let has_played =
            |name: &str| self.games.iter().flat_map(|it| &it.agents).any(|it| it == name);
        let is_needed = move |name: &str| {
            (self.setup.is_some() || has_played(name))
                && self.policies.iter().all(|it| it.name() != name)
        };
        let built_in = BUILT_IN.iter().filter(move |(name, ..)| is_needed(name));
        self.policies.iter().map(|policy| policy.bytes()).chain(built_in.map(|&(.., file)| file))
    }

    fn document(&self, poster: Option<&str>, is_in_notebook: bool) -> String {
        let data = json!({
            "player": Bytes(PLAYER.into()),
            "games": self.games,
            "tick": self.tick,
            "ghost": self.ghost,
            "policies": Vec::from_iter(self.policy_files().map(gzipped)),
            "has_chosen_policy": self.setup.is_none() && !self.policies.is_empty(),
            "setup": self.setup,
        });
        // Only a `<` could end the element, and JSON has one only within a string.
        let data = data.to_string().replace('<', "\\u003c");
        // Comments and indentation are left out. A browser reads any line ending as a line feed
        // before it checks the script's digest.
        let is_code = |line: &&str| !line.starts_with("//") && !line.starts_with("/**");
        let script = Vec::from_iter(SCRIPT.lines().map(str::trim).filter(is_code)).join("\n");
        let permissions = format!(
            "default-src 'none'; img-src data:; style-src 'unsafe-inline'; form-action 'none'; \
             script-src 'sha256-{}' 'wasm-unsafe-eval'",
            BASE64_STANDARD.encode(Sha256::digest(&script))
        );
        let page = html! {
            (PreEscaped(PAGE_MARK)) (DOCTYPE)
            html lang="en" .notebook[is_in_notebook] {
                head {
                    meta charset="utf-8";
                    meta http-equiv="Content-Security-Policy" content=(permissions);
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    link rel="icon" href="data:,";
                    title { (self.title) }
                    style { (PreEscaped(include_str!("../web/assets/page.css"))) }
                }
                body {
                    header {
                        h1 #title { (self.title) }
                        button #home type="button" hidden { "Back to this page's game" }
                        button #unsent .warning type="button" title="Download all" hidden {}
                        span { "asteroids-rl " (env!("CARGO_PKG_VERSION")) }
                    }
                    main {
                        section #player aria-label="Player" {
                            div #view {
                                div #stage tabindex="0" role="application" aria-label="The game" {
                                    @if let Some(poster) = poster { img #poster src=(poster) alt="A moment of the game"; }
                                    canvas #screen hidden {}
                                }
                            }
                            (PreEscaped(include_str!("../web/assets/controls.html")))
                        }
                        div #side {
                            @if let Some(report) = &self.report { (report) }
                            (PreEscaped(include_str!("../web/assets/library.html")))
                        }
                    }
                    script #data type="application/json" { (PreEscaped(data)) }
                    script type="module" { (PreEscaped(script)) }
                }
            }
        };
        page.into_string()
    }
}
