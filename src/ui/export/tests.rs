use std::io::{self, Cursor, ErrorKind, Read};

use engine::game::{Input, Rules};
use sim::agents::AgentKind;
use sim::env::{Options, Transitions};
use sim::render::View;

use super::*;
use crate::sound::Mixer;

/// MP4 needs ffmpeg, and is tested with the command.
const BUILT_IN: [Format; 5] = [Format::Gif, Format::Png, Format::Apng, Format::Wav, Format::Npz];

fn autopilot(ticks: u64) -> Replay {
    AgentKind::Autopilot.record(Rules::classic().into(), 1, ticks, |_| true).unwrap()
}

/// Eight players, each for itself.
fn melee(ticks: usize) -> Replay {
    let rules = Rules::classic().with(|it| (it.players, it.ships) = (8, 9)).unwrap();
    let inputs = engine::testing::restless_ticks(1).take(ticks).flatten().collect();
    Replay::record(rules.into(), 1, inputs, false).unwrap()
}

fn export(replay: &Replay, format: Format, settings: &Settings) -> Vec<u8> {
    let mut out = Vec::new();
    write(replay, format, settings, &mut out, &mut |done, total| done < total).unwrap();
    out
}

fn with(change: impl FnOnce(&mut Settings)) -> Settings {
    let mut settings = Settings::default();
    change(&mut settings);
    settings
}

/// The picture that stepping from the start gives.
fn picture_at(replay: &Replay, tick: usize, size: u32) -> Vec<u8> {
    let mut view = View::new(replay.first_game());
    replay.tick_inputs().take(tick).for_each(|inputs| drop(view.step(inputs)));
    let mut picture = vec![0; 3 * size.pow(2) as usize];
    view.rgb(size, &mut picture);
    picture
}

/// Each frame's delay in hundredths of a second, and its RGB bytes.
fn decode_gif(bytes: &[u8]) -> Vec<(u16, Vec<u8>)> {
    let decoder = ::gif::DecodeOptions::new().read_info(bytes).unwrap();
    assert_eq!(decoder.repeat(), ::gif::Repeat::Infinite);
    let palette = decoder.global_palette().unwrap().as_chunks::<3>().0.to_vec();
    let rgb = |indices: &[u8]| indices.iter().flat_map(|&it| palette[usize::from(it)]).collect();
    decoder.into_iter().map(Result::unwrap).map(|frame| (frame.delay, rgb(&frame.buffer))).collect()
}

/// Each frame's delay as a fraction of a second, and its RGB bytes.
fn decode_png(bytes: &[u8]) -> Vec<(Option<[u16; 2]>, Vec<u8>)> {
    let mut reader = ::png::Decoder::new(Cursor::new(bytes)).read_info().unwrap();
    let count = reader.info().animation_control.map_or(1, |it| it.num_frames);
    let frames = (0..count).map(|_| {
        let mut picture = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut picture).unwrap();
        (reader.info().frame_control.map(|it| [it.delay_num, it.delay_den]), picture)
    });
    frames.collect()
}

/// An array's header and data.
fn decode_array(npz: &[u8], name: &str) -> (String, Vec<u8>) {
    let mut archive = zip::ZipArchive::new(Cursor::new(npz)).unwrap();
    let mut bytes = Vec::new();
    archive.by_name(&format!("{name}.npy")).unwrap().read_to_end(&mut bytes).unwrap();
    let (header, data) = bytes[10..].split_at(u16::from_le_bytes([bytes[8], bytes[9]]).into());
    (str::from_utf8(header).unwrap().trim_end().into(), data.into())
}

fn assert_looks_like(decoded: &[u8], exact: &[u8]) {
    let worst = decoded.iter().zip(exact).map(|(a, b)| a.abs_diff(*b)).max().unwrap();
    assert!(decoded.len() == exact.len() && worst <= 64, "off by {worst}");
}

#[test]
fn a_png_is_exactly_the_picture_at_its_tick_or_at_the_last() {
    for replay in [autopilot(500), melee(500)] {
        for (tick, shown) in [(Some(0), 0), (Some(321), 321), (None, 500)] {
            let png =
                export(&replay, Format::Png, &with(|it| (it.tick, it.size) = (tick, Some(201))));
            assert!(decode_png(&png) == [(None, picture_at(&replay, shown, 201))]);
        }
    }
}

