//! An episode's transitions as a zip of NumPy arrays.

use std::io::{self, BufWriter, Write};

use sim::env::{ActionSet, Options, Transition, Transitions, actions};
use sim::replay::Replay;
use zip::write::{SimpleFileOptions, StreamWriter};
use zip::{CompressionMethod, ZipWriter};

use super::error::require;
use super::{ExportError, MAX_ARRAY_BYTES, Progress, Settings, report};

/// Observations are in the machine's own byte order.
const FLOAT_32: &str = if cfg!(target_endian = "big") { ">f4" } else { "<f4" };

pub(super) fn write(
    replay: &Replay,
    settings: &Settings,
    out: &mut dyn Write,
    progress: Progress,
) -> Result<(), ExportError> {
    let (start, count) = select(replay, settings)?;
    let options = start.options();
    let bytes = (count as u64 + 1) * options.observation_bytes() as u64;
    require(bytes <= MAX_ARRAY_BYTES, || {
        let [bytes, most] = [bytes, MAX_ARRAY_BYTES].map(|it| it.div_ceil(1 << 30));
        format!(
            "the observations would take {bytes} GiB, and the most is {most}: take fewer ticks or a smaller size"
        )
    })?;

    // Playing the episode again for each array is cheap, and keeps none of them in memory.
    let mut archive = ZipWriter::new_stream(FailsOnce { out, has_failed: false });
    let (mut done, total) = (0, (5 + u64::from(options.cost.is_some())) * count as u64);
    let mut advance = || {
        done += 1;
        report(progress, done - 1, total)
    };

    let dtype = if options.observes_floats() { FLOAT_32 } else { "|u1" };
    let shape = [&[count + 1], &options.observation_shape()[..]].concat();
    add_array(&mut archive, "observations", dtype, &shape, |array| {
        let (mut episode, mut observation) = (start.clone(), vec![0; options.observation_bytes()]);
        for step in 0..=count {
            if step > 0 {
                advance()?;
                episode.next();
            }
            episode.observe(&mut observation);
            array.write_all(&observation)?;
        }
        Ok(())
    })?;

    let mut add_column = |name, dtype, shape: &[usize], bytes_of: fn(Transition) -> Vec<u8>| {
        add_array(&mut archive, name, dtype, shape, |array| {
            start.clone().take(count).try_for_each(|step| {
                advance()?;
                Ok(array.write_all(&bytes_of(step))?)
            })
        })
    };
    match options.action_set {
        ActionSet::Ale => add_column("actions", "<i8", &[count], |step| {
            let action = actions::to_ale(step.action).expect("`Transitions` checks the actions");
            i64::from(action).to_le_bytes().into()
        }),
        ActionSet::Buttons => add_column("actions", "|i1", &[count, 5], |step| {
            actions::to_buttons(step.action).map(i8::cast_unsigned).into()
        }),
        ActionSet::Continuous => add_column("actions", "<f4", &[count, 4], |step| {
            actions::to_continuous(step.action).map(f32::to_le_bytes).as_flattened().into()
        }),
    }?;
    add_column("rewards", "<f8", &[count], |step| step.reward.to_le_bytes().into())?;
    if options.cost.is_some() {
        add_column("costs", "<f8", &[count], |step| step.cost.to_le_bytes().into())?;
    }
    add_column("terminations", "|b1", &[count], |step| vec![step.terminated.into()])?;
    add_column("truncations", "|b1", &[count], |step| vec![step.truncated.into()])?;
    archive.finish()?;
    Ok(())
}

/// The episode before the first step that lies wholly within the ticks, and how many steps do.
fn select(replay: &Replay, settings: &Settings) -> Result<(Transitions, usize), ExportError> {
    let (first, last) = settings.ticks(replay)?;
    let first = if settings.from.is_some() { first } else { replay.first_own_tick() };
    require(first <= last, || {
        format!("it was taken over at tick {first}; for the part before, give the first tick too")
    })?;
    let obs_type = settings.obs_type.as_deref().map(|name| ("obs_type".into(), name.into()));
    let mut options = Options::of(replay)?.changed(&obs_type.into_iter().collect())?;
    options.screen_size = settings.size.or(options.screen_size);
    let mut episode = Transitions::of_player(replay, options, settings.player.unwrap_or(0))?;
    let frameskip = u64::from(episode.options().frameskip);
    // The episode's last step may be a short one.
    let end = if last == replay.ticks() { episode.len() } else { (last / frameskip) as usize };
    episode.skip_to(first);
    let count = end.saturating_sub(first.div_ceil(frameskip) as usize).min(episode.len());
    Ok((episode, count))
}

/// Adds an `.npy` file of version 1.0, whose data `fill` writes.
fn add_array(
    archive: &mut ZipWriter<StreamWriter<FailsOnce>>,
    name: &str,
    dtype: &str,
    shape: &[usize],
    fill: impl FnOnce(&mut dyn Write) -> Result<(), ExportError>,
) -> Result<(), ExportError> {
    const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
    const DATA_START: usize = 128;
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Deflated)
        .compression_level(Some(2))
        .large_file(true);
    archive.start_file(format!("{name}.npy"), options)?;

    let shape: String = shape.iter().map(|length| format!("{length},")).collect();
    let header = format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({shape})}}");
    let length = DATA_START - MAGIC.len() - size_of::<u16>();
    let mut array = BufWriter::new(archive);
    array.write_all(&[MAGIC, &(length as u16).to_le_bytes()].concat())?;
    writeln!(array, "{header:0$}", length - 1)?;
    fill(&mut array)?;
    Ok(array.flush()?)
}

/// Drops whatever follows an error: a `ZipWriter` that cannot finish on being dropped prints so.
struct FailsOnce<'a> {
    out: &'a mut dyn Write,
    has_failed: bool,
}

impl Write for FailsOnce<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if !self.has_failed {
            self.out.write_all(bytes).inspect_err(|_| self.has_failed = true)?;
        }
        Ok(bytes.len())
    }

    /// The owner of `out` flushes it.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
