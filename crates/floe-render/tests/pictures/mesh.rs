//! The surface as a mesh.

use std::collections::HashMap;

use floe_render::{SurfaceMesh, SurfaceTextures, View};
use glam::{Vec3, vec3};

use crate::host::{Eye, GPU, Host, Image};
use crate::water::{SPACING, ball, frozen, island, moved};

fn read(buffer: &wgpu::Buffer) -> Vec<u8> {
    let (device, queue) = &*GPU;
    let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
    let copy = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: buffer.size(),
        usage,
        mapped_at_creation: false,
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_buffer_to_buffer(buffer, 0, &copy, 0, None);
    queue.submit([encoder.finish()]);
    copy.map_async(wgpu::MapMode::Read, .., Result::unwrap);
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    copy.get_mapped_range(..).to_vec()
}

/// The quads that there is room for, as positions and normals, and the number that are needed.
fn quads(host: &mut Host, room: u32, centre: Vec3) -> (Vec<[[Vec3; 2]; 4]>, usize) {
    let mesh = SurfaceMesh::new(&GPU.0, room).unwrap();
    let mut encoder = GPU.0.create_command_encoder(&Default::default());
    host.renderer.mesh(&mut encoder, &mesh, centre, 3.0).unwrap();
    GPU.1.submit([encoder.finish()]);
    let needed: u32 = bytemuck::pod_read_unaligned(&read(mesh.quads_needed()));
    (bytemuck::pod_collect_to_vec(&read(mesh.vertices())), needed as usize)
}

#[test]
fn the_mesh_is_closed_faces_outward_and_holds_the_waters_volume() {
    let mut host = Host::new();
    for centre in [vec3(0.01, 1.02, -0.03), vec3(-300.0, 20.0, 170.0)] {
        let awake = ball(centre, 0.4);
        let asleep = moved(&awake, Vec3::X * 1.5);
        host.renderer.set_still(&[island(centre.y as u64, &asleep)]);
        // The last camera looked away, and the ice is not in the mesh.
        host.draw(Eye::perspective(centre + Vec3::Z * 5.0, centre + Vec3::Z * 9.0));
        host.update(&[awake.clone(), frozen(&moved(&awake, Vec3::NEG_X * 1.5))].concat(), 0.0);
        let (all, needed) = quads(&mut host, 20_000, centre);
        assert!(all[needed..].iter().all(|quad| quad.iter().all(|it| it[0] == Vec3::ZERO)));

        let (mut volume, mut edges) = (0.0, HashMap::<_, i32>::new());
        for quad in &all[..needed] {
            let [a, b, c, d] = quad.map(|it| it[0] - centre);
            volume += (a.dot(b.cross(c)) + a.dot(c.cross(d))) / 6.0;
            for (from, to) in [(a, b), (b, c), (c, d), (d, a)] {
                let ends = [from, to].map(|it| it.to_array().map(f32::to_bits));
                *edges.entry([ends[0].min(ends[1]), ends[0].max(ends[1])]).or_default() +=
                    ends[0].cmp(&ends[1]) as i32;
            }
            let radial = if a.x > 0.75 { a - Vec3::X * 1.5 } else { a }.normalize();
            assert!(quad[0][1].dot(radial) > 0.75, "the normal at {a} is {}", quad[0][1]);
        }
        assert_eq!(edges.values().filter(|&&turns| turns != 0).count(), 0, "edges are open");
        let expected = 2.0 * awake.len() as f32 * SPACING.powi(3);
        assert!((volume / expected - 1.0).abs() < 0.08, "{volume} m³, and not {expected}");
        assert_eq!(quads(&mut host, 100, centre).1, needed);
    }
}

#[test]
fn beside_a_mesh_only_the_ice_is_drawn() {
    let mut host = Host::new();
    host.look.view = View::Mesh;
    let water = ball(Vec3::Y, 0.3);
    host.picture(
        &[moved(&water, Vec3::X * 0.5), frozen(&moved(&water, Vec3::NEG_X * 0.5))].concat(),
        Eye::perspective(vec3(0.0, 1.0, 3.0), Vec3::Y),
    );
    let depths = Image::read(&host.textures().depth).texels;
    let count = |layer: usize| depths.iter().filter(|it| it[layer] < SurfaceTextures::NOTHING).count();
    assert!(count(0) == 0 && count(1) > 500, "{} pixels of water, and {} of ice", count(0), count(1));
}
