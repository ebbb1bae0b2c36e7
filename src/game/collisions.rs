//! What touching does: the collision table, applied as one transaction.

use super::lanes::indices;
use super::{Game, Listener, Numbers, Owner};

/// The kinds of object that the collision table tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Kind {
    Rock,
    Ship,
    Saucer,
    Shot(Owner),
}

impl Kind {
    /// Where several things destroy one object, the first of these gets the credit.
    const BY_CREDIT: [Self; 5] =
        [Self::Shot(Owner::Ship), Self::Ship, Self::Rock, Self::Saucer, Self::Shot(Owner::Saucer)];

    #[inline(always)]
    fn index(self) -> usize {
        match self {
            Self::Rock => 0,
            Self::Ship => 1,
            Self::Saucer => 2,
            Self::Shot(Owner::Ship) => 3,
            Self::Shot(Owner::Saucer) => 4,
        }
    }

    /// The collision table: whether an object of this kind splits, dies or ends on touching `other`.
    #[inline(always)]
    fn is_destroyed_by(self, other: Self, numbers: &Numbers) -> bool {
        use Kind::{Rock, Saucer, Ship, Shot};
        match (self, other) {
            (Rock, Rock) | (Ship, Ship) | (Saucer, Saucer) => false,
            (Rock, Ship | Saucer | Shot(_)) | (Ship | Saucer | Shot(_), Rock) => true,
            (Ship, Saucer) | (Saucer, Ship) => true,
            (Ship, Shot(Owner::Saucer)) | (Shot(Owner::Saucer), Ship) => true,
            (Saucer, Shot(Owner::Ship)) | (Shot(Owner::Ship), Saucer) => true,
            (Ship, Shot(Owner::Ship)) | (Shot(Owner::Ship), Ship) => numbers.own_shots_kill,
            (Saucer, Shot(Owner::Saucer)) | (Shot(Owner::Saucer), Saucer) => numbers.own_shots_kill,
            (Shot(one), Shot(another)) => numbers.shots_collide && one != another,
        }
    }

    /// Whether destroying a rock or saucer with this earns its points.
    pub(super) fn scores(self, numbers: &Numbers) -> bool {
        self == Self::Shot(Owner::Ship) || (self == Self::Ship && numbers.ramming_scores)
    }
}

/// For each pair of kinds, a bit for each object of the first that touches one of the second.
/// Sets have no order, so the order in which pairs were found cannot matter.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Contacts([[u64; 5]; 5]);

impl Contacts {
    /// Notes that one object touches each of `others`.
    #[inline(always)]
    pub fn note(&mut self, kind: Kind, index: usize, other: Kind, others: u64) {
        if others != 0 && kind != other {
            self.0[kind.index()][other.index()] |= 1 << index;
            self.0[other.index()][kind.index()] |= others;
        }
    }

    /// The objects of one kind that the table destroys.
    #[inline(always)]
    fn victims(&self, kind: Kind, numbers: &Numbers) -> Victims {
        let mut victims = [0; 5];
        for (victims, other) in victims.iter_mut().zip(Kind::BY_CREDIT) {
            if kind.is_destroyed_by(other, numbers) {
                *victims = self.0[kind.index()][other.index()];
            }
        }
        Victims(victims)
    }
}

/// A bit for each destroyed object, for each of `Kind::BY_CREDIT`.
#[derive(Clone, Copy)]
pub(super) struct Victims([u64; 5]);

impl Victims {
    pub fn bits(self) -> u64 {
        self.0.into_iter().fold(0, |all, bits| all | bits)
    }

    /// Each victim's index, lowest first, with what gets the credit for it.
    pub fn each(self) -> impl Iterator<Item = (usize, Kind)> {
        indices(self.bits()).filter_map(move |index| {
            let culprit = self.0.iter().position(|bits| (bits >> index) & 1 == 1)?;
            Some((index, Kind::BY_CREDIT[culprit]))
        })
    }

    fn with(self, more: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] | more.0[index]))
    }
}

impl Game {
    /// Step 4 of a tick.
    #[inline(never)]
    pub(super) fn resolve(&mut self, contacts: &Contacts, events: &mut dyn Listener) {
        let rocks = contacts.victims(Kind::Rock, &self.numbers);
        let saucer = contacts.victims(Kind::Saucer, &self.numbers);
        let ship = contacts.victims(Kind::Ship, &self.numbers);
        let shots = (contacts.victims(Kind::Shot(Owner::Ship), &self.numbers))
            .with(contacts.victims(Kind::Shot(Owner::Saucer), &self.numbers));

        self.end_shots(shots, events);
        let mut points = self.split_rocks(rocks, events);
        for (_, by) in saucer.each() {
            points += self.destroy_saucer(by, events);
        }
        for (_, by) in ship.each() {
            self.lose_ship(Some(by), events);
        }
        self.add_points(points, events);
    }
}
