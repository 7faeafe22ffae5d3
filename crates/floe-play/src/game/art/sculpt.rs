//! Coloured triangles, and the few forms that everything is made of.

use std::{collections::BTreeMap, f32::consts::TAU};

use bevy::{
    asset::RenderAssetUsages,
    mesh::{Indices, PrimitiveTopology},
    prelude::*,
};

use super::{noise::Dice, surface::Finish};

/// The colour of a surface, from a point on it and its normal.
pub trait Paint: Fn(Vec3, Vec3) -> Vec3 {}
impl<T: Fn(Vec3, Vec3) -> Vec3> Paint for T {}

pub fn plain(color: Vec3) -> impl Paint + Copy {
    move |_, _| color
}

#[derive(Clone, Copy)]
pub struct Vertex {
    pub point: Vec3,
    pub normal: Vec3,
    /// The way in which the texture's first axis runs.
    pub tangent: Vec3,
    /// In metres, for textures that tile.
    pub uv: Vec2,
    pub color: Vec3,
}

impl Vertex {
    pub fn flat(point: Vec3, normal: Vec3, color: Vec3) -> Self {
        Self { point, normal, tangent: Vec3::X, uv: Vec2::ZERO, color }
    }
}

/// The faces of a cube, each as the two axes that span it. The first is x wherever it can be.
const FACES: [(Vec3, Vec3); 6] = [
    (Vec3::X, Vec3::Y),
    (Vec3::X, Vec3::NEG_Z),
    (Vec3::X, Vec3::Z),
    (Vec3::NEG_Z, Vec3::Y),
    (Vec3::Z, Vec3::Y),
    (Vec3::X, Vec3::NEG_Y),
];

#[derive(Clone, Default)]
pub struct Sculpt {
    pub vertices: Vec<Vertex>,
    indices: Vec<u32>,
}

