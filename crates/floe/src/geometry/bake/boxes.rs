//! A tree of boxes, to find those that meet another.

use glam::Vec3;

const PER_LEAF: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct Aabb {
    pub min: Vec3,
    pub max: Vec3,
}

impl Aabb {
    const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| all.join(Self { min: point, max: point }))
    }

    /// The whole line through a point along an axis.
    pub fn line(point: Vec3, axis: usize) -> Self {
        let mut line = Self::around([point]);
        (line.min[axis], line.max[axis]) = (f32::MIN, f32::MAX);
        line
    }

    fn join(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    fn meets(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }
}

/// Each node halves its run of `order`; the children of node `n` are `2n + 1` and `2n + 2`.
#[derive(Debug)]
pub struct Boxes {
    nodes: Vec<Aabb>,
    order: Vec<u32>,
}

impl Boxes {
    pub fn new(boxes: impl Iterator<Item = Aabb>) -> Self {
        let mut items: Vec<_> = boxes.zip(0..).collect();
        let mut nodes = vec![Aabb::EMPTY; 2 * items.len().div_ceil(PER_LEAF).next_power_of_two()];
        grow(&mut nodes, 0, &mut items);
        Self { nodes, order: items.into_iter().map(|(_, index)| index).collect() }
    }

    /// Calls `found` with the index of each box that meets `wanted`, and of a few that are near it.
    pub fn search(&self, wanted: Aabb, mut found: impl FnMut(usize)) {
        self.descend(0, &self.order, &wanted, &mut found);
    }

    fn descend(&self, node: usize, items: &[u32], wanted: &Aabb, found: &mut impl FnMut(usize)) {
        if !self.nodes[node].meets(wanted) {
            return;
        }
        if items.len() <= PER_LEAF {
            return items.iter().for_each(|&item| found(item as usize));
        }
        let (first, second) = items.split_at(items.len() / 2);
        self.descend(2 * node + 1, first, wanted, found);
        self.descend(2 * node + 2, second, wanted, found);
    }
}

fn grow(nodes: &mut [Aabb], node: usize, items: &mut [(Aabb, u32)]) {
    nodes[node] = items.iter().fold(Aabb::EMPTY, |all, item| all.join(item.0));
    if items.len() > PER_LEAF {
        let middle = |item: &(Aabb, u32)| item.0.min + item.0.max;
        let spread = Aabb::around(items.iter().map(middle));
        let (axis, half) = ((spread.max - spread.min).max_position(), items.len() / 2);
        items.select_nth_unstable_by(half, |a, b| middle(a)[axis].total_cmp(&middle(b)[axis]));
        let (first, second) = items.split_at_mut(half);
        grow(nodes, 2 * node + 1, first);
        grow(nodes, 2 * node + 2, second);
    }
}

/// Joins boxes, each given by its lowest and highest corners, into groups that planes with this much room part.
pub fn apart(boxes: Vec<(Vec3, Vec3)>, room: f32) -> Vec<(Vec3, Vec3)> {
    // Each with how many axes in a row have failed to part it, and the next to try.
    let (mut open, mut groups) = (vec![(boxes, 0, 0)], Vec::new());
    while let Some((mut boxes, failed, axis)) = open.pop() {
        if failed == 3 || boxes.len() < 2 {
            groups.extend(boxes.into_iter().reduce(|all, one| (all.0.min(one.0), all.1.max(one.1))));
            continue;
        }
        boxes.sort_by(|one, other| one.0[axis].total_cmp(&other.0[axis]));
        let (mut runs, mut end) = (Vec::<Vec<_>>::new(), f32::MIN);
        for one in boxes {
            match runs.last_mut().filter(|_| one.0[axis] <= end + room) {
                Some(run) => run.push(one),
                None => runs.push(vec![one]),
            }
            end = end.max(one.1[axis]);
        }
        let failed = if runs.len() == 1 { failed + 1 } else { 1 };
        open.extend(runs.into_iter().map(|run| (run, failed, (axis + 1) % 3)));
    }
    groups
}
