//! Hands a grid's channel to the host, as a texture or read back.

use std::collections::BTreeMap;

use floe_gpu::Kernel;
use wgpu::{TextureDimension, TextureUsages};

use super::{GpuProgram, Solver, kernels::LIBRARY};
use crate::{
    custom::{Grid, Map},
    device::UNIFORM,
    error::Result,
    pending::Pending,
};

#[derive(Default)]
pub struct Textures {
    /// For volumes and for planes.
    painters: [Option<Kernel>; 2],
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

    fn painter(&mut self, device: &wgpu::Device, is_plane: bool) -> &Kernel {
        self.painters[usize::from(is_plane)].get_or_insert_with(|| {
            let entry = if is_plane { "paint_plane" } else { "paint_volume" };
            Kernel::new(device, &LIBRARY.shader("custom/gpu/paint", &[entry], &[]).compile(device), entry)
        })
    }
}

const HAS_MEMORY: &str = "a program with a channel is not empty";

impl GpuProgram {
    /// Copies the channel of this index, which `map` describes, into its texture.
    pub fn channel_texture(
        &mut self,
        solver: Solver,
        encoder: &mut wgpu::CommandEncoder,
        (channel, map): (usize, Map),
    ) -> Result<wgpu::Texture> {
        self.adopt(solver, encoder)?;
        let (device, memory, textures) =
            (solver.device, self.memory.as_ref().expect(HAS_MEMORY), &mut self.textures);
        textures.by_channel.retain(|name, _| memory.program.channels().any(|channel| channel == name));
        let texture = textures.texture(&device.raw, &memory.program.channels[channel].name, &map.grid);
        let request = device.buffer("channel", UNIFORM, 16);
        let words = [(memory.channel(channel).0 / 4) as u32, map.width as u32];
        device.write_once(encoder, &[(&request, 0, bytemuck::bytes_of(&words))])?;

        let (view, cells) = (texture.create_view(&Default::default()), map.grid.cells());
        let painter = textures.painter(&device.raw, map.grid.is_plane());
        painter.check()?;
        let painter = painter.bind(&device.raw, |name| match name {
            "channel" => request.as_entire_binding(),
            "store" => memory.store.as_entire_binding(),
            _ => wgpu::BindingResource::TextureView(&view),
        });
        let groups = [cells.x.div_ceil(8), cells.y.div_ceil(8), cells.z];
        painter.dispatch(&mut encoder.begin_compute_pass(&Default::default()), groups);
        Ok(texture)
    }

    /// Starts to read the channel of this index into `map`.
    pub fn request_channel(
        &mut self,
        solver: Solver,
        encoder: &mut wgpu::CommandEncoder,
        (channel, map): (usize, Map),
    ) -> Result<Pending<Map>> {
        self.adopt(solver, encoder)?;
        let (memory, (pending, deliver)) = (self.memory.as_ref().expect(HAS_MEMORY), Pending::channel());
        memory.read(solver.device, encoder, &[memory.channel(channel)], move |values| {
            deliver(Map { values, ..map })
        });
        Ok(pending)
    }
}