#[test]
fn an_animation_shows_the_first_tick_the_last_and_even_steps_between() {
    let replay = autopilot(500);
    let cases: [(_, _, &[usize]); 4] = [
        (30, 1.0, &[300, 302, 304, 306, 307]),
        (25, 1.0, &[300, 302, 304, 307]),
        (60, 4.0, &[300, 304, 307]),
        (10, 0.25, &[300, 301, 303, 304, 306, 307]),
    ];
    for (fps, speed, ticks) in cases {
        let settings = with(|it| {
            (it.from, it.to, it.size) = (Some(300), Some(307), Some(256));
            (it.fps, it.speed) = (Some(fps.into()), Some(speed));
        });
        let expected = ticks.iter().map(|&tick| (Some([1, fps]), picture_at(&replay, tick, 256)));
        let frames = decode_png(&export(&replay, Format::Apng, &settings));
        assert!(frames.into_iter().eq(expected), "{settings:?}");
    }
}

#[test]
fn a_gif_is_close_to_the_exact_pictures() {
    for replay in [autopilot(900), melee(900)] {
        let frames = decode_gif(&export(&replay, Format::Gif, &with(|it| it.fps = Some(1))));
        assert_eq!(frames.len(), 16);
        for (second, (_, frame)) in frames.iter().enumerate() {
            assert_looks_like(frame, &picture_at(&replay, 60 * second, 512));
        }
    }
}

#[test]
fn runs_are_compressed_to_what_the_gif_crate_reads_back_and_no_less_tightly() {
    let mut random = engine::seeds::Stream::new(1, engine::seeds::Purpose::Agent);
    for colors in [2, 31, 101, 256] {
        let mut lzw = lzw::Lzw::new(colors);
        // Every count of codes up to the first changes of width, and tables that fill many times.
        for (count, longest) in
            (1..300).map(|it| (it, 1)).chain([(60_000, 1), (9000, 9), (900, 2000)])
        {
            let mut run = || (random.below(colors) as u8, 1 + random.below(longest));
            let runs = Vec::from_iter((0..count).map(|_| run()).chain([((colors - 1) as u8, 1)]));
            let mut pixels =
                Vec::from_iter(runs.iter().flat_map(|&(color, length)| vec![color; length]));
            let padding = (pixels.len() > 60_000).then(|| (0, 256 - pixels.len() % 256));
            pixels.resize(pixels.len() + padding.map_or(0, |it| it.1), 0);
            let height = if padding.is_some() { 256 } else { 1 };
            let width = (pixels.len() / usize::from(height)) as u16;

            let mut theirs = ::gif::Frame::from_indexed_pixels(width, height, &pixels[..], None);
            theirs.make_lzw_pre_encoded();
            let ours = lzw.compress(runs.into_iter().chain(padding));
            assert!(ours.len() <= theirs.buffer.len() + 2, "{colors} colours, {count} runs");
            let mut encoder =
                ::gif::Encoder::new(Vec::new(), width, height, &vec![0; 3 * colors]).unwrap();
            encoder
                .write_lzw_pre_encoded_frame(&::gif::Frame { buffer: ours.into(), ..theirs })
                .unwrap();
            let (file, mut options) = (encoder.into_inner().unwrap(), ::gif::DecodeOptions::new());
            options.check_lzw_end_code(true);
            let mut decoder = options.read_info(&file[..]).unwrap();
            assert!(decoder.read_next_frame().unwrap().unwrap().buffer == pixels);
        }
    }
}

#[test]
fn a_gif_never_drifts_from_the_clock_and_has_no_delay_that_browsers_stretch() {
    let replay = autopilot(300);
    for fps in 1..=50 {
        let gif =
            export(&replay, Format::Gif, &with(|it| (it.fps, it.size) = (Some(fps), Some(16))));
        let (frames, mut hundredths) = (decode_gif(&gif), 0.0);
        assert_eq!(frames.len() as u32, 5 * fps + 1);
        for (index, &(delay, _)) in frames.iter().enumerate() {
            hundredths += f64::from(delay);
            let exact = 100.0 * (index + 1) as f64 / f64::from(fps);
            assert!(delay >= 2 && (hundredths - exact).abs() <= 0.5, "frame {index} at {fps} fps");
        }
    }
}

#[test]
fn fitting_speeds_up_a_long_replay_and_leaves_a_short_one() {
    let settings = with(|it| (it.fit, it.size) = (Some(2.0), Some(16)));
    let frames = |ticks| decode_gif(&export(&autopilot(ticks), Format::Gif, &settings)).len();
    assert_eq!([frames(60), frames(120), frames(1999)], [31, 61, 61]);
}

