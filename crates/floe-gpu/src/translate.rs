//! Puts a shader into the language of each native driver, for tests.

use std::{error::Error, fs, path::Path};

use naga::{
    ShaderStage,
    back::{hlsl, msl, spv},
};

use crate::Shader;

impl Shader {
    /// The WGSL of a library's shader.
    pub fn text(&self) -> Option<&str> {
        self.text.as_deref()
    }

    /// Translates each entry point to SPIR-V, HLSL and MSL. If the variable `FLOE_SHADERS` names a folder, each is
    /// also written there, for other compilers, under a name that starts with `name`.
    pub fn translate(&self, name: &str) -> Result<(), Box<dyn Error>> {
        let folder = std::env::var_os("FLOE_SHADERS");
        for entry in &self.module().entry_points {
            let stage = match entry.stage {
                ShaderStage::Vertex => "vs",
                ShaderStage::Fragment => "ps",
                _ => "cs",
            };
            let of = (entry.stage, entry.name.as_str());
            let (hlsl, called) = self.hlsl(of)?;
            let outputs = [
                ("spv".into(), bytemuck::cast_slice(&self.spirv(of)?).to_vec()),
                (format!("{called}.{stage}.hlsl"), hlsl.into_bytes()),
                ("metal".into(), self.msl(of)?.into_bytes()),
            ];
            for (folder, (ending, bytes)) in folder.iter().cycle().zip(outputs) {
                let file = format!("{}-{}.{ending}", name.replace('/', "-"), entry.name);
                fs::write(Path::new(folder).join(file), bytes)?;
            }
        }
        Ok(())
    }

    fn spirv(&self, (stage, entry): (ShaderStage, &str)) -> Result<Vec<u32>, Box<dyn Error>> {
        let options =
            spv::Options { lang_version: (1, 5), fake_missing_bindings: true, ..Default::default() };
        let pipeline = spv::PipelineOptions { shader_stage: stage, entry_point: entry.into() };
        Ok(spv::write_vec(self.module(), &self.uses, &options, Some(&pipeline))?)
    }

    /// With the name that the entry point has there.
    fn hlsl(&self, (stage, entry): (ShaderStage, &str)) -> Result<(String, String), Box<dyn Error>> {
        let mut options = hlsl::Options { shader_model: hlsl::ShaderModel::V6_0, ..Default::default() };
        let target = |space| hlsl::BindTarget { space, ..Default::default() };
        options.sampler_heap_target.standard_samplers = target(1);
        options.sampler_heap_target.comparison_samplers = target(2);
        options.sampler_buffer_binding_map.insert(hlsl::SamplerIndexBufferKey { group: 0 }, target(3));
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
