//! `asteroids export`.

use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use indicatif::HumanBytes;
use sim::agents::AgentKind;
use sim::files;
use sim::replay::Replay;
use ui::export::report::{MOST_BYTES, ReportPage, sections_of};
use ui::export::{self, ExportError, Format, Progress, Settings};

use super::options::{load_replay, report_if_failing};
use super::output::{note, progress, say};
use super::samples::{find_samples, has_only_best_game, note_omissions};
use super::{Failure, Status};
use crate::signals;

const AFTER_HELP: &str = "\
Formats, by the output's ending:
  .html  a page that plays it in any browser, with no network; of a folder, a report
  .gif   a small looping animation
  .apng  a looping animation with every pixel exact
  .png   the picture at one tick
  .mp4   video with sound; needs ffmpeg on the PATH
  .wav   the sound alone
  .npz   NumPy arrays: observations, actions, rewards, terminations, truncations

Examples:
  asteroids export run.replay -o run.html
  asteroids export episodes/ -o report.html
  asteroids export run.replay -o run.mp4
  asteroids export run.replay -o whole.gif --fit 20
  asteroids export run.replay -o death.gif --from 1200 --to 1320 --speed 0.25
  asteroids export run.replay -o frame.png --tick 600 --size 2048
  asteroids export run.replay -o data.npz --obs-type pixels

There are 60 ticks in a second.";

/// Turn a replay into a web page, GIF, PNG, MP4, WAV or NumPy arrays, or a folder into a report
#[derive(Args)]
#[command(after_help = AFTER_HELP, allow_negative_numbers = true)]
pub struct Export {
    /// A replay file, or for .html a folder of them
    #[arg(value_name = "PATH")]
    file: PathBuf,
    /// The file to write: .html, .gif, .apng, .png, .mp4, .wav or .npz
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The first tick [default: 0]
    #[arg(long, value_name = "TICK")]
    from: Option<u64>,
    /// The last tick [default: the replay's last]
    #[arg(long, value_name = "TICK")]
    to: Option<u64>,
    /// The tick that a .png shows [default: the replay's last], or that a page opens at
    #[arg(long, value_name = "TICK")]
    tick: Option<u64>,
    /// The side of the pictures, from 16 to 4096 [default: 512 for .gif and .apng, 1024 for .png
    /// and .mp4, the observation's own for .npz]
    #[arg(long, value_name = "PIXELS")]
    size: Option<u32>,
    /// Frames in a second, up to 60, or 50 in a .gif [default: 60 for .mp4, otherwise 30]
    #[arg(long, value_name = "N")]
    fps: Option<u32>,
    /// How many times faster than life, from 0.01 to 100000 [default: 1]
    #[arg(long, value_name = "X")]
    speed: Option<f64>,
    /// Speed up, if need be, so that the play takes at most this long
    #[arg(long, value_name = "SECONDS")]
    fit: Option<f64>,
    /// The observations in an .npz [default: those the replay was played with, otherwise state]
    #[arg(long, value_name = "TYPE", value_parser = ["state", "full_state", "objects", "pixels", "rgb"])]
    obs_type: Option<String>,
    /// With several players, the one whose observations, actions and rewards an .npz has [default: 0]
    #[arg(long, value_name = "N")]
    player: Option<usize>,
    /// A second replay, which a page shows faintly at the same tick
    #[arg(long, value_name = "FILE")]
    ghost: Option<PathBuf>,
    /// The saved policy that played. The page then holds it, and shows its action probabilities
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
}

impl Export {
    pub fn run(self) -> Result<Status, Failure> {
        let Self {
            file,
            output,
            from,
            to,
            tick,
            size,
            fps,
            speed,
            fit,
            obs_type,
            player,
            ghost,
            policy,
        } = self;
        let settings =
            Settings { from, to, tick, size, fps, speed, fit, obs_type, player, ghost, policy };
        let run = output.with_file_name(".");
        if output.ends_with("report.html") && output.exists() && has_only_best_game(&run) {
            let cause = "it holds the only copy of that run's other games; name another file";
            return Err(Failure::at(&output, cause));
        } else if files::is_folder(&file) {
            return write_report(&file, &output, &settings);
        }
        let replay = load_replay(&file)?;
        write(&output, |progress| export::save(&replay, &output, &settings, progress))?;
        let mut status = report_if_failing(&file, &replay);
        if let Some(ghost) = &settings.ghost {
            status = status.max(report_if_failing(ghost, &load_replay(ghost)?));
        }
        Ok(status)
    }
}

/// Runs `save` with a progress bar, and says how large `output` has become.
pub fn write<T>(
    output: &Path,
    save: impl FnOnce(Progress) -> Result<T, ExportError>,
) -> Result<T, Failure> {
    signals::catch();
    let bar = progress(100, "%");
    let saved = save(&mut |done, total| {
        bar.set_position(100 * done / total);
        !signals::requested()
    });
    drop(bar);
    // The signal may reach ffmpeg too, which may be the first to stop.
    let saved = saved.or_else(|error| {
        Failure::check_signals().and(Err(match error {
            ExportError::Io(_) => Failure::at(output, error),
            _ => Failure::new(error),
        }))
    })?;
    let bytes = fs::metadata(output).map_err(|error| Failure::at(output, error))?.len();
    say(format_args!("{}: {}", output.display(), HumanBytes(bytes))).map(|()| saved)
}

fn write_report(folder: &Path, output: &Path, settings: &Settings) -> Result<Status, Failure> {
    if Format::of(output).map_err(Failure::new)? != Format::Html {
        return Err(Failure::at(folder, "a folder can be exported only as .html"));
    } else if settings.tick.is_some() || settings.ghost.is_some() {
        return Err(Failure::at(folder, "--tick and --ghost are for one replay, not a folder"));
    }
    settings.check(Format::Html).map_err(Failure::new)?;
    let policy = settings.policy.as_deref().map(AgentKind::load_policy);
    let (policy, paths) =
        (policy.transpose().map_err(Failure::new)?, find_samples(&[folder.into()])?);
    let title = folder.canonicalize().unwrap_or_else(|_| folder.into());
    let title = title.file_name().unwrap_or_default().to_string_lossy().into();
    let load = &|index: usize| Replay::load(&paths[index]);
    let report = ReportPage { title, folder, paths: &paths, load, policy, most_bytes: MOST_BYTES };
    let (results, refusals, left_out) = write(output, |progress| {
        files::check_writable(output, files::Kind::Page)?;
        let results = report.read(progress)?;
        let (heading, refusals) = sections_of(folder, &paths, &results, progress)?;
        let (page, left_out) = report.write(&results, heading)?;
        page.save(output)?;
        Ok((results, refusals, left_out))
    })?;
    if left_out > 0 {
        let all = paths.len();
        note(format_args!(
            "asteroids: the page is full: {left_out} of the {all} games are only in its summary"
        ));
    }
    let statuses = refusals.iter().map(|refusal| {
        note(format_args!("asteroids: {}: {refusal}", folder.display()));
        Status::Failed
    });
    Ok(statuses.fold(note_omissions(&paths, &results), Status::max))
}
