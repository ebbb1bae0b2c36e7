//! Sound, synthesised and mixed by integer arithmetic. It needs no device.

mod clips;
mod synthesis;
#[cfg(test)]
mod tests;

use arrayvec::ArrayVec;
use clips::CLIPS;
use engine::game::units::{DIRECTION_SCALE, TICKS_PER_SECOND};
use engine::game::{Angle, Event, Game, Input, MAX_PLAYERS, Owner, Position, SaucerSize};

/// Frames in a second.
pub const SAMPLE_RATE: u32 = 48_000;
/// Frames in a tick.
pub const FRAMES_PER_TICK: usize = (SAMPLE_RATE / TICKS_PER_SECOND) as usize;

/// The left and right samples of one moment.
pub type Frame = [i16; 2];

const MAX_VOICES: usize = 16;
const SLOWEST_THUMP_TICKS: u32 = 30;
const FASTEST_THUMP_TICKS: u32 = 8;
/// The hits that it takes to get rid of a large, a medium and a small rock.
const HITS_TO_CLEAR: [u32; 3] = [7, 3, 1];

/// The left and right volume, out of [`DIRECTION_SCALE`].
type Gains = [i32; 2];

/// Turns a game, tick by tick, into stereo samples: the same ones on every machine.
#[derive(Clone, Debug, Default)]
pub struct Mixer {
    voices: ArrayVec<Voice, MAX_VOICES>,
    engines: [Drone; MAX_PLAYERS],
    sirens: [Drone; SaucerSize::ALL.len()],
    ticks_since_thump: Option<u32>,
    next_note: usize,
}

impl Mixer {
    /// A mixer with nothing sounding.
    pub fn new() -> Self {
        Self::default()
    }

    /// The sound of one tick. `game` has just stepped with `inputs` and reported `events`.
    pub fn mix(
        &mut self,
        game: &Game,
        inputs: impl AsRef<[Input]>,
        events: &[Event],
    ) -> [Frame; FRAMES_PER_TICK] {
        for (clip, position) in events.iter().filter_map(|event| sound_of(event, game)) {
            self.start(clip, position);
        }
        self.beat(thump_interval_ticks(game));

        let mut sums = [[0; 2]; FRAMES_PER_TICK];
        self.voices.retain(|voice| voice.add_to(&mut sums));
        let inputs = game.for_each_player(inputs.as_ref());
        for ((player, input), engine) in game.players().iter().zip(inputs).zip(&mut self.engines) {
            let thrusting =
                player.ship.filter(|_| input.contains(Input::THRUST) && !game.is_over());
            engine.add_to(&mut sums, &CLIPS.thrust, thrusting.map(|ship| ship.position()));
        }
        for (size, siren) in self.sirens.iter_mut().enumerate() {
            let saucer = game.saucer().filter(|it| it.size as usize == size && !game.is_over());
            siren.add_to(&mut sums, &CLIPS.sirens[size], saucer.map(|it| it.body.position));
        }
        sums.map(|frame| frame.map(limit))
    }

    /// With every voice busy, the one nearest its end gives way.
    fn start(&mut self, clip: &'static [i16], position: Position) {
        if self.voices.is_full() {
            self.voices.sort_by_key(|voice| voice.rest.len());
            self.voices.remove(0);
        }
        self.voices.push(Voice { rest: clip, gains: pan(position) });
    }

    fn beat(&mut self, interval_ticks: Option<u32>) {
        self.ticks_since_thump = interval_ticks.map(|interval| match self.ticks_since_thump {
            Some(ticks) if ticks + 1 < interval => ticks + 1,
            _ => {
                self.start(&CLIPS.thumps[self.next_note], Position::CENTRE);
                self.next_note ^= 1;
                0
            }
        });
    }
}

