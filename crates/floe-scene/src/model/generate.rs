//! Closed models made from numbers: terrain, and round shapes that are to be stretched.

use super::Model;
use floe::Shape;
use glam::{Vec2, Vec3};
use std::f32::consts::{FRAC_PI_2, TAU};

/// Sides of a generated circle; it is then within 0.13% of round.
const SIDES: u32 = 64;

impl Model {
    /// Ground centred on x and z, solid down to `bottom`. Rows run along x, and follow each other along z.
    pub(crate) fn height_field(size: Vec2, rows: &[Vec<f32>], bottom: f32) -> Self {
        let (across, along) = (rows[0].len() as u32, rows.len() as u32);
        let at = |x: u32, z: u32| z * across + x;
        let mut model = Self::default();
        for (z, row) in rows.iter().enumerate() {
            for (x, &height) in row.iter().enumerate() {
                let share = Vec2::new(x as f32 / (across - 1) as f32, z as f32 / (along - 1) as f32);
                let ground = (share - 0.5) * size;
                model.vertices.push(Vec3::new(ground.x, height, ground.y));
            }
        }
        for z in 0..along - 1 {
            for x in 0..across - 1 {
                model.add_quad([at(x, z), at(x, z + 1), at(x + 1, z + 1), at(x + 1, z)]);
            }
        }

        let rim: Vec<u32> = (0..across - 1)
            .map(|x| at(x, 0))
            .chain((0..along - 1).map(|z| at(across - 1, z)))
            .chain((1..across).rev().map(|x| at(x, along - 1)))
            .chain((1..along).rev().map(|z| at(0, z)))
            .collect();
        let centre = model.vertices.len() as u32;
        model.vertices.push(Vec3::Y * bottom);
        for (step, &top) in rim.iter().enumerate() {
            model.vertices.push(model.vertices[top as usize].with_y(bottom));
            let next = (step + 1) % rim.len();
            let (foot, next_foot) = (centre + 1 + step as u32, centre + 1 + next as u32);
            model.add_quad([top, rim[next], next_foot, foot]);
            model.triangles.push([centre, foot, next_foot]);
        }
        model
    }

    /// The surface of a shape, less its lid or upper cap if `open_top`. A mesh keeps the openings that it has.
    /// A compound has none: ask for each of its parts.
    pub fn surface(shape: &Shape, open_top: bool) -> Option<Self> {
        let (mut model, rim) = match *shape {
            Shape::Cuboid { size } => {
                let top = vec![size.y / 2.0; 2];
                (
                    Self::height_field(Vec2::new(size.x, size.z), &[top.clone(), top], -size.y / 2.0),
                    size.y / 2.0,
                )
            }
            Shape::Sphere { radius } => (Self::capsule(radius, 0.0), 0.0),
            Shape::Cylinder { radius, height } => (Self::cylinder(radius, height), height / 2.0),
            Shape::Capsule { radius, height } => (Self::capsule(radius, height), height / 2.0),
            Shape::Mesh(ref mesh) => {
                return Some(Self { vertices: mesh.vertices().into(), triangles: mesh.triangles().into() });
            }
            _ => return None,
        };
        if open_top {
            model.triangles.retain(|corners| corners.iter().any(|&at| model.vertices[at as usize].y < rim));
        }
        Some(model)
    }

    pub(crate) fn cylinder(radius: f32, height: f32) -> Self {
        let top = height / 2.0;
        Self::lathe(&[Vec2::new(radius, -top), Vec2::new(radius, top)], top)
    }

    /// A ball, when `height` is 0.
    pub(crate) fn capsule(radius: f32, height: f32) -> Self {
        let steps = SIDES / 4;
        let cap = (0..steps).map(|step| {
            Vec2::from_angle(FRAC_PI_2 * step as f32 / steps as f32) * radius + Vec2::Y * height / 2.0
        });
        let mut rings: Vec<Vec2> = cap.clone().rev().map(|ring| ring.with_y(-ring.y)).chain(cap).collect();
        rings.dedup();
        Self::lathe(&rings, height / 2.0 + radius)
    }

    /// Joins rings, each a radius and a height from the bottom up, and closes them at `±pole` on y.
    fn lathe(rings: &[Vec2], pole: f32) -> Self {
        let mut model = Self { vertices: vec![Vec3::NEG_Y * pole, Vec3::Y * pole], triangles: Vec::new() };
        for ring in rings {
            let around = (0..SIDES).map(|side| Vec2::from_angle(TAU * side as f32 / SIDES as f32) * ring.x);
            model.vertices.extend(around.map(|point| Vec3::new(point.x, ring.y, point.y)));
        }
        let at = |ring: u32, side: u32| 2 + ring * SIDES + side % SIDES;
        let last = rings.len() as u32 - 1;
        for side in 0..SIDES {
            model.triangles.push([0, at(0, side), at(0, side + 1)]);
            model.triangles.push([1, at(last, side + 1), at(last, side)]);
            for ring in 0..last {
                model.add_quad([
                    at(ring, side),
                    at(ring + 1, side),
                    at(ring + 1, side + 1),
                    at(ring, side + 1),
                ]);
            }
        }
        model
    }

    fn add_quad(&mut self, [a, b, c, d]: [u32; 4]) {
        self.triangles.extend([[a, b, c], [a, c, d]]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;
    use std::f32::consts::PI;

    fn assert_closed_with_volume(model: &Model, expected: f32) {
        let edges: HashSet<_> =
            model.triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
        assert_eq!(edges.len(), 3 * model.triangles.len());
        assert!(edges.iter().all(|&(a, b)| edges.contains(&(b, a))));
        let corners = model.triangles.iter().map(|triangle| triangle.map(|at| model.vertices[at as usize]));
        let volume: f32 = corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
        assert!((volume / expected - 1.0).abs() < 0.005, "{volume} is not {expected}");
    }

    #[test]
    fn generated_models_are_closed_and_face_outward() {
        assert_closed_with_volume(&Model::cylinder(2.0, 3.0), 12.0 * PI);
        assert_closed_with_volume(&Model::capsule(1.0, 0.0), 4.0 / 3.0 * PI);
        assert_closed_with_volume(&Model::capsule(1.0, 2.0), (4.0 / 3.0 + 2.0) * PI);
        let ramp = [vec![0.0, 1.0, 2.0], vec![0.0, 1.0, 2.0]];
        assert_closed_with_volume(&Model::height_field(Vec2::new(4.0, 3.0), &ramp, -1.0), 24.0);
    }
}
