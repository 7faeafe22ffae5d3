//! The materials of a scene's solids, painted in code.

use std::f32::consts::TAU;

use bevy::{
    asset::RenderAssetUsages,
    image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor},
    prelude::*,
};
use wgpu::{Extent3d, TextureDimension, TextureFormat};

const SIDE: u32 = 128;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Finish {
    Tiles,
    Stone,
    Wood,
}

impl Finish {
    pub fn material(self, images: &mut Assets<Image>) -> StandardMaterial {
        let (base_color, perceptual_roughness) = match self {
            Self::Tiles => (Color::srgb(0.86, 0.87, 0.84), 0.55),
            Self::Stone => (Color::srgb(0.7, 0.64, 0.56), 0.9),
            Self::Wood => (Color::srgb(0.8, 0.53, 0.27), 0.75),
        };
        let base_color_texture = Some(images.add(self.paint()));
        StandardMaterial {
            base_color,
            base_color_texture,
            perceptual_roughness,
            reflectance: 0.3,
            ..default()
        }
    }

    /// How bright the pattern is at a point of the unit square.
    fn shade(self, at: Vec2) -> f32 {
        let from_edge = at.min(1.0 - at).min_element();
        let grain = (at.y * 23.0 * TAU + 2.0 * (at.x * TAU).sin()).sin() * (at.y * 7.0 * TAU).sin();
        match self {
            Self::Tiles if from_edge < 0.02 => 0.5,
            Self::Stone if from_edge < 0.012 => 0.7,
            Self::Tiles | Self::Stone => 1.0,
            Self::Wood if from_edge < 0.11 => 0.68 + 0.04 * grain,
            Self::Wood if from_edge < 0.125 || (at.y * 5.0).fract() < 0.06 => 0.4,
            Self::Wood => 0.92 + 0.08 * grain,
        }
    }

    fn paint(self) -> Image {
        let (mut data, levels) = (Vec::new(), SIDE.ilog2() + 1);
        for level in 0..levels {
            let (side, span) = (SIDE >> level, 1 << level);
            for texel in (0..side * side).map(|index| UVec2::new(index % side, index / side)) {
                let finest =
                    (0..span * span).map(|index| texel * span + UVec2::new(index % span, index / span));
                let sum: f32 = finest.map(|fine| self.shade((fine.as_vec2() + 0.5) / SIDE as f32)).sum();
                let grey = (255.0 * sum / (span * span) as f32) as u8;
                data.extend([grey, grey, grey, 255]);
            }
        }
        let size = Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 };
        let mut image = Image::new_uninit(
            size,
            TextureDimension::D2,
            TextureFormat::Rgba8Unorm,
            RenderAssetUsages::RENDER_WORLD,
        );
        (image.data, image.texture_descriptor.mip_level_count) = (Some(data), levels);
        let mut sampler = ImageSamplerDescriptor { anisotropy_clamp: 8, ..ImageSamplerDescriptor::linear() };
        sampler.set_address_mode(ImageAddressMode::Repeat);
        image.sampler = ImageSampler::Descriptor(sampler);
        image
    }
}
