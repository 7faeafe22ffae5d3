//! The WGSL for what a program declares, and for the entry point of one stage.

use std::collections::BTreeSet;

use glam::Vec3;

use super::{memory::Layout, needs::Needs};
use crate::{
    custom::{Entry, Field, GridId, Over, Program, When},
    dispatch::GROUP,
};

/// All that follows `api.wgsl`, with what the entry point does before and after the stage. The functions for
/// liquids and for adding particles are there only if they are `wanted`, so a file may use their names for its own.
pub fn declarations(program: &Program, stage: usize, needs: &Needs, wanted: &BTreeSet<&str>) -> String {
    let layout = Layout::new(program);
    let mut text = structs(program) + &attributes(&needs.attributes, liquid_member(program));
    text += &liquids(program, wanted);
    for (index, array) in program.arrays.iter().enumerate() {
        let (name, kind, part) = (&array.name, kind(array.width()), part(array.width()));
        let (first, width) = (layout.arrays + array.offset, array.width());
        text += &format!(
            "fn {name}_count() -> u32 {{ return u32(parameters.floe_lengths[{index}].x); }}
            fn {name}_at(index: u32) -> {kind} {{
                return floe_value_at({first}u + index * {width}u, select(0u, {width}u, index < {name}_count())){part};
            }}\n"
        );
    }
    for total in &program.totals {
        let (name, kind, wide) = (&total.name, kind(total.width()), widened("value", total.width()));
        let (first, width) = (program.first_total() + total.offset, total.width());
        text += &format!("fn {name}_add(value: {kind}) {{ floe_add_value({first}u, {width}u, {wide}); }}\n");
    }
    text.extend((0..program.grids.len()).map(|index| grid(program, index)));
    text.extend((0..program.channels.len()).map(|index| channel(program, &layout, index)));
    let Entry { when, over, .. } = &program.stages[stage];
    text += &additions(program, over, wanted);
    let is_spawn = *when == When::Spawn;
    let [before, after] = match *over {
        Over::Particles(_) => [
            format!("return floe_enter_particle(floe_slot, {stage}u, {is_spawn}, {});", needs.density),
            format!("floe_leave_particle({is_spawn});"),
        ],
        Over::Cells(grid, _) => for_cell(program, &layout, grid, stage),
    };
    text + &format!(
        "fn floe_before_stage(floe_thread: vec3<u32>) -> bool {{ let floe_slot = floe_slot_of(floe_thread); {before} }}
        fn floe_after_stage(floe_thread: vec3<u32>) {{
            let floe_slot = floe_slot_of(floe_thread);
            {after}
            floe_report_fault({stage}u);
        }}\n"
    )
}

pub const ENTRY: &str = "floe_run_stage";

/// It calls the stage's function, and so cannot be linked with the rest.
pub fn entry_point(stage: &str) -> String {
    format!(
        "\n@compute @workgroup_size({GROUP}) fn {ENTRY}(@builtin(global_invocation_id) floe_thread: vec3<u32>) {{
            if floe_before_stage(floe_thread) {{ {stage}(); floe_after_stage(floe_thread); }}
        }}\n"
    )
}

fn kind(width: usize) -> String {
    match width {
        1 => "f32".into(),
        2..=4 => format!("vec{width}<f32>"),
        _ => format!("array<f32, {width}>"),
    }
}

/// What takes a value of this width out of a `vec4`.
fn part(width: usize) -> &'static str {
    &".xyzw"[..=width]
}

/// A value of this width as a `vec4`.
fn widened(value: &str, width: usize) -> String {
    format!("vec4({value}{})", ", 0.0".repeat(4 - width))
}

fn members(fields: &[Field]) -> String {
    fields.iter().map(|field| format!("{}: {}, ", field.name, kind(field.width()))).collect()
}

/// An attribute that is called `liquid` hides the built-in member.
fn liquid_member(program: &Program) -> &'static str {
    if program.attributes().any(|(name, _)| name == "liquid") { "floe_liquid" } else { "liquid" }
}

/// Each number of these attributes as WGSL names it, with its column.
fn numbers(fields: &[Field]) -> impl Iterator<Item = (String, usize)> {
    fields.iter().flat_map(|field| {
        let member =
            move |k| if field.width() == 1 { field.name.clone() } else { format!("{}[{k}]", field.name) };
        (0..field.width()).map(move |k| (member(k), field.offset + k))
    })
}

