// Where the sun's maps lie. Places are relative to the eye, in the sun's axes: across, down, and along the beams.

// A square across the beams.
struct Window {
    centre: vec3<f32>,
    // One over its width in m; 0 if it is not in use.
    per_width: f32,
    // The metres in one unit of its map's depth.
    half_depth: f32,
}

struct SunWindows {
    axes: mat3x3<f32>,
    // The host's shadow area.
    area: Window,
    near: Window,
    // For the water that the near map has no room for.
    far: Window,
    // How far a shadow falls beyond the water, m.
    reach: f32,
    // Of each map, in texels.
    side: u32,
}

// The share of a window's width, at each edge, over which it fades.
const BORDER = 0.025;

// From 0 outside a window to 1 inside its border.
fn share_inside(window: Window, place: vec3<f32>) -> f32 {
    let across = abs(place.xy - window.centre.xy) * window.per_width;
    return select(0.0, saturate((0.5 - max(across.x, across.y)) / BORDER), window.per_width > 0.0);
}
