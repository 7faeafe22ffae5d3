//! The mass and inertia of a free body.

use super::convert::{to_pose, to_vector};
use super::shapes::{parts, points};
use crate::Model;
use crate::object::{Collider, Weight};
use floe::{Mass, Shape};
use glam::{Mat3, Vec3};
use rapier3d::math::Matrix;
use rapier3d::parry::transformation::try_convex_hull;
use rapier3d::prelude::MassProperties;
use std::collections::HashMap;

/// With a given mass, closed pieces that fill less of their hull than this are only the fittings of a boat.
const FITTINGS: f32 = 0.1;

/// `None` if a density is given for a shape that encloses nothing.
pub(super) fn of_body(
    shape: &Shape,
    keys: &Collider,
    weight: Weight,
    spacing: f32,
) -> Option<MassProperties> {
    let is_fitting = |solid: &Mass| {
        let model = Model::surface(shape, false).filter(|model| {
            matches!((shape, weight), (Shape::Mesh(_), Weight::Mass(_))) && !is_closed(model)
        });
        model.and_then(|model| hull_volume(&model)).is_some_and(|hull| solid.kilograms() < FITTINGS * hull)
    };
    let mut all = MassProperties::default();
    if let Some(solid) = shape.solid_mass(1.0, spacing).filter(|solid| !keys.hollow && !is_fitting(solid)) {
        all = from_mass(&solid);
    } else {
        for (part, offset) in parts(shape) {
            all += as_shell(&part, keys, weight, spacing)?.transform_by(&to_pose(offset));
        }
    }
    let mass = match weight {
        Weight::Density(density) => density * all.mass(),
        Weight::Mass(mass) => mass,
    };
    all.set_mass(mass, true);
    let inertia = all.principal_inertia();
    (all.mass().is_normal() && inertia.is_finite() && inertia.min_element() > 0.0).then_some(all)
}

pub(super) fn from_mass(mass: &Mass) -> MassProperties {
    let inertia = Matrix::from_cols_array(&mass.inertia().to_cols_array());
    MassProperties::with_inertia_matrix(to_vector(mass.centre()), mass.kilograms(), inertia)
}

/// A shell weighs as much as if it were filled, at unit density.
fn as_shell(shape: &Shape, keys: &Collider, weight: Weight, spacing: f32) -> Option<MassProperties> {
    let model = Model::surface(shape, keys.open_top)?;
    let volume = match (shape.solid_mass(1.0, spacing), weight) {
        (Some(filled), _) if keys.hollow && !keys.open_top => filled.kilograms(),
        (_, Weight::Density(_)) => hull_volume(&model)?,
        (_, Weight::Mass(_)) => hull_volume(&model).unwrap_or(1e-3 * area(&model)),
    };
    shell(&model, volume)
}

/// Whether every edge is met as often one way as the other, and the triangles enclose something.
pub(super) fn is_closed(model: &Model) -> bool {
    let corner = |index: u32| (model.vertices()[index as usize] + 0.0).to_array().map(f32::to_bits);
    let mut edges: HashMap<_, i32> = HashMap::new();
    let mut volume = 0.0;
    for &triangle in model.triangles() {
        let [a, b, c] = triangle.map(corner);
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *edges.entry((from.min(to), from.max(to))).or_default() += from.cmp(&to) as i32;
        }
        volume += model.area_vector(triangle).dot(model.corners(triangle)[0] - model.vertices()[0]) / 3.0;
    }
    edges.values().all(|&balance| balance == 0) && volume.abs() > 1e-4 * area(model).powf(1.5)
}

fn area(model: &Model) -> f32 {
    model.triangles().iter().map(|&triangle| model.area_vector(triangle).length()).sum()
}

fn hull_volume(model: &Model) -> Option<f32> {
    let (vertices, triangles) = try_convex_hull(&points(model.vertices())).ok()?;
    let volume = MassProperties::from_trimesh(1.0, &vertices, &triangles).mass();
    (volume > 1e-5 * area(model).powf(1.5)).then_some(volume)
}

/// A mass spread evenly over the triangles.
fn shell(model: &Model, mass: f32) -> Option<MassProperties> {
    let per_area = Some(mass / area(model)).filter(|per_area| per_area.is_finite())?;
    // A third of a triangle's mass at the middle of each edge has the triangle's own moments.
    let specks = model.triangles().iter().flat_map(|&triangle| {
        let ([a, b, c], third) =
            (model.corners(triangle), per_area * model.area_vector(triangle).length() / 3.0);
        [a.midpoint(b), b.midpoint(c), c.midpoint(a)].map(|at| (at, third))
    });
    let centre = specks.clone().map(|(at, mass)| at * mass).sum::<Vec3>() / mass;
    let about_centre = specks.map(|(at, mass)| {
        let arm = at - centre;
        let outer = Mat3::from_cols(arm * arm.x, arm * arm.y, arm * arm.z);
        (Mat3::IDENTITY * arm.length_squared() - outer) * mass
    });
    let inertia = Matrix::from_cols_array(&about_centre.sum::<Mat3>().to_cols_array());
    Some(MassProperties::with_inertia_matrix(to_vector(centre), mass, inertia))
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::f32::consts::PI;

    #[test]
    fn a_round_shell_has_the_inertia_of_the_textbook() {
        let ball = Model::capsule(2.0, 0.0);
        assert!(is_closed(&ball));
        assert!((hull_volume(&ball).unwrap() / (32.0 * PI / 3.0) - 1.0).abs() < 0.01);
        let inertia = shell(&ball, 3.0).unwrap().principal_inertia();
        assert!((inertia / (2.0 / 3.0 * 3.0 * 4.0) - 1.0).abs().max_element() < 0.01, "{inertia}");
    }

    #[test]
    fn an_open_box_is_not_closed_and_its_weight_lies_low() {
        let tub = Model::surface(&Shape::Cuboid { size: Vec3::ONE }, true).unwrap();
        assert!(!is_closed(&tub));
        assert!((shell(&tub, 1.0).unwrap().local_com.y + 0.1).abs() < 1e-6);
    }
}
