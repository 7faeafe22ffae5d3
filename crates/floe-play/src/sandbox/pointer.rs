//! Puts the hand where the mouse points: on the water, or on the solid that is seen there.

use avian3d::prelude::*;
use bevy::{
    camera::primitives::Aabb,
    ecs::system::SystemParam,
    math::bounding::{Aabb3d, RayCast3d},
    prelude::*,
};
use bevy_egui::input::EguiWantsInput;
use bevy_floe::prelude::*;

use super::{Crate, Hand, Tool, Turn, camera::Orbit};

/// How far the mouse reaches, over the camera's distance from its target.
const REACH: f32 = 4.0;

/// A camera that looks down less than this, as a sine, drags in the plane of the picture, not a level one.
const LEAST_TILT: f32 = 0.2;

/// The radii that a solid tool keeps from walls and floors, or it would crush the water against them.
const ROOM: f32 = 1.5;

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, |mut commands: Commands| _ = commands.spawn(WaterRay::new(Vec3::NEG_Z, 1.0)))
        .add_systems(Update, point.in_set(Turn::Listen));
}

#[derive(SystemParam)]
struct Solids<'w, 's> {
    meshes: Res<'w, Assets<Mesh>>,
    #[expect(clippy::type_complexity, reason = "a query lists what it uses")]
    drawn: Query<
        'w,
        's,
        (&'static Mesh3d, &'static Aabb, &'static GlobalTransform),
        Or<(With<SceneSolid>, With<Crate>)>,
    >,
    space: SpatialQuery<'w, 's>,
    owners: Query<'w, 's, &'static ColliderOf>,
    bodies: Query<'w, 's, &'static RigidBody>,
}

impl Solids<'_, '_> {
    /// By what is drawn, not by colliders: the near wall of a tank is not drawn, and must not catch the mouse.
    fn distance(&self, ray: Ray3d, reach: f32) -> Option<f32> {
        let distances = self.drawn.iter().filter_map(|(mesh, bounds, at)| {
            let inverse = at.affine().inverse();
            let own = Ray3d::new(
                inverse.transform_point3(ray.origin),
                Dir3::new(inverse.transform_vector3(*ray.direction)).ok()?,
            );
            RayCast3d::from_ray(own, reach)
                .aabb_intersection_at(&Aabb3d::new(bounds.center, bounds.half_extents))?;
            self.meshes.get(mesh)?.triangles().ok()?.filter_map(|face| front_hit(own, face)).reduce(f32::min)
        });
        distances.filter(|&distance| distance < reach).reduce(f32::min)
    }

    /// A point, raised until it is this far above what is drawn under it.
    fn lifted(&self, point: Vec3, room: f32) -> Vec3 {
        let from = point + Vec3::Y * room;
        let floor = (room > 0.0).then(|| self.distance(Ray3d::new(from, Dir3::NEG_Y), 2.0 * room)).flatten();
        floor.map_or(point, |below| from + Vec3::Y * (room - below))
    }

    /// The first free body along a ray, and how far off it is.
    fn free_body(&self, ray: Ray3d, reach: f32) -> Option<(Entity, f32)> {
        let free = |collider| {
            let body = self.owners.get(collider).ok()?.body;
            self.bodies.get(body).ok()?.is_dynamic().then_some(body)
        };
        let hit =
            self.space.cast_ray_predicate(ray.origin, ray.direction, reach, true, &default(), &|it| {
                free(it).is_some()
            })?;
        Some((free(hit.entity)?, hit.distance))
    }
}

fn front_hit(ray: Ray3d, Triangle3d { vertices: [a, b, c] }: Triangle3d) -> Option<f32> {
    let normal = (b - a).cross(c - a);
    let (approach, height) = (-normal.dot(*ray.direction), normal.dot(ray.origin - a));
    let point = ray.get_point(height / approach);
    let is_inside =
        [(a, b), (b, c), (c, a)].iter().all(|&(from, to)| (to - from).cross(point - from).dot(normal) >= 0.0);
    (approach > 0.0 && height > 0.0 && is_inside).then_some(height / approach)
}

fn point(
    mut hand: ResMut<Hand>,
    (buttons, egui): (Res<ButtonInput<MouseButton>>, Res<EguiWantsInput>),
    window: Single<&Window>,
    camera: Single<(&Camera, &GlobalTransform, &Orbit)>,
    probe: Single<(&mut WaterRay, &mut Transform)>,
    solids: Solids,
) {
    let ((camera, eye, orbit), (mut probe, mut aim)) = (*camera, probe.into_inner());
    let ray = window.cursor_position().and_then(|cursor| camera.viewport_to_world(eye, cursor).ok());
    // A click may begin and end within one slow frame.
    let is_clicked = buttons.just_pressed(MouseButton::Left);
    let is_held = hand.is_pressed && buttons.pressed(MouseButton::Left) && !is_clicked;
    let Some(ray) = ray.filter(|_| is_held || !egui.wants_any_pointer_input()) else {
        (hand.is_pressed, hand.point) = (is_held, hand.point.filter(|_| is_held));
        return;
    };
    hand.is_pressed = is_held || is_clicked;
    let reach = REACH * orbit.distance;
    (*aim, probe.length) =
        (Transform::from_translation(ray.origin).looking_to(ray.direction, Vec3::Y), reach);

    let is_level = hand.tool != Tool::Drag && eye.forward().y.abs() > LEAST_TILT;
    let through =
        |point| ray.intersect_plane(point, InfinitePlane3d::new(if is_level { Dir3::Y } else { eye.back() }));
    // These tools change what is under the mouse, so a stroke keeps to the plane in which it began.
    if let Some(point) =
        hand.point.filter(|_| is_held && matches!(hand.tool, Tool::Stir | Tool::Pour | Tool::Drag))
    {
        hand.point = Some(through(point).map_or(point, |distance| ray.get_point(distance.min(reach))));
        return;
    }
    let body = solids.free_body(ray, reach).filter(|_| hand.tool == Tool::Drag);
    // The water's answer is a few ticks old, so it counts only if it is still about under the mouse.
    let water = probe.hit().map(|hit| (hit.position, (hit.position - ray.origin).dot(*ray.direction)));
    let water = water.filter(|&(hit, distance)| ray.get_point(distance).distance(hit) < 4.0 * hand.radius);
    // The mouse often points at the water's side, through a tank's wall, where these would be half outside.
    let needs_room = matches!(hand.tool, Tool::Stir | Tool::Pour | Tool::Crate);
    let inset = if needs_room { ROOM * hand.radius * ray.direction.xz().length() } else { 0.0 };
    let seen = [water.map(|(_, distance)| distance + inset), solids.distance(ray, reach)]
        .into_iter()
        .flatten()
        .reduce(f32::min);
    let distance =
        body.map(|(_, distance)| distance).or(seen).or(through(orbit.target)).filter(|&it| it < reach);
    let room = if needs_room { ROOM * hand.radius } else { 0.0 };
    hand.point = distance.map(|distance| solids.lifted(ray.get_point(distance), room));
    hand.body = body.map(|(body, _)| body);
}
