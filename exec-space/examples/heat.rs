//! Heat spreads over a periodic plate, on the CPU and on an OpenCL device, with the same bits.

use exec_space::{At, DeviceChoice, Field, Links, Param, Precision, Real, Result, Space, kernel};
use ndarray::Array2;

const SIDE: usize = 128;

enum Node {}

/// ∂T/∂t = κ∇²T. `rate` is κ Δt / Δx², which must be at most 1/4.
#[kernel]
fn conduct(n: At<Node>, grid: &Links<Node, Node>, old: &Field<Node>, new: &mut Field<Node>, rate: Param) {
    let mut inflow = [Real::zero()];
    grid.fold(n, &mut inflow, |[inflow], side| *inflow = *inflow + (old.at(grid.at(side)) - old.at(n)));
    new.set(n, old.at(n) + rate * inflow[0]);
}

fn simulate(mut space: Space) -> Result<Array2<f64>> {
    let nodes = space.domain("nodes", 1, vec![0..1; SIDE * SIDE])?;
    let grid = space.links("grid", (&nodes, &nodes), |n| {
        let steps = [(1, 0), (SIDE - 1, 0), (0, 1), (0, SIDE - 1)];
        steps.map(|(down, right)| Some((n / SIDE + down) % SIDE * SIDE + (n + right) % SIDE))
    })?;
    let mut old = space.field_from("old", &nodes, |n, _| if n == 0 { 1.0 } else { 0.0 })?;
    let mut new = space.field("new", &nodes)?;
    for _ in 0..500 {
        space.parallel_for(&nodes, conduct(&grid, &old, &new, Param(0.2)))?;
        std::mem::swap(&mut old, &mut new);
    }
    let heat = space.reduce(&nodes, &old)?;
    println!("{}: total {:.15}, hottest {:.6e}", space.name(), heat.sum(), heat.max());
    space.mirror(&old)
}

fn main() -> Result {
    let on_the_host = simulate(Space::threads(Precision::F64, None)?)?;
    assert_eq!(simulate(Space::opencl(Precision::F64, DeviceChoice::Any)?)?, on_the_host);
    Ok(())
}
