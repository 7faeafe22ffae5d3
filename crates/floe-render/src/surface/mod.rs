//! Turns the ellipsoids into depth, thickness and normals, as a camera or the sun sees them.

mod blend;
mod normals;
mod prepare;
mod pyramid;
mod raster;
mod smooth;
mod thickness;

use glam::UVec2;

use self::blend::Blend;
use self::normals::Normals;
pub(crate) use self::prepare::Prepare;
use self::raster::Raster;
use self::smooth::Smooth;
use self::thickness::Thickness;
use crate::field::Field;
use crate::gpu::{Bindings, Compiler, Recorder, Scratch};
use crate::still::Batch;

/// A camera or the sun.
pub(crate) struct Viewpoint<'a> {
    pub size: UVec2,
    /// Whether it sees the host's scene, as a camera does.
    pub in_scene: bool,
    pub sees_tints: bool,
    pub sees_flow: bool,
    /// The one that was built for it.
    pub field: Option<&'a Field>,
    /// The most pixels that one spacing can span.
    pub max_spacing_pixels: f32,
    /// An upper bound of the moving particles.
    pub particles: u32,
    pub still: &'a [Batch],
    pub smoothing_rounds: u32,
    /// The number of materials in the palette.
    pub materials: u32,
}

impl Viewpoint<'_> {
    fn pass_name(&self, name: &'static str) -> &'static str {
        if self.in_scene { name } else { "sun's view" }
    }
}

/// What the surface passes leave behind, for a host's own drawing. Each has `TEXTURE_BINDING` and `COPY_SRC`
/// usage, and is overwritten by the next picture on the same [`Canvas`](crate::Canvas). They are half as large where
/// [`Quality::Low`](crate::Quality::Low) halves the picture.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SurfaceTextures {
    /// `Rg32Float`: the depth of water (r) and ice (g) along the camera's axis, m, or
    /// [`NOTHING`](Self::NOTHING). Water behind the host's scene may be left out. Opaque liquids count as ice.
    pub depth: wgpu::TextureView,
    /// `Rgba16Float`: the water's unit normal in the world, facing the camera. Alpha is 1 on water, else 0.
    pub normal: wgpu::TextureView,
    /// `Rgba16Float`, at half the size: the water (r) and ice (b) along each ray, m, and how lively that
    /// water is (g), from 0 to 1.
    pub thickness: wgpu::TextureView,
}

impl SurfaceTextures {
    /// The depth of a pixel that holds no water or no ice.
    pub const NOTHING: f32 = 1e9;
}

pub(crate) struct Surface {
    raster: Raster,
    thickness: Thickness,
    smooth: Smooth,
    blend: Option<Blend>,
    normals: Normals,
}

impl Surface {
    pub fn new(compiler: Compiler) -> Self {
        Self {
            raster: Raster::new(compiler),
            thickness: Thickness::new(compiler),
            smooth: Smooth::new(compiler.device),
            blend: compiler.blended.then(|| Blend::new(compiler)),
            normals: Normals::new(compiler),
        }
    }

    /// Makes `nearest`, `surface_depth`, `columns` and `normals`, and for several materials `shares` and `media`.
    pub fn record(
        &self,
        recorder: &mut Recorder,
        scratch: &mut Scratch,
        bindings: &mut Bindings,
        from: &Viewpoint,
    ) -> SurfaceTextures {
        self.raster.record_ellipsoids(recorder, scratch, bindings, from);
        if let Some(field) = from.field {
            field.draw(recorder, scratch, bindings, from.size);
        }
        let thickness = self.thickness.record(recorder, scratch, bindings, from);
        let depth = self.smooth.record(recorder, scratch, bindings, from);
        if let Some(blend) = &self.blend {
            blend.record(recorder, scratch, bindings, from);
        }
        let normal = self.normals.record(recorder, scratch, bindings, from);
        SurfaceTextures { depth, normal, thickness }
    }

    /// Makes `nearest` and `sphere_colors`.
    pub fn record_spheres(
        &self,
        recorder: &mut Recorder,
        scratch: &mut Scratch,
        bindings: &mut Bindings,
        from: &Viewpoint,
    ) {
        self.raster.record_spheres(recorder, scratch, bindings, from);
    }
}
