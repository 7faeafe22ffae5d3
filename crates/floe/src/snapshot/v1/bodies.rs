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
        support: f32 => support,
        impulse: Vec3 => impulse,
        angular_impulse: Vec3 => angular_impulse,
        absorbed: Vec3 => absorbed,
        absorbed_spin: Vec3 => absorbed_spin,
        #[serde(default)] volume: f32 => volume,
        #[serde(default)] displaced: f32 => displaced,
        #[serde(default)] pressure: f32 => pressure,
        #[serde(default)] middle: f32 => middle,
        #[serde(default)] half_height: f32 => half_height,
    } transient { lift, lift_torque, padding }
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
        gravity: Vec3 => gravity,
        steady: [Vec3; 2] => steady,
        advance: [Vec3; 2] => feed_forward,
        borrowed: [Vec3; 2] => borrowed,
        owed: [Vec3; 2] => owed,
        strayed: [Vec3; 2] => spring_stretch,
    } transient { index }
}

stored! {
    struct Carried = crate::coupling::CoupledBody {
        id: BodyId => id,
        index: Option<u32> => index,
        advance: [Vec3; 2] => feed_forward,
    }
}