#[test]
fn a_preview_is_sped_up_to_fit_its_time_and_its_bytes_and_reaches_the_end() {
    let busy =
        Rules::classic().with(|it| (it.ships, it.first_wave_rocks, it.saucer) = (0, 64, false));
    let busy = Replay::record(busy.unwrap().into(), 1, vec![Input::empty(); 1200], false).unwrap();
    for (replay, most_frames) in [(autopilot(5000), 601), (busy, 400)] {
        let gif = preview(&replay, &mut |_, _| true).unwrap();
        let frames = decode_gif(&gif);
        assert!(gif.len() <= MAX_PREVIEW_BYTES && frames.len() <= most_frames);
        let last = picture_at(&replay, replay.inputs().len(), 384);
        assert_looks_like(&frames[0].1, &picture_at(&replay, 0, 384));
        assert_looks_like(&frames.last().unwrap().1, &last);
    }
}

#[test]
fn a_wav_holds_the_mixers_samples_for_its_ticks() {
    [autopilot(200), melee(200)].into_iter().for_each(check_wav);
}

fn check_wav(replay: Replay) {
    let (mut game, mut mixer) = (replay.first_game(), Mixer::new());
    let mixed = replay.tick_inputs().flat_map(|inputs| {
        let events = game.step(inputs);
        mixer.mix(&game, inputs, &events)
    });
    let samples: Vec<_> = mixed.flatten().flat_map(i16::to_le_bytes).collect();
    assert!(samples.iter().any(|&byte| byte != 0));

    let whole = export(&replay, Format::Wav, &Settings::default());
    assert!(whole[44..] == samples);
    assert_eq!(whole[4..8], (whole.len() as u32 - 8).to_le_bytes());
    assert_eq!(whole[40..44], (samples.len() as u32).to_le_bytes());
    let part = export(&replay, Format::Wav, &with(|it| (it.from, it.to) = (Some(100), Some(150))));
    assert!(part[44..] == samples[100 * 3200..150 * 3200]);
    let fast = export(&replay, Format::Wav, &with(|it| it.speed = Some(4.0)));
    assert_eq!(fast.len(), 44 + 50 * 3200);
}

#[test]
fn an_npz_holds_the_transitions_with_one_more_observation_than_steps() {
    let replay = autopilot(200);
    let cases = [
        ("state", None, "'<f4'"),
        ("pixels", Some(32), "(201,4,32,32,)"),
        ("rgb", Some(16), "'|u1'"),
    ];
    for (obs_type, size, in_header) in cases {
        let npz = export(
            &replay,
            Format::Npz,
            &with(|it| (it.obs_type, it.size) = (Some(obs_type.into()), size)),
        );
        let options = Options::of(&replay)
            .unwrap()
            .changed(&[("obs_type".into(), obs_type.into())].into_iter().collect());
        let options = Options { screen_size: size, ..options.unwrap() };
        let mut episode = Transitions::new(&replay, options).unwrap();
        let (header, observations) = decode_array(&npz, "observations");
        let mut expected = vec![0; episode.options().observation_bytes()];
        assert!(
            header.contains(in_header) && observations.len() == 201 * expected.len(),
            "{header}"
        );
        for observation in observations.chunks(expected.len()) {
            episode.observe(&mut expected);
            assert!(observation == expected);
            episode.next();
        }

        let buttons = replay.inputs().iter().flat_map(|it| (0..5).map(|bit| it.bits() >> bit & 1));
        assert!(decode_array(&npz, "actions").1.into_iter().eq(buttons));
        let rewards = decode_array(&npz, "rewards").1;
        let score: f64 = rewards.as_chunks().0.iter().map(|&it| f64::from_le_bytes(it)).sum();
        assert!(score > 0.0 && score == replay.score() as f64);
        assert_eq!(decode_array(&npz, "terminations").1, [0; 200]);
        assert_eq!(decode_array(&npz, "truncations").1, [&[0; 199][..], &[1]].concat());
    }
}

#[test]
fn an_npz_is_of_the_chosen_player() {
    let duel = Rules::classic().with(|it| it.players = 2).unwrap();
    let inputs = [Input::LEFT, Input::FIRE].repeat(3);
    let replay = Replay::record(duel.into(), 1, inputs, false).unwrap();
    let npz = |player| export(&replay, Format::Npz, &with(|it| it.player = player));
    let (first, second) = (npz(None), npz(Some(1)));
    assert_eq!(decode_array(&first, "actions").1, [1, 0, 0, 0, 0].repeat(3));
    assert_eq!(decode_array(&second, "actions").1, [0, 0, 0, 1, 0].repeat(3));
    assert!(decode_array(&first, "observations") != decode_array(&second, "observations"));
    let third = with(|it| it.player = Some(2));
    let refusal = write(&replay, Format::Npz, &third, &mut Vec::new(), &mut |_, _| true);
    assert_eq!(refusal.unwrap_err().to_string(), "player must be from 0 to 1, not 2");
}

