//! `asteroids export`, run as a user runs it.

#![cfg(all(feature = "cli", unix))]

use std::fs;
use std::io::Write;
use std::os::unix::fs::symlink;
use std::process::{Command, Output, Stdio};
use std::time::Duration;

use asteroids_rl::Rules;
use asteroids_rl::agents::AgentKind;
use tempfile::TempDir;

/// A folder that holds `run.replay`, and is also where temporary files go.
struct Folder(TempDir);

impl Folder {
    fn with_replay(ticks: u64) -> Self {
        let folder = tempfile::Builder::new().prefix("-odd: ").tempdir().unwrap();
        let replay = AgentKind::Autopilot.record(Rules::classic().into(), 1, ticks, |_| true);
        replay.unwrap().save(folder.path().join("run.replay")).unwrap();
        Self(folder)
    }

    fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.0).env("TMPDIR", self.0.path());
        command
    }

    fn export(&self, arguments: &[&str]) -> Command {
        self.command(env!("CARGO_BIN_EXE_asteroids"), &[&["export"], arguments].concat())
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn names(&self) -> Vec<String> {
        let entries = self.0.path().read_dir().unwrap();
        let mut names: Vec<_> =
            entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// What ffmpeg makes of a file, as raw bytes.
    fn decode(&self, name: &str, arguments: &str) -> Vec<u8> {
        let mut command = self.command("ffmpeg", &["-v", "error", "-i", &format!("file:{name}")]);
        succeed(command.args(arguments.split(' ')).arg("pipe:1"))
    }
}

fn succeed(command: &mut Command) -> Vec<u8> {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success() && stderr.is_empty(), "{}", String::from_utf8_lossy(&stderr));
    stdout
}

fn assert_one_line(output: Output, status: i32, cause: &str) {
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(message.lines().count() == 1 && message.contains(cause), "{message}");
    assert_eq!(output.status.code(), Some(status));
}

fn has_ffmpeg() -> bool {
    let found = Command::new("ffmpeg").arg("-version").output().is_ok();
    assert!(found || std::env::var_os("CI").is_none(), "CI must have ffmpeg");
    if !found {
        // The test runner hides `eprintln!` from a test that passes, but not this.
        std::io::stderr().write_all(b"left out: MP4 export, because there is no ffmpeg\n").unwrap();
    }
    found
}

#[test]
fn an_mp4_has_the_replays_pictures_and_sound_in_step_whatever_its_name() {
    if !has_ffmpeg() {
        return;
    }
    let (folder, name) = (Folder::with_replay(200), "-y concat:a|b $(x) '%03d'.mp4");
    let range = ["run.replay", "--from=80", "--to=200"];
    succeed(folder.export(&range).args(["--size=256", &format!("--output={name}")]));
    succeed(folder.export(&range).args(["--size=256", "--fps=60", "-o", "exact.apng"]));
    succeed(folder.export(&range).args(["-o", "exact.wav"]));
    assert_eq!(folder.names(), [name, "exact.apng", "exact.wav", "run.replay"]);

    let probe = ["-v", "error", "-select_streams", "v", "-show_streams", &format!("file:{name}")];
    let tags = String::from_utf8(succeed(&mut folder.command("ffprobe", &probe))).unwrap();
    for tag in ["range=tv", "space=bt709", "primaries=bt709", "transfer=iec61966-2-1"] {
        assert!(tags.contains(&format!("color_{tag}")), "{tag}: {tags}");
    }

    let [video, exact] =
        [name, "exact.apng"].map(|it| folder.decode(it, "-f rawvideo -pix_fmt rgb24"));
    let frame_bytes = 256 * 256 * 3;
    assert_eq!([video.len(), exact.len()], [121 * frame_bytes; 2]);
    let error = |ours: &[u8], theirs: &[u8]| {
        let squares = ours.iter().zip(theirs).map(|(a, b)| f64::from(a.abs_diff(*b)).powi(2));
        squares.sum::<f64>() / ours.len() as f64
    };
    let (in_step, a_frame_late) = (error(&video, &exact), error(&video, &exact[frame_bytes..]));
    assert!(in_step < 16.0 && in_step < a_frame_late / 2.0, "{in_step} {a_frame_late}");

    let [sound, exact] = [name, "exact.wav"].map(|it| {
        let bytes = folder.decode(it, "-f s16le");
        bytes.as_chunks().0.iter().map(|&it| f64::from(i16::from_le_bytes(it))).collect::<Vec<_>>()
    });
    assert!(exact.len() == 120 * 1600 && sound.len() >= exact.len());
    let noise: f64 = sound.iter().zip(&exact).map(|(a, b)| (a - b).powi(2)).sum();
    assert!(noise < exact.iter().map(|it| it * it).sum::<f64>() / 10.0);
}

