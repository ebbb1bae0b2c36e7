//! Draws what one seat observes, and how likely its policy was to take each action.

use engine::episode::Sight;
use engine::episode::status::Eye;
use engine::game::units::{DIRECTION_SCALE, UNITS_PER_PX};
use engine::game::{Input, Position};
use serde::Deserialize;
use sim::agents::choices;
use sim::agents::view::{Body, Surroundings};
use sim::env::{ActionSet, ObsType, ObservationType, Observer, Options, actions};
use sim::render::{Align, Color, PX, Pen, Point, Rect, palette};

use super::Watch;
use super::decisions::Decisions;
use super::reel::Reel;
use crate::scenes::layout::{LINE, Layout};

pub const COLOR: Color = Color::rgb(232, 240, 96);
/// The card's bottom left corner: as a rule, and while the ship is there.
const CARD_PLACES: [[i32; 2]; 2] = [[594, 968], [20, 916]];
/// The card moves when the ship's centre comes this near.
const CARD_CLEARANCE: i32 = 60;
const CARD_WIDTH: i32 = 410;
const PICTURE_SIDE: i32 = 300;
const TEXT_HEIGHT: i32 = 18;
const LABEL_HEIGHT: i32 = 16;
/// No label goes further than this from its corners.
const LABEL_REACH: i32 = 64;
const PADDING: i32 = 14;
const ROW_PITCH: i32 = 31;
const LIKELIEST: usize = 5;

pub struct Overlay {
    pub seat: usize,
    options: Options,
    observer: Observer,
    decisions: Option<Decisions>,
}

/// An action or a control, its figure, the share of its bar that is filled, and whether it was taken.
struct Bar(String, String, f32, bool);

impl Overlay {
    pub fn new(watch: &Watch, seat: usize) -> Self {
        let (reel, policy) = (&watch.reel, watch.policy_in(seat));
        let live = watch.live.as_ref().and_then(|live| live.slot().agents()[seat].as_ref());
        let known = policy.as_ref().map(|it| it.options()).or(live.map(|seat| seat.options()));
        let recorded = ObservationType::deserialize(&watch.recorded_observations[seat]).ok();
        let usual = watch.task.options().observation_type();
        let mut types =
            known.map(|it| it.observation_type()).into_iter().chain(recorded).chain([usual]);
        let options = types.find_map(ObservationType::options).unwrap_or_default();
        let observer = Observer::new(&options, reel.rules(), reel.shown().game());
        let decisions = policy.map(|policy| Decisions::new(policy, seat, reel));
        Self { seat, options, observer, decisions }
    }

    /// The seat's observation of the shown tick. A picture's bytes are packed into the floats.
    fn observe(&mut self, reel: &Reel) -> Vec<f32> {
        let (view, options) = (reel.shown(), &self.options);
        let mut values = vec![0f32; options.observation_bytes().div_ceil(4)];
        let bytes = &mut bytemuck::cast_slice_mut(&mut values)[..options.observation_bytes()];
        Sight::through_as(view.sight, view.game(), self.seat, |game| {
            self.observer.restart(options, reel.rules(), game);
            match options.obs_type {
                ObsType::Rgb => view.seen_by(self.seat).rgb(options.screen_side(), bytes),
                _ => self.observer.write_without_effects(game, 0.0, bytes),
            }
        });
        values
    }

