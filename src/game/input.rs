//! The five buttons.

bitflags::bitflags! {
    /// The buttons held during one tick.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Input: u8 {
        /// Turn anticlockwise. Cancels out with `RIGHT`.
        const LEFT = 1;
        /// Turn clockwise.
        const RIGHT = 2;
        /// Accelerate along the heading.
        const THRUST = 4;
        /// Fire, and again at each cooldown while held.
        const FIRE = 8;
        /// Jump to a random place.
        const HYPERSPACE = 16;
    }
}
