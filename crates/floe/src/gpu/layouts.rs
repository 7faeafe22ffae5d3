//! Checks every kernel with naga, and each struct in a buffer against the Rust one of its name.

use std::{
    any::type_name,
    collections::{BTreeMap, BTreeSet},
    fmt::Debug,
};

use bytemuck::Pod;
use naga::{AddressSpace, Handle, Module, ScalarKind, Type, TypeInner, valid};

use super::{
    custom::{self, Frame, Span},
    kernel::source,
    stages::FILES,
};
use crate::{
    DrawParticle,
    solver::{
        Body, Drift, Grid, Params, Solid, Tally,
        heat::Change,
        state::{Motion, Place, Traits},
    },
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
        layout_of::<Body>(),
        layout_of::<Change>(),
        layout_of::<DrawParticle>(),
        layout_of::<Drift>(),
        layout_of::<Frame>(),
        layout_of::<Grid>(),
        layout_of::<Motion>(),
        layout_of::<Params>(),
        layout_of::<Place>(),
        layout_of::<Solid>(),
        layout_of::<Span>(),
        layout_of::<Tally>(),
        layout_of::<Traits>(),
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

fn modules() -> impl Iterator<Item = Module> {
    let thick: &[&str] = &[super::stages::NEIGHBOURS, include_str!("thick.wgsl")];
    let custom = custom::files().map(|text| source(&[&text]));
    FILES.iter().copied().chain([thick]).map(source).chain(custom).map(|text| {
        naga::front::wgsl::parse_str(&text).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&text)))
    })
}

#[test]
fn every_kernel_is_valid_within_the_default_limits() {
    let limits = wgpu::Limits::default();
    for module in modules() {
        valid::Validator::new(valid::ValidationFlags::all(), valid::Capabilities::default())
            .validate(&module)
            .unwrap();
        let globals = module.global_variables.iter();
        let buffers =
            globals.filter(|(_, global)| matches!(global.space, AddressSpace::Storage { .. })).count();
        let name = &module.entry_points[0].name;
        assert!(buffers as u32 <= limits.max_storage_buffers_per_shader_stage, "{name} binds {buffers}");
    }
}

#[test]
fn every_struct_in_a_buffer_has_the_layout_of_its_twin() {
    let mut in_wgsl = Vec::new();
    for module in modules() {
        let bound = module.global_variables.iter().filter(|(_, global)| global.binding.is_some());
        bound.for_each(|(_, global)| collect(&module, global.ty, &mut in_wgsl));
    }
    let mut in_rust = in_rust();
    // The shader takes the maximum of this number's bits, since there are no atomic floats.
    let tally = &mut in_rust.get_mut("Tally").unwrap().1;
    tally.iter_mut().find(|field| field.name == "fastest").unwrap().kind = Some(ScalarKind::Uint);

    let mut unmet: BTreeSet<&str> = in_rust.keys().copied().collect();
    for (name, (size, fields)) in &in_wgsl {
        match name.as_str() {
            // These never leave the device.
            "Due" | "Shore" => {}
            // Rust writes these two word by word.
            "DrawBuffer" => {
                assert_eq!((fields[0].offset, fields[1].offset), (0, DrawParticle::HEADER_BYTES as usize))
            }
            "Export" => {
                let words: Vec<_> = fields.iter().map(|field| (field.name.as_str(), field.offset)).collect();
                assert_eq!(words, [("blend", 0), ("spacing", 4), ("metres_per_unit", 8), ("slots", 12)]);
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
