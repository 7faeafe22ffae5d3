//! Pipelines whose resources are bound by name.

use std::{
    sync::Arc,
    task::{Poll, ready},
};

use crate::{CompiledShader, OnDevice, shader::Compiled, verdict::Verdict};

/// What a pipeline binds.
#[derive(Debug)]
pub struct BindingLayout {
    layout: wgpu::BindGroupLayout,
    names: Vec<(u32, String)>,
}

impl BindingLayout {
    /// For a pipeline whose `layout` wgpu derived from these entry points of a shader.
    pub fn new(shader: &CompiledShader, entries: &[&str], layout: wgpu::BindGroupLayout) -> Self {
        let names = shader.shader.resources(entries).map(|(binding, name)| (binding, name.into()));
        Self { layout, names: names.collect() }
    }

    /// Gives each resource what `find` has for its name.
    pub fn bind<'a>(
        &self,
        device: &wgpu::Device,
        find: impl Fn(&str) -> wgpu::BindingResource<'a>,
    ) -> wgpu::BindGroup {
        let entry = |(binding, name): &(u32, String)| wgpu::BindGroupEntry {
            binding: *binding,
            resource: find(name),
        };
        let entries: Vec<_> = self.names.iter().map(entry).collect();
        device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.layout,
            entries: &entries,
        })
    }
}

/// A driver has refused a kernel.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("the kernel `{kernel}` does not compile on this device: {cause}")]
pub struct KernelError {
    /// Its entry point.
    pub kernel: String,
    /// What the driver said.
    pub cause: String,
}

#[derive(Debug)]
pub(crate) struct Pipeline {
    entry: String,
    raw: wgpu::ComputePipeline,
    layout: BindingLayout,
    verdict: Verdict,
}

impl Pipeline {
    fn new(device: &wgpu::Device, shader: &CompiledShader, entry: &str) -> Self {
        let ((layout, raw), verdict) = Verdict::on(device, || {
            #[cfg(not(target_arch = "wasm32"))]
            let strict = crate::strict_spirv::is_wanted(device)
                .then(|| shader.shader.strict_kernel(device, entry, shader.checks))
                .flatten();
            #[cfg(target_arch = "wasm32")]
            let strict: Option<(wgpu::ShaderModule, wgpu::PipelineLayout)> = None;
            let raw = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry),
                layout: strict.as_ref().map(|(_, layout)| layout),
                module: strict.as_ref().map_or(shader.module(), |(module, _)| module),
                entry_point: Some(entry),
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: !shader.shader.clears_own_memory(),
                    ..Default::default()
                },
                cache: None,
            });
            (BindingLayout::new(shader, &[entry], raw.get_bind_group_layout(0)), raw)
        });
        Self { entry: entry.into(), raw, layout, verdict }
    }
}

/// One compute entry point. Two are equal if they share what the driver compiled.
#[derive(Debug)]
pub struct Kernel {
    pipeline: Arc<Pipeline>,
    /// Held so that the next to ask for this kernel finds it.
    compiled: Arc<OnDevice<Compiled>>,
}

impl PartialEq for Kernel {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.pipeline, &other.pipeline)
    }
}

impl Kernel {
    /// Has the driver compile an entry point, unless a kernel of the same code is on the device already.
    /// [`check`](Self::check) says whether it could.
    pub fn new(device: &wgpu::Device, shader: &CompiledShader, entry: &str) -> Self {
        let create = || Arc::new(Pipeline::new(device, shader, entry));
        let (entries, compiled) = (&shader.shader.module().entry_points, shader.compiled.clone());
        let pipeline = match entries.iter().position(|own| own.name == entry) {
            Some(index) => compiled.pipelines[index].get_or_init(create).clone(),
            // wgpu says what is wrong.
            None => create(),
        };
        Self { pipeline, compiled }
    }

    fn refusal(&self) -> Poll<Option<String>> {
        let of_module = self.compiled.module.get().map_or(Poll::Ready(None), |(_, verdict)| verdict.poll());
        Poll::Ready(ready!(of_module).or(ready!(self.pipeline.verdict.poll())))
    }

    /// Whether a browser has yet to say that it has compiled it. A native driver has by the end of [`new`](Self::new).
    pub fn is_compiling(&self) -> bool {
        self.refusal().is_pending()
    }

    /// Fails once the driver has refused it. It must not be bound then.
    pub fn check(&self) -> Result<(), KernelError> {
        let Poll::Ready(Some(cause)) = self.refusal() else { return Ok(()) };
        Err(KernelError { kernel: self.pipeline.entry.clone(), cause })
    }

    /// Gives each of its resources what `find` has for its name.
    pub fn bind<'a>(
        &self,
        device: &wgpu::Device,
        find: impl Fn(&str) -> wgpu::BindingResource<'a>,
    ) -> BoundKernel {
        BoundKernel { pipeline: self.pipeline.raw.clone(), group: self.pipeline.layout.bind(device, find) }
    }
}

/// A [`Kernel`] with its resources.
#[derive(Debug)]
pub struct BoundKernel {
    pipeline: wgpu::ComputePipeline,
    group: wgpu::BindGroup,
}

impl BoundKernel {
    /// Runs this many workgroups along each axis.
    pub fn dispatch(&self, pass: &mut wgpu::ComputePass, [x, y, z]: [u32; 3]) {
        self.load(pass);
        pass.dispatch_workgroups(x, y, z);
    }

    /// Runs as many workgroups as an earlier kernel wrote into `groups`.
    pub fn dispatch_indirect(&self, pass: &mut wgpu::ComputePass, groups: &wgpu::Buffer) {
        self.load(pass);
        pass.dispatch_workgroups_indirect(groups, 0);
    }

    fn load(&self, pass: &mut wgpu::ComputePass) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
    }
}