fn structs(program: &Program) -> String {
    let shared = format!(
        "position: vec3<f32>, velocity: vec3<f32>, temperature: f32, density: f32, pressure: f32, \
         id: u32, frozen: bool, {}: u32",
        liquid_member(program)
    );
    let (attributes, channels) = (members(&program.attributes[1..]), members(&program.channels));
    let parameters: String = program
        .parameters()
        .map(|it| format!("@align(16) {}: {}, ", it.name(), kind(it.initial().len())))
        .collect();
    let (poses, lengths, liquids) =
        (2 * program.grids.len() + 1, program.arrays.len() + 1, program.liquids.len() + 1);
    format!(
        "struct Particle {{ {shared}, previous_position: vec3<f32>, {attributes} }}
        struct Neighbour {{ {shared}, offset: vec3<f32>, distance: f32, weight: f32, gradient: vec3<f32>, {attributes} }}
        struct Cell {{ index: vec3<i32>, position: vec3<f32>, {channels} }}
        struct Parameters {{
            {parameters} floe_poses: array<vec4<f32>, {poses}>, floe_lengths: array<vec4<f32>, {lengths}>,
            floe_liquids: array<vec4<f32>, {liquids}>,
        }}\nvar<uniform> parameters: Parameters;\n"
    )
}

fn attributes(used: &[Field], liquid: &str) -> String {
    let [mut load, mut seen, mut check, mut store] = [const { String::new() }; 4];
    for (member, column) in numbers(used) {
        let own = format!("floe_word_at(floe_frame.rows, {column}u, row)");
        load += &format!("particle.{member} = floe_number_at({own});\n");
        seen += &format!(
            "(*other).{member} = floe_number_at(floe_word_at(floe_frame.spare_rows, {column}u, row));\n"
        );
        check += &format!("is_finite &= floe_check_finite(vec4(particle.{member}));\n");
        store += &format!("floe_set_number({own}, particle.{member});\n");
    }
    format!(
        "fn floe_load_attributes(row: u32, liquid: u32) {{ particle.{liquid} = liquid; {load} }}
        fn floe_load_neighbour(other: ptr<function, Neighbour>, row: u32, liquid: u32) {{ (*other).{liquid} = liquid; {seen} }}
        fn floe_own_liquid() -> u32 {{ return particle.{liquid}; }}
        fn floe_check_attributes() -> bool {{ var is_finite = true; {check} return is_finite; }}
        fn floe_store_attributes(row: u32) {{ {store} }}\n"
    )
}

fn liquids(program: &Program, wanted: &BTreeSet<&str>) -> String {
    let (mut text, mut left) = (String::new(), wanted.clone());
    for (index, name) in program.liquids.iter().enumerate() {
        let name = format!("liquid_{}", name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_"));
        if left.remove(name.as_str()) {
            text += &format!("fn {name}() -> u32 {{ return u32(parameters.floe_liquids[{index}].x); }}\n");
        }
    }
    text
}

fn additions(program: &Program, over: &Over, wanted: &BTreeSet<&str>) -> String {
    let [mut text, mut blank, mut check, mut store] = [const { String::new() }; 4];
    for (member, column) in numbers(&program.attributes[1..]) {
        blank += &format!("made.{member} = floe_number_at({column}u);\n");
        check += &format!("is_finite &= floe_check_finite(vec4(made.{member}));\n");
        store += &format!("floe_set_number(row + {column}u, made.{member});\n");
    }
    let (source, new) = match over {
        Over::Particles(_) => ("particle", "return particle;".into()),
        Over::Cells(..) => (
            "cell",
            format!(
                "var made: Particle; made.position = cell.position; made.temperature = floe_frame.usual_temperature;
                {blank} return made;"
            ),
        ),
    };
    if wanted.contains("new_particle") {
        text += &format!("fn new_particle() -> Particle {{ {new} }}\n");
    }
    if wanted.contains("add_particle") {
        let liquid = liquid_member(program);
        text += &format!(
            "fn add_particle(made: Particle) {{
                var is_finite = true; {check}
                if !is_finite {{ return; }}
                let lists = floe_start_addition(made.position, {source}.position, made.velocity, made.temperature, made.{liquid});
                for (var list = 0u; list < lists; list++) {{
                    let row = floe_list_addition(list);
                    if row != 0u {{ {store} }}
                }}
            }}\n"
        );
    }
    text
}

