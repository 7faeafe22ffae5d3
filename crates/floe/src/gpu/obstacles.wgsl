// Finding the faces near a particle: the twin of `solver/obstacles.rs` and `solver/contacts.rs`.
// Loops over faces have fixed bounds, so that the faces stay in registers.
// `IS_PLAIN` leaves out the code for all but still boxes.

@group(0) @binding(1) var<storage, read> solids: array<Solid>;

struct Contact {
    normal: vec3<f32>,
    // REACH for an unused one.
    distance: f32,
    solid: u32,
    flags: u32,
}

// Set in a face's flags where `Solid::may_be_concave` holds.
const CONCAVE = 1u << 31u;

const UNUSED = Contact(vec3(0.0, 1.0, 0.0), REACH, 0u, FIXED);

var<private> faces: array<Contact, MOST_CONTACTS>;
var<private> clearance: f32;

// What the lookout found, if the kernel has recalled it: while the particle stays within `slack` of
// `seen_from`, it can meet only these solids, of 16 bits each.
var<private> seen_from: vec3<i32>;
var<private> slack: f32;
var<private> seen: vec4<u32>;

fn may_touch(index: u32, place: vec3<i32>) -> bool {
    return all(place >= solids[index].low) && all(place <= solids[index].high);
}

fn own_point(index: u32, arm: vec3<f32>) -> vec3<f32> {
    return unrotate(solids[index].rotation, arm) - solids[index].offset;
}

fn velocity_at(index: u32, arm: vec3<f32>) -> vec3<f32> {
    return solids[index].velocity + cross(solids[index].spin, arm);
}

fn holds(index: u32, place: vec3<i32>) -> bool {
    if !may_touch(index, place) {
        return false;
    }
    let point = own_point(index, between(solids[index].pivot, place));
    if solids[index].kind == MESH {
        return mesh_holds(solids[index].mesh, point);
    }
    return outer_surface(solids[index].kind, solids[index].size, point).w < 0.0;
}

fn height_of(face: Contact) -> f32 {
    return max(face.distance, 0.02);
}

fn rise_above(face: Contact, nearer: Contact) -> f32 {
    return 1.0 - dot(face.normal, nearer.normal) * height_of(face) / height_of(nearer);
}

fn is_hidden_by(face: Contact, nearer: Contact) -> bool {
    let is_seen = nearer.distance < CRUSHED && (face.flags & THIN) != 0u && face.solid != nearer.solid;
    return nearer.distance <= face.distance && rise_above(face, nearer) <= HIDDEN && !is_seen;
}

fn is_hidden(face: Contact) -> bool {
    var hidden = false;
    for (var k = 0u; k < MOST_CONTACTS; k++) {
        hidden |= is_hidden_by(face, faces[k]);
    }
    return hidden;
}

fn add_contact(added: Contact) {
    if faces[0].distance >= REACH {
        faces[0] = added;
        return;
    }
    // Only faces that look the same way can hide each other.
    var is_alike = false;
    for (var k = 0u; k < MOST_CONTACTS; k++) {
        is_alike |= faces[k].distance < REACH && dot(faces[k].normal, added.normal) > 0.0;
    }
    if is_alike && is_hidden(added) {
        faces[0].flags |= select(0u, HAS_UNSEEN, added.distance < LONGEST_STEP);
        return;
    }
    var has_unseen = false;
    for (var back = 1u; back <= MOST_CONTACTS && is_alike; back++) {
        let k = MOST_CONTACTS - back;
        if faces[k].distance > added.distance && is_hidden_by(faces[k], added) {
            has_unseen |= faces[k].distance < LONGEST_STEP;
            for (var n = k + 1u; n < MOST_CONTACTS; n++) {
                faces[n - 1u] = faces[n];
            }
            faces[MOST_CONTACTS - 1u] = UNUSED;
        }
    }
    var carried = added;
    for (var k = 0u; k < MOST_CONTACTS; k++) {
        if added.distance < faces[k].distance {
            let displaced = faces[k];
            faces[k] = carried;
            carried = displaced;
        }
    }
    if (carried.flags & ~faces[1].flags & THIN) != 0u && faces[1].distance < CRUSHED {
        faces = array(faces[0], faces[2], faces[3], carried);
        has_unseen = true;
    }
    faces[0].flags |= select(0u, HAS_UNSEEN, has_unseen || carried.distance < LONGEST_STEP);
}

// Which walls of a container may be in reach, as bits. The others only lower the clearance.
fn walls_in_reach(kind: u32, size: vec3<f32>, has_lid: bool, point: vec3<f32>) -> u32 {
    if kind != BOX {
        return select(1u, select(3u, 7u, has_lid), kind == CYLINDER);
    }
    let below = abs(point + size);
    let above = select(abs(point - size), vec3(LOOKOUT), vec3(false, !has_lid, false));
    let far = min(select(below, vec3(LOOKOUT), below < vec3(REACH)), select(above, vec3(LOOKOUT), above < vec3(REACH)));
    clearance = min(min(clearance, far.x), min(far.y, far.z));
    let bits = vec3<u32>(below < vec3(REACH)) + 8u * vec3<u32>(above < vec3(REACH));
    return bits.x + 2u * bits.y + 4u * bits.z;
}

