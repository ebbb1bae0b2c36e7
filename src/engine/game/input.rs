//! The ship's controls: five buttons, of which turn and thrust can be pressed part of the way.

use core::fmt;
use core::ops::{BitAnd, BitOr, BitOrAssign, BitXor, BitXorAssign, Not, Sub, SubAssign};

/// The controls during one tick. A button is a control at its limit.
///
/// ```
/// # use asteroids_rl_engine::game as asteroids_rl;
/// use asteroids_rl::Input;
///
/// assert_eq!(Input::FIRE.with_turn(-Input::LIMIT), Input::FIRE | Input::LEFT);
/// assert_eq!(Input::empty().with_thrust(32).thrust(), Input::LIMIT / 4);
/// ```
// The low byte has the buttons. The next two say how far turn and thrust are short of their limits,
// and are 0 for a control that is off, so that equal inputs have equal bits.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Input(u32);

const TURN_SHIFT: u32 = 8;
const THRUST_SHIFT: u32 = 16;

impl Input {
    /// Turn anticlockwise. Cancels out with `RIGHT`.
    pub const LEFT: Self = Self(1);
    /// Turn clockwise.
    pub const RIGHT: Self = Self(2);
    /// Accelerate along the heading.
    pub const THRUST: Self = Self(4);
    /// Fire, and again at each cooldown while held.
    pub const FIRE: Self = Self(8);
    /// Jump to a random place.
    pub const HYPERSPACE: Self = Self(16);

    /// Each button with its name, in the order of their bits.
    pub const BUTTONS: [(&str, Self); 5] = [
        ("LEFT", Self::LEFT),
        ("RIGHT", Self::RIGHT),
        ("THRUST", Self::THRUST),
        ("FIRE", Self::FIRE),
        ("HYPERSPACE", Self::HYPERSPACE),
    ];

    /// The level of full turn or full thrust.
    pub const LIMIT: i32 = 128;

    /// No button.
    pub const fn empty() -> Self {
        Self(0)
    }

    /// Every button.
    pub const fn all() -> Self {
        Self(31)
    }

    /// The buttons that are pressed at all.
    pub const fn bits(&self) -> u8 {
        self.0 as u8
    }

    /// These buttons, unless a bit stands for none.
    pub const fn from_bits(bits: u8) -> Option<Self> {
        if bits <= Self::all().bits() { Some(Self(bits as u32)) } else { None }
    }

    /// These buttons, without the bits that stand for none.
    pub const fn from_bits_truncate(bits: u8) -> Self {
        Self(bits as u32 & Self::all().0)
    }

    /// All of its bits, for a packed episode.
    pub(crate) const fn to_word(self) -> u32 {
        self.0
    }

    /// The reverse of [`Input::to_word`], unless a level is out of range.
    pub(crate) fn from_word(word: u32) -> Option<Self> {
        let shortfalls = Self::LIMIT as u32 - 1;
        let thrust = shortfalls * u32::from(Self(word).contains(Self::THRUST));
        let allowed = Self::all().0 | shortfalls << TURN_SHIFT | thrust << THRUST_SHIFT;
        (word & !allowed == 0).then_some(Self(word))
    }

    /// Whether no button is pressed.
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether all of `other`'s buttons are pressed.
    pub const fn contains(self, other: Self) -> bool {
        self.bits() & other.bits() == other.bits()
    }

    /// Whether any of `other`'s buttons is pressed.
    pub const fn intersects(self, other: Self) -> bool {
        self.bits() & other.bits() != 0
    }

    /// The buttons of both. Those of `other` are pressed all the way.
    #[inline]
    pub const fn union(self, other: Self) -> Self {
        Self(self.without_levels_of(other).0 | other.bits() as u32)
    }

    /// Presses `buttons` all the way, or releases them.
    #[inline]
    pub fn set(&mut self, buttons: Self, is_pressed: bool) {
        *self = if is_pressed { self.union(buttons) } else { *self - buttons };
    }

