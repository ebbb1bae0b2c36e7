//! Every sound in the game, made once, when the first is needed.

use std::sync::LazyLock;

use engine::game::SaucerSize;

use super::synthesis::{Signal, glide, swoop, wobble};

const PURE: &[i64] = &[1];
const HOLLOW: &[i64] = &[15, 0, 5, 0, 2];
/// Rich enough that a laptop's speakers, which have no bass, still give a low note.
const WARM: &[i64] = &[12, 7, 5, 3, 2, 1];
const BELL: &[i64] = &[8, 2, 0, 1];

pub struct Clips {
    /// Teams take them in turn, so that two are told apart by ear.
    pub guns: [Vec<i16>; 2],
    pub saucer_fire: Vec<i16>,
    /// Large, medium and small.
    pub bangs: [Vec<i16>; 3],
    pub wreck: Vec<i16>,
    pub drop_in: Vec<i16>,
    pub extra_ship: Vec<i16>,
    pub thumps: [Vec<i16>; 2],
    pub thrust: Vec<i16>,
    pub sirens: [Vec<i16>; SaucerSize::ALL.len()],
}

pub static CLIPS: LazyLock<Clips> = LazyLock::new(|| Clips {
    guns: [swoop(1500, 280), swoop(1000, 190)].map(|hertz| note(190, hertz, HOLLOW, 24).clip()),
    saucer_fire: Signal::tone(150, swoop(2300, 900), BELL).fading().at(16).clip(),
    bangs: [bang(950, 900, 60), bang(650, 1700, 50), bang(380, 3200, 40)].map(Signal::clip),
    wreck: bang(1600, 1400, 60).with(0, note(1100, swoop(420, 40), WARM, 22)).clip(),
    drop_in: note(400, glide(260, 1300), BELL, 16).clip(),
    extra_ship: fanfare().clip(),
    thumps: [66, 59].map(|hertz| note(130, swoop(hertz * 4 / 3, hertz), WARM, 42).clip()),
    thrust: Signal::noise(2000, |_| 260).at(36).clip(),
    sirens: SaucerSize::ALL.map(|size| siren(size).clip()),
});

/// Holds a whole number of cycles, so that it repeats smoothly.
fn siren(size: SaucerSize) -> Signal {
    match size {
        SaucerSize::Large => Signal::tone(250, wobble(480, 150), HOLLOW).at(9),
        SaucerSize::Small => Signal::tone(125, wobble(1040, 260), HOLLOW).at(8),
    }
}

fn note(millis: i64, hertz: impl Fn(i64) -> i64, harmonics: &[i64], percent: i64) -> Signal {
    Signal::tone(millis, hertz, harmonics).fading().at(percent)
}

/// A roar that dulls as it fades, over a short low punch.
fn bang(millis: i64, hertz: i64, percent: i64) -> Signal {
    let punch = note(millis / 4, swoop(hertz / 16 + 60, 40), PURE, 45);
    Signal::noise(millis, swoop(hertz, hertz / 6)).fading().at(100).with(0, punch).at(percent)
}

fn fanfare() -> Signal {
    let ring = |hertz| note(350, move |_| hertz, BELL, 20);
    let later = [1319, 1568, 2093, 1568, 2093].into_iter().zip(1..);
    later.fold(ring(1047), |tune, (hertz, beat)| tune.with(90 * beat, ring(hertz)))
}
