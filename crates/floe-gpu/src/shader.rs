//! A checked shader, and the resources that it uses.

use std::{
    borrow::Cow,
    sync::{Arc, OnceLock},
};

use naga::{
    AddressSpace, GlobalVariable, Handle, Module, ResourceBinding, StorageAccess, Type, TypeInner, WithSpan,
    valid::{Capabilities, GlobalUse, ModuleInfo, ValidationError, ValidationFlags, Validator},
};

use crate::{OnDevice, PerDevice, kernel::Pipeline, verdict::Verdict};

/// By their text and their runtime checks.
static COMPILED: PerDevice<(String, String), Compiled> = PerDevice::new();

/// A module that naga has accepted.
///
/// Its resources need no `@group` or `@binding`: they are numbered here, and bound by name. A storage
/// buffer that nothing writes becomes read-only, so one declaration serves readers and writers alike.
#[derive(Debug)]
pub struct Shader {
    label: String,
    module: Module,
    pub(crate) uses: ModuleInfo,
    /// The WGSL of a library's shader, by which it is shared.
    pub(crate) text: Option<String>,
}

impl Shader {
    /// Numbers a module's resources, and checks it.
    pub fn new(label: &str, mut module: Module) -> Result<Self, Box<WithSpan<ValidationError>>> {
        let resources = module.global_variables.iter_mut().filter(|(_, global)| {
            matches!(
                global.space,
                AddressSpace::Uniform | AddressSpace::Storage { .. } | AddressSpace::Handle
            )
        });
        for (binding, (_, global)) in (0..).zip(resources) {
            global.binding = Some(ResourceBinding { group: 0, binding });
        }
        let capabilities = Capabilities::default() | Capabilities::SHADER_FLOAT16_IN_FLOAT32;
        let uses = Validator::new(ValidationFlags::all(), capabilities).validate(&module)?;

        // Functions that no entry point calls are validated too, so their writes count.
        let functions = module.functions.iter().map(|(function, _)| &uses[function]);
        let entries = (0..module.entry_points.len()).map(|entry| uses.get_entry_point(entry));
        let all: Vec<_> = functions.chain(entries).collect();
        for (handle, global) in module.global_variables.iter_mut() {
            let is_written = all.iter().any(|function| function[handle].contains(GlobalUse::WRITE));
            if let AddressSpace::Storage { access } = &mut global.space
                && !is_written
                && !has_atomics(&module.types, global.ty)
            {
                *access = StorageAccess::LOAD;
            }
        }
        Ok(Self { label: label.into(), module, uses, text: None })
    }

    pub(crate) fn linked_from(self, text: String) -> Self {
        Self { text: Some(text), ..self }
    }

    /// The code, for tests of its layouts.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// A library's kernels write workgroup memory before they read it. Direct3D and Metal would otherwise have one
    /// thread clear it all while the others wait.
    pub(crate) fn clears_own_memory(&self) -> bool {
        self.text.is_some()
    }

    /// Each resource that any of these entry points uses, with its binding.
    pub(crate) fn bound<'a>(
        &'a self,
        entries: &'a [&str],
    ) -> impl Iterator<Item = (Handle<GlobalVariable>, u32)> {
        let is_used = move |handle: Handle<GlobalVariable>| {
            self.module.entry_points.iter().enumerate().any(|(index, entry)| {
                entries.contains(&entry.name.as_str()) && !self.uses.get_entry_point(index)[handle].is_empty()
            })
        };
        let used = self.module.global_variables.iter().filter(move |&(handle, _)| is_used(handle));
        used.filter_map(|(handle, global)| Some((handle, global.binding?.binding)))
    }

    /// The binding and the name of each resource that any of these entry points uses.
    pub fn resources<'a>(&'a self, entries: &'a [&str]) -> impl Iterator<Item = (u32, &'a str)> {
        let name = |handle: Handle<GlobalVariable>| self.module.global_variables[handle].name.as_deref();
        self.bound(entries).filter_map(move |(handle, binding)| Some((binding, name(handle)?)))
    }

    /// Puts it on a device, with all of wgpu's runtime checks.
    pub fn compile(self, device: &wgpu::Device) -> CompiledShader {
        // SAFETY: no check is off.
        unsafe { self.compile_trusted(device, wgpu::ShaderRuntimeChecks::checked()) }
    }

    /// Puts it on a device, with only these runtime checks.
    ///
    /// # Safety
    ///
    /// As for [`wgpu::Device::create_shader_module_trusted`]: the shader must never need a check that is off.
    pub unsafe fn compile_trusted(
        self,
        device: &wgpu::Device,
        checks: wgpu::ShaderRuntimeChecks,
    ) -> CompiledShader {
        let entries = self.module.entry_points.len();
        let make = || Compiled {
            module: OnceLock::new(),
            pipelines: (0..entries).map(|_| OnceLock::new()).collect(),
        };
        let compiled = match self.text.clone() {
            // The checks have no `==`.
            Some(text) => COMPILED.get(device, (text, format!("{checks:?}")), make),
            None => PerDevice::new().get(device, (), make),
        };
        // SAFETY: the caller vouches for the shader.
        let create = || unsafe { device.create_shader_module_trusted(self.descriptor(), checks) };
        let module = compiled.module.get_or_init(|| Verdict::on(device, create)).0.clone();
        CompiledShader { module, compiled, checks, shader: self }
    }

    fn descriptor(&self) -> wgpu::ShaderModuleDescriptor<'_> {
        let source = wgpu::ShaderSource::Naga(Cow::Owned(self.module.clone()));
        wgpu::ShaderModuleDescriptor { label: Some(&self.label), source }
    }
}

fn has_atomics(types: &naga::UniqueArena<Type>, ty: Handle<Type>) -> bool {
    match &types[ty].inner {
        TypeInner::Atomic(_) => true,
        TypeInner::Array { base, .. } => has_atomics(types, *base),
        TypeInner::Struct { members, .. } => members.iter().any(|member| has_atomics(types, member.ty)),
        _ => false,
    }
}

/// What the driver has made of a shader.
#[derive(Debug)]
pub(crate) struct Compiled {
    pub module: OnceLock<(wgpu::ShaderModule, Verdict)>,
    /// For each entry point.
    pub pipelines: Vec<OnceLock<Arc<Pipeline>>>,
}

/// A [`Shader`] on a device.
#[derive(Debug)]
pub struct CompiledShader {
    pub(crate) shader: Shader,
    pub(crate) compiled: Arc<OnDevice<Compiled>>,
    #[cfg_attr(target_arch = "wasm32", expect(dead_code, reason = "a browser takes no SPIR-V"))]
    pub(crate) checks: wgpu::ShaderRuntimeChecks,
    module: wgpu::ShaderModule,
}

impl CompiledShader {
    /// For a render pipeline.
    pub fn module(&self) -> &wgpu::ShaderModule {
        &self.module
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_buffers_that_are_written_or_atomic_stay_writable() {
        let text = "var<storage, read_write> a: u32; var<storage, read_write> b: u32;
            var<storage, read_write> c: array<atomic<u32>>;
            @compute @workgroup_size(1) fn run() { b = a + atomicLoad(&c[0]); }";
        let shader = Shader::new("test", naga::front::wgsl::parse_str(text).unwrap()).unwrap();
        let globals = shader.module().global_variables.iter();
        let is_writable = globals.map(|(_, global)| global.space.access().contains(StorageAccess::STORE));
        assert!(is_writable.eq([false, true, true]));
        assert!(shader.resources(&["run"]).eq([(0, "a"), (1, "b"), (2, "c")]));
    }
}
