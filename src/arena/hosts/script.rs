//! Finds the Python code that a path names.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use engine::text::{listed, public_name};
use serde::{Deserialize, Serialize};
use sim::agents::AgentKind;
use sim::env::EnvError;

/// A folder that holds this file is an agent.
const BOT_FILE: &str = "bot.py";
/// Unpacking a hand-in often puts it a folder or two down.
const MOST_DEPTH: usize = 3;
/// What macOS adds to a zip.
pub const MACOS_FOLDER: &str = "__MACOSX";

/// A Python agent, as a path names it.
// Serde has no form for an `OsString` on WebAssembly, where no bot can run.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Script {
    #[cfg_attr(target_family = "wasm", serde(skip))]
    pub given: OsString,
    /// Its name in results.
    pub name: String,
    /// `bot.py:name` or `package.module:name`.
    #[cfg_attr(target_family = "wasm", serde(skip))]
    pub spec: OsString,
    /// The folder that it runs in.
    #[cfg_attr(target_family = "wasm", serde(skip))]
    pub folder: OsString,
    /// The file as it was at the start, so that every game on every node is played by the same.
    pub code: Option<Vec<u8>>,
}

fn is_built_in(name: &str) -> bool {
    AgentKind::NAMES.contains(&name)
}

/// Whether `given` is a folder that should hold a bot, and is no training run.
fn is_bot_folder(given: &Path) -> bool {
    let has_policy = given.join("policy.npz").exists() && !given.join(BOT_FILE).is_file();
    given.is_dir() && !has_policy && !given.to_str().is_some_and(is_built_in)
}

/// What a result calls the agent at `given`. It is as it was typed, unless that is an absolute path
/// or a bot's folder.
pub fn shown_name(given: &Path) -> String {
    let whole = if given.file_name().is_some() { Ok(given.into()) } else { given.canonicalize() };
    match whole.ok().as_deref().and_then(Path::file_name).filter(|_| is_bot_folder(given)) {
        // In a replay, it must not pass for the built-in agent.
        Some(own) if own.to_str().is_some_and(is_built_in) => format!("{}/", own.display()),
        Some(own) => own.display().to_string(),
        None => public_name(given),
    }
}

impl Script {
    /// `None` if `given` names a built-in agent or a policy.
    pub(super) fn named_by(given: &Path) -> Result<Option<Self>, EnvError> {
        let last = given.file_name().unwrap_or_default().to_string_lossy();
        let (name, spec, folder, file): (_, OsString, _, _);
        if is_bot_folder(given) {
            let found = std::path::absolute(bot_file_in(given)?);
            file = found.map_err(|error| EnvError::at(given, error))?;
            name = shown_name(given);
            spec = format!("{}.py:agent", file.file_stem().unwrap_or_default().display()).into();
            folder = file.parent().unwrap_or(&file).to_owned();
        } else if last.ends_with(".py") || (last.contains(':') && !given.exists()) {
            folder = std::env::current_dir().map_err(|error| EnvError::at(".", error))?;
            spec = given.as_os_str().to_owned();
            name = public_name(given.strip_prefix(".").unwrap_or(given)).replace('\\', "/");
            let source = given.to_str().and_then(|it| Some(it.rsplit_once(':')?.0));
            file = source.filter(|it| it.ends_with(".py")).unwrap_or_default().into();
        } else {
            return Ok(None);
        }
        // If the file cannot be read, it is left to Python to say why.
        let code = std::fs::read(file).ok();
        Ok(Some(Self { given: given.into(), name, spec, folder: folder.into(), code }))
    }
}

/// The one `bot.py` that is nearest the top of `folder`. `Bot.py` is that file on macOS and Windows,
/// and so it is here.
fn bot_file_in(folder: &Path) -> Result<PathBuf, EnvError> {
    let refusal = |cause| EnvError::Invalid(format!("{} {cause}", shown_name(folder)));
    let name_of = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let is_bot = |path: &&PathBuf| name_of(path).eq_ignore_ascii_case(BOT_FILE) && path.is_file();
    if folder.join(BOT_FILE).is_file() {
        return Ok(folder.join(BOT_FILE));
    }
    let mut level = vec![folder.to_owned()];
    for _ in 0..=MOST_DEPTH {
        let entries = level.iter().flat_map(|folder| folder.read_dir()).flatten().flatten();
        level = entries.map(|entry| entry.path()).collect();
        level.retain(|path| !name_of(path).starts_with('.') && name_of(path) != MACOS_FOLDER);
        level.sort();
        match Vec::from_iter(level.iter().filter(is_bot))[..] {
            [] => {}
            [only] => return Ok(only.clone()),
            [one, other, ..] => {
                let both = [one, other].map(|it| it.strip_prefix(folder).unwrap_or(it).display());
                return Err(refusal(format!("holds more than one bot: {}", listed(both))));
            }
        }
    }
    let names = folder.read_dir().into_iter().flatten().flatten().map(|it| name_of(&it.path()));
    let near = names.filter(|it| it.to_lowercase().contains("bot") || it.ends_with(".py")).min();
    let hint = near.map(|near| format!(", but it has {near}")).unwrap_or_default();
    Err(refusal(format!("holds no {BOT_FILE}, and no policy.npz{hint}")))
}
