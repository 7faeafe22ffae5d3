//! Hands a grid's channel to the host, as a texture or read back.

use std::{
    collections::BTreeMap,
    sync::mpsc::{self, Receiver},
    sync::{Mutex, PoisonError},
};

use wgpu::{TextureDimension, TextureUsages};

use crate::{
    GpuWater, Result,
    custom::{Grid, Map},
    gpu::{buffers::create, upload::upload},
};

/// What [`GpuWater::request_channel`] returns.
pub struct PendingChannel(Mutex<Receiver<Map>>);

impl PendingChannel {
    /// The channel, once, when the device has delivered it. This never waits.
    pub fn take(&mut self) -> Option<Map> {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner).try_recv().ok()
    }
}

#[derive(Default)]
pub struct Textures {
    /// For volumes and for planes.
    painters: [Option<wgpu::ComputePipeline>; 2],
    by_channel: BTreeMap<String, wgpu::Texture>,
}

impl Textures {
    pub fn bytes(&self) -> u64 {
        let texels = |it: &wgpu::Texture| it.width() * it.height() * it.depth_or_array_layers();
        self.by_channel.values().map(|texture| 8 * u64::from(texels(texture))).sum()
    }

    fn texture(&mut self, device: &wgpu::Device, name: &str, grid: &Grid) -> wgpu::Texture {
        let [width, height, depth_or_array_layers] = grid.cells().to_array();
        let size = wgpu::Extent3d { width, height, depth_or_array_layers };
        let dimension = if grid.is_plane() { TextureDimension::D2 } else { TextureDimension::D3 };
        let known = self.by_channel.get(name).filter(|it| (it.size(), it.dimension()) == (size, dimension));
        let texture = known.cloned().unwrap_or_else(|| {
            device.create_texture(&wgpu::TextureDescriptor {
                label: Some(name),
                size,
                mip_level_count: 1,
                sample_count: 1,
                dimension,
                format: wgpu::TextureFormat::Rgba16Float,
                usage: TextureUsages::STORAGE_BINDING
                    | TextureUsages::TEXTURE_BINDING
                    | TextureUsages::COPY_SRC,
                view_formats: &[],
            })
        });
        self.by_channel.insert(name.into(), texture.clone());
        texture
    }

    fn painter(&mut self, device: &wgpu::Device, is_plane: bool) -> &wgpu::ComputePipeline {
        self.painters[usize::from(is_plane)].get_or_insert_with(|| {
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some("paint"),
                layout: None,
                module: &device.create_shader_module(wgpu::include_wgsl!("paint.wgsl")),
                entry_point: Some(if is_plane { "paint_plane" } else { "paint_volume" }),
                compilation_options: Default::default(),
                cache: None,
            })
        })
    }
}

const HAS_MEMORY: &str = "a program with a channel is not empty";

impl GpuWater {
    /// Copies a [channel](crate::custom::Program::channel) into a 2D or 3D `Rgba16Float` texture, a texel
    /// for each cell, as it is at this point of the encoder. Missing numbers are 0, and a missing alpha 1.
    ///
    /// The texture can be sampled and copied from. It is the same one until the grid's size changes.
    pub fn channel_texture(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        name: &str,
    ) -> Result<wgpu::Texture> {
        let (channel, Map { grid, width, .. }) = self.world.blank_map(name)?;
        self.adopt_program(encoder)?;
        let (device, textures) = (&self.device, &mut self.custom.textures);
        let memory = self.custom.memory.as_ref().expect(HAS_MEMORY);
        textures.by_channel.retain(|name, _| memory.program.channels().any(|channel| channel == name));
        let texture = textures.texture(device, name, &grid);
        let request =
            create(device, "channel", wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST, 16);
        let words = [(memory.channel(channel).0 / 4) as u32, width as u32];
        upload(device, encoder, &[(&request, 0, bytemuck::bytes_of(&words))])?;

        let (painter, view) =
            (textures.painter(device, grid.is_plane()), texture.create_view(&Default::default()));
        let entries = [
            (0, request.as_entire_binding()),
            (1, memory.store.as_entire_binding()),
            (if grid.is_plane() { 2 } else { 3 }, wgpu::BindingResource::TextureView(&view)),
        ];
        let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &painter.get_bind_group_layout(0),
            entries: &entries.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }),
        });
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(painter);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(grid.cells().x.div_ceil(8), grid.cells().y.div_ceil(8), grid.cells().z);
        Ok(texture)
    }

    /// Starts to read a [channel](crate::custom::Program::channel) back, as it is at this point of the encoder.
    pub fn request_channel(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        name: &str,
    ) -> Result<PendingChannel> {
        let (channel, map) = self.world.blank_map(name)?;
        self.adopt_program(encoder)?;
        let (memory, (sender, receiver)) = (self.custom.memory.as_ref().expect(HAS_MEMORY), mpsc::channel());
        memory.read((&self.device, &self.downloads), encoder, &[memory.channel(channel)], move |values| {
            sender.send(Map { values, ..map }).ok();
        });
        Ok(PendingChannel(Mutex::new(receiver)))
    }
}
