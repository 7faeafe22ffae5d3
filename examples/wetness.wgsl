// How quickly the porous floor slows the water on it, 1/s.
const DRAG = 12.0;

// Water that touches the floor paints it, and some sinks in.
fn soak() {
    if abs(ground_local(particle.position).y) < spacing() && ground_holds(ground_cell_at(particle.position)) {
        wet_splat(particle.position, 120.0 * step_seconds());
        particle.velocity *= exp(-DRAG * step_seconds());
        if random() < parameters.soaking * step_seconds() {
            remove_particle();
        }
    }
}

// Wet cells bleed into drier ones, and all dry slowly.
fn dry() {
    let beside = wet_load(cell.index + vec3(1, 0, 0)) + wet_load(cell.index - vec3(1, 0, 0))
        + wet_load(cell.index + vec3(0, 1, 0)) + wet_load(cell.index - vec3(0, 1, 0));
    let spread = max(cell.wet, 0.85 * beside / 4.0);
    cell.wet = saturate(spread - parameters.drying * step_seconds());

    let side = ground_size().xy / vec2<f32>(ground_cells().xy);
    wet_area_add(cell.wet * side.x * side.y);
}