impl Sculpt {
    /// A mesh with the attributes that `finish` needs.
    pub fn into_mesh(self, finish: Finish) -> Mesh {
        let all = || self.vertices.iter();
        let mut mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default());
        mesh.insert_attribute(Mesh::ATTRIBUTE_POSITION, Vec::from_iter(all().map(|v| v.point)));
        mesh.insert_attribute(Mesh::ATTRIBUTE_COLOR, Vec::from_iter(all().map(|v| v.color.extend(1.0))));
        if finish.is_lit() {
            mesh.insert_attribute(Mesh::ATTRIBUTE_NORMAL, Vec::from_iter(all().map(|v| v.normal)));
        }
        if finish.has_picture() {
            mesh.insert_attribute(Mesh::ATTRIBUTE_UV_0, Vec::from_iter(all().map(|v| v.uv)));
        }
        if finish == Finish::Carved {
            mesh.insert_attribute(
                Mesh::ATTRIBUTE_TANGENT,
                Vec::from_iter(all().map(|v| v.tangent.extend(1.0))),
            );
        }
        mesh.with_inserted_indices(Indices::U32(self.indices))
    }

    pub fn append(&mut self, other: Self) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(other.vertices);
        self.indices.extend(other.indices.iter().map(|index| first + index));
    }

    /// Cuts it into slices `width` metres wide, so that those out of sight need not be drawn.
    pub fn slices(self, width: f32) -> impl Iterator<Item = Self> {
        let mut slices = BTreeMap::<i32, Self>::new();
        // Where each vertex was last copied to: the slice, and the index in it.
        let mut copies = vec![None; self.vertices.len()];
        for triangle in self.indices.chunks(3) {
            let number = (self.vertices[triangle[0] as usize].point.x / width).round() as i32;
            let slice = slices.entry(number).or_default();
            for corner in triangle.iter().map(|&corner| corner as usize) {
                let index = match copies[corner] {
                    Some((copied_to, index)) if copied_to == number => index,
                    _ => {
                        slice.vertices.push(self.vertices[corner]);
                        slice.vertices.len() as u32 - 1
                    }
                };
                copies[corner] = Some((number, index));
                slice.indices.push(index);
            }
        }
        slices.into_values()
    }

    /// A convex polygon.
    pub fn fan<const N: usize>(&mut self, corners: [Vertex; N]) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(corners);
        self.indices.extend((2..N as u32).flat_map(|corner| [first, first + corner - 1, first + corner]));
    }

    /// A sheet of `cells` quads. Its front is the side from which x runs right and y up.
    pub fn grid(&mut self, cells: UVec2, mut vertex: impl FnMut(UVec2) -> Vertex) {
        let (first, row) = (self.vertices.len() as u32, cells.x + 1);
        for y in 0..=cells.y {
            for x in 0..=cells.x {
                self.vertices.push(vertex(uvec2(x, y)));
                if x < cells.x && y < cells.y {
                    let corner = first + y * row + x;
                    self.indices.extend([0, 1, row + 1, 0, row + 1, row].map(|step| corner + step));
                }
            }
        }
    }

    /// The surface that `shape` traces over the unit square, which covers `metres` of texture.
    pub fn surface(&mut self, cells: UVec2, metres: Vec2, shape: impl Fn(Vec2) -> Vec3, paint: impl Paint) {
        let (step, shift) = (0.25 / cells.as_vec2(), shape(Vec2::ZERO).xy() * 3.7);
        self.grid(cells, |corner| {
            let at = corner.as_vec2() / cells.as_vec2();
            // Slopes are taken a little inside the edge, where a pole has none.
            let inside = at.clamp(step, 1.0 - step);
            let slope = |along: Vec2| (shape(inside + along) - shape(inside - along)).normalize_or_zero();
            let (tangent, point) = (slope(step * Vec2::X), shape(at));
            let normal = tangent.cross(slope(step * Vec2::Y)).normalize_or(Vec3::Y);
            let tangent = tangent.normalize_or(Vec3::X);
            Vertex { point, normal, tangent, uv: at * metres + shift, color: paint(point, normal) }
        });
    }

    /// A limb along `path`, which gives the centre and the radius from 0 to 1. The grain runs along it.
    pub fn tube(&mut self, cells: UVec2, path: impl Fn(f32) -> (Vec3, f32), paint: impl Paint) {
        let chord = path(1.0).0 - path(0.0).0;
        let heading =
            |t: f32| (path((t + 0.02).min(1.0)).0 - path((t - 0.02).max(0.0)).0).normalize_or(Vec3::Y);
        let bend = heading(0.1).cross(heading(0.6));
        let side = if bend.length() > 0.2 { bend.normalize() } else { heading(0.5).any_orthonormal_vector() };
        let shape = |at: Vec2| {
            let ((centre, radius), ahead) = (path(at.x), heading(at.x));
            let across = side.reject_from_normalized(ahead).normalize_or(Vec3::X);
            let (sin, cos) = (at.y * TAU).sin_cos();
            centre + radius * (across * cos + across.cross(ahead) * sin)
        };
        self.surface(cells, vec2(chord.length(), (path(0.5).1 * TAU).ceil()), shape, paint);
    }

    /// A straight, round bar with open ends.
    pub fn rod(&mut self, from: Vec3, to: Vec3, radius: f32, color: Vec3) {
        self.tube(uvec2(1, 8), |t| (from.lerp(to, t), radius), plain(color));
    }

    /// A ring about an axis through `centre`.
    pub fn ring(&mut self, centre: Vec3, axis: Vec3, radius: f32, thickness: f32, color: Vec3) {
        let (u, v) = axis.any_orthonormal_pair();
        let path = |t: f32| (centre + radius * (u * (t * TAU).cos() + v * (t * TAU).sin()), thickness);
        self.tube(uvec2(20, 6), path, plain(color));
    }

    /// An outline of radii and heights, from the bottom up, turned about the y axis of `place`.
    pub fn lathe(&mut self, place: Transform, sides: u32, outline: &[(f32, f32)], paint: impl Paint) {
        let spans = outline.len() - 1;
        let shape = |at: Vec2| {
            let along = at.y * spans as f32;
            let span = (along as usize).min(spans - 1);
            let point = Vec2::from(outline[span]).lerp(outline[span + 1].into(), along - span as f32);
            let (sin, cos) = (at.x * TAU).sin_cos();
            place * vec3(-point.x * sin, point.y, -point.x * cos)
        };
        self.surface(uvec2(sides, spans as u32), Vec2::ONE, shape, paint);
    }

    pub fn ball(&mut self, centre: Vec3, radii: Vec3, paint: impl Paint) {
        let outline: [_; 7] = std::array::from_fn(|ring| {
            let (sin, cos) = (ring as f32 * TAU / 12.0).sin_cos();
            (sin, -cos)
        });
        self.lathe(Transform::from_translation(centre).with_scale(radii), 10, &outline, paint);
    }

    /// A hewn block with worn edges. Its corners are out of true by up to `wear`, and its grain runs along x.
    pub fn block(&mut self, place: Transform, size: Vec3, wear: f32, paint: impl Paint) {
        let mut dice = Dice::at(place.translation.xy() + place.translation.z);
        let half = size / 2.0;
        let core = half - (wear * 2.0).min(half.min_element() * 0.6);
        let warps: [Vec3; 4] = std::array::from_fn(|_| dice.in_cube() * wear * 0.45);
        let shift = dice.in_cube().xy() * 9.0;
        for (u, v) in FACES {
            self.grid(uvec2(3, 3), |corner| {
                let line = |axis: Vec3, n: u32| axis * [-half, -core, core, half][n as usize];
                let boxy = line(u, corner.x) + line(v, corner.y) + u.cross(v) * half;
                let inner = boxy.clamp(-core, core);
                let outward = (boxy - inner).normalize();
                let s = boxy / half;
                let warp =
                    warps[0] * s.x * s.y + warps[1] * s.y * s.z + warps[2] * s.x * s.z + warps[3] * s.x;
                let point = place * (inner + outward * (half.x - core.x) + warp);
                let normal = place.rotation * outward;
                let crevice = 0.55 + 0.45 * outward.abs().max_element().powi(2);
                Vertex {
                    point,
                    normal,
                    tangent: place.rotation * u.reject_from_normalized(outward).normalize(),
                    uv: vec2(boxy.dot(u), boxy.dot(v)) + shift,
                    color: paint(point, normal) * crevice,
                }
            });
        }
    }

    /// A squared timber or bar between two points. `section` is its width in the picture and its depth.
    pub fn beam(&mut self, from: Vec3, to: Vec3, section: Vec2, paint: impl Paint) {
        let turn = Quat::from_rotation_arc(Vec3::X, (to - from).normalize_or(Vec3::X));
        let place = Transform::from_translation(from.midpoint(to)).with_rotation(turn);
        self.block(place, vec3(from.distance(to), section.x, section.y), 0.007, paint);
    }

    /// A lump of rock: a rounded box with flakes struck off. `fit` may then move each point.
    pub fn boulder(&mut self, centre: Vec3, radii: Vec3, fit: impl Fn(Vec3) -> Vec3, paint: impl Paint) {
        let mut dice = Dice::at(centre.xy() + centre.z);
        let flakes: [_; 16] = std::array::from_fn(|_| (dice.direction(), dice.between(0.78, 1.02)));
        let tilt = Quat::from_rotation_z(dice.within(0.22));
        let cells = UVec2::splat((radii.max_element() * 14.0).clamp(3.0, 6.0) as u32);
        for &(u, v) in &FACES[..5] {
            let shape = |at: Vec2| {
                let boxy = u * (at.x * 2.0 - 1.0) + v * (at.y * 2.0 - 1.0) + u.cross(v);
                let limit = |(facing, depth): &(Vec3, f32)| depth / boxy.dot(*facing).max(0.01);
                let scale = flakes.iter().map(limit).fold(1.0, f32::min);
                fit(centre + tilt * (boxy * scale * radii))
            };
            self.surface(cells, 2.0 * vec2(radii.dot(u), radii.dot(v)).abs(), shape, &paint);
        }
    }

    /// A leaf from its stalk to its tip, lit as if it faced `normal`.
    pub fn leaf(&mut self, stalk: Vec3, length: Vec3, width: Vec3, normal: Vec3, color: Vec3) {
        let at = |along: f32, across: f32| {
            Vertex::flat(stalk + length * along + width * across, normal, color * (0.7 + 0.45 * along))
        };
        self.fan([at(0.0, 0.0), at(0.42, 0.5), at(1.0, 0.0), at(0.42, -0.5)]);
    }

    /// One picture of the sprite sheet, facing the camera. `right` is half of its lower edge.
    pub fn sprite(&mut self, sprite: Sprite, centre: Vec3, right: Vec2, color: Vec3) {
        self.fan([vec2(-1.0, -1.0), vec2(1.0, -1.0), vec2(1.0, 1.0), vec2(-1.0, 1.0)].map(|corner| Vertex {
            uv: vec2((sprite as u8 as f32 + 0.5 + corner.x * 0.5) / SPRITES, 0.5 + corner.y * 0.5),
            ..Vertex::flat(centre + right.rotate(corner).extend(0.0), Vec3::Z, color)
        }));
    }
}

/// The pictures of the sprite sheet, from left to right.
#[derive(Clone, Copy, PartialEq)]
pub enum Sprite {
    Glow,
    Flake,
    Puff,
    Sigil,
}

pub const SPRITES: f32 = 4.0;
