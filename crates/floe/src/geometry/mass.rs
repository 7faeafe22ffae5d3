//! The mass properties of a free body, and its constraints.

use glam::{BVec3, Mat3, Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::error::{Error, FARTHEST, Result, check_range, check_vector};

/// A free body's mass and the ways in which it may move, as its physics engine has them.
///
/// ```
/// use floe::{Collider, Shape, glam::Vec3};
/// # let mut world = floe::World::builder(0.1).build()?;
/// let shape = Shape::Cuboid { size: Vec3::splat(0.5) };
/// let wood = shape.solid_mass(500.0, world.spacing()).expect("a box has a volume");
/// world.set_collider(1, Collider::new(shape).mass(wood))?;
/// for impulse in world.take_impulses() {
///     println!("{:?} gets {} N s", impulse.body, impulse.linear);
/// }
/// # Ok::<(), floe::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mass {
    pub(crate) kilograms: f32,
    pub(crate) centre: Vec3,
    pub(crate) inertia: Mat3,
    pub(crate) freedom: Freedom,
    /// Its gravity scale, less one.
    #[serde(default)]
    pub(crate) extra_gravity: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Freedom {
    /// One along each axis of the world that is not locked.
    Axes {
        translation: Vec3,
        rotation: Vec3,
    },
    Hinge {
        point: Vec3,
        axis: Vec3,
    },
    Slider {
        axis: Vec3,
    },
}

/// A body's mass as it stands in the world, about its pivot.
pub(crate) struct Mobility {
    pub inertia: Mat3,
    pub inverse_mass: Mat3,
    pub inverse_inertia: Mat3,
}

impl Mass {
    /// A mass in kg with its centre in m and its inertia tensor about that centre in kg m², both in
    /// the collider's own frame.
    pub fn new(kilograms: f32, centre: Vec3, inertia: Mat3) -> Self {
        Self {
            kilograms,
            centre,
            inertia,
            freedom: Freedom::Axes { translation: Vec3::ONE, rotation: Vec3::ONE },
            extra_gravity: 0.0,
        }
    }

    /// Says that its engine scales gravity for it by this factor, from -100 to 100. Its buoyancy is scaled alike, so it
    /// floats or sinks by its density still, and at 0 it stays where it is.
    pub fn gravity_scale(self, scale: f32) -> Self {
        Self { extra_gravity: scale - 1.0, ..self }
    }

    /// Says that it cannot move along these axes of the world.
    pub fn lock_translation(self, locked: BVec3) -> Self {
        Self {
            freedom: Freedom::Axes { translation: (!locked).into(), rotation: self.free_axes().1 },
            ..self
        }
    }

    /// Says that it cannot turn about these axes of the world.
    pub fn lock_rotation(self, locked: BVec3) -> Self {
        Self {
            freedom: Freedom::Axes { translation: self.free_axes().0, rotation: (!locked).into() },
            ..self
        }
    }

    /// Says that it can only turn about an axis through a point in m, both in its own frame.
    pub fn hinge(self, point: Vec3, axis: Vec3) -> Self {
        Self { freedom: Freedom::Hinge { point, axis }, ..self }
    }

    /// Says that it can only slide along an axis of its own frame.
    pub fn slider(self, axis: Vec3) -> Self {
        Self { freedom: Freedom::Slider { axis }, ..self }
    }

    /// The mass, kg.
    pub fn kilograms(&self) -> f32 {
        self.kilograms
    }

    /// The centre of mass in its own frame, m.
    pub fn centre(&self) -> Vec3 {
        self.centre
    }

    /// The inertia tensor about the centre of mass in its own frame, kg m².
    pub fn inertia(&self) -> Mat3 {
        self.inertia
    }

    fn free_axes(&self) -> (Vec3, Vec3) {
        match self.freedom {
            Freedom::Axes { translation, rotation } => (translation, rotation),
            _ => (Vec3::ONE, Vec3::ONE),
        }
    }

    /// The point of its own frame that it turns about, m.
    pub(crate) fn pivot(&self) -> Vec3 {
        match self.freedom {
            Freedom::Hinge { point, .. } => point,
            _ => self.centre,
        }
    }

    pub(crate) fn mobility(&self, rotation: Quat) -> Mobility {
        let (turn, arm) = (Mat3::from_quat(rotation.normalize()), self.centre - self.pivot());
        let inertia = turn * (self.inertia + point_inertia(arm) * self.kilograms) * turn.transpose();
        let along = |axis: Vec3| outer(turn * axis.normalize());
        let (inverse_mass, inverse_inertia) = match self.freedom {
            Freedom::Axes { translation, rotation } => {
                // In double precision, since a small body's determinant is tiny.
                let (free, locked) = (Mat3::from_diagonal(rotation), Mat3::from_diagonal(1.0 - rotation));
                let inverse = (free * inertia * free + locked).as_dmat3().inverse().as_mat3();
                (Mat3::from_diagonal(translation), free * inverse * free)
            }
            Freedom::Hinge { axis, .. } => {
                let direction = turn * axis.normalize();
                (Mat3::ZERO, along(axis) / direction.dot(inertia * direction))
            }
            Freedom::Slider { axis } => (along(axis), Mat3::ZERO),
        };
        Mobility { inertia, inverse_mass: inverse_mass / self.kilograms, inverse_inertia }
    }

    pub(crate) fn check(&self) -> Result<()> {
        check_range("gravity_scale", self.extra_gravity + 1.0, -100.0..=100.0, "")?;
        check_range("mass", self.kilograms, 1e-9..=1e15, "kg")?;
        check_vector("centre of mass", self.centre, FARTHEST, "m")?;
        check_vector("hinge", self.pivot(), FARTHEST, "m")?;
        if let Freedom::Hinge { axis, .. } | Freedom::Slider { axis } = self.freedom {
            axis.try_normalize().ok_or_else(|| Error::invalid("axis", axis, "finite and not zero"))?;
        }
        let inertia = self.inertia.as_dmat3();
        let minor = inertia.x_axis.x * inertia.y_axis.y - inertia.x_axis.y * inertia.y_axis.x;
        let is_positive = inertia.x_axis.x > 0.0 && minor > 0.0 && inertia.determinant() > 1e-54;
        if is_positive && self.inertia.to_cols_array().iter().all(|entry| entry.abs() < 1e24) {
            return Ok(());
        }
        Err(Error::invalid("inertia", self.inertia, "finite and positive definite"))
    }
}

fn outer(vector: Vec3) -> Mat3 {
    Mat3::from_cols(vector * vector.x, vector * vector.y, vector * vector.z)
}

/// The inertia of a unit mass at `arm`.
fn point_inertia(arm: Vec3) -> Mat3 {
    Mat3::IDENTITY * arm.length_squared() - outer(arm)
}
