//! Between the structs of a file format and the live ones.
//!
//! [`stored!`] declares a format's struct and pairs each of its fields with a live one. Both directions name
//! every live field, so one that is renamed or added does not compile until the format has an answer to it.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    sync::Arc,
};

use glam::{DVec3, IVec3, Mat3, Quat, UVec3, Vec3};

use crate::oneshot::OneShot;

/// How a file has a `Live` value.
pub trait Stores<Live> {
    fn save(live: &Live) -> Self;
    fn load(self) -> Live;
}

/// `struct Name = Live { name_in_file: Type => live_name, ... }`, or the same for an `enum`. Live fields
/// after `transient` are not stored, and load as their defaults.
macro_rules! stored {
    (
        $(#[$attribute:meta])*
        struct $name:ident = $live:path { $($(#[$field_attribute:meta])* $field:ident: $ty:ty => $live_field:ident),* $(,)? }
        $(transient { $($transient:ident),* })?
    ) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        $(#[$attribute])*
        pub struct $name {
            $($(#[$field_attribute])* $field: $ty),*
        }

        impl Stores<$live> for $name {
            fn save(live: &$live) -> Self {
                use $live as Live;
                let Live { $($live_field,)* $($($transient: _,)*)? } = live;
                Self { $($field: Stores::save($live_field)),* }
            }

            fn load(self) -> $live {
                use $live as Live;
                Live { $($live_field: Stores::load(self.$field),)* $($($transient: Default::default(),)*)? }
            }
        }
    };
    (
        $(#[$attribute:meta])*
        enum $name:ident = $live:path {
            $($variant:ident $(($inner:ident: $inner_ty:ty))? $({ $($(#[$field_attribute:meta])* $field:ident: $ty:ty => $live_field:ident),* })?),* $(,)?
        }
    ) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        $(#[$attribute])*
        pub enum $name {
            $($variant $(($inner_ty))? $({ $($(#[$field_attribute])* $field: $ty),* })?),*
        }

        impl Stores<$live> for $name {
            fn save(live: &$live) -> Self {
                use $live as Live;
                match live {
                    $(Live::$variant $(($inner))? $({ $($live_field),* })? => {
                        Self::$variant $((Stores::save($inner)))? $({ $($field: Stores::save($live_field)),* })?
                    })*
                }
            }

            fn load(self) -> $live {
                use $live as Live;
                match self {
                    $(Self::$variant $(($inner))? $({ $($field),* })? => {
                        Live::$variant $((Stores::load($inner)))? $({ $($live_field: Stores::load($field)),* })?
                    })*
                }
            }
        }
    };
}
pub(super) use stored;

macro_rules! as_they_are {
    ($($ty:ty),*) => {$(
        impl Stores<$ty> for $ty {
            fn save(live: &$ty) -> Self {
                live.to_owned()
            }

            fn load(self) -> $ty {
                self
            }
        }
    )*};
}
as_they_are!(bool, u8, u32, u64, usize, i32, f32, f64, String, Vec3, DVec3, IVec3, UVec3, Quat, Mat3);

macro_rules! as_lists {
    ($($live:ty $(where L: $bound:path)?),*) => {$(
        impl<L $(: $bound)?, S: Stores<L>> Stores<$live> for Vec<S> {
            fn save(live: &$live) -> Self {
                live.iter().map(S::save).collect()
            }

            fn load(self) -> $live {
                self.into_iter().map(S::load).collect()
            }
        }
    )*};
}
as_lists!(Vec<L>, VecDeque<L>, Arc<[L]>, BTreeSet<L> where L: Ord);

impl<LiveKey: Ord, L, Key: Ord + Stores<LiveKey>, S: Stores<L>> Stores<BTreeMap<LiveKey, L>>
    for BTreeMap<Key, S>
{
    fn save(live: &BTreeMap<LiveKey, L>) -> Self {
        live.iter().map(|(key, value)| (Key::save(key), S::save(value))).collect()
    }

    fn load(self) -> BTreeMap<LiveKey, L> {
        self.into_iter().map(|(key, value)| (key.load(), value.load())).collect()
    }
}

impl<L, S: Stores<L>> Stores<Option<L>> for Option<S> {
    fn save(live: &Option<L>) -> Self {
        live.as_ref().map(S::save)
    }

    fn load(self) -> Option<L> {
        self.map(S::load)
    }
}

impl<A, B, First: Stores<A>, Second: Stores<B>> Stores<(A, B)> for (First, Second) {
    fn save((first, second): &(A, B)) -> Self {
        (First::save(first), Second::save(second))
    }

    fn load(self) -> (A, B) {
        (self.0.load(), self.1.load())
    }
}

impl<L, S: Stores<L>, const N: usize> Stores<[L; N]> for [S; N] {
    fn save(live: &[L; N]) -> Self {
        live.each_ref().map(S::save)
    }

    fn load(self) -> [L; N] {
        self.map(S::load)
    }
}

impl<L, S: Stores<L>> Stores<Arc<L>> for S {
    fn save(live: &Arc<L>) -> Self {
        <S as Stores<L>>::save(live)
    }

    fn load(self) -> Arc<L> {
        Arc::new(<S as Stores<L>>::load(self))
    }
}

impl<L: Default, S: Stores<L>> Stores<OneShot<L>> for S {
    fn save(live: &OneShot<L>) -> Self {
        <S as Stores<L>>::save(
            live.get().expect("a snapshot is not handed out until all its parts have arrived"),
        )
    }

    fn load(self) -> OneShot<L> {
        <S as Stores<L>>::load(self).into()
    }
}
