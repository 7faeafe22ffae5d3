//! Answers and events.

use glam::{UVec3, Vec3};

use super::bodies::BodyId;
use crate::snapshot::convert::{Stores, stored};

stored! {
    struct Answer = crate::queries::Answer {
        tick: u64 => tick,
        heights: Vec<Column> => heights,
        volume: Option<Volume> => volume,
        hit: Option<Hit> => hit,
        immersion: Option<Immersion> => immersion,
        #[serde(default)] noise: Option<Noise> => noise,
        is_wet: bool => is_wet,
        #[serde(default)] surface: Option<(f32, f32)> => surface,
    }
}

stored! {
    struct Column = crate::queries::Column {
        water: Option<f32> => water,
        ice: Option<f32> => ice,
    }
}

stored! {
    struct Volume = crate::queries::Volume {
        water: f32 => water,
        ice: f32 => ice,
        velocity: Vec3 => velocity,
        #[serde(default)] liquids: [f32; 16] => liquids,
        #[serde(default)] solids: [f32; 16] => solids,
    }
}

stored! {
    struct Hit = crate::queries::Hit {
        distance: f32 => distance,
        position: Vec3 => position,
        is_ice: bool => is_ice,
        #[serde(default)] liquid: u8 => liquid,
    }
}

stored! {
    struct Immersion = crate::queries::Immersion {
        depth: f32 => depth,
        share: f32 => share,
        #[serde(default)] full_depth: f32 => full_depth,
        #[serde(default)] current: Vec3 => current,
        #[serde(default)] liquid: Option<u8> => liquid,
    }
}

stored! {
    struct Noise = crate::queries::Noise {
        power: f32 => power,
        position: Vec3 => position,
    }
}

stored! {
    enum Event = crate::queries::Event {
        Entered { key: u64 => key, tick: u64 => tick },
        Left { key: u64 => key, tick: u64 => tick },
        Splash { position: Vec3 => position, energy: f32 => energy, #[serde(default)] body: Option<BodyId> => body, tick: u64 => tick },
        Boiled { position: Vec3 => position, volume: f32 => volume, liquid: u8 => liquid, tick: u64 => tick },
    }
}

stored! {
    enum Asked = crate::queries::Layout {
        Heights { bottom: f32 => bottom, columns: u32 => columns },
        Volume,
        Ray { start: Vec3 => start, direction: Vec3 => direction, length: f32 => length },
        Immersion { height: f32 => height, #[serde(default)] bottom: Option<f32> => bottom },
        Noise { centre: Vec3 => centre, radius: f32 => radius },
        Splashes { low: Vec3 => min, bin: Vec3 => bin, bins: UVec3 => bins, #[serde(default)] body: Option<BodyId> => body },
        Steam { min: Vec3 => min, bin: Vec3 => bin, bins: UVec3 => bins, liquid: u8 => liquid },
        Liquids,
    }
}