// The nearest face of a mesh that is not hidden: one round of `solver/meshes/faces.rs`. Clears the bits
// of `left` whose triangles can no longer count.
fn next_mesh_face(index: u32, list: u32, point: vec3<f32>, turn: u32, left: ptr<function, u32>) -> Contact {
    let mesh = solids[index].mesh;
    let count = mesh_number(mesh, list);
    var nearest = MeshFace(UNUSED.normal, REACH, 0.0);
    var chosen = 0u;
    var bits = *left & (0xffffffffu >> (32u - min(count, 32u)));
    *left = 0u;
    for (; bits != 0u; bits &= bits - 1u) {
        for (var k = firstTrailingBit(bits); k < count; k += 32u) {
            let listed = mesh_number(mesh, list + 1u + k);
            let face = triangle_face(mesh, listed, point, REACH);
            clearance = min(clearance, face.distance);
            var counts = face.distance < REACH;
            if turn == 0u {
                let rise = rise_above(Contact(face.normal, face.distance, 0u, 0u), Contact(nearest.normal, nearest.distance, 0u, 0u));
                counts &= nearest.side == 0.0 || face.distance < nearest.distance || rise > HIDDEN;
            } else if counts {
                counts = !is_hidden(Contact(rotate(solids[index].rotation, face.normal), face.distance, index, THIN));
                if counts && face.side == 0.0 {
                    counts = juts_out(mesh, list, face, point);
                }
            }
            *left |= u32(counts) << (k & 31u);
            if counts && face.distance < nearest.distance {
                nearest = face;
                chosen = k | (listed & BACKED);
            }
        }
    }
    let flags = solids[index].flags;
    let is_backed = (chosen & BACKED) != 0u && (flags & THIN) == 0u;
    let is_inside = is_backed && turn == 0u && nearest.side < 0.0;
    *left = select(*left & ~(u32(count <= 32u) << (chosen & 31u)), 0u, is_inside || turn + 1u == MOST_CONTACTS);
    let way = select(1.0, -1.0, is_inside);
    let rank = select(THIN, 0u, is_backed && (flags & FIXED) == 0u);
    return Contact(nearest.normal * way, nearest.distance * way, index, flags | rank | CONCAVE);
}

// The first faces, for a point inside a hollow box: the nearer wall along each axis. None hides another.
fn take_walls_around(index: u32, point: vec3<f32>, has_lid: bool) {
    let side = select(vec3(-1.0), vec3(1.0), point < vec3(0.0));
    var apart = solids[index].size - abs(point);
    let far = solids[index].size + abs(point);
    apart.y = select(apart.y, LOOKOUT, !has_lid && point.y >= 0.0);
    clearance = min(min(clearance, far.y), min(apart.x, min(apart.y, apart.z)));
    let axes = select(vec3(0u, 1u, 2u), vec3(1u, 0u, 2u), apart.y < apart.x);
    var order = select(axes, axes.xzy, apart.z < max(apart.x, apart.y));
    order = select(order, order.yxz, apart.z < min(apart.x, apart.y));
    for (var k = 0u; k < 3u; k++) {
        let along = vec3<f32>(vec3(order[k]) == vec3(0u, 1u, 2u));
        let distance = dot(apart, along);
        if distance < REACH {
            faces[k] = Contact(rotate(solids[index].rotation, side * along), distance, index, solids[index].flags);
        }
    }
}

// Fills in `faces` and `clearance` for a place, `later` seconds into the substep.
fn find_contacts(place: vec3<i32>, later: f32) {
    faces = array(UNUSED, UNUSED, UNUSED, UNUSED);
    clearance = LOOKOUT;
    let spare = slack - length(between(seen_from, place));
    var listed = seen;
    var next = 0u;
    if spare > 0.0 {
        clearance = min(LOOKOUT, REACH + spare);
        next = listed.x & 0xffffu;
    }
    while next < params.tree_end {
        let index = next;
        let inside = may_touch(index, place);
        let is_branch = solids[index].kind == BRANCH;
        let kind = select(solids[index].kind, BOX, IS_PLAIN);
        next = select(solids[index].skip, index + 1u, inside);
        if spare > 0.0 {
            listed = (listed >> vec4(16u)) | (vec4(listed.yzw, 0xffffu) << vec4(16u));
            next = listed.x & 0xffffu;
        }
        if !inside || is_branch {
            continue;
        }
        let flags = solids[index].flags;
        let size = solids[index].size;
        var arm = between(solids[index].pivot, place);
        if later > 0.0 {
            arm -= velocity_at(index, arm) * later;
        }
        let point = own_point(index, arm);
        let is_thin = (flags & THIN) != 0u;
        let has_lid = (flags & OPEN_TOP) == 0u;
        if is_thin && kind == BOX && faces[0].distance >= REACH && all(abs(point) < size) && all(size >= vec3(REACH)) {
            take_walls_around(index, point, has_lid);
            continue;
        }
        var walls = 1u;
        var list = 0u;
        if kind == MESH {
            let leaf = mesh_leaf(solids[index].mesh, point);
            list = leaf.list;
            clearance = min(clearance, leaf.clearance);
            walls = select(0u, 0xffffffffu, list != 0u);
        } else if is_thin {
            walls = walls_in_reach(kind, size, has_lid, point);
        }
        for (var turn = 0u; walls != 0u; turn++) {
            var contact: Contact;
            if kind == MESH {
                contact = next_mesh_face(index, list, point, turn, &walls);
            } else {
                var face: vec4<f32>;
                if is_thin {
                    face = container_wall(kind, size, has_lid, point, firstTrailingBit(walls));
                } else {
                    face = outer_surface(kind, size, point);
                }
                contact = Contact(face.xyz, face.w, index, flags | select(0u, CONCAVE, is_thin && kind != BOX));
                clearance = min(clearance, face.w);
                walls &= walls - 1u;
            }
            if contact.distance < REACH {
                clearance = min(clearance, contact.distance);
                contact.normal = rotate(solids[index].rotation, contact.normal);
                add_contact(contact);
            }
        }
    }
}
