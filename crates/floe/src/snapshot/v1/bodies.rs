//! Free bodies.

use glam::{Mat3, Quat, Vec3};

use crate::snapshot::convert::{Stores, stored};

stored! {
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    enum BodyId = crate::key::BodyId {
        Collider(key: u64),
        Ice(piece: u32),
    }
}

stored! {
    struct Mass = crate::geometry::Mass {
        kilograms: f32 => kilograms,
        centre: Vec3 => centre,
        inertia: Mat3 => inertia,
        freedom: Freedom => freedom,
        #[serde(default)] extra_gravity: f32 => extra_gravity,
    }
}

stored! {
    enum Freedom = crate::geometry::mass::Freedom {
        Axes { translation: Vec3 => translation, rotation: Vec3 => rotation },
        Hinge { point: Vec3 => point, axis: Vec3 => axis },
        Slider { axis: Vec3 => axis },
    }
}

stored! {
    struct Drift = crate::coupling::Proxy {
        turn: Quat => rotation,
        shift: Vec3 => translation,
        heft: f32 => added_mass,
        velocity: Vec3 => velocity,
        touching: f32 => touching,
        spin: Vec3 => spin,
        impulse: Vec3 => impulse,
        angular_impulse: Vec3 => angular_impulse,
        #[serde(default)] volume: f32 => volume,
        #[serde(default)] displaced: f32 => displaced,
        #[serde(default)] pressure: f32 => pressure,
        #[serde(default)] middle: f32 => middle,
        #[serde(default)] half_height: f32 => half_height,
        #[serde(default)] lack: f32 => lack,
        #[serde(default)] footprint: f32 => footprint,
        #[serde(default)] immersed: f32 => immersed,
        #[serde(default)] liquids: u32 => liquids,
    } transient { lift, lift_torque, flow, padding }
}

stored! {
    struct Link = crate::coupling::Controller {
        kilograms: f32 => kilograms,
        inertia: Mat3 => inertia,
        inverse_mass: Mat3 => inverse_mass,
        inverse_inertia: Mat3 => inverse_inertia,
        arm: Vec3 => arm,
        motion: Option<[Vec3; 2]> => motion,
        drift: Drift => proxy,
        steady: [Vec3; 2] => steady,
        advance: [Vec3; 2] => given,
        owed: [Vec3; 2] => owed,
        strayed: [Vec3; 2] => spring_stretch,
        #[serde(default)] proxy_motion: Option<[Vec3; 2]> => proxy_motion,
        #[serde(default)] response: Response => response,
        #[serde(default)] settling: f32 => settling,
    } transient { index }
}

stored! {
    #[derive(Default)]
    struct Response = crate::coupling::response::Response {
        mean_push: [Vec3; 2] => mean_push,
        mean_acceleration: [Vec3; 2] => mean_acceleration,
        last_pushes: [[Vec3; 2]; 2] => last_pushes,
        last_acceleration: [Vec3; 2] => last_acceleration,
        asked: [Vec3; 2] => asked,
        yielded: [Vec3; 2] => yielded,
    }
}

stored! {
    struct Lookout = crate::coupling::lookout::Lookout {
        first_word: u32 => first_word,
        direction: Vec3 => direction,
        length: f32 => length,
        body_length: f32 => body_length,
        share_per_particle: f32 => share_per_particle,
    }
}

stored! {
    struct Carried = crate::coupling::CoupledBody {
        id: BodyId => id,
        index: Option<u32> => index,
        #[serde(default)] push: [Vec3; 2] => push,
        #[serde(default)] motion: [Vec3; 2] => motion,
        #[serde(default)] acceleration: [Vec3; 2] => acceleration,
        #[serde(default)] lookout: Option<Lookout> => lookout,
    }
}
