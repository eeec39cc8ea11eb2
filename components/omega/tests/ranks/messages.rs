use crate::on_ranks;
use omega_decomp::gather_rows;

#[test]
fn values_of_any_type_reach_the_ranks_that_they_are_for() {
    on_ranks(3, |ranks| {
        let (rank, note) =
            (ranks.rank(), |rank: usize| ("é".repeat(rank), vec![0.1 * rank as f64; 70_000 * rank], rank == 1));
        assert_eq!(ranks.scatter(ranks.is_root().then_some(note)), note(rank));
        assert_eq!(ranks.share(note(rank)), [0, 1, 2].map(note));
        assert_eq!(ranks.gather(&vec![rank as u32; rank]), if rank == 0 { vec![1, 2, 2] } else { vec![] });

        let arrived = ranks.trade((rank..3).map(|to| (to, (rank, to))).collect());
        assert_eq!(arrived, Vec::from_iter((0..=rank).map(|from| (from, (from, rank)))));

        // Rank 1 has no row, and there are more values than the root takes at once.
        let (total, width) = (3000, 500);
        let owned = Vec::from_iter((0..total as u32).filter(|row| if row % 7 < 2 { rank == 0 } else { rank == 2 }));
        let values =
            Vec::from_iter(owned.iter().flat_map(|&row| (0..width).map(move |k| (row as usize * width + k) as f64)));
        let (mut slabs, mut seen) = (0, Vec::new());
        let visit = |_, slab: &[f64]| -> Result<(), ()> {
            slabs += 1;
            seen.extend_from_slice(slab);
            Ok(())
        };
        gather_rows(ranks, (&owned, total), (&values, width), visit).unwrap();
        assert_eq!(slabs, if rank == 0 { 2 } else { 0 });
        assert!(rank > 0 || seen.into_iter().eq((0..total * width).map(|n| n as f64)));
    });
}
