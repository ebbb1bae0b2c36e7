//! A list of moving circles with a fixed capacity.

use super::{Body, Position, Vector};

/// Most lists have no more bodies than this.
const GROUP: usize = 16;

/// Up to `N` bodies in the order of their ids, each with a `Tag`, stored as a column for each field.
// Aligned, so that sixteen positions or velocities are one cache line.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
#[doc(hidden)]
pub struct Bodies<Tag, const N: usize> {
    pub positions: [Position; N],
    pub velocities: [Vector; N],
    pub ids: [u32; N],
    pub tags: [Tag; N],
    pub len: u32,
    pub radii: [u16; N],
}

impl<Tag: Copy + Default, const N: usize> Default for Bodies<Tag, N> {
    fn default() -> Self {
        Self {
            len: 0,
            radii: [0; N],
            positions: [Position::default(); N],
            velocities: [Vector::default(); N],
            tags: [Tag::default(); N],
            ids: [0; N],
        }
    }
}

impl<Tag: Copy, const N: usize> Bodies<Tag, N> {
    pub fn len(&self) -> usize {
        N.min(self.len as usize)
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn get(&self, index: usize) -> (Body, Tag) {
        let body = Body {
            id: self.ids[index],
            position: self.positions[index],
            velocity: self.velocities[index],
            radius: self.radii[index],
        };
        (body, self.tags[index])
    }

    pub fn set(&mut self, index: usize, body: Body, tag: Tag) {
        self.ids[index] = body.id;
        self.positions[index] = body.position;
        self.velocities[index] = body.velocity;
        self.radii[index] = body.radius;
        self.tags[index] = tag;
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Body, Tag)> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }

    /// Takes the bodies of `source`. Unused places do not matter, so a short list is a short copy.
    pub fn copy_from(&mut self, source: &Self) {
        if source.len() > GROUP {
            return *self = *source;
        }
        self.positions[..GROUP].copy_from_slice(&source.positions[..GROUP]);
        self.velocities[..GROUP].copy_from_slice(&source.velocities[..GROUP]);
        self.ids[..GROUP].copy_from_slice(&source.ids[..GROUP]);
        self.tags[..GROUP].copy_from_slice(&source.tags[..GROUP]);
        self.radii[..GROUP].copy_from_slice(&source.radii[..GROUP]);
        self.len = source.len;
    }

    pub fn push(&mut self, body: Body, tag: Tag) {
        self.set(self.len(), body, tag);
        self.len += 1;
    }

    /// Removes the bodies whose bits are set, and closes the gaps.
    pub fn remove(&mut self, gone: u64) {
        let mut kept = self.len().min(gone.trailing_zeros() as usize);
        for index in kept + 1..self.len() {
            if (gone >> index) & 1 == 0 {
                let (body, tag) = self.get(index);
                self.set(kept, body, tag);
                kept += 1;
            }
        }
        self.len = kept as u32;
    }

    /// Moves each body by its velocity. It goes by whole groups, since unused places do not matter.
    pub fn advance(&mut self) {
        let groups = self.len().div_ceil(GROUP);
        let velocities = self.velocities.as_chunks::<GROUP>().0;
        for (positions, velocities) in
            self.positions.as_chunks_mut::<GROUP>().0.iter_mut().zip(&velocities[..groups])
        {
            *positions = core::array::from_fn(|index| positions[index] + velocities[index]);
        }
    }
}
