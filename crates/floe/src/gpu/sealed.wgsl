// The twin of `solver/sealed.rs`.

fn own_place(index: u32, place: vec3<i32>) -> vec3<f32> {
    return unrotate(solids[index].rotation, between(solids[index].pivot, place)) - solids[index].offset;
}

fn put_back(index: u32, place: vec3<i32>, is_inside: bool) -> vec3<i32> {
    let kind = solids[index].kind;
    let size = solids[index].size;
    let point = own_place(index, place);
    let face = outer_surface(kind, size, point);
    if select(face.w, -face.w, is_inside) >= UNSURE {
        return place;
    }
    let margin = min(MARGIN, select(min(size.x, min(size.y, size.z)), size.x, kind == CAPSULE) / 2.0);
    let shrunk = size - vec3(margin, select(margin, 0.0, kind == CAPSULE), margin);
    let away = select(vec4(-face.xyz, margin - face.w), outer_surface(kind, shrunk, point), is_inside);
    let beyond = max(away.w, 0.0);
    let back = point - away.xyz * (beyond - PACKING * margin * beyond / (margin + beyond));
    return solids[index].pivot + to_units(rotate(solids[index].rotation, back + solids[index].offset));
}

fn confined(start: vec3<i32>, end: vec3<i32>) -> vec3<i32> {
    var place = end;
    for (var side = 0u; side < 2u; side++) {
        for (var before = params.pauses_end; before < params.sealed_end; before++) {
            let low = solids[before].low;
            let high = solids[before].high;
            if all(start == clamp(start, low, high)) || all(place == clamp(place, low, high)) {
                let is_inside = outer_surface(solids[before].kind, solids[before].size, own_place(before, start)).w < 0.0;
                if u32(is_inside) == side {
                    place = put_back(solids[before].skip, place, is_inside);
                }
            }
        }
    }
    return place;
}
