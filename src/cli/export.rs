//! `asteroids export`.

use std::fs;
use std::path::PathBuf;

use clap::Args;
use indicatif::HumanBytes;

use super::options::{load_replay, report_if_failing};
use super::output::{progress, say};
use super::{Failure, Status, interrupt};
use crate::export::{self, ExportError, Settings};

const AFTER_HELP: &str = "\
Formats, by the output's ending:
  .gif   a small looping animation
  .apng  a looping animation with every pixel exact
  .png   the picture at one tick
  .mp4   video with sound; needs ffmpeg on the PATH
  .wav   the sound alone
  .npz   NumPy arrays: observations, actions, rewards, terminations, truncations

Examples:
  asteroids export run.replay -o run.mp4
  asteroids export run.replay -o whole.gif --fit 20
  asteroids export run.replay -o death.gif --from 1200 --to 1320 --speed 0.25
  asteroids export run.replay -o frame.png --tick 600 --size 2048
  asteroids export run.replay -o data.npz --obs-type pixels

There are 60 ticks in a second.";

/// Turn a replay into a GIF, PNG, MP4, WAV or NumPy arrays
#[derive(Args)]
#[command(after_help = AFTER_HELP, allow_negative_numbers = true)]
pub struct Export {
    /// A replay file
    file: PathBuf,
    /// The file to write: .gif, .apng, .png, .mp4, .wav or .npz
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The first tick [default: 0]
    #[arg(long, value_name = "TICK")]
    from: Option<u64>,
    /// The last tick [default: the replay's last]
    #[arg(long, value_name = "TICK")]
    to: Option<u64>,
    /// The tick that a .png shows [default: the replay's last]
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
}

impl Export {
    pub fn run(self) -> Result<Status, Failure> {
        let Self { file, output, from, to, tick, size, fps, speed, fit, obs_type, player } = self;
        let settings = Settings { from, to, tick, size, fps, speed, fit, obs_type, player };
        let replay = load_replay(&file)?;
        interrupt::catch();
        let bar = progress(100, "%");
        let saved = export::save(&replay, &output, &settings, &mut |done, total| {
            bar.set_position(100 * done / total);
            !interrupt::requested()
        });
        drop(bar);
        if let Err(error) = saved {
            // The signal may reach ffmpeg too, which may be the first to stop.
            interrupt::check()?;
            return Err(match error {
                ExportError::Io(_) => Failure::at(&output, error),
                _ => Failure::new(error),
            });
        }

        let bytes = fs::metadata(&output).map_err(|error| Failure::at(&output, error))?.len();
        say(format_args!("{}: {}", output.display(), HumanBytes(bytes)))?;
        Ok(report_if_failing(&file, &replay))
    }
}
