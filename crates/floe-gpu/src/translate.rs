//! Puts a shader into the language of each driver, for tests.

use std::{error::Error, fs, path::Path};

use naga::{
    ShaderStage,
    back::{hlsl, msl, wgsl},
};

use crate::Shader;

impl Shader {
    /// The WGSL of a library's shader.
    pub fn text(&self) -> Option<&str> {
        self.text.as_deref()
    }

    /// Translates each entry point to SPIR-V, HLSL and MSL, and the whole to a browser's WGSL. If the variable `FLOE_SHADERS` names a folder, each is
    /// also written there, for other compilers, under a name that starts with `name`.
    pub fn translate(&self, name: &str) -> Result<(), Box<dyn Error>> {
        let (folder, name) = (std::env::var_os("FLOE_SHADERS"), name.replace('/', "-"));
        let write = |file: String, bytes: &[u8]| {
            folder.iter().try_for_each(|it| fs::write(Path::new(it).join(&file), bytes))
        };
        let text = wgsl::write_string(self.module(), &self.uses, wgsl::WriterFlags::empty())?;
        write(format!("{name}-{}.wgsl", self.module().entry_points[0].name), text.as_bytes())?;
        for entry in &self.module().entry_points {
            let stage = match entry.stage {
                ShaderStage::Vertex => "vs",
                ShaderStage::Fragment => "ps",
                _ => "cs",
            };
            let of = (entry.stage, entry.name.as_str());
            let (hlsl, called) = self.hlsl(of)?;
            let outputs = [
                (
                    "spv".into(),
                    bytemuck::cast_slice(&self.strict_spirv(of, wgpu::ShaderRuntimeChecks::checked())?)
                        .to_vec(),
                ),
                (format!("{called}.{stage}.hlsl"), hlsl.into_bytes()),
                ("metal".into(), self.msl(of)?.into_bytes()),
            ];
            for (ending, bytes) in outputs {
                write(format!("{name}-{}.{ending}", entry.name), &bytes)?;
            }
        }
        Ok(())
    }

    /// With the name that the entry point has there.
    fn hlsl(&self, (stage, entry): (ShaderStage, &str)) -> Result<(String, String), Box<dyn Error>> {
        let mut options = hlsl::Options { shader_model: hlsl::ShaderModel::V6_0, ..Default::default() };
        let target = |space| hlsl::BindTarget { space, ..Default::default() };
        options.sampler_heap_target.standard_samplers = target(1);
        options.sampler_heap_target.comparison_samplers = target(2);
        options.sampler_buffer_binding_map.insert(hlsl::SamplerIndexBufferKey { group: 0 }, target(3));
        options.zero_initialize_workgroup_memory = !self.clears_own_memory();
        options.special_constants_binding = Some(target(4));
        let pipeline = hlsl::PipelineOptions { entry_point: Some((stage, entry.into())) };
        let mut text = String::new();
        let written =
            hlsl::Writer::new(&mut text, &options, &pipeline).write(self.module(), &self.uses, None)?;
        let called = written.entry_point_names.into_iter().next().ok_or("no entry point")??;
        Ok((text, called))
    }

    fn msl(&self, (stage, entry): (ShaderStage, &str)) -> Result<String, Box<dyn Error>> {
        let options = msl::Options { lang_version: (2, 3), ..Default::default() };
        let pipeline =
            msl::PipelineOptions { entry_point: Some((stage, entry.into())), ..Default::default() };
        let (text, written) = msl::write_string(self.module(), &self.uses, &options, &pipeline)?;
        written.entry_point_names.into_iter().next().ok_or("no entry point")??;
        Ok(text)
    }
}
