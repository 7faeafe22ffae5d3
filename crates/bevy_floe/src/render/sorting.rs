//! The order in which a camera draws the waters. Each refracts the picture so far, so the furthest goes first.

use bevy::prelude::*;

/// The lowest and highest corners of a water.
pub(super) type Bounds = (Vec3, Vec3);

/// Puts items in order from the back to the front, as an eye sees their boxes. Those without one go first.
pub(super) fn back_to_front<T>(items: &mut [T], eye: Vec3, bounds: impl Fn(&T) -> Option<Bounds>) {
    // Boxes may cover each other in a ring, which rules out a sort. This takes the one that covers the fewest of the rest.
    for done in 0..items.len() {
        let rest = &items[done..];
        let covered = |&index: &usize| {
            let own = bounds(&rest[index])?;
            Some(rest.iter().filter_map(&bounds).filter(|&other| is_in_front(own, other, eye)).count())
        };
        let next = (0..rest.len()).min_by_key(covered).unwrap_or(0);
        items[done..=done + next].rotate_right(1);
    }
}

/// The box on the eye's side of a plane between the two is in front, which the distances of their middles would not say
/// of a fountain on the far shore of a lake. Boxes that overlap are parted where they overlap least.
fn is_in_front(own: Bounds, other: Bounds, eye: Vec3) -> bool {
    let holds = |outer: Bounds, inner: Bounds| outer.0.cmple(inner.0).all() && outer.1.cmpge(inner.1).all();
    if holds(own, other) || holds(other, own) {
        return !holds(other, own);
    }
    let (above, below) = (own.0 - other.1, other.0 - own.1);
    let axis = above.max(below).max_position();
    if above[axis] > below[axis] {
        eye[axis] > own.0[axis].midpoint(other.1[axis])
    } else {
        eye[axis] < other.0[axis].midpoint(own.1[axis])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LAKE: Bounds = (vec3(-10.0, -1.0, -10.0), vec3(10.0, 0.0, 10.0));

    fn is_drawn_over_the_lake(water: Bounds, eye: Vec3) -> bool {
        let [one, other] = [[LAKE, water], [water, LAKE]].map(|mut waters| {
            back_to_front(&mut waters, eye, |&bounds| Some(bounds));
            waters[1] == water
        });
        assert_eq!(one, other);
        one
    }

    #[test]
    fn a_fountain_that_falls_into_a_lake_is_in_front_from_above_wherever_it_stands() {
        let fountain = (vec3(8.0, -0.1, -0.5), vec3(9.0, 2.0, 0.5));
        assert!(is_drawn_over_the_lake(fountain, vec3(-3.0, 5.0, 0.0)));
        assert!(!is_drawn_over_the_lake(fountain, vec3(7.0, -0.5, 0.0)));
    }

    #[test]
    fn water_within_another_is_seen_through_it() {
        let slime = (vec3(0.0, -0.4, 0.0), vec3(1.0, -0.1, 1.0));
        assert!(!is_drawn_over_the_lake(slime, vec3(0.5, 5.0, 0.5)));
    }

    #[test]
    fn a_row_is_drawn_from_its_far_end() {
        let pool = |&x: &f32| Some((Vec3::X * x, Vec3::X * x + 1.0));
        for (eye, wanted) in [(-5.0, [4.0, 2.0, 0.0]), (9.0, [0.0, 2.0, 4.0])] {
            let mut row = [2.0, 0.0, 4.0];
            back_to_front(&mut row, Vec3::X * eye, pool);
            assert_eq!(row, wanted);
        }
    }
}
