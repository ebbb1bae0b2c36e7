//! The parts that sounds are made from. A signal is a list of samples at any scale.

use engine::game::Angle;

use super::SAMPLE_RATE;

/// How far through a signal a sample is, runs from 0 to this.
pub const WHOLE: i64 = 1 << 16;

pub struct Signal(Vec<i64>);

/// A straight line from `from` to `to`, by how far through the signal a sample is.
pub fn glide(from: i64, to: i64) -> impl Fn(i64) -> i64 {
    move |progress| from + (to - from) * progress / WHOLE
}

/// Like [`glide`], but quick at first and slow at the end.
pub fn swoop(from: i64, to: i64) -> impl Fn(i64) -> i64 {
    move |progress| glide(to, from)((WHOLE - progress).pow(2) / WHOLE)
}

/// One swing to either side of `middle`.
pub fn wobble(middle: i64, swing: i64) -> impl Fn(i64) -> i64 {
    move |progress| middle + swing * sine(progress) / (1 << 14)
}

/// 2¹⁴ · sin, of a phase in which [`WHOLE`] is a turn.
fn sine(phase: i64) -> i64 {
    Angle(phase as u16).direction().y.into()
}

fn progress(millis: i64) -> impl Iterator<Item = i64> {
    let frames = millis * i64::from(SAMPLE_RATE) / 1000;
    (0..frames).map(move |frame| frame * WHOLE / frames)
}

impl Signal {
    /// A note whose harmonics have these strengths, the fundamental first.
    pub fn tone(millis: i64, hertz: impl Fn(i64) -> i64, harmonics: &[i64]) -> Self {
        let mut cycles = 0;
        let samples = progress(millis).map(|progress| {
            cycles += hertz(progress) * WHOLE;
            let phase = cycles / i64::from(SAMPLE_RATE);
            harmonics.iter().zip(1..).map(|(strength, nth)| strength * sine(phase * nth)).sum()
        });
        Self(samples.collect())
    }

    /// Noise with what lies above about `hertz` taken off.
    pub fn noise(millis: i64, hertz: impl Fn(i64) -> i64) -> Self {
        let (mut random, mut poles) = (millis as u32, [0; 2]);
        let samples = progress(millis).map(|progress| {
            random = random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            let radians = 6 * hertz(progress);
            poles.iter_mut().fold(i64::from(random as i32 >> 8), |input, pole| {
                *pole += (input - *pole) * radians / (radians + i64::from(SAMPLE_RATE));
                *pole
            })
        });
        Self(samples.collect())
    }

    /// Dies away to nothing.
    pub fn fading(mut self) -> Self {
        let frames = self.0.len() as i64;
        for (sample, frame) in self.0.iter_mut().zip(0..) {
            *sample = *sample * swoop(WHOLE, 0)(frame * WHOLE / frames) / WHOLE;
        }
        self
    }

    /// Brings the loudest sample to `percent` of full scale.
    pub fn at(self, percent: i64) -> Self {
        let peak = self.0.iter().fold(1, |peak, sample| sample.abs().max(peak));
        let level = i64::from(i16::MAX) * percent / 100;
        Self(self.0.iter().map(|sample| sample * level / peak).collect())
    }

    /// Adds `other`, starting `millis` in.
    pub fn with(mut self, millis: i64, other: Self) -> Self {
        let start = progress(millis).count();
        self.0.resize(self.0.len().max(start + other.0.len()), 0);
        for (sample, added) in self.0[start..].iter_mut().zip(other.0) {
            *sample += added;
        }
        self
    }

    /// The samples, eased in and out over a millisecond so that neither end clicks.
    pub fn clip(self) -> Vec<i16> {
        const EASE_FRAMES: usize = SAMPLE_RATE as usize / 1000;
        let eased = self.0.iter().enumerate().map(|(frame, sample)| {
            let from_end = frame.min(self.0.len() - 1 - frame).min(EASE_FRAMES);
            (sample * from_end as i64 / EASE_FRAMES as i64) as i16
        });
        eased.collect()
    }
}