    pub fn draw(&mut self, reel: &Reel, layout: &mut Layout) {
        let (values, view, options) = (self.observe(reel), reel.shown(), &self.options);
        view.draw_sight_of(self.seat, COLOR.faded(170), layout.canvas, layout.field);
        let eye = Eye::of(&view.game().players()[self.seat]);
        let objects = options.observes_floats().then(|| marks(options, &values, &eye));
        objects.iter().flatten().for_each(|mark| mark.draw(layout));
        let mut heading = format!("{}", serde_json::json!(options.obs_type)).replace('"', "");
        let side = options.screen_side() as usize;
        heading += &match objects.as_ref().map(Vec::len) {
            None => format!(": {side}×{side}"),
            Some(1) => ": 1 OBJECT".into(),
            Some(count) => format!(": {count} OBJECTS"),
        };

        let taken = reel.last_inputs().get(self.seat).copied();
        let rows = self.decisions.as_mut().map_or(Vec::new(), |decisions| {
            let set = decisions.policy.options().action_set;
            rows_of(set, decisions.outputs(reel), taken)
        });
        let inner = CARD_WIDTH - 2 * PADDING;
        let picture = if objects.is_none() { PICTURE_SIDE + PADDING } else { 0 };
        let height = 2 * PADDING + TEXT_HEIGHT + picture + rows.len() as i32 * ROW_PITCH;
        let card = card_clear_of(eye.position, height);
        let (x, y) = (card.x + PADDING, card.y + PADDING);
        layout.fill(card, palette::SPACE.faded(215));
        layout.text(&heading, x, y, layout.style(TEXT_HEIGHT, COLOR));
        if objects.is_none() {
            layout.picture(
                &bytemuck::cast_slice(&values)[..options.observation_bytes()],
                side,
                Rect::new(x, y + TEXT_HEIGHT + PADDING, PICTURE_SIDE, PICTURE_SIDE),
            );
        }
        for (Bar(name, figure, share, is_taken), index) in rows.iter().zip(1..) {
            let y = y + picture + index * ROW_PITCH;
            let width = (share * inner as f32) as i32;
            layout.fill(
                Rect::new(x, y - 4, width, TEXT_HEIGHT + 8),
                if *is_taken { COLOR.faded(90) } else { LINE },
            );
            let style = layout.style(TEXT_HEIGHT, palette::TEXT);
            layout.text(name, x + 4, y, style);
            layout.text(figure, x + inner - 4, y, style.aligned(Align::Right));
        }
    }
}

fn card_clear_of(ship: Position, height: i32) -> Rect {
    let [usual, other] = CARD_PLACES.map(|[x, y]| Rect::new(x, y - height, CARD_WIDTH, height));
    let [x, y] = [ship.x, ship.y].map(|units| i32::from(units) / UNITS_PER_PX + CARD_CLEARANCE);
    if x > usual.x && y > usual.y { other } else { usual }
}

fn rows_of(set: ActionSet, outputs: &[f32], taken: Option<Input>) -> Vec<Bar> {
    if set == ActionSet::Continuous {
        let (means, log_deviations) = outputs.split_at(actions::CONTINUOUS.len());
        let row = |((name, mean), &log): ((&&str, &f32), &f32)| {
            let figure = format!("{mean:+.2} SD {:.2}", libm::expf(log));
            Bar(format!("{name:.6}"), figure, (mean.clamp(-1.0, 1.0) + 1.0) / 2.0, false)
        };
        return actions::CONTINUOUS.iter().zip(means).zip(log_deviations).map(row).collect();
    }
    let rows = choices(set, outputs).map(|(input, share)| {
        Bar(keys_of(input), format!("{:.0}%", 100.0 * share), share, taken == Some(input))
    });
    let mut rows = Vec::from_iter(rows);
    rows.sort_by(|a, b| b.3.cmp(&a.3).then(b.2.total_cmp(&a.2)));
    // The action that was taken is among them, however unlikely it was.
    rows.truncate(LIKELIEST);
    rows.sort_by(|a, b| b.2.total_cmp(&a.2));
    rows
}

fn keys_of(input: Input) -> String {
    let pressed = super::BUTTONS.iter().filter(|(_, button)| input.contains(*button));
    let labels = Vec::from_iter(pressed.map(|(label, _)| *label));
    if labels.is_empty() { "NOTHING".into() } else { labels.join(" ") }
}

/// An object in an observation, with its index in the list that a bot's view has it in.
struct Mark {
    position: Position,
    radius: i32,
    label: String,
}

