use crate::on_ranks;
use omega::Ranks;
use omega_cases::GlobalOcean;
use omega_decomp::{Part, Partition};
use omega_mesh::{Mesh, Points, Rings, generate};

const RINGS: usize = 3;

/// A sphere with coasts, and each cell's wet layers.
fn ocean() -> (Mesh, Vec<usize>) {
    let ocean = GlobalOcean::default();
    let mesh = ocean.mesh().unwrap();
    let work = ocean.wet_layers(&mesh).unwrap().iter().map(ExactSizeIterator::len).collect();
    (mesh, work)
}

fn assert_each_is_owned_once<L: Copy>(ranks: &Ranks, part: &Points<L>, whole: &Points<L>) {
    let mut owned = ranks.share(Vec::from_iter(part.global[..part.owned].iter().map(|id| id.index()))).concat();
    owned.sort_unstable();
    assert!(owned.into_iter().eq(0..whole.count()));
    assert!(part.global.iter().zip(&part.x).all(|(id, &x)| whole.x[id.index()] == x));
}

fn assert_parts_cover_the_mesh(ranks: &Ranks, (whole, work): (Mesh, Vec<usize>)) {
    let (mesh, part) = Part::distribute(ranks, ranks.is_root().then_some((&whole, &work[..])), RINGS).unwrap();
    assert_each_is_owned_once(ranks, &mesh.cells.points, &whole.cells.points);
    assert_each_is_owned_once(ranks, &mesh.edges.points, &whole.edges.points);
    assert_each_is_owned_once(ranks, &mesh.vertices.points, &whole.vertices.points);

    let (cells, rings) = (&mesh.cells.points, Rings::of(&mesh).cells);
    let owners = ranks.share(cells.global[..cells.owned].to_vec());
    assert!(part.cell_sources.iter().all(|source| owners[source.rank as usize].contains(&source.id)));
    for cell in cells.ids() {
        let ring = rings[cell.index()];
        assert!((ring <= 0) == (cell.index() < cells.owned) && ring <= RINGS as i32);
        let neighbours =
            mesh.cells.neighbours[cell.index()].iter().map(|other| other.map(|other| cells.global[other.index()]));
        assert!(
            ring == RINGS as i32
                || neighbours.eq(whole.cells.neighbours[cells.global[cell.index()].index()].iter().copied())
        );
    }
}

#[test]
fn DECOMP_NTASK1_TEST() {
    on_ranks(1, |ranks| assert_parts_cover_the_mesh(ranks, ocean()));
}

#[test]
fn DECOMP_NTASK8_TEST() {
    on_ranks(8, |ranks| {
        assert_parts_cover_the_mesh(ranks, ocean());
        // Three ranks get no cell.
        let few = generate::hexagons(4, 4, 1e3).unwrap().cull(|cell| cell.index() < 5);
        assert_parts_cover_the_mesh(ranks, (few, vec![1; 5]));
    });
}

#[test]
fn ranks_get_equal_numbers_of_wet_points() {
    let (mesh, work) = ocean();
    let mut loads = [0; 7];
    for (&owner, work) in Partition::new(&mesh, &work, 7).unwrap().owners().iter().zip(&work) {
        loads[owner as usize] += work;
    }
    let mean = work.iter().sum::<usize>() as f64 / 7.0;
    assert!(loads.iter().all(|&load| load as f64 <= 1.02 * mean), "{loads:?}");
}
