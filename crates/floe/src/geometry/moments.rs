//! The volume of a solid shape, and how that is spread.

use std::{
    f32::consts::PI,
    iter::Sum,
    ops::{Add, Mul},
};

use glam::{DMat3, DVec3, Mat3, Vec3};

use super::{Mass, Pose, Shape, sequence::scattered};

/// A mesh, or the overlap of parts, is tried at eight times this many points, which is good to about half a percent.
pub const POINTS: u32 = 4096;

/// Integrals over a volume, in m: of one, of the position, and of its outer square.
#[derive(Clone, Copy, Debug)]
pub struct Moments {
    pub volume: f64,
    first: DVec3,
    second: DMat3,
}

pub fn outer(one: DVec3, other: DVec3) -> DMat3 {
    DMat3::from_cols(one * other.x, one * other.y, one * other.z)
}

impl Moments {
    const ZERO: Self = Self { volume: 0.0, first: DVec3::ZERO, second: DMat3::ZERO };

    /// Of a volume about the origin, with this mean square along each axis.
    fn centred(volume: f32, spread: Vec3) -> Self {
        Self {
            volume: volume.into(),
            first: DVec3::ZERO,
            second: DMat3::from_diagonal((spread * volume).into()),
        }
    }

    /// Of what `holds` in a box. The points are mirrored, so a symmetric shape keeps its centre exactly.
    pub fn sampled((centre, half): (Vec3, Vec3), count: u32, holds: impl Fn(Vec3) -> bool) -> Self {
        let mirrors =
            (0..8).map(|k: i32| Vec3::from([k & 1, k >> 1 & 1, k >> 2].map(|bit| 1.0 - 2.0 * bit as f32)));
        let points =
            mirrors.flat_map(|mirror| (1..=count).map(move |k| centre + half * mirror * scattered(k).abs()));
        let speck = |point: Vec3| Self {
            volume: 1.0,
            first: point.into(),
            second: outer(point.into(), point.into()),
        };
        points.filter(|&point| holds(point)).map(speck).sum::<Self>()
            * (half.as_dvec3().element_product() / f64::from(count))
    }

    pub fn at(self, pose: Pose) -> Self {
        let (turn, shift) = (Mat3::from_quat(pose.rotation).as_dmat3(), pose.position.as_dvec3());
        let first = turn * self.first;
        let moved = outer(first, shift) + outer(shift, first) + outer(shift, shift) * self.volume;
        Self {
            first: first + shift * self.volume,
            second: turn * self.second * turn.transpose() + moved,
            ..self
        }
    }
}

impl Add for Moments {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            volume: self.volume + other.volume,
            first: self.first + other.first,
            second: self.second + other.second,
        }
    }
}

impl Mul<f64> for Moments {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self { volume: self.volume * factor, first: self.first * factor, second: self.second * factor }
    }
}

impl Sum for Moments {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.fold(Self::ZERO, Self::add)
    }
}

impl Shape {
    /// Its mass as a solid of this density in kg/m³, for water of this spacing in m. Parts that overlap count once. Of a
    /// mesh, only the [closed pieces](super::Mesh) count, and it has no mass if there are none.
    pub fn solid_mass(&self, density: f32, spacing: f32) -> Option<Mass> {
        let Moments { volume, first, second } = self.mended(spacing).moments();
        let (centre, density) = (first / volume, f64::from(density));
        let spread = second - outer(centre, first);
        let inertia = DMat3::IDENTITY * spread.diagonal().element_sum() - spread;
        let mass = Mass::new((volume * density) as f32, centre.as_vec3(), (inertia * density).as_mat3());
        mass.check().is_ok().then_some(mass)
    }

    pub(crate) fn moments(&self) -> Moments {
        let rod = |radius: f32, height: f32| {
            let across = radius * radius / 4.0;
            Moments::centred(PI * radius * radius * height, Vec3::new(across, height * height / 12.0, across))
        };
        // Its halves are `height` apart.
        let ball = |radius: f32, height: f32| {
            let further = Vec3::Y * height * (height / 4.0 + 3.0 / 8.0 * radius);
            Moments::centred(4.0 / 3.0 * PI * radius.powi(3), further + radius * radius / 5.0)
        };
        match *self {
            Self::Cuboid { size } => Moments::centred(size.element_product(), size * size / 12.0),
            Self::Sphere { radius } => ball(radius, 0.0),
            Self::Cylinder { radius, height } => rod(radius, height),
            Self::Capsule { radius, height } => rod(radius, height) + ball(radius, height),
            Self::Mesh(ref mesh) => mesh.moments(),
            Self::Compound(ref compound) => {
                let count = (4 * POINTS / compound.parts().len() as u32).clamp(8, POINTS);
                let own = |(index, (part, pose)): (usize, &(Shape, Pose))| {
                    let is_twice = |point| compound.is_taken(index, point) && part.is_solid_at(point);
                    let twice = if compound.may_overlap(index) {
                        Moments::sampled(part.local_box(), count, is_twice)
                    } else {
                        Moments::ZERO
                    };
                    (part.moments() + twice * -1.0).at(*pose)
                };
                compound.parts().iter().enumerate().map(own).sum()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::{Quat, vec3};

    use super::*;
    use crate::geometry::Compound;

    #[test]
    fn the_formulas_agree_with_sampling() {
        let turned = Pose::new(vec3(0.3, 0.1, 0.0), Quat::from_rotation_z(0.6));
        let parts = [
            (Shape::Cuboid { size: vec3(1.0, 0.4, 0.6) }, Pose::IDENTITY),
            (Shape::Capsule { radius: 0.2, height: 0.9 }, turned),
        ];
        let others = [
            Shape::Cylinder { radius: 0.3, height: 1.0 },
            Shape::Compound(Compound::new(parts.clone()).unwrap()),
        ];
        for shape in parts.into_iter().map(|(part, _)| part).chain(others) {
            let (exact, sampled) =
                (shape.moments(), Moments::sampled(shape.local_box(), 20_000, |point| shape.contains(point)));
            assert!((exact.volume / sampled.volume - 1.0).abs() < 0.005, "{shape:?}");
            assert!(exact.first.abs_diff_eq(sampled.first, 3e-3 * exact.volume), "{shape:?}");
            assert!(exact.second.abs_diff_eq(sampled.second, 3e-3 * exact.volume), "{shape:?}");
        }
    }
}
