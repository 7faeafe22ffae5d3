//! Grids: writing particles into them, stages for their cells, and handing them to the host.

use floe::{
    GpuWater, Pose,
    custom::{Grid, Program, When},
    glam::{IVec3, Quat, UVec2, UVec3, Vec2, Vec3, ivec3, uvec2, uvec3, vec2, vec3},
};

use super::{cell_stage, stage, start, still_pool, values};
use crate::rig::*;

on_both_backends!(
    particles_are_counted_into_cells,
    cells_see_each_other_as_they_were,
    a_turned_grid_is_sampled_where_it_is
);

fn particles_are_counted_into_cells(backend: Backend) {
    let mut program = Program::new();
    let space = Grid::volume(Vec3::splat(1.6), UVec3::splat(8)).at(Vec3::splat(0.4)).cleared_each_tick(true);
    let space = program.grid("space", space);
    let mass = program.channel(space, "mass", Vec2::ZERO);
    // It covers half of the pool.
    let ground = program.grid("ground", Grid::plane(vec2(0.4, 0.8), uvec2(2, 4)).at(vec3(0.2, 0.0, 0.4)));
    let (count, seen) = (program.channel(ground, "count", 0.5), program.attribute("seen", 0.0));
    let body = "mass_splat(particle.position, vec2(1.0, -particle.position.y));
        count_add(ground_cell_at(particle.position), 1.0);
        particle.seen = count_load(ground_cell_at(particle.position));";
    program.add_stage(stage("census", When::Tick, body, move |p| {
        let (position, cell) = (p.position, p.grid(ground).cell_at(p.position));
        p.splat(mass, position, vec2(1.0, -position.y));
        p.add_to_cell(count, cell, 1.0);
        p.set(seen, p.load(count, cell));
    }));
    let mut water = start(backend, still_pool(), program);
    assert_eq!(water.channel("count").unwrap().values(), [0.5; 8]);
    let particles = run(&mut water, 2);
    assert_eq!(water.channel("count").unwrap().values(), [48.5; 8]);
    assert!(values::<f32>(&mut water, "seen").iter().all(|&(_, seen)| seen == 24.5));

    let map = water.channel("mass").unwrap();
    let cells = (0..512).map(|n| ivec3(n % 8, n / 8 % 8, n / 64));
    let sums: Vec3 = cells
        .map(|it| Vec2::from_slice(map.load(it)).extend(map.load(it)[0] * map.grid().centre_of(it).y))
        .sum();
    let moment = 384.0 * mean(&particles, |it| it.position.y);
    assert!(sums.abs_diff_eq(vec3(384.0, -moment, moment), 0.01), "{sums}");
}

fn spreading() -> Program {
    let mut program = Program::new();
    let strip = program.grid("strip", Grid::plane(vec2(300.0, 2.0), uvec2(300, 2)));
    let (ink, zero) = (program.channel(strip, "ink", 0.0), program.parameter("zero", 0.0));
    let spot = program.channel(strip, "spot", Vec3::ZERO);
    let body = "if time() < 0.02 && cell.index.x == 128 { cell.ink = 12.0; ink_add(cell.index, 4.0); } cell.spot = cell.position;";
    program.add_cell_stage(cell_stage("drip", strip, body, move |c| {
        let index = c.index();
        if c.time() < 0.02 && index.x == 128 {
            c.set(ink, 12.0);
            c.add_to_cell(ink, index, 4.0);
        }
        c.set(spot, c.position());
    }));
    let body = "cell.ink = (ink_load(cell.index - vec3(1, 0, 0)) + 2.0 * cell.ink + ink_load(cell.index + vec3(1, 0, 0))) / 4.0;
        if cell.index.y == 1 { cell.spot.x = 1.0 / parameters.zero; }";
    program.add_cell_stage(cell_stage("blur", strip, body, move |c| {
        c.set(
            ink,
            (c.load(ink, c.index() - IVec3::X) + 2.0 * c.get(ink) + c.load(ink, c.index() + IVec3::X)) / 4.0,
        );
        if c.index().y == 1 {
            c.set(spot, Vec3::X / c.parameter(zero));
        }
    }));
    program
}

