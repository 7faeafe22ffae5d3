//! A grid's channel as an image, or read back.

use bevy::prelude::*;
use floe::{
    Pending,
    custom::{Grid, Map},
};

#[cfg(feature = "render")]
use crate::simulation::output::{self, Texels};
use crate::{
    dormant::once_used,
    messages::Faults,
    owners::Owners,
    schedules::{Phase, Run},
    simulation::waters::Waters,
};

pub(super) fn plugin(app: &mut App) {
    let is_used = once_used::<WaterChannel>(app);
    app.add_systems(Run::Show, read_back.in_set(Phase::Record).run_if(is_used.clone()));
    #[cfg(feature = "render")]
    app.init_resource::<Paint>()
        .add_systems(Run::Show, paint.after(read_back).in_set(Phase::Record).run_if(is_used));
}

/// Follows one channel of the [program](crate::WaterProgram)'s grids. Nothing waits for the GPU.
#[derive(Component, Clone, Debug)]
#[require(Reading)]
pub struct WaterChannel {
    name: String,
    wants_image: bool,
    image: Option<Handle<Image>>,
    map: Option<Map>,
}

impl WaterChannel {
    /// Keeps the channel in an [`image`](Self::image), which never leaves the GPU if the water runs there.
    pub fn as_image(name: impl Into<String>) -> Self {
        Self { wants_image: true, ..Self::as_map(name) }
    }

    /// Keeps reading the channel back into a [`map`](Self::map).
    pub fn as_map(name: impl Into<String>) -> Self {
        Self { name: name.into(), wants_image: false, image: None, map: None }
    }

    /// A 2D or 3D `Rgba16Float` image with a texel for each cell; missing numbers are 0, and a missing
    /// alpha 1. There is a new one only when the grid changes size, and only then does this component
    /// count as changed.
    pub fn image(&self) -> Option<&Handle<Image>> {
        self.image.as_ref()
    }

    /// The newest copy, which is a few frames old on the GPU.
    pub fn map(&self) -> Option<&Map> {
        self.map.as_ref().filter(|_| !self.wants_image)
    }

    /// The channel's grid, as it stood when the map was read or the image was made.
    pub fn grid(&self) -> Option<&Grid> {
        self.map.as_ref().map(Map::grid)
    }
}

#[derive(Component, Default)]
#[component(clone_behavior = Ignore)]
struct Reading {
    pending: Option<Pending<Map>>,
    is_faulty: bool,
}

/// An image needs one map too, for its grid.
fn read_back(
    mut waters: Waters,
    owners: Owners,
    mut channels: Query<(Entity, &mut WaterChannel, &mut Reading)>,
    mut faults: Faults,
) {
    for (entity, mut channel, mut reading) in &mut channels {
        let Some(floe) = waters.get_mut(owners.water_of(entity)) else { continue };
        let is_wanted = !channel.wants_image || channel.map.is_none();
        if is_wanted && reading.pending.is_none() && !floe.lifecycle().is_fresh() {
            let asked = floe.request_channel(&channel.name).map(|pending| reading.pending = Some(pending));
            faults.check_once(Some(entity), asked, &mut reading.is_faulty);
        }
        if let Some(map) = reading.pending.as_mut().and_then(Pending::take) {
            (channel.map, reading.pending) = (Some(map), None);
        }
    }
}

/// What the render world copies into images in this frame.
#[cfg(feature = "render")]
#[derive(Resource, Clone, Default)]
pub(crate) struct Paint(pub Vec<(AssetId<Image>, Texels)>);

#[cfg(feature = "render")]
fn paint(
    mut waters: Waters,
    owners: Owners,
    mut channels: Query<(Entity, &mut WaterChannel)>,
    mut images: If<ResMut<Assets<Image>>>,
    mut paint: ResMut<Paint>,
) {
    use bevy::{asset::RenderAssetUsages, image::ImageSampler};

    paint.0.clear();
    for (entity, mut channel) in channels.iter_mut().filter(|(_, channel)| channel.wants_image) {
        let Some(floe) = waters.get_mut(owners.water_of(entity)) else { continue };
        let Some(grid) = channel.grid().copied() else { continue };
        let texels = output::texels(floe, &channel.name);
        let Some((cells, texels)) = texels.ok().filter(|(cells, _)| *cells == grid.cells()) else {
            (channel.map, channel.image) = (None, None);
            continue;
        };
        if channel.image.is_none() {
            let size = wgpu::Extent3d { width: cells.x, height: cells.y, depth_or_array_layers: cells.z };
            let dimension =
                if grid.is_plane() { wgpu::TextureDimension::D2 } else { wgpu::TextureDimension::D3 };
            let image = Image::new_uninit(
                size,
                dimension,
                wgpu::TextureFormat::Rgba16Float,
                RenderAssetUsages::default(),
            );
            channel.image = Some(images.add(Image { sampler: ImageSampler::linear(), ..image }));
        }
        paint.0.extend(channel.image.as_ref().map(|image| (image.id(), texels)));
    }
}
