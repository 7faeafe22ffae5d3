//! The values that programs hold, and the handles by which closures reach them.

use std::{fmt, marker::PhantomData};

use glam::{Vec2, Vec3, Vec4};

mod sealed {
    pub trait Floats: Sized {
        /// How many numbers it has, if its type says.
        const WIDTH: Option<usize>;

        fn floats(&self) -> &[f32];

        /// What is missing is zero.
        fn from_floats(floats: &[f32]) -> Self;
    }
}
pub(crate) use sealed::Floats;

/// Some numbers: `f32`, `Vec2`, `Vec3`, `Vec4`, `[f32; N]` or `Vec<f32>`.
///
/// WGSL sees one number as an `f32`, two to four as a vector, and more as an `array<f32, N>`.
pub trait Value: Floats {}

impl<T: Floats> Value for T {}

impl<const N: usize> Floats for [f32; N] {
    const WIDTH: Option<usize> = Some(N);

    fn floats(&self) -> &[f32] {
        self
    }

    #[inline]
    fn from_floats(floats: &[f32]) -> Self {
        std::array::from_fn(|index| floats.get(index).copied().unwrap_or(0.0))
    }
}

macro_rules! plain_values {
    ($($kind:ty: $width:literal),+) => {$(
        impl Floats for $kind {
            const WIDTH: Option<usize> = Some($width);

            #[inline]
            fn floats(&self) -> &[f32] {
                bytemuck::cast_slice(std::slice::from_ref(self))
            }

            #[inline]
            fn from_floats(floats: &[f32]) -> Self {
                bytemuck::cast(<[f32; $width]>::from_floats(floats))
            }
        }
    )+};
}

plain_values!(f32: 1, Vec2: 2, Vec3: 3, Vec4: 4);

impl Floats for Vec<f32> {
    const WIDTH: Option<usize> = None;

    fn floats(&self) -> &[f32] {
        self
    }

    fn from_floats(floats: &[f32]) -> Self {
        floats.to_vec()
    }
}

macro_rules! handles {
    ($($(#[$about:meta])+ $name:ident,)+) => {$(
        $(#[$about])+
        ///
        /// It belongs to the [`Program`](super::Program) that made it, and to that one's clones.
        pub struct $name<T>(pub(crate) usize, PhantomData<fn() -> T>);

        impl<T> $name<T> {
            pub(crate) fn new(index: usize) -> Self {
                Self(index, PhantomData)
            }
        }

        impl<T> Clone for $name<T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $name<T> {}

        impl<T> fmt::Debug for $name<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}({})", stringify!($name), self.0)
            }
        }
    )+};
}

handles! {
    /// A value that each particle has.
    Attribute,
    /// A value that the game sets and stages read.
    Parameter,
    /// A list of values that the game sets and stages read.
    Array,
    /// A sum that stages add to and the game reads.
    Total,
    /// A value that each cell of one grid has.
    Channel,
}

/// A grid of a [`Program`](super::Program).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GridId(pub(crate) usize);

/// A liquid that a [`Program`](super::Program) knows by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LiquidId(pub(crate) usize);
