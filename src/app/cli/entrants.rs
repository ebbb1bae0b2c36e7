//! Loads a tournament's agents, and keeps their logs.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use arena::hosts::{self, Log, Settings};
use arena::threads::on_threads;
use arena::tournament::{Ranking, Tournament};
use sim::agents::AgentKind;
use sim::env::{EnvError, Fault};
use sim::files;

use super::Failure;
use super::output::{note, progress};
use crate::signals;

/// In a tournament's folder.
const LOGS: &str = "logs";

/// Each entrant's name in the ranking, and what it has printed.
pub struct Logs(Vec<(String, Log)>);

/// Loads the agents side by side, since a bot may take long to import.
pub fn enter(
    tournament: &mut Tournament,
    given: &[PathBuf],
    settings: &Settings,
    threads: usize,
) -> Result<Logs, Failure> {
    signals::catch();
    let bar = progress(given.len() as u64, "agents");
    let entrants = Vec::from_iter(given.iter().map(|it| (it, Log::default(), OnceLock::new())));
    on_threads(
        &entrants,
        threads,
        &|(given, log, outcome), keep_going| {
            let settings = Settings { log: Some(log.clone()), ..settings.clone() };
            let loaded = hosts::load_entrant(given, settings, keep_going)?;
            let loaded = loaded.and_then(|agent| tournament.options_for(&agent).map(|_| agent));
            let agent = loaded.or_else(|error| bar.suspend(|| forfeiting(given, error)))?;
            bar.inc(1);
            outcome.get_or_init(|| agent);
            Ok(())
        },
        &mut || !signals::requested(),
    )?;
    Failure::check_signals()?;
    let logs = entrants.into_iter().zip(names(given)).map(|((_, log, agent), name)| {
        let agent = agent.into_inner().expect("every job has been done");
        Ok((tournament.enter(name, agent)?, log))
    });
    logs.collect::<Result<_, _>>().map(Logs)
}

/// Whatever was handed in, as a folder or a file, forfeits. Any other name is the user's mistake.
fn forfeiting(given: &Path, error: EnvError) -> Result<AgentKind, EnvError> {
    let fault = match error {
        EnvError::Agent(fault) => *fault,
        error if given.exists() => Fault::new(error.to_string()),
        EnvError::Invalid(cause) => {
            return Err(EnvError::Invalid(format!("{}: {cause}", given.display())));
        }
        error => return Err(error),
    };
    let cause = format!("as it was loaded: {:.300}", fault.cause);
    note(format_args!("asteroids: {} forfeits every game: {cause}", given.display()));
    Ok(hosts::broken(given, Fault { cause, ..fault }))
}

/// Where different paths would have one name, each is shown with its folder.
fn names(given: &[PathBuf]) -> Vec<String> {
    let named = Vec::from_iter(given.iter().map(|path| (path, hosts::shown_name(path))));
    let in_folder = |(given, name): &(&PathBuf, String)| {
        let is_shared = named.iter().any(|(other, its)| its == name && other != given);
        let folder = given.parent().and_then(Path::file_name).filter(|_| is_shared);
        folder.map_or(name.clone(), |folder| format!("{}/{name}", folder.display()))
    };
    named.iter().map(in_folder).collect()
}

impl Logs {
    /// Writes a file for each agent that has printed or forfeited. One from before a stop is kept,
    /// unless the agent has more to say.
    pub fn write(self, folder: &Path, ranking: &Ranking) -> Result<(), Failure> {
        let mut taken = BTreeSet::new();
        for (name, mut log) in self.0 {
            let stem = file_stem(&name, &mut taken);
            if let Some((game, forfeit)) = ranking.first_forfeit_of(&name) {
                let Fault { cause, traceback, .. } = &forfeit.fault;
                let (file, traceback) = (game.replay.display(), traceback.as_deref().unwrap_or(""));
                write!(log, "First forfeit, in {file}: {cause}\n{traceback}")?;
            }
            let (text, path) = (log.text(), folder.join(LOGS).join(format!("{stem}.log")));
            if !text.is_empty() {
                let write =
                    |_| files::write_atomically(&path, |file| file.write_all(text.as_bytes()));
                (files::create_folder(&folder.join(LOGS)).and_then(write))
                    .map_err(|error: io::Error| Failure::at(&path, error))?;
            }
        }
        Ok(())
    }
}

/// `name`, as any file system takes it. Some cannot tell capitals apart.
fn file_stem(name: &str, taken: &mut BTreeSet<String>) -> String {
    let is_plain = |it: char| !it.is_control() && !r#"/\:*?"<>|"#.contains(it);
    let name = &name[..name.floor_char_boundary(200)];
    let mut stem = String::from_iter(name.chars().map(|it| if is_plain(it) { it } else { '_' }));
    while !taken.insert(stem.to_lowercase()) {
        stem.push('_');
    }
    stem
}
