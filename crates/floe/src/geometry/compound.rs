//! Shapes made of other shapes.

use std::{
    fmt,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
};

use glam::Vec3;

use super::{
    Pose, Shape,
    bake::boxes::{Aabb, Boxes},
};
use crate::error::{Error, FARTHEST, Result, check_vector};

/// Shapes that stay together, and may overlap. Clones share their data.
///
/// ```
/// use floe::{Compound, Shape, glam::vec3};
/// let (top, leg) = (Shape::Cuboid { size: vec3(1.0, 0.1, 1.0) }, Shape::Cylinder { radius: 0.1, height: 0.7 });
/// let table = Shape::Compound(Compound::new([(top, vec3(0.0, 0.7, 0.0)), (leg, vec3(0.0, 0.35, 0.0))])?);
/// # Ok::<(), floe::Error>(())
/// ```
#[derive(Clone)]
pub struct Compound {
    parts: Arc<[(Shape, Pose)]>,
    bounds: (Vec3, Vec3),
    boxes: Arc<Boxes>,
    /// It shares this with its clones only.
    pub(crate) id: u32,
}

impl Compound {
    /// The most parts in one compound, counting those of the compounds within it.
    pub const MAX_PARTS: usize = 65_536;

    /// A compound of shapes, each at a pose in the compound's own frame.
    /// A part that is itself a compound is replaced by its parts.
    pub fn new(shapes: impl IntoIterator<Item = (Shape, impl Into<Pose>)>) -> Result<Self> {
        let mut parts = Vec::new();
        for (shape, pose) in shapes {
            let pose = pose.into();
            shape.check().and(pose.check())?;
            shape.for_each_part(pose, |part, pose| parts.push((part.clone(), pose)));
            if parts.len() > Self::MAX_PARTS {
                let wanted = format_args!("at most {}", Self::MAX_PARTS);
                return Err(Error::invalid("parts", format_args!("{} or more", parts.len()), wanted));
            }
        }
        let bounds = parts
            .iter()
            .map(|(shape, pose)| shape.bounds(*pose))
            .reduce(|all, one| (all.0.min(one.0), all.1.max(one.1)))
            .ok_or_else(|| Error::invalid("parts", "empty", "at least one shape"))?;
        check_vector("a part's far corner", bounds.0.abs().max(bounds.1.abs()), 4.0 * FARTHEST, "m")?;
        static NEXT_ID: AtomicU32 = AtomicU32::new(1);
        let boxes = Boxes::new(
            parts.iter().map(|(part, pose)| part.bounds(*pose)).map(|(min, max)| Aabb { min, max }),
        );
        Ok(Self {
            parts: parts.into(),
            bounds,
            boxes: boxes.into(),
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
        })
    }

    /// Each part with its pose in the compound's own frame. None is a compound.
    pub fn parts(&self) -> &[(Shape, Pose)] {
        &self.parts
    }

    /// The centre and half size of the box around it, m.
    pub(crate) fn local_box(&self) -> (Vec3, Vec3) {
        let (min, max) = self.bounds;
        ((min + max) / 2.0, (max - min) / 2.0)
    }

    fn any_meeting(&self, (min, max): (Vec3, Vec3), test: impl Fn(usize) -> bool) -> bool {
        let mut found = false;
        self.boxes.search(Aabb { min, max }, |index| found = found || test(index));
        found
    }

    fn in_part(&self, index: usize, point: Vec3) -> Vec3 {
        self.parts[index].1.rotation.conjugate() * (point - self.parts[index].1.position)
    }

    pub(crate) fn contains(&self, point: Vec3) -> bool {
        self.any_meeting((point, point), |index| self.parts[index].0.contains(self.in_part(index, point)))
    }

    /// Whether an earlier part may reach into this one.
    pub(crate) fn may_overlap(&self, index: usize) -> bool {
        self.any_meeting(self.parts[index].0.bounds(self.parts[index].1), |other| other < index)
    }

    /// Whether a point of one part's frame is in the solid of an earlier part.
    pub(crate) fn is_taken(&self, index: usize, point: Vec3) -> bool {
        let point = self.parts[index].1.transform(point);
        self.any_meeting((point, point), |other| {
            other < index && self.parts[other].0.is_solid_at(self.in_part(other, point))
        })
    }

    pub(crate) fn mended(&self, spacing: f32) -> Self {
        if self.parts.iter().all(|(part, _)| part.mended(spacing) == *part) {
            return self.clone();
        }
        Self {
            parts: self.parts.iter().map(|(part, pose)| (part.mended(spacing), *pose)).collect(),
            ..self.clone()
        }
    }
}

impl PartialEq for Compound {
    fn eq(&self, other: &Self) -> bool {
        self.parts == other.parts
    }
}

impl fmt::Debug for Compound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Compound({} parts)", self.parts.len())
    }
}
