//! The records of a replay file: one header, stretches of play, and the end.

use std::io::{Read, Write};
use std::ops::Range;
use std::sync::Arc;

use engine::game::rules::scenario::{Motion, PlacedRock, PlacedShip};
use engine::game::rules::{InvalidRules, RuleSpec, Scenario};
use engine::game::{Input, MAX_PLAYERS, MAX_ROCKS, Players, RockSize, Rules};
use serde::{Deserialize, Serialize};

use super::envelope::{Fault, Reader, Version, Writer};
use super::history::interleaved;
use super::runs::Runs;
use super::{
    CHECKPOINT_TICKS, End, EndReason, MAX_METADATA_BYTES, MAX_TICKS, Metadata, PartHashes, Replay,
    ReplayError,
};

/// The most ticks in a record. It bounds what a small file can expand to.
const MAX_RECORD_TICKS: usize = 10 * CHECKPOINT_TICKS;

/// Every reader knows the rules up to this tag.
pub(super) const LAST_ORIGINAL_TAG: u16 = 56;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Header {
    pub players: u8,
    pub seed: u64,
    /// Tag and stored value.
    pub rules: Vec<(u16, i64)>,
    /// x, y, vx, vy and heading, for each placed ship.
    pub ships: Vec<([i64; 4], i64)>,
    /// x, y, vx, vy and size.
    pub rocks: Vec<([i64; 4], u8)>,
    pub has_requested_inputs: bool,
    pub has_tick_hashes: bool,
    /// A JSON object.
    pub metadata: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Record<E = EndOfOne> {
    Play(Play),
    End(E),
}

/// The end record of version 1.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct EndOfOne {
    pub ticks: u64,
    pub score: u64,
    pub hash: u64,
    pub reason: EndReason,
}

/// The end record of version 2.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct EndOfPlayers {
    pub ticks: u64,
    /// One for each player.
    pub scores: Vec<u64>,
    pub hash: u64,
    pub reason: EndReason,
    /// A bit for each player who has won.
    pub winners: u8,
}

impl From<EndOfOne> for EndOfPlayers {
    fn from(EndOfOne { ticks, score, hash, reason }: EndOfOne) -> Self {
        let winners = (reason == EndReason::Won).into();
        Self { ticks, scores: vec![score], hash, reason, winners }
    }
}

impl EndOfPlayers {
    fn into_end(self, players: usize) -> Result<End, Fault> {
        let (Self { ticks, scores, hash, reason, .. }, winners) = (&self, Players(self.winners));
        if scores.len() != players
            || winners.is_empty() == (*reason == EndReason::Won)
            || !(winners - Players::first(players)).is_empty()
        {
            return Err("the end record does not fit the players".into());
        }
        let other_scores = std::array::from_fn(|index| *scores.get(index + 1).unwrap_or(&0));
        Ok(End {
            ticks: *ticks,
            score: scores[0],
            other_scores,
            hash: *hash,
            reason: *reason,
            winners,
        })
    }
}

impl<W: Write> Writer<W> {
    pub fn play(&mut self, play: Play) -> std::io::Result<()> {
        self.record(&Record::<EndOfOne>::Play(play))
    }

    pub fn end(&mut self, end: End, players: usize) -> std::io::Result<()> {
        let End { ticks, score, hash, reason, winners: Players(winners), .. } = end;
        match self.version {
            Version::One => self.record(&Record::End(EndOfOne { ticks, score, hash, reason })),
            Version::Two => {
                let scores = end.scores(players);
                self.record(&Record::End(EndOfPlayers { ticks, scores, hash, reason, winners }))
            }
        }
    }
}

