//! The colliders, for a renderer that keeps its water on the right side of them.

use std::{cell::Cell, sync::LazyLock};

use glam::Vec3;

use crate::{
    boundary::{Bvh, Collider, ColliderPart, mark},
    error::Result,
    geometry::{Bounds, MeshStore, Primitive, Scale},
    key::Key,
    wgsl::LIBRARY,
};

/// Stands in for the solver's uniform, so that a renderer's kernels need none.
const PARAMS: &str = "struct Params { collider_count: u32, spacings_per_unit: f32, units_per_spacing: f32 }
var<private> params: Params;";

/// Colliders as a renderer's kernels read them: the two buffers that [`wgsl`](Self::wgsl) binds.
#[derive(Debug)]
pub struct ColliderTree {
    bvh: Bvh,
    meshes: MeshStore,
}

impl Default for ColliderTree {
    fn default() -> Self {
        Self { bvh: Bvh::default(), meshes: MeshStore::new(Scale::new(1.0)) }
    }
}

impl ColliderTree {
    /// Plain WGSL that finds the faces near a point. It binds `floe_colliders` and `floe_meshes`.
    pub fn wgsl() -> &'static str {
        static TEXT: LazyLock<String> = LazyLock::new(|| {
            let library = LIBRARY.clone().with("params", PARAMS);
            library
                .prelude(include_str!("../boundary/drawn.wgsl"), "floe_")
                .unwrap_or_else(|it| panic!("{it}"))
        });
        &TEXT
    }

    /// Replaces the colliders, for water whose particles are `spacing` metres apart.
    pub fn build(&mut self, colliders: &[(Key, Collider)], spacing: f32) -> Result<()> {
        colliders.iter().try_for_each(|(_, collider)| collider.check())?;
        let scale = Scale::new(spacing);
        if self.meshes.scale != scale {
            self.meshes = MeshStore::new(scale);
        }
        self.meshes.begin_tick();
        for (key, collider) in colliders {
            let next = Cell::new(mark(*key));
            self.bvh.add_with(collider, &mut self.meshes, |part| {
                let group = next.replace(next.get().wrapping_add(1));
                ColliderPart { shape: Primitive { group, ..part.shape }, ..part }
            });
        }
        self.bvh.build();
        let size = Vec3::new(scale.units_per_spacing(), scale.units_per_spacing() / spacing, 0.0);
        self.bvh
            .nodes
            .push(ColliderPart::inert(Primitive { size, ..Primitive::shapeless(Bounds::default()) }));
        Ok(())
    }

    /// The contents of `floe_colliders`, once it is built.
    pub fn nodes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.bvh.nodes)
    }

    /// The contents of `floe_meshes`, which only grow while the number that comes with them stays the same.
    pub fn meshes(&self) -> (&[u8], u64) {
        let (words, generation) = self.meshes.contents();
        (bytemuck::cast_slice(words), generation)
    }
}
