//! Textures, painted at start-up.

use std::f32::consts::TAU;

use bevy::{
    asset::RenderAssetUsages,
    image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor},
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};

use super::{
    noise::{fractal, ramp, tiling},
    sculpt::SPRITES,
};

const SIDE: u32 = 256;

fn sample<T>(size: UVec2, texel: impl Fn(Vec2) -> T) -> Vec<T> {
    let centre = |index: u32| (uvec2(index % size.x, index / size.x).as_vec2() + 0.5) / size.as_vec2();
    (0..size.element_product()).map(|index| texel(centre(index))).collect()
}

/// A tiling image with all its mip levels. Its sides are powers of two.
fn image(size: UVec2, mut texels: Vec<Vec3>, format: TextureFormat) -> Image {
    let extent = Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 };
    let mut image = Image::new_uninit(extent, TextureDimension::D2, format, RenderAssetUsages::RENDER_WORLD);
    let encode = |texel: &Vec3| match LinearRgba::from_vec3(*texel) {
        light if format.is_srgb() => Srgba::from(light).to_u8_array(),
        numbers => numbers.to_u8_array(),
    };
    let (mut bytes, mut width) = (Vec::new(), size.x as usize);
    let levels = size.min_element().ilog2();
    for _ in 0..levels {
        bytes.extend(texels.iter().flat_map(encode));
        let mean =
            |corner: usize| [0, 1, width, width + 1].map(|step| texels[corner + step] / 4.0).iter().sum();
        let corner = |index: usize| index / (width / 2) * 2 * width + index % (width / 2) * 2;
        texels = (0..texels.len() / 4).map(|index| mean(corner(index))).collect();
        width /= 2;
    }
    image.data = Some(bytes);
    image.texture_descriptor.mip_level_count = levels;
    image.sampler = ImageSampler::Descriptor(ImageSamplerDescriptor {
        address_mode_u: ImageAddressMode::Repeat,
        address_mode_v: ImageAddressMode::Repeat,
        ..ImageSamplerDescriptor::linear()
    });
    image
}

/// The tilt along each axis, and the shade, of a surface whose heights are from 0 to 1.
fn relief(steepness: f32, height: impl Fn(Vec2) -> f32) -> Image {
    let size = UVec2::splat(SIDE);
    let heights = sample(size, height);
    let at = |x: u32, y: u32| heights[(y % SIDE * SIDE + x % SIDE) as usize];
    let texel = |uv: Vec2| {
        let UVec2 { x, y } = (uv * SIDE as f32).as_uvec2() + SIDE;
        let fall = vec2(at(x - 1, y) - at(x + 1, y), at(x, y - 1) - at(x, y + 1));
        (fall * steepness).extend(ramp(0.1, 0.75, at(x, y))) * 0.5 + 0.5
    };
    image(size, sample(size, texel), TextureFormat::Rgba8Unorm)
}

fn repeating(uv: Vec2, x: i32, y: i32) -> f32 {
    tiling(uv * ivec2(x, y).as_vec2(), ivec2(x, y))
}

/// Flaking, pitted stone.
pub fn stone() -> Image {
    relief(5.0, |uv| {
        let broad = [(4, 0.5), (9, 0.27), (19, 0.15), (41, 0.08)].map(|(n, w)| repeating(uv, n, n + 1) * w);
        let layers = broad.iter().sum::<f32>() * 6.0;
        let flaked = (layers.floor() + ramp(0.55, 1.0, layers.fract())) / 6.0;
        let pits = ramp(0.82, 0.98, repeating(uv, 37, 43));
        0.08 + flaked * 0.85 + repeating(uv, 90, 90) * 0.09 - pits * 0.1
    })
}

/// Grain that runs along the first axis.
pub fn wood() -> Image {
    relief(2.2, |uv| {
        let uv = uv + vec2(0.0, repeating(uv, 3, 5) * 0.05);
        repeating(uv, 2, 26) * 0.55 + repeating(uv, 5, 80) * 0.35 + repeating(uv, 3, 3) * 0.1
    })
}

/// The sprite sheet: light on black, in the order of `Sprite`.
pub fn sprites() -> Image {
    let size = uvec2(SIDE * SPRITES as u32, SIDE);
    let line = |distance: f32, width: f32| ramp(width, 0.0, distance.abs());
    let texels = sample(size, |uv| {
        let point = vec2((uv.x * SPRITES).fract(), uv.y) * 2.0 - 1.0;
        let (radius, turn) = (point.length(), point.to_angle() / TAU);
        // The point, turned into a wedge about the x axis and mirrored in it.
        let folded = |count: f32| {
            Vec2::from_angle(((turn * count).rem_euclid(1.0) - 0.5).abs() * TAU / count) * radius
        };
        let light = match (uv.x * SPRITES) as u32 {
            0 => ramp(1.0, 0.0, radius).powi(2) / (1.0 + 9.0 * radius * radius),
            1 => {
                let arm = folded(6.0);
                let twig = |root: f32| line(arm.x - root - arm.y * 0.7, 0.07) * ramp(0.26, 0.15, arm.y);
                line(arm.y, 0.08).max(twig(0.3)).max(twig(0.58)) * ramp(1.0, 0.7, radius)
            }
            2 => ramp(0.0, 0.9, fractal(point * 2.6, 4) * 1.5 - radius * 1.1) * ramp(1.0, 0.6, radius),
            _ => {
                let mark = folded(12.0);
                let diamond = line((mark.x - 0.87).abs() + mark.y * 1.5 - 0.055, 0.014);
                let dot = line(mark.distance(Vec2::from_angle(TAU / 24.0) * 0.87), 0.025);
                line(radius - 0.96, 0.018) + 0.5 * line(radius - 0.78, 0.012) + diamond + dot
            }
        };
        Vec3::splat(light.min(1.0))
    });
    image(size, texels, TextureFormat::Rgba8UnormSrgb)
}

/// A picture from the light at each place of the unit square.
pub fn painting(size: UVec2, light: impl Fn(Vec2) -> Vec3) -> Image {
    image(size, sample(size, light), TextureFormat::Rgba8UnormSrgb)
}
