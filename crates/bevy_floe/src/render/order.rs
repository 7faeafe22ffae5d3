//! Finds the passes that belong behind the water but cannot be named, such as the sky of Bevy's `Atmosphere`.

use bevy::{
    core_pipeline::core_3d::{main_opaque_pass_3d, main_transparent_pass_3d},
    ecs::schedule::{InternedSystemSet, NodeId, ScheduleGraph, graph::Direction},
    pbr::main_transmissive_pass_3d,
    prelude::*,
};

/// Those that ask only to come after the opaque pass and before the transparent one. No other order holds them, so
/// putting them first makes no cycle.
pub(super) fn backdrops(graph: &ScheduleGraph) -> Vec<InternedSystemSet> {
    let node = |set: InternedSystemSet| graph.system_sets.get_key(set).map(NodeId::Set);
    let edges = |node: NodeId, direction| graph.dependency().neighbors_directed(node, direction).map(Some);
    let opaque = node(main_opaque_pass_3d.into_system_set().intern());
    let transparent = node(main_transparent_pass_3d.into_system_set().intern());
    let transmissive = main_transmissive_pass_3d.into_system_set().intern();
    let between = graph.systems.iter().filter(|&(key, ..)| {
        edges(key.into(), Direction::Incoming).eq([opaque])
            && edges(key.into(), Direction::Outgoing).eq([transparent])
    });
    let sets = between.flat_map(|(_, system, _)| system.default_system_sets());
    sets.filter(|&set| {
        set != transmissive && node(set).is_some_and(|set| edges(set, Direction::Incoming).count() == 0)
    })
    .collect()
}
