//! Draws what one seat observes, and how likely its policy was to take each action.

use std::sync::Arc;

use engine::episode::Sight;
use engine::game::Input;
use engine::game::units::UNITS_PER_PX;
use sim::agents::{Policy, choices};
use sim::env::{ActionSet, ObsType, Observer, Options, actions};
use sim::render::{Align, Color, PX, Pen, Point, Rect, palette};

use super::decisions::Decisions;
use super::observed::{self, Observed};
use super::reel::Reel;
use crate::scenes::layout::{LINE, Layout};

pub const COLOR: Color = Color::rgb(232, 240, 96);
const CARD_RIGHT: i32 = 1004;
const CARD_WIDTH: i32 = 410;
const PICTURE_SIDE: i32 = 300;
const TEXT_HEIGHT: i32 = 18;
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
    /// `options` are the env's. A policy observes by its own.
    pub fn new(seat: usize, options: &Options, policy: Option<Arc<Policy>>, reel: &Reel) -> Self {
        let chosen = policy.as_ref().map_or(options, |policy| policy.options());
        let options = Options {
            obs_type: chosen.obs_type,
            screen_size: chosen.screen_size,
            frame_stack: (chosen.obs_type == ObsType::Pixels).then_some(1),
            ..Options::default()
        };
        let options = options.for_rules(reel.rules());
        let observer = Observer::new(&options, reel.rules(), reel.shown().game());
        let decisions = policy.map(|policy| Decisions::new(policy, seat, reel));
        Self { seat, options, observer, decisions }
    }

    pub fn draw(&mut self, reel: &Reel, layout: &mut Layout) {
        let (view, options) = (reel.shown(), &self.options);
        view.draw_sight_of(self.seat, COLOR.faded(170), layout.canvas, layout.field);
        let mut values = vec![0f32; options.observation_bytes().div_ceil(4)];
        let bytes = &mut bytemuck::cast_slice_mut(&mut values)[..options.observation_bytes()];
        let mut heading = format!("{}", serde_json::json!(options.obs_type)).replace('"', "");
        let objects = Sight::through_as(view.sight, view.game(), self.seat, |game| {
            self.observer.restart(options, reel.rules(), game);
            match options.obs_type {
                ObsType::Rgb => view.seen_by(self.seat).rgb(options.screen_side(), bytes),
                _ => self.observer.write_without_effects(game, 0.0, bytes),
            }
            let floats = || bytemuck::cast_slice(bytes);
            options
                .observes_floats()
                .then(|| observed::objects_in(options.obs_type, floats(), game))
        });
        objects.iter().flatten().for_each(|object| draw_brackets(object, layout));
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
        let card = Rect::new(CARD_RIGHT - CARD_WIDTH, 968 - height, CARD_WIDTH, height);
        let (x, y) = (card.x + PADDING, card.y + PADDING);
        layout.fill(card, palette::SPACE.faded(215));
        layout.text(&heading, x, y, layout.style(TEXT_HEIGHT, COLOR));
        if objects.is_none() {
            layout.picture(
                bytes,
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

/// Corners round an object, which are not to be taken for its hit circle.
fn draw_brackets(object: &Observed, layout: &mut Layout) {
    let field = layout.field;
    let reach = field.length(i32::from(object.radius) + 8 * UNITS_PER_PX);
    let (arm, pen) = (reach * 2 / 3, Pen::new(COLOR, field.length(UNITS_PER_PX * 3 / 2).max(PX)));
    layout.canvas.with_clip(field.rect(), |canvas| {
        for centre in field.copies(object.position, reach + pen.width) {
            for [across, down] in [[-1, -1], [1, -1], [1, 1], [-1, 1]] {
                let point = |x: i32, y: i32| centre + Point { x: x * across, y: y * down };
                let corner = point(reach, reach);
                canvas.lines([[point(arm, reach), corner], [corner, point(reach, arm)]], pen);
            }
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;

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
