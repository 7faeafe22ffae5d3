//! Checks that a Rust struct and its WGSL twin agree.

/// Compares the size, and the name and offset of every member, with what naga makes of `source`.
pub(crate) fn assert_same_layout(source: &str, name: &str, size: usize, fields: &[(&str, usize)]) {
    let module =
        naga::front::wgsl::parse_str(source).unwrap_or_else(|e| panic!("{}", e.emit_to_string(source)));
    let (_, found) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name)).expect(name);
    let naga::TypeInner::Struct { members, span } = &found.inner else { panic!("{name} is not a struct") };
    let members: Vec<_> = members.iter().map(|m| (m.name.as_deref().unwrap(), m.offset as usize)).collect();
    assert_eq!(members, fields, "members of {name}");
    assert_eq!(*span as usize, size, "size of {name}");
}

/// The size in bytes of a WGSL struct that Rust only allocates.
pub(crate) fn wgsl_size(source: &str, name: &str) -> u64 {
    let module =
        naga::front::wgsl::parse_str(source).unwrap_or_else(|e| panic!("{}", e.emit_to_string(source)));
    let (_, found) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name)).expect(name);
    u64::from(found.inner.size(module.to_ctx()))
}

macro_rules! assert_layout {
    ($source:expr, $name:literal, $rust:ty { $($field:ident),* $(,)? }) => {
        $crate::gpu::testing::assert_same_layout(
            $source,
            $name,
            size_of::<$rust>(),
            &[$((stringify!($field), std::mem::offset_of!($rust, $field))),*],
        )
    };
}
pub(crate) use assert_layout;