#[test]
fn a_missing_or_failing_ffmpeg_gives_one_line_and_no_file() {
    let (folder, programs) = (Folder::with_replay(600), tempfile::tempdir().unwrap());
    let run =
        || folder.export(&["run.replay", "-o", "out.mp4"]).env("PATH", programs.path()).output();
    assert_one_line(run().unwrap(), 2, "MP4 needs ffmpeg");
    // A shell takes ffmpeg's options for wrong ones of its own.
    symlink("/bin/sh", programs.path().join("ffmpeg")).unwrap();
    assert_one_line(run().unwrap(), 2, "ffmpeg failed (exit status");
    assert_eq!(folder.names(), ["run.replay"]);
}

#[test]
fn the_replay_is_never_overwritten() {
    let folder = Folder::with_replay(60);
    let before = folder.read("run.replay");
    symlink("run.replay", folder.0.path().join("link.gif")).unwrap();
    for (input, output) in [("run.replay", "link.gif"), ("link.gif", "link.gif")] {
        assert_one_line(
            folder.export(&[input, "-o", output]).output().unwrap(),
            2,
            "will not replace a replay",
        );
    }
    assert_eq!(folder.read("run.replay"), before);
}

#[test]
fn bad_usage_gives_one_line_and_no_file() {
    let folder = Folder::with_replay(60);
    for (arguments, cause) in [
        ("run.replay -o out.webm", "must end in one of .gif, .png"),
        ("none.replay -o out.gif", "none.replay"),
        ("run.replay -o no/out.gif", "no/out.gif"),
        ("run.replay -o out.gif --size 100000", "size must be"),
        ("run.replay -o out.gif --speed -1", "speed must be"),
        ("run.replay -o out.png --from 5", "not for .png"),
        ("run.replay -o out.npz --obs-type sonar", "state, objects, pixels, rgb"),
    ] {
        let arguments: Vec<_> = arguments.split(' ').collect();
        assert_one_line(folder.export(&arguments).output().unwrap(), 2, cause);
    }
    assert_eq!(folder.names(), ["run.replay"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_gives_one_line() {
    let folder = Folder::with_replay(600);
    for name in ["full.gif", "full.png", "full.apng", "full.wav", "full.npz"] {
        symlink("/dev/full", folder.0.path().join(name)).unwrap();
        assert_one_line(
            folder.export(&["run.replay", "-o", name]).output().unwrap(),
            2,
            "No space",
        );
    }
}

#[test]
fn a_replay_that_was_cut_short_is_exported_and_reported() {
    let folder = Folder::with_replay(600);
    let bytes = folder.read("run.replay");
    fs::write(folder.0.path().join("cut.replay"), &bytes[..bytes.len() - 3]).unwrap();
    assert_one_line(
        folder.export(&["cut.replay", "-o", "out.png"]).output().unwrap(),
        1,
        "incomplete",
    );
    assert!(folder.read("out.png").starts_with(b"\x89PNG"));
}

#[test]
fn sigterm_stops_an_export_and_leaves_nothing_behind() {
    for name in ["out.gif", "out.mp4"] {
        if name == "out.mp4" && !has_ffmpeg() {
            continue;
        }
        let folder = Folder::with_replay(6000);
        let mut command = folder.export(&["run.replay", "--speed=0.01", "-o", name]);
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        // The handler is in place before the first file is made.
        while folder.names().len() == 1 && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(10));
        }
        succeed(Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())]));
        assert_one_line(child.wait_with_output().unwrap(), 143, "interrupted");
        assert_eq!(folder.names(), ["run.replay"]);
    }
}
