//! How particles are dealt out: in chunks to a CPU's threads, and in workgroups to a GPU's.

/// The particles in a chunk, whatever the number of threads. Smaller chunks cost more to hand out, and
/// larger ones leave threads idle at the end of a stage.
pub const CHUNK: usize = 256;

/// Threads in a workgroup of a per-particle kernel.
pub const GROUP: u32 = 128;

/// A dispatch is folded into rows, since one row cannot reach the largest capacity.
pub const GROUPS_PER_ROW: u32 = 1 << 15;

/// The dispatch that has a thread for each of this many slots.
pub fn groups_for(slots: u32) -> [u32; 3] {
    let groups = slots.div_ceil(GROUP);
    [groups.min(GROUPS_PER_ROW), groups.div_ceil(GROUPS_PER_ROW), 1]
}

/// Sets an array's length. It grows by an eighth, since doubling would waste up to half the memory.
pub fn fit<T: Clone + Default>(array: &mut Vec<T>, length: usize) {
    if length > array.capacity() {
        array.reserve_exact(length.max(array.capacity() + array.capacity() / 8) - array.len());
    }
    array.resize(length, T::default());
}

/// Some of a chunk's particles. Picking them first spares a loop the branch on each, which a CPU cannot predict.
pub struct Picked {
    indices: [u8; CHUNK],
    count: usize,
}

impl Picked {
    pub const NONE: Self = Self { indices: [0; 1 << u8::BITS], count: 0 };

    #[inline(always)]
    pub fn offer(&mut self, index: usize, is_picked: bool) {
        self.indices[self.count % CHUNK] = index as u8;
        self.count += usize::from(is_picked);
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.indices[..self.count].iter().map(|&index| usize::from(index))
    }
}

/// Takes the cache lines of these rows from any core that has read them, all at once. A slow loop would wait for each in
/// turn, which is dear where cores share no cache.
#[inline(always)]
pub fn own_lines<T: Copy>(rows: &mut [T]) {
    for row in rows.iter_mut().step_by(64 / size_of::<T>()) {
        let value = *row;
        *std::hint::black_box(row) = value;
    }
}

/// What a stage keeps for each chunk. None is ever dropped, so that a steady tick allocates nothing.
#[derive(Default)]
pub struct PerChunk<T>(Vec<T>);

impl<T: Default> PerChunk<T> {
    /// Those of this many particles, which a stage has filled.
    pub fn get(&self, particles: usize) -> &[T] {
        &self.0[..particles.div_ceil(CHUNK)]
    }

    pub fn get_mut(&mut self, particles: usize) -> &mut [T] {
        let chunks = particles.div_ceil(CHUNK);
        self.0.resize_with(self.0.len().max(chunks), T::default);
        &mut self.0[..chunks]
    }

    /// Its memory, given that of what one holds.
    pub fn bytes(&self, held: impl Fn(&T) -> usize) -> usize {
        bytes_held(&self.0) + self.0.iter().map(held).sum::<usize>()
    }
}

pub fn bytes_held<T>(array: &Vec<T>) -> usize {
    array.capacity() * size_of::<T>()
}
