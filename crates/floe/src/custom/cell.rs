//! One cell, as a closure sees it.

use std::ops::Deref;

use glam::{IVec3, Vec3};

use super::{Channel, Context, GridId, NewParticle, Value};

/// The cell that a [`CellStage`](super::CellStage) is running for. It is also a [`Context`].
pub struct CellView<'a> {
    pub(crate) context: Context<'a>,
    pub(crate) grid: GridId,
    pub(crate) index: IVec3,
    /// Its values in each channel of the program, four numbers apart.
    pub(crate) values: &'a mut [f32],
}

impl<'a> CellView<'a> {
    /// Its coordinates in its grid.
    pub fn index(&self) -> IVec3 {
        self.index
    }

    /// The world position of its middle, m.
    pub fn position(&self) -> Vec3 {
        self.context.grid(self.grid).centre_of(self.index)
    }

    /// Its value in a channel of its own grid.
    pub fn get<T: Value>(&self, channel: Channel<T>) -> T {
        T::from_floats(&self.values[self.range(channel.0)])
    }

    /// Changes its value in a channel of its own grid. Other cells see that after the stage.
    pub fn set<T: Value>(&mut self, channel: Channel<T>, value: T) {
        let range = self.range(channel.0);
        self.values[range].iter_mut().zip(value.floats()).for_each(|(old, &new)| *old = new);
    }

    /// A still particle of the main liquid at its middle, with the initial attributes; to change and [add](Context::add_particle).
    pub fn new_particle(&self) -> NewParticle<'a> {
        let (inputs, position) = (self.context.shared.inputs, self.position());
        let (program, temperature) = (&*inputs.program, inputs.usual_temperature);
        let row = program.initial_row();
        NewParticle { position, velocity: Vec3::ZERO, temperature, liquid: 0, source: position, program, row }
    }

    fn range(&self, channel: usize) -> std::ops::Range<usize> {
        4 * channel..4 * channel + self.context.shared.inputs.program.channels[channel].width()
    }
}

impl<'a> Deref for CellView<'a> {
    type Target = Context<'a>;

    fn deref(&self) -> &Context<'a> {
        &self.context
    }
}