fn sound_of(event: &Event, game: &Game) -> Option<(&'static [i16], Position)> {
    let clips = &*CLIPS;
    Some(match *event {
        Event::ShotFired { body, owner: Owner::Ship, player } => {
            (&clips.guns[game.params().team_of(player) % clips.guns.len()], body.position)
        }
        Event::ShotFired { body, owner: Owner::Saucer, .. } => (&clips.saucer_fire, body.position),
        Event::RockDestroyed { body, size, .. } => (&clips.bangs[size as usize], body.position),
        Event::SaucerDestroyed { body, .. } => (&clips.bangs[1], body.position),
        Event::ShipLost { body, .. } => (&clips.wreck, body.position),
        Event::ShipEmerged { body, .. } | Event::ShipJumped { body, .. } => {
            (&clips.drop_in, body.position)
        }
        Event::ExtraShips { .. } => (&clips.extra_ship, Position::CENTRE),
        _ => return None,
    })
}

/// The thump follows how much of the wave is left, so it is right at once after a seek.
fn thump_interval_ticks(game: &Game) -> Option<u32> {
    game.ships().next().filter(|_| !game.is_over())?;
    let hits_left: u32 = game.rocks().map(|rock| HITS_TO_CLEAR[rock.size as usize]).sum();
    let hits_in_wave =
        HITS_TO_CLEAR[0] * u32::from(game.params().rocks_in_wave(game.wave()).max(1));
    let slowing = (SLOWEST_THUMP_TICKS - FASTEST_THUMP_TICKS) * hits_left.checked_sub(1)?;
    Some((FASTEST_THUMP_TICKS + slowing / (hits_in_wave - 1)).min(SLOWEST_THUMP_TICKS))
}

/// Equal power, and short of the extremes, which are tiring on headphones.
fn pan(position: Position) -> Gains {
    let direction = Angle(2048 + position.x / 16 * 3).direction();
    [direction.x.into(), direction.y.into()]
}

/// Leaves quiet sums alone and bends loud ones towards full scale, so that nothing clips.
fn limit(sum: i32) -> i16 {
    const KNEE: i64 = 20_000;
    const ROOM: i64 = i16::MAX as i64 - KNEE;
    let size = i64::from(sum).abs();
    let over = (size - KNEE).max(0);
    ((size - over + ROOM * over / (ROOM + over)) * i64::from(sum.signum())) as i16
}

fn add(sum: &mut [i32; 2], sample: i16, gains: Gains) {
    for (side, gain) in sum.iter_mut().zip(gains) {
        *side += i32::from(sample) * gain / DIRECTION_SCALE;
    }
}

/// A clip that plays once, in one place.
#[derive(Clone, Debug)]
struct Voice {
    rest: &'static [i16],
    gains: Gains,
}

impl Voice {
    /// Returns whether any of the clip is left.
    fn add_to(&mut self, sums: &mut [[i32; 2]]) -> bool {
        for (sum, &sample) in sums.iter_mut().zip(self.rest) {
            add(sum, sample, self.gains);
        }
        self.rest = self.rest.get(sums.len()..).unwrap_or_default();
        !self.rest.is_empty()
    }
}

/// A clip that repeats and follows its source.
#[derive(Clone, Debug, Default)]
struct Drone {
    frame: usize,
    gains: Gains,
}

impl Drone {
    /// The volume glides, so that starting, stopping and crossing an edge do not click.
    fn add_to(&mut self, sums: &mut [[i32; 2]], clip: &[i16], source: Option<Position>) {
        const GLIDE_PER_FRAME: i32 = 12;
        if source.is_none() && self.gains == [0; 2] {
            return;
        }
        let targets = source.map_or([0; 2], pan);
        for sum in sums {
            for (gain, target) in self.gains.iter_mut().zip(targets) {
                *gain += (target - *gain).clamp(-GLIDE_PER_FRAME, GLIDE_PER_FRAME);
            }
            add(sum, clip[self.frame], self.gains);
            self.frame = (self.frame + 1) % clip.len();
        }
    }
}