#[test]
fn an_npz_of_some_ticks_holds_the_env_steps_that_lie_wholly_within_them() {
    let inputs = [[Input::FIRE; 20], [Input::LEFT; 20]].concat();
    let mut replay = Replay::record(Rules::classic().into(), 1, inputs, false).unwrap();
    replay.metadata.insert("env".into(), serde_json::json!({ "frameskip": 4 }));
    let whole = decode_array(&export(&replay, Format::Npz, &Settings::default()), "observations").1;
    let part = export(&replay, Format::Npz, &with(|it| (it.from, it.to) = (Some(10), Some(27))));
    let each = whole.len() / 11;
    assert!(decode_array(&part, "observations").1 == whole[3 * each..7 * each]);
    let header = "{'descr': '<i8', 'fortran_order': False, 'shape': (3,)}";
    assert_eq!(
        decode_array(&part, "actions"),
        (header.into(), [1, 1, 4].map(i64::to_le_bytes).concat())
    );
}

#[test]
fn a_replay_with_no_ticks_gives_one_picture() {
    let replay = sim::replay::Session::new(Rules::classic().into(), 1).replay(false).unwrap();
    let [gif, png, apng, wav, npz] = BUILT_IN.map(|it| export(&replay, it, &Settings::default()));
    assert_eq!([decode_gif(&gif).len(), decode_png(&png).len(), decode_png(&apng).len()], [1; 3]);
    assert_eq!((wav.len(), decode_array(&npz, "rewards").1.len()), (44, 0));
}

#[test]
fn wrong_settings_are_refused_by_name_before_anything_is_written() {
    let replay = autopilot(14_000);
    assert_eq!(replay.ticks(), 14_000);
    let cases = [
        (Format::Gif, with(|it| it.size = Some(4097)), "size must be from 16 to 4096"),
        (Format::Mp4, with(|it| it.size = Some(255)), "even"),
        (Format::Gif, with(|it| it.fps = Some(60)), "fps must be from 1 to 50"),
        (Format::Apng, with(|it| it.fps = Some(0)), "fps must be from 1 to 60"),
        (Format::Wav, with(|it| it.speed = Some(f64::NAN)), "speed must be"),
        (Format::Gif, with(|it| it.fit = Some(0.0)), "fit must be"),
        (Format::Wav, with(|it| it.speed = Some(0.01)), "the most is 21600"),
        (Format::Gif, with(|it| it.from = Some(u64::MAX)), "after the last, 14000"),
        (Format::Png, with(|it| it.tick = Some(14_001)), "after the replay's last"),
        (
            Format::Png,
            with(|it| it.fps = Some(30)),
            r#""fps" is for .gif, .apng, .mp4, not for .png"#,
        ),
        (Format::Npz, with(|it| it.obs_type = Some("sonar".into())), "sonar"),
        (Format::Npz, with(|it| (it.obs_type, it.size) = (Some("rgb".into()), Some(4096))), "GiB"),
    ];
    for (format, settings, cause) in cases {
        let mut out = Vec::new();
        let error = write(&replay, format, &settings, &mut out, &mut |_, _| true).unwrap_err();
        assert!(error.to_string().contains(cause) && out.is_empty(), "{error}");
    }
}

#[test]
fn a_writers_error_is_passed_on_wherever_it_comes() {
    let replay = autopilot(10);
    for format in BUILT_IN {
        let length = export(&replay, format, &Settings::default()).len();
        for room in [0, length / 2, length - 1] {
            let mut out = &mut vec![0; room][..];
            let result = write(&replay, format, &Settings::default(), &mut out, &mut |_, _| true);
            let is_full = |error: &io::Error| error.kind() == ErrorKind::WriteZero;
            assert!(
                matches!(&result, Err(ExportError::Io(it)) if is_full(it)),
                "{format:?}: {result:?}"
            );
        }
    }
}

#[test]
fn a_cancelled_export_stops_at_once_and_leaves_the_old_file() {
    let (replay, folder) = (autopilot(100), tempfile::tempdir().unwrap());
    for name in ["out.GIF", "out.apng", "out.wav", "out.npz"] {
        let (path, mut calls) = (folder.path().join(name), 0);
        save(&autopilot(2), &path, &Settings::default(), &mut |_, _| true).unwrap();
        let old = std::fs::read(&path).unwrap();
        let result = save(&replay, &path, &Settings::default(), &mut |_, _| {
            calls += 1;
            calls < 3
        });
        assert!(matches!(result, Err(ExportError::Cancelled)) && calls == 3, "{name}");
        assert_eq!(std::fs::read(&path).unwrap(), old);
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 4);
}
