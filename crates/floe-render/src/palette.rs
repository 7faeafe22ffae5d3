//! The look's materials as the shaders read them.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use crate::settings::MAX_LIQUIDS;
use crate::{Look, Material};

/// The crust of a liquid that has none: colder than any particle, °C.
const NO_CRUST: (f32, f32) = (-1e3, -2e3);

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct Entry {
    absorption: Vec3,
    refractive_index: f32,
    scattering: Vec3,
    roughness: f32,
    color: Vec3,
    metallic: f32,
    crust: Vec2,
    glow: f32,
    ripples: f32,
    foam: f32,
    dye: f32,
    opaque: u32,
    solid: u32,
}

impl From<Material> for Entry {
    fn from(material: Material) -> Self {
        Self {
            absorption: material.absorption,
            refractive_index: material.refractive_index,
            scattering: material.scattering,
            roughness: material.roughness,
            color: material.color,
            metallic: material.metallic,
            crust: material.crust.unwrap_or(NO_CRUST).into(),
            glow: material.glow,
            ripples: material.ripples,
            foam: material.foam,
            dye: material.dye,
            opaque: material.opaque.into(),
            solid: material.solid as u32,
        }
    }
}

/// Each distinct material once, since each costs a layer of `shares`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct Palette {
    materials: [Entry; MAX_LIQUIDS],
    /// Four bits for each liquid: which material it has.
    indices: [u32; 2],
    pub count: u32,
    /// One bit for each liquid.
    pub opaque_liquids: u32,
}

impl Palette {
    pub fn new(look: &Look) -> Self {
        let (mut palette, mut distinct) = (Self::zeroed(), Vec::new());
        for liquid in 0..MAX_LIQUIDS {
            let material = look.material_of(liquid as u8);
            let index = distinct.iter().position(|known| *known == material).unwrap_or_else(|| {
                distinct.push(material);
                distinct.len() - 1
            });
            palette.materials[index] = material.into();
            palette.indices[liquid / 8] |= (index as u32) << (4 * (liquid % 8));
            palette.opaque_liquids |= u32::from(material.opaque) << liquid;
        }
        Self { count: distinct.len() as u32, ..palette }
    }
}

#[cfg(test)]
#[test]
fn layout_matches_the_shader() {
    use crate::gpu::testing::assert_layout;
    assert_layout!("palette", "Palette", Palette { materials, indices, count, opaque_liquids });
    assert_layout!(
        "palette",
        "Material",
        Entry {
            absorption,
            refractive_index,
            scattering,
            roughness,
            color,
            metallic,
            crust,
            glow,
            ripples,
            foam,
            dye,
            opaque,
            solid,
        }
    );
}