fn cells_see_each_other_as_they_were(backend: Backend) {
    let mut water = start(backend, builder().report_lag(0).build().unwrap(), spreading());
    run(&mut water, 2);
    let ink = water.channel("ink").unwrap();
    assert_eq!(ink.values()[125..132], [0.0, 1.0, 4.0, 6.0, 4.0, 1.0, 0.0]);
    assert_eq!(ink.values()[427..430], [0.0, 16.0, 0.0], "the faulty row keeps what it had");
    assert_eq!(water.channel("spot").unwrap().load(ivec3(0, 1, 0)), [-149.5, 0.0, 0.5]);
    assert_eq!(Vec::from_iter(water.world().stage_faults()), [("blur", 600)]);
}

fn a_turned_grid_is_sampled_where_it_is(backend: Backend) {
    let mut program = Program::new();
    let space = program.grid("space", Grid::volume(vec3(3.0, 4.0, 5.0), uvec3(7, 6, 5)));
    let (spot, error) = (program.channel(space, "spot", Vec3::ZERO), program.attribute("error", 1.0));
    program.add_cell_stage(cell_stage("fill", space, "cell.spot = cell.position;", move |c| {
        c.set(spot, c.position())
    }));
    let body = "particle.error = distance(spot_sample(particle.position), particle.position);";
    program.add_stage(stage("look", When::Tick, body, move |p| {
        p.set(error, p.sample(spot, p.position).distance(p.position))
    }));
    let mut water = start(backend, still_pool(), program);
    let pose = Pose::new(Vec3::splat(0.3), Quat::from_axis_angle(Vec3::ONE.normalize(), 1.0));
    water.world_mut().move_grid("space", pose).unwrap();
    run(&mut water, 1);
    assert!(values::<f32>(&mut water, "error").iter().all(|&(_, error)| error < 1e-4));
    let map = water.channel("spot").unwrap();
    assert_eq!(map.grid().pose().position, pose.position);
    assert!(map.sample(Vec3::splat(0.7)).truncate().abs_diff_eq(Vec3::splat(0.7), 1e-4));
}

#[test]
fn a_host_takes_channels_as_textures_and_reads_them_without_waiting() {
    let (device, queue, mut program) = (GPU.device(), GPU.queue(), spreading());
    let space = program.grid("space", Grid::volume(Vec3::ONE, uvec3(2, 1, 3)));
    program.channel(space, "fog", vec2(2.0, -1.0));
    let mut world = builder().build().unwrap();
    world.set_program(program).unwrap();
    let mut water = GpuWater::new(world, device, queue).unwrap();

    let mut encoder = device.create_command_encoder(&Default::default());
    let _ = water.step(&mut encoder).unwrap();
    let mut pending = water.request_channel(&mut encoder, "ink").unwrap();
    let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 16,
        usage,
        mapped_at_creation: false,
    });
    for (offset, name, [x, y, z], size) in
        [(0, "ink", [128, 0, 0], uvec3(300, 2, 1)), (8, "fog", [1, 0, 2], uvec3(2, 1, 3))]
    {
        let texture = water.channel_texture(&mut encoder, name).unwrap();
        assert_eq!(
            UVec2::new(texture.width(), texture.height()).extend(texture.depth_or_array_layers()),
            size
        );
        assert_eq!(texture, water.channel_texture(&mut encoder, name).unwrap());
        encoder.copy_texture_to_buffer(
            wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z }, ..texture.as_image_copy() },
            wgpu::TexelCopyBufferInfo {
                buffer: &buffer,
                layout: wgpu::TexelCopyBufferLayout { offset, ..Default::default() },
            },
            wgpu::Extent3d::default(),
        );
    }
    let (sender, mapped) = std::sync::mpsc::channel();
    encoder
        .map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |result| sender.send(result).unwrap());
    assert!(pending.take().is_none());
    queue.submit([encoder.finish()]);
    let map = loop {
        device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        GPU.check().unwrap();
        if let Some(map) = pending.take() {
            break map;
        }
    };
    mapped.recv().unwrap().unwrap();
    assert_eq!(map.values()[127..130], [4.0, 8.0, 4.0]);
    // The halves 8, 0, 0, 1 and 2, -1, 0, 1.
    let texels: [u16; 8] = bytemuck::pod_read_unaligned(&buffer.get_mapped_range(..));
    assert_eq!(texels, [0x4800, 0, 0, 0x3c00, 0x4000, 0xbc00, 0, 0x3c00]);
}