impl Replay {
    /// The earliest version that can hold it.
    pub(super) fn version(&self) -> Version {
        if self.players() > 1 || self.is_analogue() { Version::Two } else { Version::One }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Play {
    pub ticks: u16,
    /// A stream for each player.
    pub inputs: Vec<Runs>,
    /// A stream for each player, of only those ticks whose input repeats the one before: at any
    /// other tick the request was executed.
    pub requested: Vec<Runs>,
    pub checkpoints: Vec<[u8; 4]>,
    pub tick_hashes: Vec<[[u8; 2]; 7]>,
}

impl Play {
    pub fn new(inputs: &[Input], players: usize, checkpoints: &[u32]) -> Self {
        let of = |player: usize| match players {
            1 => Runs::new(inputs),
            _ => Runs::new(&Vec::from_iter(inputs.chunks(players).map(|tick| tick[player]))),
        };
        Self {
            ticks: (inputs.len() / players) as u16,
            inputs: (0..players).map(of).collect(),
            requested: Vec::new(),
            checkpoints: checkpoints.iter().map(|hash| hash.to_le_bytes()).collect(),
            tick_hashes: Vec::new(),
        }
    }
}

/// Where in `inputs` one of `players` has, within `ticks`, the input that it had the tick before.
fn repeats(
    inputs: &[Input],
    (player, players): (usize, usize),
    ticks: Range<usize>,
) -> impl Iterator<Item = usize> {
    let before = move |at: usize| at.checked_sub(players).map_or(Input::empty(), |it| inputs[it]);
    ticks.map(move |tick| tick * players + player).filter(move |&at| inputs[at] == before(at))
}

fn checkpoints_in(ticks: &Range<usize>) -> Range<usize> {
    ticks.start / CHECKPOINT_TICKS..ticks.end / CHECKPOINT_TICKS
}

/// Leaves out a later rule that has `classic`'s value, so that a game which does not use it keeps
/// its bytes, and older readers can play it.
fn tagged_values(rules: &Rules) -> Vec<(u16, i64)> {
    (rules.values().iter().zip(Rules::classic().values().iter()))
        .filter(|((rule, value), (_, classic))| rule.tag <= LAST_ORIGINAL_TAG || value != classic)
        .map(|((rule, value), _)| (rule.tag, value))
        .collect()
}

impl Header {
    pub fn of(replay: &Replay) -> Result<Self, ReplayError> {
        let metadata = serde_json::Value::Object(replay.metadata.clone()).to_string();
        // The reader limits nesting, so make sure that what is written can be read.
        if metadata.len() > MAX_METADATA_BYTES
            || serde_json::from_str::<Metadata>(&metadata).is_err()
        {
            return Err(ReplayError::TooMuchMetadata);
        }
        let numbers = |motion: Motion| motion.fields().map(|(_, _, value)| value);
        let scenario = replay.rules.scenario();
        Ok(Self {
            players: replay.players() as u8,
            seed: replay.seed,
            rules: tagged_values(&replay.rules),
            ships: scenario.ships.iter().map(|ship| (numbers(ship.motion), ship.heading)).collect(),
            rocks: scenario
                .rocks
                .iter()
                .map(|rock| (numbers(rock.motion), rock.size as u8))
                .collect(),
            has_requested_inputs: replay.requested.is_some(),
            has_tick_hashes: replay.tick_hashes.is_some(),
            metadata,
        })
    }

    /// What this engine does not know of, if anything.
    fn unknown_feature(&self) -> Option<String> {
        let is_known = |tag| RuleSpec::ALL.iter().any(|rule| rule.tag == tag);
        let unknown = self.rules.iter().find(|(tag, _)| !is_known(*tag));
        (unknown.map(|(tag, _)| format!("it uses rule number {tag}"))).or_else(|| {
            (usize::from(self.players) > MAX_PLAYERS)
                .then(|| format!("it has {} players", self.players))
        })
    }

    fn rules(&self) -> Result<Rules, Fault> {
        let mut values = Rules::classic().values().clone();
        let invalid = |error: InvalidRules| Fault::Damage(error.to_string());
        for rule in RuleSpec::ALL {
            let mut given = self.rules.iter().filter(|(tag, _)| *tag == rule.tag);
            if let Some(&(_, stored)) = given.next() {
                values.set(rule, stored).map_err(invalid)?;
            }
            if given.next().is_some() {
                return Err("a rule is given twice".into());
            }
        }
        let motion = |[x, y, vx, vy]: [i64; 4]| Motion { x, y, vx, vy };
        let rocks = self.rocks.iter().map(|&(numbers, size)| {
            Some(PlacedRock {
                motion: motion(numbers),
                size: *RockSize::ALL.get(usize::from(size))?,
            })
        });
        let scenario = Scenario {
            ships: (self.ships.iter())
                .map(|&(numbers, heading)| PlacedShip { motion: motion(numbers), heading })
                .collect(),
            rocks: rocks.collect::<Option<_>>().ok_or("a rock has an unknown size")?,
        };
        Rules::new(values, scenario).map_err(invalid)
    }

    fn into_replay(self, version: Version) -> Result<Replay, Fault> {
        if (self.players != 1 && version == Version::One)
            || self.ships.len() > MAX_PLAYERS
            || self.rocks.len() > MAX_ROCKS
            || self.metadata.len() > MAX_METADATA_BYTES
        {
            return Err("the header is malformed".into());
        }
        let rules = self.rules()?;
        if rules.players() != usize::from(self.players) {
            return Err("the header and its rules have other numbers of players".into());
        }
        Ok(Replay {
            metadata: serde_json::from_str(&self.metadata)
                .map_err(|_| "the metadata is no JSON object")?,
            rules: Arc::new(rules),
            seed: self.seed,
            inputs: Vec::new(),
            requested: self.has_requested_inputs.then(Vec::new),
            checkpoints: Vec::new(),
            tick_hashes: self.has_tick_hashes.then(Vec::new),
            end: None,
        })
    }
}

/// Writes `replay` with this `end`. With none, more records may follow.
pub(super) fn write<W: Write>(
    replay: &Replay,
    out: W,
    version: Version,
    end: Option<End>,
) -> Result<Writer<W>, ReplayError> {
    let header = Header::of(replay)?;
    let mut writer = Writer::new(out, version)?;
    writer.record(&header)?;
    let (players, all_ticks) = (replay.players(), replay.ticks() as usize);
    for start in (0..all_ticks).step_by(MAX_RECORD_TICKS) {
        let ticks = start..all_ticks.min(start + MAX_RECORD_TICKS);
        let inputs = replay.inputs_in(ticks.start as u64..ticks.end as u64);
        let mut play = Play::new(inputs, players, &replay.checkpoints[checkpoints_in(&ticks)]);
        if let Some(requested) = &replay.requested {
            for player in 0..players {
                let places = repeats(&replay.inputs, (player, players), ticks.clone());
                play.requested.push(Runs::new(&Vec::from_iter(places.map(|at| requested[at]))));
            }
        }
        if let Some(hashes) = &replay.tick_hashes {
            play.tick_hashes.extend(hashes[ticks].iter().map(|parts| parts.map(u16::to_le_bytes)));
        }
        writer.play(play)?;
    }
    if let Some(end) = end {
        writer.end(end, players)?;
    }
    Ok(writer)
}

pub(super) fn read(source: impl Read) -> Result<Replay, ReplayError> {
    let mut reader = Reader::new(source)?;
    let error = |fault, offset, good_ticks| match fault {
        Fault::Io(error) => ReplayError::Io(error),
        Fault::Damage(cause) => ReplayError::Damaged { offset, good_ticks, cause },
    };
    let header: Option<Header> = reader.record().map_err(|fault| error(fault, reader.offset, 0))?;
    let header = header.ok_or(ReplayError::NoHeader)?;
    if let Some(feature) = header.unknown_feature() {
        return Err(ReplayError::Newer(feature));
    }
    let mut replay =
        header.into_replay(reader.version).map_err(|fault| error(fault, reader.offset, 0))?;
    loop {
        let good_ticks = replay.ticks();
        match read_record(&mut reader, &mut replay) {
            Err(fault) => return Err(error(fault, reader.offset, good_ticks)),
            Ok(_) if replay.ticks() > MAX_TICKS => return Err(ReplayError::TooLong),
            Ok(true) => {}
            Ok(false) => return Ok(replay),
        }
    }
}

/// Returns whether another record may follow.
fn read_record(reader: &mut Reader<impl Read>, replay: &mut Replay) -> Result<bool, Fault> {
    let record = match reader.version {
        Version::One => reader.record::<Record>()?.map(|record| match record {
            Record::Play(play) => Record::Play(play),
            Record::End(end) => Record::End(EndOfPlayers::from(end)),
        }),
        Version::Two => reader.record()?,
    };
    match record {
        None => Ok(false),
        Some(Record::Play(play)) => append(replay, &play, reader.version).map(|()| true),
        Some(Record::End(end)) if end.ticks != replay.ticks() => {
            Err(Fault::Damage(format!("the end record claims {} ticks", end.ticks)))
        }
        Some(Record::End(end)) => {
            replay.end = Some(end.into_end(replay.players())?);
            reader.expect_end().map(|()| false)
        }
    }
}

fn append(replay: &mut Replay, play: &Play, version: Version) -> Result<(), Fault> {
    let count = usize::from(play.ticks);
    let (players, start) = (replay.players(), replay.ticks() as usize);
    let ticks = start..start + count;
    let is_well_formed = (1..=MAX_RECORD_TICKS).contains(&count)
        && play.inputs.len() == players
        && play.requested.len() == if replay.requested.is_some() { players } else { 0 }
        && play.checkpoints.len() == checkpoints_in(&ticks).len()
        && play.tick_hashes.len() == if replay.tick_hashes.is_some() { count } else { 0 };
    if !is_well_formed {
        return Err("a record's parts do not fit its ticks".into());
    }
    if let [only] = &play.inputs[..] {
        only.expand(count, version, &mut replay.inputs)?;
    } else {
        let mut each = vec![Vec::with_capacity(count); players];
        for (runs, inputs) in play.inputs.iter().zip(&mut each) {
            runs.expand(count, version, inputs)?;
        }
        replay.inputs.extend(interleaved(&each));
    }
    replay.checkpoints.extend(play.checkpoints.iter().map(|&bytes| u32::from_le_bytes(bytes)));
    if let Some(requested) = &mut replay.requested {
        requested.extend(&replay.inputs[start * players..]);
        for (player, runs) in play.requested.iter().enumerate() {
            let places = || repeats(&replay.inputs, (player, players), ticks.clone());
            let mut unknown = Vec::new();
            runs.expand(places().count(), version, &mut unknown)?;
            places().zip(unknown).for_each(|(at, input)| requested[at] = input);
        }
    }
    if let Some(hashes) = &mut replay.tick_hashes {
        hashes.extend(
            play.tick_hashes.iter().map(|parts| -> PartHashes { parts.map(u16::from_le_bytes) }),
        );
    }
    Ok(())
}
