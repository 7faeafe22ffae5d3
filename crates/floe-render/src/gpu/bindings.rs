//! Resources under the names that the shaders know them by.

/// Something that a shader can bind.
#[derive(Clone, Debug)]
pub(crate) enum Resource {
    Buffer(wgpu::Buffer),
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

impl From<&wgpu::Buffer> for Resource {
    fn from(buffer: &wgpu::Buffer) -> Self {
        Self::Buffer(buffer.clone())
    }
}

impl From<&wgpu::TextureView> for Resource {
    fn from(view: &wgpu::TextureView) -> Self {
        Self::Texture(view.clone())
    }
}

impl From<&wgpu::Sampler> for Resource {
    fn from(sampler: &wgpu::Sampler) -> Self {
        Self::Sampler(sampler.clone())
    }
}

/// Each pass adds what it makes, and each kernel takes only what it uses.
#[derive(Clone, Debug, Default)]
pub(crate) struct Bindings(Vec<(&'static str, Resource)>);

impl Bindings {
    pub fn set(&mut self, name: &'static str, resource: impl Into<Resource>) -> &mut Self {
        self.0.retain(|(known, _)| *known != name);
        self.0.push((name, resource.into()));
        self
    }

    pub fn set_all(&mut self, other: Self) -> &mut Self {
        other.0.into_iter().fold(self, |all, (name, resource)| all.set(name, resource))
    }

    pub fn resource(&self, name: &str) -> wgpu::BindingResource<'_> {
        match self.0.iter().find(|(known, _)| *known == name) {
            Some((_, Resource::Buffer(buffer))) => buffer.as_entire_binding(),
            Some((_, Resource::Texture(view))) => wgpu::BindingResource::TextureView(view),
            Some((_, Resource::Sampler(sampler))) => wgpu::BindingResource::Sampler(sampler),
            None => unreachable!("a shader uses `{name}` before any pass has made it"),
        }
    }
}
