//! The colours of each mood. All are linear light, where 1 is a white surface in full light.

use bevy::prelude::*;

use super::noise::{mottle, ramp};
use crate::game::level::Mood;

/// Linear light from an sRGB code.
pub fn rgb(code: u32) -> Vec3 {
    let [_, red, green, blue] = code.to_be_bytes();
    Color::srgb_u8(red, green, blue).to_linear().to_vec3()
}

pub fn color(light: Vec3) -> Color {
    LinearRgba::from_vec3(light).into()
}

pub const OAK: u32 = 0xa87444;
pub const DARK_OAK: u32 = 0x6b4630;
pub const IRON: u32 = 0x3a3d48;
pub const BRASS: u32 = 0xd9a441;
pub const ROPE: u32 = 0xc9ae7c;
pub const CRIMSON: u32 = 0xc22d32;
pub const FLAME: u32 = 0xffa040;
pub const FROST: u32 = 0x6cd0ff;

#[derive(Clone, Copy, Resource)]
pub struct Palette {
    pub mood: Mood,
    pub zenith: Vec3,
    pub horizon: Vec3,
    /// The mist below the horizon.
    pub valley: Vec3,
    /// The sky round the sun or moon.
    pub glow: Vec3,
    /// Where the sun or moon is drawn: its slope to the right and upward, seen from the camera.
    pub orb: Vec2,
    pub sun: Vec3,
    pub to_sun: Vec3,
    pub shade: Vec3,
    pub stone: [Vec3; 2],
    pub rock: [Vec3; 2],
    /// What lies on top of things: moss or snow.
    pub cover: [Vec3; 2],
    pub leaves: [Vec3; 2],
    pub blossom: Vec3,
    /// What drifts in the air.
    pub motes: Vec3,
    /// How much lamps count for against the daylight.
    pub lamps: f32,
}

impl Palette {
    pub fn of(mood: Mood) -> Self {
        let morning = Self {
            mood,
            zenith: rgb(0x4aa8dc),
            horizon: rgb(0xc4ecdc),
            valley: rgb(0x22808c),
            glow: rgb(0xffdc90) * 2.0,
            orb: vec2(-0.27, 0.1),
            sun: rgb(0xffdfae) * 1.9,
            to_sun: vec3(-0.55, 0.62, 0.56).normalize(),
            shade: rgb(0x7fb2d6) * 0.62,
            stone: [rgb(0x8d8a86), rgb(0xcdb791)],
            rock: [rgb(0x59626f), rgb(0x948670)],
            cover: [rgb(0x3a6228), rgb(0x86a23c)],
            leaves: [rgb(0x1c5535), rgb(0x9cc23c)],
            blossom: rgb(0xfff0d0),
            motes: rgb(0xffe39a) * 1.6,
            lamps: 0.6,
        };
        match mood {
            Mood::Morning => morning,
            Mood::Sunset => Self {
                zenith: rgb(0x4b4a9c),
                horizon: rgb(0xf09a80),
                valley: rgb(0x54468a),
                glow: rgb(0xffb050) * 1.7,
                orb: vec2(0.06, 0.045),
                sun: rgb(0xffb884) * 1.75,
                to_sun: vec3(0.42, 0.5, 0.75).normalize(),
                shade: rgb(0x8f96e0) * 0.6,
                cover: [rgb(0x56621f), rgb(0xb39c30)],
                leaves: [rgb(0x8c2420), rgb(0xf5a02c)],
                blossom: rgb(0xc9a0ff),
                motes: rgb(0xffb060) * 1.8,
                lamps: 0.9,
                ..morning
            },
            Mood::Winter => Self {
                zenith: rgb(0x24478f),
                horizon: rgb(0x9cc0e6),
                valley: rgb(0x3f6aa8),
                glow: rgb(0xffcfc0) * 0.9,
                orb: vec2(-0.2, 0.07),
                sun: rgb(0xffe6dc) * 1.15,
                shade: rgb(0x7ba4ec) * 0.7,
                stone: [rgb(0x777f90), rgb(0xb4ada6)],
                rock: [rgb(0x48546c), rgb(0x7c8090)],
                cover: [rgb(0xcfdff5), rgb(0xf6f9ff)],
                leaves: [rgb(0x1f4a52), rgb(0xc4dcec)],
                blossom: rgb(0xe02a30),
                motes: rgb(0xe6f2ff) * 1.3,
                lamps: 1.1,
                ..morning
            },
            Mood::Night => Self {
                zenith: rgb(0x0a1438),
                horizon: rgb(0x27608a),
                valley: rgb(0x123a5a),
                glow: rgb(0x9fdcf5) * 0.55,
                orb: vec2(0.17, 0.06),
                sun: rgb(0x9cc0ff) * 0.8,
                to_sun: vec3(0.4, 0.62, 0.67).normalize(),
                shade: rgb(0x5a86d0) * 0.5,
                cover: [rgb(0x2c6238), rgb(0x6aa348)],
                leaves: [rgb(0x14484a), rgb(0x5cae78)],
                blossom: rgb(0x9fe0ff),
                motes: rgb(0xd0ff70) * 3.0,
                lamps: 1.4,
                ..morning
            },
            Mood::Embers => Self {
                zenith: rgb(0x1c1230),
                horizon: rgb(0x9a3c34),
                valley: rgb(0x4a1c28),
                glow: rgb(0xff7a38) * 1.1,
                orb: vec2(-0.14, 0.04),
                sun: rgb(0xffb898) * 1.05,
                to_sun: vec3(-0.45, 0.55, 0.7).normalize(),
                shade: rgb(0x9484c0) * 0.52,
                stone: [rgb(0x77706f), rgb(0xb49c88)],
                rock: [rgb(0x45424e), rgb(0x7a6660)],
                cover: [rgb(0x4a3c2c), rgb(0x8c7038)],
                leaves: [rgb(0x40181c), rgb(0xb8482a)],
                blossom: rgb(0xffa040),
                motes: rgb(0xff7020) * 3.0,
                lamps: 1.3,
                ..morning
            },
        }
    }

    pub fn is_snowy(&self) -> bool {
        self.mood == Mood::Winter
    }

    /// The colour of deep air, along a slope to the right and upward from the camera's level gaze.
    pub fn air(&self, slope: Vec2) -> Vec3 {
        let low = self.valley.lerp(self.horizon, ramp(-0.27, 0.02, slope.y));
        let distance = ((slope - self.orb) * vec2(0.7, 1.2)).length();
        low.lerp(self.zenith, ramp(-0.01, 0.24, slope.y)).lerp(self.glow, 0.85 * (-distance * 8.0).exp())
    }

    pub fn cover_at(&self, point: Vec3) -> Vec3 {
        self.cover[0].lerp(self.cover[1], mottle(point * 2.3))
    }

    /// A surface with moss or snow where it faces up; `growth` is from 0 for little to 1 for much.
    pub fn weathered(&self, bare: Vec3, point: Vec3, normal: Vec3, growth: f32) -> Vec3 {
        let exposure = normal.y * 0.6 + mottle(point * 1.4) * 0.7 + growth * 0.45;
        bare.lerp(self.cover_at(point), ramp(0.95, 1.2, exposure))
    }
}
