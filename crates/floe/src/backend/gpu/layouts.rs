//! Checks every kernel with naga, and each struct in a buffer against the Rust one of its name.

use std::{
    any::type_name,
    collections::{BTreeMap, BTreeSet},
    fmt::Debug,
};

use bytemuck::Pod;
use floe_gpu::{
    Shader,
    naga::{AddressSpace, Handle, Module, ScalarKind, Type, TypeInner},
};

use super::kernels::SOURCES;
use crate::{
    boundary::ColliderPart,
    coupling::{Proxy, proxy::Body},
    custom::gpu::{
        kernels::{self as custom, LIBRARY},
        memory::{Commit, Frame},
    },
    geometry::Primitive,
    ice::PhaseChange,
    neighbours::Grid,
    params::{LiquidParams, Params},
    particles::{Attributes, DrawParticle, Position, Statistics, Velocity},
    queries::probe::Probe,
    sleep::collect::CellBox,
    sources::{ForceField, drain::DrainZone},
    sph::{interface::LiquidPair, surface_tension::Surface},
    substance::Phases,
    thermal::HeatZone,
    wgsl::Source,
};

#[derive(Debug, PartialEq)]
struct Field {
    name: String,
    offset: usize,
    size: usize,
    /// That of its first number.
    kind: Option<ScalarKind>,
}

/// A struct's size and fields.
type Layout = (usize, Vec<Field>);

/// Reads a struct's layout, less its padding, from how it prints when each word holds its own number.
/// That way there is no list of fields to keep up.
fn layout_of<T: Pod + Debug>() -> (&'static str, Layout) {
    // Negative, so that the same bits print differently as `f32`, `i32` and `u32`.
    let words: Vec<f32> = (0..size_of::<T>() / 4).map(|word| -0.5 - word as f32).collect();
    let printed = format!("{:#?}", bytemuck::pod_read_unaligned::<T>(bytemuck::cast_slice(&words)));
    let mut fields: Vec<Field> = Vec::new();
    for line in printed.lines() {
        if let Some((name, _)) = line.split_once(':').filter(|(name, _)| !name.starts_with("     ")) {
            fields.push(Field { name: name.trim().into(), offset: usize::MAX, size: 0, kind: None });
        }
        let last = line.trim_end_matches(',').rsplit(' ').next().unwrap();
        let (kind, word) = match (last.parse::<u32>(), last.parse::<i32>(), last.parse::<f32>()) {
            (Ok(bits), ..) => (ScalarKind::Uint, f32::from_bits(bits)),
            (_, Ok(bits), _) => (ScalarKind::Sint, f32::from_bits(bits as u32)),
            (.., Ok(word)) => (ScalarKind::Float, word),
            _ => continue,
        };
        let field = fields.last_mut().unwrap();
        field.offset = field.offset.min(4 * -word as usize);
        field.size += 4;
        field.kind.get_or_insert(kind);
    }
    fields.retain(|field| !field.name.starts_with("padding"));
    (type_name::<T>().rsplit(':').next().unwrap(), (size_of::<T>(), fields))
}

fn in_rust() -> BTreeMap<&'static str, Layout> {
    BTreeMap::from([
        layout_of::<Attributes>(),
        layout_of::<Body>(),
        layout_of::<CellBox>(),
        layout_of::<ColliderPart>(),
        layout_of::<Commit>(),
        layout_of::<DrawParticle>(),
        layout_of::<ForceField>(),
        layout_of::<Frame>(),
        layout_of::<Grid>(),
        layout_of::<HeatZone>(),
        layout_of::<Params>(),
        layout_of::<PhaseChange>(),
        layout_of::<Position>(),
        layout_of::<Primitive>(),
        layout_of::<Probe>(),
        layout_of::<Proxy>(),
        layout_of::<Statistics>(),
        layout_of::<Surface>(),
        layout_of::<Velocity>(),
        layout_of::<LiquidParams>(),
        layout_of::<LiquidPair>(),
        layout_of::<Phases>(),
        layout_of::<DrainZone>(),
    ])
}

fn kind(module: &Module, ty: Handle<Type>) -> Option<ScalarKind> {
    match module.types[ty].inner {
        TypeInner::Array { base, .. } => kind(module, base),
        TypeInner::Struct { ref members, .. } => kind(module, members[0].ty),
        TypeInner::Atomic(scalar) => Some(scalar.kind),
        ref other => other.scalar_kind(),
    }
}

