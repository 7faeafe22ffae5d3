// How quickly the water takes up the vortex's speed, 1/s.
const GRIP = 2.0;

// Draws the water toward the speed of a Rankine vortex: it turns as one within the core, and ever slower outside.
fn whirl() {
    let arm = particle.position.xz - parameters.centre;
    let radius = max(length(arm), 0.001);
    let around = vec3(arm.y, 0.0, -arm.x) / radius;
    let wanted = parameters.speed * min(radius / parameters.core, parameters.core / radius);
    accelerate(around * GRIP * (wanted - dot(particle.velocity, around)));
}

// Takes a little of the water that touches the floor near the middle.
fn swallow() {
    if distance(particle.position.xz, parameters.centre) < parameters.hole && random() < 20.0 * step_seconds() {
        let nearest = collider_at(particle.position);
        if nearest.distance < spacing() && nearest.normal.y > 0.9 {
            remove_particle();
            swallowed_add(1000.0 * pow(spacing(), 3.0) / step_seconds());
        }
    }
}
