//! Carries the mixer's samples to the sound device, if there is one.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};

use crate::sound::{FRAMES_PER_TICK, Frame};

/// Sound starts once this much is waiting, so that one late tick leaves no gap.
const HEAD_START_FRAMES: usize = 3 * FRAMES_PER_TICK;
/// With more than this waiting, the sound would lag behind the picture.
const MOST_FRAMES: usize = 8 * FRAMES_PER_TICK;

pub struct Speakers {
    queue: Shared,
    /// Dropping it lets the device go.
    _open: mpsc::Sender<()>,
}

impl Speakers {
    /// Returns at once: a slow or stuck sound server never holds the game up.
    pub fn open() -> Self {
        let (queue, (open, closed)) = (Shared::default(), mpsc::channel());
        let source = queue.clone();
        std::thread::spawn(move || {
            if let Some(_stream) = start(source) {
                closed.recv().ok();
            }
        });
        Self { queue, _open: open }
    }

    pub fn play(&self, frames: &[Frame]) {
        self.queue.lock().push(frames);
    }
}

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<Queue>>);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `samples` alternate between left and right.
    #[cfg(not(target_os = "linux"))]
    fn fill_with_floats(&self, samples: &mut [f32]) {
        let mut queue = self.lock();
        for frame in samples.as_chunks_mut().0 {
            *frame = queue.next().map(|sample| f32::from(sample) / 32768.0);
        }
    }
}

/// Sits between the game's clock and the device's, which never quite agree.
#[derive(Default)]
struct Queue {
    frames: VecDeque<Frame>,
    is_flowing: bool,
    last: Frame,
}

impl Queue {
    fn push(&mut self, frames: &[Frame]) {
        self.frames.extend(frames);
        if self.frames.len() > MOST_FRAMES {
            self.frames.drain(..self.frames.len() - HEAD_START_FRAMES);
        }
        self.is_flowing |= self.frames.len() >= HEAD_START_FRAMES;
    }

    /// With nothing to play it sinks to silence, since a sudden drop would click.
    fn next(&mut self) -> Frame {
        let frame = if self.is_flowing { self.frames.pop_front() } else { None };
        self.is_flowing = frame.is_some();
        self.last = frame.unwrap_or(self.last.map(|sample| (i32::from(sample) * 63 / 64) as i16));
        self.last
    }
}

/// Speaks PulseAudio's protocol, which PipeWire serves too, and so needs no library.
#[cfg(target_os = "linux")]
fn start(source: Shared) -> Option<impl Sized> {
    use pulseaudio::protocol::stream::{BufferAttr, StreamFlags};
    use pulseaudio::protocol::{ChannelMap, PlaybackStreamParams, SampleFormat, SampleSpec};
    use pulseaudio::{AsPlaybackSource, Client};

    let sample_rate = crate::sound::SAMPLE_RATE;
    let target_length = (2 * FRAMES_PER_TICK * size_of::<Frame>()) as u32;
    let parameters = PlaybackStreamParams {
        sample_spec: SampleSpec { format: SampleFormat::S16Le, channels: 2, sample_rate },
        channel_map: ChannelMap::stereo(),
        buffer_attr: BufferAttr { target_length, ..BufferAttr::default() },
        flags: StreamFlags { adjust_latency: true, ..StreamFlags::default() },
        ..PlaybackStreamParams::default()
    };
    let fill = move |bytes: &mut [u8]| {
        let mut queue = source.lock();
        for frame in bytes.as_chunks_mut::<{ size_of::<Frame>() }>().0 {
            frame.copy_from_slice(queue.next().map(i16::to_le_bytes).as_flattened());
        }
        bytes.len()
    };
    let client = Client::from_env(c"Asteroids").ok()?;
    pollster::block_on(client.create_playback_stream(parameters, fill.as_playback_source())).ok()
}

/// The default output unit converts to the device's own sample rate, and leaves that as it is.
#[cfg(target_os = "macos")]
fn start(source: Shared) -> Option<impl Sized> {
    use coreaudio::audio_unit::audio_format::LinearPcmFlags;
    use coreaudio::audio_unit::render_callback::Args;
    use coreaudio::audio_unit::render_callback::data::Interleaved;
    use coreaudio::audio_unit::{AudioUnit, Element, IOType, SampleFormat, Scope, StreamFormat};

    let format = StreamFormat {
        sample_rate: crate::sound::SAMPLE_RATE.into(),
        sample_format: SampleFormat::F32,
        flags: LinearPcmFlags::IS_FLOAT | LinearPcmFlags::IS_PACKED,
        channels: 2,
    };
    let fill = move |arguments: Args<Interleaved<f32>>| {
        source.fill_with_floats(arguments.data.buffer);
        Ok(())
    };
    let mut unit = AudioUnit::new(IOType::DefaultOutput).ok()?;
    unit.set_stream_format(format, Scope::Input, Element::Output).ok()?;
    unit.set_render_callback(fill).ok()?;
    unit.start().ok()?;
    Some(unit)
}

/// In WASAPI's shared mode, Windows converts to the device's own sample rate.
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn start(source: Shared) -> Option<impl Sized> {
    use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};

    let config = cpal::StreamConfig {
        channels: 2,
        sample_rate: crate::sound::SAMPLE_RATE,
        buffer_size: cpal::BufferSize::Default,
    };
    let fill =
        move |samples: &mut [f32], _: &cpal::OutputCallbackInfo| source.fill_with_floats(samples);
    let device = cpal::default_host().default_output_device()?;
    let stream = device.build_output_stream(config, fill, drop, None).ok()?;
    stream.play().ok()?;
    Some(stream)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn take(queue: &mut Queue, frames: usize) -> Vec<Frame> {
        (0..frames).map(|_| queue.next()).collect()
    }

    #[test]
    fn frames_come_out_in_order_and_then_sink_to_silence() {
        let frames: Vec<_> = (0..HEAD_START_FRAMES as i16).map(|index| [index, -index]).collect();
        let mut queue = Queue::default();
        queue.push(&frames[..100]);
        assert_eq!(queue.next(), [0; 2]);
        queue.push(&frames[100..]);
        assert_eq!(take(&mut queue, frames.len()), frames);
        let tail = take(&mut queue, FRAMES_PER_TICK);
        assert!(tail[0][0] > 2000 && tail.last() == Some(&[0; 2]));
    }

    #[test]
    fn nothing_piles_up_when_no_device_listens() {
        let mut queue = Queue::default();
        for _ in 0..100 {
            queue.push(&[[1; 2]; FRAMES_PER_TICK]);
            assert!(queue.frames.len() <= MOST_FRAMES);
        }
    }
}
