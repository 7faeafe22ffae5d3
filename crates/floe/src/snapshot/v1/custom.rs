//! What a program of custom stages keeps.

use std::collections::BTreeMap;

use glam::{Quat, UVec3, Vec3};

use super::sleep::Extras;
use crate::snapshot::convert::{Stores, stored};

stored! {
    struct Remembered = crate::custom::ProgramState {
        parameters: BTreeMap<String, Vec<f32>> => parameters,
        arrays: BTreeMap<String, (usize, Vec<f32>)> => arrays,
        poses: BTreeMap<String, (Vec3, Quat)> => poses,
        seconds: f64 => seconds,
        results: Results => results,
        #[serde(default)] added: Vec<Additions> => added,
    }
}

stored! {
    struct Results = crate::custom::sums::Results {
        totals: BTreeMap<String, Vec<f64>> => totals,
        faults: BTreeMap<String, u64> => faults,
        has_heated: bool => has_heated,
        strongest: f32 => strongest,
        #[serde(default)] added: Option<Additions> => added,
    }
}

stored! {
    struct Additions = crate::custom::Additions {
        particles: Vec<Addition> => particles,
        extras: Extras => extras,
        is_thinned: bool => is_thinned,
    }
}

stored! {
    struct Addition = crate::custom::Addition {
        position: Vec3 => position,
        source: Vec3 => source,
        velocity: Vec3 => velocity,
        temperature: f32 => temperature,
        liquid: u8 => liquid,
    }
}

stored! {
    struct Given = crate::sources::spawn_queue::Given {
        first: usize => first,
        extras: Extras => extras,
    }
}

stored! {
    struct Saved = crate::custom::Saved {
        attributes: Vec<Stored> => attributes,
        channels: Vec<Stored> => channels,
    }
}

stored! {
    struct Stored = crate::custom::Stored {
        name: String => name,
        width: usize => width,
        cells: UVec3 => cells,
        values: Vec<f32> => values,
    }
}
