//! The one material that everything is drawn with. It is much cheaper than a physically based one.

use bevy::{
    asset::embedded_asset,
    mesh::MeshVertexBufferLayoutRef,
    pbr::{MaterialPipeline, MaterialPipelineKey},
    prelude::*,
    render::render_resource::{AsBindGroup, RenderPipelineDescriptor, SpecializedMeshPipelineError},
    shader::ShaderRef,
};

pub fn plugin(app: &mut App) {
    embedded_asset!(app, "surface.wgsl");
    app.add_plugins(MaterialPlugin::<Surface>::default());
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Finish {
    /// Lit, with a relief for its picture.
    Carved,
    Polished,
    /// Matte, and seen from both sides.
    Soft,
    /// Its own colour, whatever the light.
    Unlit,
    /// An unlit picture.
    Painted,
    /// A picture whose light is added to what is behind it.
    Glowing,
}

impl Finish {
    pub fn is_lit(self) -> bool {
        matches!(self, Self::Carved | Self::Polished | Self::Soft)
    }

    pub fn has_picture(self) -> bool {
        matches!(self, Self::Carved | Self::Painted | Self::Glowing)
    }
}

#[derive(Asset, AsBindGroup, Clone, TypePath)]
#[bind_group_data(Finish)]
pub struct Surface {
    pub finish: Finish,
    #[texture(0)]
    #[sampler(1)]
    pub picture: Option<Handle<Image>>,
}

impl From<&Surface> for Finish {
    fn from(surface: &Surface) -> Self {
        surface.finish
    }
}

impl Material for Surface {
    fn fragment_shader() -> ShaderRef {
        "embedded://floe_play/game/art/surface.wgsl".into()
    }

    fn alpha_mode(&self) -> AlphaMode {
        if self.finish == Finish::Glowing { AlphaMode::Add } else { AlphaMode::Opaque }
    }

    fn specialize(
        _: &MaterialPipeline,
        pipeline: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        key: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let features: &[&str] = match key.bind_group_data {
            Finish::Carved => &["LIT", "RELIEF"],
            Finish::Polished => &["LIT", "POLISHED"],
            Finish::Soft => &["LIT"],
            Finish::Unlit => &[],
            Finish::Painted => &["PICTURE"],
            Finish::Glowing => &["PICTURE", "ADDED"],
        };
        if let Some(fragment) = &mut pipeline.fragment {
            fragment.shader_defs.extend(features.iter().map(|&feature| feature.into()));
        }
        if !matches!(key.bind_group_data, Finish::Carved | Finish::Polished) {
            pipeline.primitive.cull_mode = None;
        }
        Ok(())
    }
}
