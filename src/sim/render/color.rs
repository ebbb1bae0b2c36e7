//! Colours, and the game's own.

/// An sRGB colour with its opacity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Color {
    pub red: u8,
    pub green: u8,
    pub blue: u8,
    pub alpha: u8,
}

impl Color {
    /// An opaque colour.
    pub const fn rgb(red: u8, green: u8, blue: u8) -> Self {
        Self { red, green, blue, alpha: 255 }
    }

    /// An opaque grey.
    pub const fn grey(level: u8) -> Self {
        Self::rgb(level, level, level)
    }

    /// This colour with `opacity`/255 of its opacity.
    pub const fn faded(self, opacity: u8) -> Self {
        Self { alpha: mix(0, self.alpha, opacity), ..self }
    }

    /// What this colour gives on an opaque one.
    pub const fn over(self, below: Self) -> Self {
        Self::rgb(
            mix(below.red, self.red, self.alpha),
            mix(below.green, self.green, self.alpha),
            mix(below.blue, self.blue, self.alpha),
        )
    }
}

/// The level that lies `share`/255 of the way from one to another, rounded.
#[inline(always)]
pub(super) const fn mix(from: u8, to: u8, share: u8) -> u8 {
    let sum = from as u16 * (255 - share) as u16 + to as u16 * share as u16 + 128;
    ((sum + (sum >> 8)) >> 8) as u8
}

/// As [`mix`], for four levels at once, each in a quarter of a word.
#[inline(always)]
pub(super) fn mix_four(from: [u8; 4], to: [u8; 4], share: u8) -> [u8; 4] {
    const ONES: u64 = 0x0001_0001_0001_0001;
    let spread = |levels| {
        let levels = u64::from(u32::from_le_bytes(levels));
        (levels | levels << 24) & (255 * ONES)
    };
    let sums = spread(from) * u64::from(255 - share) + spread(to) * u64::from(share) + 128 * ONES;
    let levels = ((sums + ((sums >> 8) & (255 * ONES))) >> 8) & (255 * ONES);
    ((levels | levels >> 24) as u32).to_le_bytes()
}

/// The game's colours: cool for the player, warm for what shoots back.
pub mod palette {
    use engine::game::{MAX_PLAYERS, Params};

    use super::Color;

    /// Empty space.
    pub const SPACE: Color = Color::rgb(7, 9, 16);
    /// A rock's outline.
    pub const ROCK: Color = Color::rgb(176, 188, 210);
    /// The ship and its shots.
    pub const SHIP: Color = Color::rgb(110, 236, 255);
    /// The saucer and its shots.
    pub const SAUCER: Color = Color::rgb(255, 110, 128);
    /// The thrust flame.
    pub const FLAME: Color = Color::rgb(255, 184, 84);
    /// The score and banners.
    pub const TEXT: Color = Color::rgb(236, 241, 250);
    /// Labels.
    pub const DIM_TEXT: Color = Color::rgb(134, 145, 166);
    /// A second game, drawn beside the first.
    pub const GHOST: Color = Color::rgb(178, 142, 255);
    /// The overlay of hit circles.
    pub const HIT_CIRCLE: Color = Color::rgb(126, 240, 140);
    /// Inside a rock's outline.
    pub const ROCK_TINT: Color = ROCK.faded(20).over(SPACE);

    /// The first players of four teams, and then their team-mates, in a kindred colour. Two teams
    /// are blue and orange, which stay apart in every common kind of colour blindness.
    const PLAYERS: [Color; MAX_PLAYERS] = [
        SHIP,
        Color::rgb(255, 138, 36),
        Color::rgb(214, 84, 214),
        Color::rgb(20, 164, 96),
        Color::rgb(72, 140, 255),
        Color::rgb(255, 220, 72),
        Color::rgb(255, 190, 240),
        Color::rgb(186, 250, 150),
    ];

    /// A player's ship and shots.
    pub fn of_player(params: &Params, player: usize) -> Color {
        // More than four teams have one player each, so the second four colours are free for them.
        let is_teammate = player >= params.teams.into();
        PLAYERS[params.team_of(player) + usize::from(is_teammate) * MAX_PLAYERS / 2]
    }

    /// Inside the outline of a ship or the saucer.
    pub const fn tint(color: Color) -> Color {
        color.faded(40).over(SPACE)
    }

    /// The hot middle of a shot.
    pub const fn core(color: Color) -> Color {
        Color::grey(255).faded(110).over(color)
    }
}