fn marks(options: &Options, values: &[f32], eye: &Eye) -> Vec<Mark> {
    let [cos, sin] = [eye.facing.x, eye.facing.y].map(|it| f32::from(it) / DIRECTION_SCALE as f32);
    let units = |px: f32| (px * UNITS_PER_PX as f32) as i32;
    let mark = |body: &Body, label| {
        let [ahead, right] = body.offset();
        let x = eye.position.x.wrapping_add(units(ahead * cos - right * sin) as u16);
        let y = eye.position.y.wrapping_add(units(ahead * sin + right * cos) as u16);
        Mark { position: Position { x, y }, radius: units(body.radius), label }
    };
    let Surroundings { rocks, saucers, shots, own_shots, opponents, teammates } =
        Surroundings::of(options, values);
    // A ship has its player's number too, and so the word tells the two apart.
    let ships = [("OPPONENT ", opponents), ("TEAMMATE ", teammates)];
    let lists = [rocks, saucers, shots, own_shots].map(|list| ("", list)).into_iter().chain(ships);
    let numbered = |(word, list): (&str, Vec<Body>)| {
        Vec::from_iter(list.iter().zip(0..).map(|(it, index)| mark(it, format!("{word}{index}"))))
    };
    lists.flat_map(numbered).collect()
}

