//! A stretch of a replay as timed pictures and sound.

use engine::game::units::TICKS_PER_SECOND;
use engine::game::{Event, Params};
use sim::render::View;
use sim::replay::Replay;

use super::error::require;
use super::{ExportError, Format, MAX_SECONDS, Progress, Settings, report};
use crate::sound::{FRAMES_PER_TICK, Mixer};

const TICK_RATE: u64 = TICKS_PER_SECOND as u64;
/// The speed of real time. Speeds are whole numbers, so that timing never drifts.
const REAL_TIME: u64 = 1_000_000;
/// Sounds that began up to this long before the first tick are heard dying away.
const LEAD_IN_TICKS: u64 = 2 * TICK_RATE;

/// Two 16-bit samples for each of a tick's frames.
pub(super) const SOUND_BYTES_PER_TICK: usize = 4 * FRAMES_PER_TICK;

pub(super) struct Film<'a> {
    replay: &'a Replay,
    first: u64,
    last: u64,
    speed: u64,
    pub size: u32,
    pub fps: u32,
}

impl<'a> Film<'a> {
    pub fn new(
        replay: &'a Replay,
        format: Format,
        settings: &Settings,
    ) -> Result<Self, ExportError> {
        let (first, last) = settings.ticks(replay)?;
        let play = (last - first) * REAL_TIME;
        let asked = (settings.speed.unwrap_or(1.0) * REAL_TIME as f64).round() as u64;
        let fitting = settings.fit.map_or(0, |fit| play.div_ceil((fit * TICK_RATE as f64) as u64));
        let speed = asked.max(fitting);
        let seconds = play.div_ceil(speed * TICK_RATE);
        require(seconds <= MAX_SECONDS, || {
            format!(
                "it would last {seconds} s, and the most is {MAX_SECONDS}: take fewer ticks or raise the speed"
            )
        })?;
        let (size, fps) = if format == Format::Mp4 { (1024, 60) } else { (512, 30) };
        let (size, fps) = (settings.size.unwrap_or(size), settings.fps.unwrap_or(fps));
        Ok(Self { replay, first, last, speed, size, fps })
    }

    /// The rules of its game.
    pub fn params(&self) -> &Params {
        self.replay.rules().params()
    }

    /// How many steps of 1/`rate` s it takes to reach the last tick.
    fn steps(&self, rate: u64) -> u64 {
        ((self.last - self.first) * REAL_TIME * rate).div_ceil(self.speed * TICK_RATE)
    }

    /// The tick after `step` steps of 1/`rate` s.
    fn tick_at(&self, step: u64, rate: u64) -> u64 {
        (self.first + step * self.speed * TICK_RATE / (REAL_TIME * rate)).min(self.last)
    }

    /// The first shows the first tick, and the last the last.
    pub fn picture_count(&self) -> u64 {
        self.steps(self.fps.into()) + 1
    }

    /// Gives `take` the RGB bytes of each picture.
    pub fn pictures(
        &self,
        progress: Progress,
        mut take: impl FnMut(&[u8]) -> Result<(), ExportError>,
    ) -> Result<(), ExportError> {
        let mut view = View::opening(self.replay);
        let mut picture = vec![0; 3 * self.size.pow(2) as usize];
        for index in 0..self.picture_count() {
            report(progress, index, self.picture_count())?;
            let tick = self.tick_at(index, self.fps.into());
            view.play(self.replay.inputs_in(view.game().tick()..tick));
            view.rgb(self.size, &mut picture);
            take(&picture)?;
        }
        Ok(())
    }

    /// The sound's length in sixtieths of a second.
    pub fn sound_ticks(&self) -> u64 {
        self.steps(TICK_RATE)
    }

    /// Gives `take` `length` sixtieths of a second of little-endian stereo samples.
    ///
    /// At another speed each sound starts when its cause is shown, and keeps its pitch.
    pub fn sound(
        &self,
        length: u64,
        progress: Progress,
        mut take: impl FnMut(&[u8]) -> Result<(), ExportError>,
    ) -> Result<(), ExportError> {
        let inputs = |ticks| self.replay.inputs_in(ticks);
        let lead_in = self.first.saturating_sub(LEAD_IN_TICKS);
        let (mut game, mut mixer) = (self.replay.first_game(), Mixer::new());
        game.play(inputs(0..lead_in).iter().copied(), &mut ());

        let mut events = Vec::<Event>::new();
        let mut mix_up_to = |tick: u64| {
            events.clear();
            game.play(inputs(game.tick()..tick).iter().copied(), &mut events);
            mixer.mix(&game, inputs(tick.saturating_sub(1)..tick), &events)
        };
        for tick in lead_in..self.first {
            mix_up_to(tick + 1);
        }
        for step in 0..length {
            report(progress, step, length)?;
            let frames = mix_up_to(self.tick_at(step + 1, TICK_RATE));
            take(frames.map(|frame| frame.map(i16::to_le_bytes)).as_flattened().as_flattened())?;
        }
        Ok(())
    }
}
