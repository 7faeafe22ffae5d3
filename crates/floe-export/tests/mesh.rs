//! Meshes of shapes whose volume is known.

use std::collections::HashSet;

use floe_export::{Error, SurfaceMesh};
use glam::{Vec3, uvec3};

const SPACING: f32 = 0.05;

fn block(corner: Vec3) -> Vec<Vec3> {
    (0..24 * 12 * 12).map(|i| corner + SPACING * uvec3(i / 144, i / 12 % 12, i % 12).as_vec3()).collect()
}

fn volume(mesh: &SurfaceMesh) -> f32 {
    let corner = |index: u32| mesh.vertices()[index as usize] - mesh.vertices()[0];
    mesh.triangles().iter().map(|&[a, b, c]| corner(a).dot(corner(b).cross(corner(c))) / 6.0).sum()
}

#[test]
fn a_block_is_closed_faces_outward_and_keeps_its_volume_anywhere() {
    for corner in [Vec3::ZERO, Vec3::new(900.0, -40.0, 3.0)] {
        let particles = block(corner);
        let mesh = SurfaceMesh::around(&particles, SPACING).unwrap();
        let share = volume(&mesh) / (particles.len() as f32 * SPACING.powi(3));
        assert!((share - 1.0).abs() < 0.08, "{share} of the volume");

        let edges: HashSet<_> =
            mesh.triangles().iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
        assert!(edges.iter().all(|&(from, to)| edges.contains(&(to, from))));
        let centre = particles[0].midpoint(particles[particles.len() - 1]);
        assert!(
            mesh.vertices().iter().zip(mesh.normals()).all(|(at, normal)| normal.dot(*at - centre) > 0.0)
        );
    }
}

#[test]
fn a_far_drop_is_kept() {
    let drop = Vec3::new(300.0, -200.0, 100.0);
    let mesh = SurfaceMesh::around(&[block(Vec3::ZERO), vec![drop]].concat(), SPACING).unwrap();
    assert!(mesh.vertices().iter().any(|vertex| vertex.distance(drop) < SPACING));
}

#[test]
fn the_file_holds_what_its_header_says() {
    let mesh = SurfaceMesh::around(&block(Vec3::ONE), SPACING).unwrap();
    let mut file = Vec::new();
    mesh.write_ply(&mut file).unwrap();
    let body = file.windows(11).position(|bytes| bytes == b"end_header\n").unwrap() + 11;
    let (header, vertices, faces) =
        (str::from_utf8(&file[..body]).unwrap(), mesh.vertices().len(), mesh.triangles().len());
    assert!(
        header.contains(&format!("element vertex {vertices}\n"))
            && header.contains(&format!("element face {faces}\n"))
    );
    assert_eq!(file.len() - body, 24 * vertices + 13 * faces);
    assert_eq!(file[body..body + 4], mesh.vertices()[0].x.to_le_bytes());
}

#[test]
fn nothing_gives_an_empty_mesh_and_bad_input_an_error() {
    assert_eq!(SurfaceMesh::around(&[], SPACING), Ok(SurfaceMesh::default()));
    assert_eq!(SurfaceMesh::around(&[Vec3::ZERO], 0.0), Err(Error::Spacing(0.0)));
    assert_eq!(SurfaceMesh::around(&[Vec3::ZERO, Vec3::NAN], SPACING), Err(Error::Position(1)));
    assert!(matches!(SurfaceMesh::around(&[Vec3::ZERO, Vec3::X * 1e6], SPACING), Err(Error::TooWide(_))));
}