/// Notes each struct that a type is or holds.
fn collect(module: &Module, ty: Handle<Type>, found: &mut Vec<(String, Layout)>) {
    match &module.types[ty].inner {
        TypeInner::Array { base, .. } => collect(module, *base, found),
        TypeInner::Struct { members, span } => {
            members.iter().for_each(|member| collect(module, member.ty, found));
            let fields = members.iter().map(|member| Field {
                name: member.name.clone().unwrap(),
                offset: member.offset as usize,
                size: module.types[member.ty].inner.size(module.to_ctx()) as usize,
                kind: kind(module, member.ty),
            });
            found.push((module.types[ty].name.clone().unwrap(), (*span as usize, fields.collect())));
        }
        _ => {}
    }
}

fn shaders() -> impl Iterator<Item = (Source, Shader)> {
    let link = |&source: &Source| (source, LIBRARY.shader(source.file, &[source.entry], source.flags));
    SOURCES.iter().chain(&custom::SOURCES).map(link)
}

#[test]
fn every_kernel_is_valid_within_the_default_limits() {
    let limit = wgpu::Limits::default().max_storage_buffers_per_shader_stage as usize;
    for (Source { entry, .. }, shader) in shaders() {
        let globals = shader.module().global_variables.iter();
        let buffers =
            globals.filter(|(_, global)| matches!(global.space, AddressSpace::Storage { .. })).count();
        // The kernels of a substep leave room for one more field of all particles.
        let spare = usize::from(["density", "forces", "integrate"].contains(&entry));
        assert!(buffers + spare <= limit, "{entry} binds {buffers}");
    }
}

#[test]
fn every_kernel_translates_for_vulkan_direct3d_and_metal() {
    let painters = ["paint_plane", "paint_volume"].map(|entry| Source::new("custom/gpu/paint", entry, &[]));
    let painters = painters.map(|source| (source, LIBRARY.shader(source.file, &[source.entry], &[])));
    for (Source { file, flags, .. }, shader) in shaders().chain(painters) {
        let name = [&[file], flags].concat().join("-");
        shader.translate(&name).unwrap_or_else(|error| panic!("{name}: {error}"));
    }
}

#[test]
fn every_struct_in_a_buffer_has_the_layout_of_its_twin() {
    let mut in_wgsl = Vec::new();
    for (_, shader) in shaders() {
        let bound = shader.module().global_variables.iter().filter(|(_, global)| global.binding.is_some());
        bound.for_each(|(_, global)| collect(shader.module(), global.ty, &mut in_wgsl));
    }
    let mut in_rust = in_rust();
    // The shader takes the maximum of this number's bits, since there are no atomic floats.
    let fields = &mut in_rust.get_mut("Statistics").unwrap().1;
    fields.iter_mut().find(|field| field.name == "max_speed").unwrap().kind = Some(ScalarKind::Uint);

    let mut unmet: BTreeSet<&str> = in_rust.keys().copied().collect();
    for (name, (size, fields)) in &in_wgsl {
        match name.as_str() {
            // These never leave the device.
            "Cluster" | "NearWall" | "PhaseTarget" | "Sample" | "SortKey" => {}
            // Rust writes these two word by word.
            "DrawBuffer" => {
                assert_eq!((fields[0].offset, fields[1].offset), (0, DrawParticle::HEADER_BYTES as usize))
            }
            "Export" => {
                let words: Vec<_> = fields.iter().map(|field| (field.name.as_str(), field.offset)).collect();
                assert_eq!(
                    words,
                    [
                        ("blend", 0),
                        ("spacing", 4),
                        ("metres_per_unit", 8),
                        ("slots", 12),
                        ("shift", 16),
                        ("more", 28),
                        ("phases", 32)
                    ]
                );
            }
            name => {
                let (rust_size, rust_fields) =
                    in_rust.get(name).unwrap_or_else(|| panic!("list {name} above"));
                fields.iter().zip(rust_fields).for_each(|(field, twin)| assert_eq!(field, twin, "in {name}"));
                assert_eq!((size, fields.len()), (rust_size, rust_fields.len()), "{name}'s size and fields");
                unmet.remove(name);
            }
        }
    }
    assert!(unmet.is_empty(), "no kernel binds {unmet:?}");
}