    #[inline]
    const fn without_levels_of(self, buttons: Self) -> Self {
        let turn = if buttons.bits() & 3 != 0 { 0xff << TURN_SHIFT } else { 0 };
        let thrust = if buttons.intersects(Self::THRUST) { 0xff << THRUST_SHIFT } else { 0 };
        Self(self.0 & !(turn | thrust))
    }

    /// Whether turn or thrust is on, but short of its limit.
    pub const fn is_analogue(self) -> bool {
        self.0 >> TURN_SHIFT != 0
    }

    /// From −[`Input::LIMIT`], which is `LEFT`, to [`Input::LIMIT`], which is `RIGHT`.
    #[inline]
    pub const fn turn(self) -> i32 {
        let sign = self.contains(Self::RIGHT) as i32 - self.contains(Self::LEFT) as i32;
        sign * (Self::LIMIT - (self.0 >> TURN_SHIFT) as u8 as i32)
    }

    /// From 0 to [`Input::LIMIT`], which is `THRUST`.
    #[inline]
    pub const fn thrust(self) -> i32 {
        self.contains(Self::THRUST) as i32 * Self::LIMIT - (self.0 >> THRUST_SHIFT) as i32
    }

    /// This input with another [`turn`](Input::turn), which is held within its limits.
    #[inline]
    pub fn with_turn(self, turn: i32) -> Self {
        let button = if turn < 0 { Self::LEFT } else { Self::RIGHT };
        (self - Self::LEFT - Self::RIGHT).pressing(button, turn.saturating_abs(), TURN_SHIFT)
    }

    /// This input with another [`thrust`](Input::thrust), which is held within its limits.
    #[inline]
    pub fn with_thrust(self, thrust: i32) -> Self {
        (self - Self::THRUST).pressing(Self::THRUST, thrust, THRUST_SHIFT)
    }

    #[inline]
    fn pressing(self, button: Self, level: i32, shift: u32) -> Self {
        let shortfall = (Self::LIMIT - level.clamp(0, Self::LIMIT)) as u32;
        if level > 0 { Self(self.0 | button.0 | shortfall << shift) } else { self }
    }
}

/// One input is the inputs of a tick of one player.
impl AsRef<[Self]> for Input {
    fn as_ref(&self) -> &[Self] {
        core::slice::from_ref(self)
    }
}

impl BitOr for Input {
    type Output = Self;

    /// The controls of both. Where both turn, or both thrust, they do so at the limit.
    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.without_levels_of(other).0 | other.without_levels_of(self).0)
    }
}

impl BitOrAssign for Input {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl Sub for Input {
    type Output = Self;

    /// These controls with `other`'s buttons released.
    #[inline]
    fn sub(self, other: Self) -> Self {
        let released = Self(u32::from(self.bits() & other.bits()));
        Self(self.without_levels_of(released).0 & !released.0)
    }
}

impl SubAssign for Input {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl Not for Input {
    type Output = Self;

    /// The buttons that are not pressed.
    fn not(self) -> Self {
        Self::all() - self
    }
}

impl BitAnd for Input {
    type Output = Self;

    /// These controls, where `other`'s buttons are pressed.
    fn bitand(self, other: Self) -> Self {
        self - !other
    }
}

impl BitXor for Input {
    type Output = Self;

    fn bitxor(self, other: Self) -> Self {
        (self - other) | (other - self)
    }
}

impl BitXorAssign for Input {
    fn bitxor_assign(&mut self, other: Self) {
        *self = *self ^ other;
    }
}

impl fmt::Debug for Input {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = out.debug_tuple("Input");
        for (name, _) in Self::BUTTONS.iter().filter(|(_, button)| self.contains(*button)) {
            parts.field(&format_args!("{name}"));
        }
        if self.is_analogue() {
            parts.field(&format_args!("turn {}, thrust {}", self.turn(), self.thrust()));
        }
        parts.finish()
    }
}