fn grid(program: &Program, index: usize) -> String {
    let (name, grid) = &program.grids[index];
    let (Vec3 { x, y, z }, [columns, rows, layers], is_plane) =
        (grid.size(), grid.cells().to_array(), grid.is_plane());
    let this = format!("floe_grid_{index}()");
    format!(
        "fn {this} -> floe_CustomGrid {{
            return floe_CustomGrid(vec3({x:?}, {y:?}, {z:?}), {name}_cells(), {is_plane},
                parameters.floe_poses[2 * {index}].xyz, parameters.floe_poses[2 * {index} + 1]);
        }}
        fn {name}_size() -> vec3<f32> {{ return {this}.size; }}
        fn {name}_cells() -> vec3<i32> {{ return vec3({columns}, {rows}, {layers}); }}
        fn {name}_local(position: vec3<f32>) -> vec3<f32> {{ return floe_grid_local({this}, position); }}
        fn {name}_coordinates(position: vec3<f32>) -> vec3<f32> {{ return floe_grid_coordinates({this}, position); }}
        fn {name}_cell_at(position: vec3<f32>) -> vec3<i32> {{ return vec3<i32>(floor({name}_coordinates(position))); }}
        fn {name}_centre_of(index: vec3<i32>) -> vec3<f32> {{ return floe_grid_centre_of({this}, index); }}
        fn {name}_holds(index: vec3<i32>) -> bool {{ return floe_grid_holds({this}, index); }}\n"
    )
}

fn channel(program: &Program, layout: &Layout, index: usize) -> String {
    let field = &program.channels[index];
    let (name, width) = (&field.name, field.width());
    let (kind, part, wide) = (kind(width), part(width), widened("value", width));
    let this = format!(
        "floe_grid_{}(), floe_CustomChannel({}u, {}u, {width}u)",
        program.homes[index].0,
        layout.channels + field.offset,
        program.reported_sums() + field.offset
    );
    format!(
        "fn {name}_load(index: vec3<i32>) -> {kind} {{ return floe_channel_load({this}, index){part}; }}
        fn {name}_sample(position: vec3<f32>) -> {kind} {{ return floe_channel_sample({this}, position){part}; }}
        fn {name}_add(index: vec3<i32>, value: {kind}) {{ floe_channel_add({this}, index, {wide}); }}
        fn {name}_splat(position: vec3<f32>, value: {kind}) {{ floe_channel_splat({this}, position, {wide}); }}\n"
    )
}

/// Loads a cell before its stage, and afterwards leaves its new values in the mirror of its channels.
fn for_cell(program: &Program, layout: &Layout, grid: GridId, stage: usize) -> [String; 2] {
    let [mut load, mut check, mut store] = [const { String::new() }; 3];
    for (_, field) in program.channels_of(grid) {
        let (name, width) = (&field.name, field.width());
        let value = widened(&format!("cell.{name}"), width);
        load += &format!("cell.{name} = {name}_load(floe_index);\n");
        check += &format!("floe_is_finite &= floe_check_finite({value});\n");
        for k in 0..width {
            let word = layout.mirror + field.offset + k;
            store += &format!("floe_set_number({word}u + floe_slot * {width}u, {value}[{k}]);\n");
        }
    }
    let (count, grid) = (program.grids[grid.0].1.cell_count(), grid.0);
    let index = format!("let floe_index = floe_cell_numbered(floe_grid_{grid}(), floe_slot);");
    let before = format!(
        "if floe_slot >= {count}u {{ return false; }}
        {index}
        cell.index = floe_index;
        cell.position = floe_grid_centre_of(floe_grid_{grid}(), floe_index);
        {load}
        floe_seed_random({stage}u, floe_slot);
        return true;"
    );
    [before, format!("var floe_is_finite = true; {check} if !floe_is_finite {{ {index} {load} }} {store}")]
}