impl Mark {
    /// Corners round the object, which are not to be taken for its hit circle, and the label below.
    fn draw(&self, layout: &mut Layout) {
        let (field, style) =
            (layout.field, layout.style(LABEL_HEIGHT, COLOR).aligned(Align::Centre));
        let reach = field.length(self.radius + 8 * UNITS_PER_PX);
        let pen = Pen::new(COLOR, field.length(UNITS_PER_PX * 3 / 2).max(PX));
        let (arm, label_reach) = (reach * 2 / 3, field.length(LABEL_REACH * UNITS_PER_PX));
        layout.canvas.with_clip(field.rect(), |canvas| {
            for centre in field.copies(self.position, reach + label_reach) {
                for [across, down] in [[-1, -1], [1, -1], [1, 1], [-1, 1]] {
                    let point = |x: i32, y: i32| centre + Point { x: x * across, y: y * down };
                    let corner = point(reach, reach);
                    canvas.lines([[point(arm, reach), corner], [corner, point(reach, arm)]], pen);
                }
                let top = (centre.y + reach) / PX + style.height / 4;
                canvas.text(&self.label, centre.x / PX, top, style);
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use sim::agents::{AgentKind, Lineup};
    use sim::tasks::Task;

    use super::*;

    /// Five seconds of `agent` in every seat.
    fn watching(agent: &AgentKind, task: Task) -> Watch {
        let lineup = Lineup::against(vec![agent.clone(); task.rules.players() - 1], Vec::new());
        let replay = task.record(lineup.led_by(agent.clone()), 3, 300, &mut || true).unwrap();
        Watch::replay("game".as_ref(), &replay)
    }

    fn policy_watched(path: &str, id: &str) -> (Arc<sim::agents::Policy>, Watch) {
        let agent = AgentKind::load(path).unwrap();
        let task = Task::for_agent(&agent, Task::load(id).ok(), &Default::default()).unwrap();
        (agent.policy().unwrap().clone(), watching(&agent, task))
    }

    fn marks_in(watch: &Watch, seat: usize) -> Vec<Mark> {
        let mut overlay = Overlay::new(watch, seat);
        let (values, game) = (overlay.observe(&watch.reel), watch.reel.shown().game());
        marks(&overlay.options, &values, &Eye::of(&game.players()[seat]))
    }

    #[test]
    fn what_is_shown_gives_each_kind_of_policy_the_outputs_that_it_had_in_play() {
        let files = ["state", "duel", "pixels", "recurrent"];
        let files = files.map(|name| format!("../../fuzz/seeds/policy/{name}.npz"));
        let others = ["pretrained", "duellist", "../../tests/released/0.2.0/pixels.npz"];
        for path in files.iter().map(String::as_str).chain(others) {
            for id in ["Classic-v0", "Fog-v0", "Duel-v0", "Teams-v0"] {
                let (policy, watch) = policy_watched(path, id);
                let (mut watch, options) =
                    (watch.knowing(std::slice::from_ref(&policy)), policy.options());
                let seat = watch.reel.players() - 1;
                let (mut overlay, ticks) = (Overlay::new(&watch, seat), options.frameskip as usize);
                let (mut frames, mut memory) = (Vec::new(), vec![0.0; policy.memory_size()]);
                for tick in (0..watch.reel.ticks()).step_by(ticks).take(40) {
                    watch.seek(tick);
                    let (values, bytes) =
                        (overlay.observe(&watch.reel), options.observation_bytes());
                    let frame: &[u8] =
                        &bytemuck::cast_slice(&values)[..overlay.options.observation_bytes()];
                    frames.extend(frame.repeat(if tick == 0 { bytes / frame.len() } else { 1 }));
                    let (input, scratch) =
                        (&frames[frames.len() - bytes..], &mut Default::default());
                    watch.seek(tick + 1);
                    let in_play = overlay.decisions.as_mut().unwrap().outputs(&watch.reel);
                    assert_eq!(policy.logits(input, &mut memory, scratch), in_play, "{path} {id}");
                }
            }
        }
    }

    #[test]
    fn opponent_is_marked_only_for_a_policy_that_sees_it_even_without_its_file() {
        for (path, sees_it) in [
            ("pretrained", false),
            ("duellist", true),
            ("../../tests/determinism/policy.npz", false),
        ] {
            let (_, watch) = policy_watched(path, "Duel-v0");
            for seat in 0..2 {
                let is_marked = marks_in(&watch, seat).iter().any(|it| it.label == "OPPONENT 0");
                assert_eq!(is_marked, sees_it, "{path}");
            }
        }
    }

    #[test]
    fn whole_observations_mark_every_object_within_a_pixel_and_number_the_rocks_alike() {
        for id in ["Swarm-v0", "Duel-v0"] {
            for obs_type in ["full_state", "objects"] {
                let changes = [("obs_type".into(), obs_type.into())].into_iter().collect();
                let task = Task::load(id).unwrap().changed(&changes).unwrap();
                let mut watch = watching(&AgentKind::Spin, task);
                watch.seek(100);
                let (marks, game) = (marks_in(&watch, 0), watch.reel.shown().game());
                let mut bodies = Vec::from_iter(game.rocks().map(|rock| rock.body));
                let eye = Eye::of(game.player()).position;
                bodies.sort_by_key(|rock| (rock.position - eye).length_squared());
                bodies.extend(game.shots().map(|shot| shot.body));
                bodies.extend(game.ships().filter(|it| it.0 > 0).map(|(_, ship)| ship.body()));
                assert_eq!(marks.len(), bodies.len(), "{id} {obs_type}");
                for (index, body) in bodies.iter().enumerate() {
                    let is_on =
                        |it: &&Mark| (it.position - body.position).length_squared() < 64 * 64;
                    let has_number =
                        |it: &Mark| index >= game.rocks().len() || it.label == index.to_string();
                    assert!(marks.iter().filter(is_on).any(has_number), "{id} {obs_type} {index}");
                }
            }
        }
    }

    #[test]
    fn card_never_lies_on_the_ship() {
        let places = || (0..=u16::MAX).step_by(512);
        for (ship, height) in places()
            .flat_map(|x| places().map(move |y| Position { x, y }))
            .zip([46, 201, 515].into_iter().cycle())
        {
            let card = card_clear_of(ship, height);
            let [x, y] = [ship.x, ship.y].map(|units| i32::from(units) / UNITS_PER_PX);
            let is_within = |at: i32, start: i32, end: i32| at > start - 20 && at < end + 20;
            assert!(!is_within(x, card.x, card.right()) || !is_within(y, card.y, card.bottom()));
        }
    }

    #[test]
    fn rows_are_the_likeliest_actions_and_the_one_that_was_taken() {
        let mut logits = [0.0; 14];
        (logits[9], logits[5]) = (12f32.ln(), -30.0);
        let rows = rows_of(ActionSet::Ale, &logits, Some(Input::HYPERSPACE));
        let texts = |Bar(name, figure, _, is_taken): &Bar| format!("{name} {figure} {is_taken}");
        assert_eq!(texts(&rows[0]), "→ FIRE 50% false");
        assert_eq!(texts(&rows[LIKELIEST - 1]), "JUMP 0% true");
    }
}
