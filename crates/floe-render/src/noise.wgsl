import package::math::random3;

// Three channels of value noise from -1 to 1.
fn noise3(at: vec3<f32>) -> vec3<f32> {
    let cell = vec3<u32>(vec3<i32>(floor(at)));
    let blend = smoothstep(vec3(0.0), vec3(1.0), fract(at));
    var sum = vec3(0.0);
    for (var corner = 0u; corner < 8u; corner++) {
        let side = vec3(corner & 1u, (corner >> 1u) & 1u, corner >> 2u);
        var bits = dot(cell + side, vec3(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu));
        bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
        let weights = select(1.0 - blend, blend, side == vec3(1u));
        sum += weights.x * weights.y * weights.z * unpack4x8snorm(bits ^ (bits >> 13u)).yzw;
    }
    return sum;
}

// Worley's cellular noise: about how far a point is from the border of its cell, and a number from 0 to 1 for the cell.
fn cells(at: vec3<f32>) -> vec2<f32> {
    let home = floor(at);
    var nearest = vec2(9.0);
    var label = 0.0;
    for (var which = 0; which < 27; which++) {
        let cell = home + vec3<f32>(vec3(which % 3, which / 3 % 3, which / 9) - 1);
        let random = random3(vec3<u32>(vec3<i32>(cell)));
        let gap = distance(cell + random, at);
        label = select(label, fract(7.0 * random.x), gap < nearest.x);
        nearest = vec2(min(nearest.x, gap), min(nearest.y, max(nearest.x, gap)));
    }
    return vec2(nearest.y - nearest.x, label);
}
