// Ice and the view from under water are costly and often absent. Each has a conditional pass, which leaves at once
// unless the kernel before it finds a pixel for it. Its few workgroups stride over the picture.

import package::camera::camera;

var<storage, read_write> conditional_request: atomic<u32>;
var<storage> conditional_is_requested: u32;

fn request_conditional_pass() {
    if atomicLoad(&conditional_request) == 0u {
        atomicStore(&conditional_request, 1u);
    }
}

// The blocks of 16 by 8 pixels to work on.
fn conditional_blocks() -> u32 {
    return conditional_is_requested * ((camera.size.x + 15u) / 16u) * ((camera.size.y + 7u) / 8u);
}

fn pixel_in_block(block: u32, within: vec2<u32>) -> vec2<u32> {
    let across = (camera.size.x + 15u) / 16u;
    return vec2(block % across, block / across) * vec2(16u, 8u) + within;
}
