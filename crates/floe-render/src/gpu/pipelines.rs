//! Render pipelines that draw into a host's textures, whose formats are known only when it draws.

use std::collections::HashMap;

use floe_gpu::BindingLayout;

use super::{Bindings, compile};

/// Two entry points of `src/FILE.wgsl`, which take no vertex buffers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Drawing {
    pub file: &'static str,
    pub vertex: &'static str,
    pub fragment: &'static str,
    /// With premultiplied alpha.
    pub blends: bool,
    /// With one, it writes depth.
    pub depth_test: Option<wgpu::CompareFunction>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Target {
    pub color: Option<wgpu::TextureFormat>,
    pub depth: Option<wgpu::TextureFormat>,
    pub samples: u32,
}

#[derive(Default)]
pub(crate) struct Pipelines(HashMap<(Drawing, Target), (wgpu::RenderPipeline, BindingLayout)>);

impl Pipelines {
    /// Sets a pipeline and its bindings.
    pub fn set(
        &mut self,
        device: &wgpu::Device,
        pass: &mut wgpu::RenderPass,
        key: (Drawing, Target),
        bindings: &Bindings,
    ) {
        let (pipeline, layout) = self.0.entry(key).or_insert_with(|| pipeline(device, key));
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &layout.bind(device, |name| bindings.resource(name)), &[]);
    }
}

fn pipeline(
    device: &wgpu::Device,
    (drawing, target): (Drawing, Target),
) -> (wgpu::RenderPipeline, BindingLayout) {
    let entries = [drawing.vertex, drawing.fragment];
    let shader = compile(device, drawing.file, &entries);
    let color = target.color.map(|format| wgpu::ColorTargetState {
        format,
        blend: drawing.blends.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
        write_mask: wgpu::ColorWrites::ALL,
    });
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(drawing.fragment),
        layout: None,
        vertex: wgpu::VertexState {
            module: shader.module(),
            entry_point: Some(drawing.vertex),
            compilation_options: Default::default(),
            buffers: &[],
        },
        primitive: Default::default(),
        depth_stencil: target.depth.map(|format| wgpu::DepthStencilState {
            format,
            depth_write_enabled: Some(drawing.depth_test.is_some()),
            depth_compare: Some(drawing.depth_test.unwrap_or(wgpu::CompareFunction::Always)),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState { count: target.samples, ..Default::default() },
        fragment: Some(wgpu::FragmentState {
            module: shader.module(),
            entry_point: Some(drawing.fragment),
            compilation_options: Default::default(),
            targets: &Vec::from_iter(color.map(Some)),
        }),
        multiview_mask: None,
        cache: None,
    });
    let layout = BindingLayout::new(&shader, &entries, pipeline.get_bind_group_layout(0));
    (pipeline, layout)
}
