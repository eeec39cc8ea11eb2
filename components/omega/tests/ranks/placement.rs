use crate::on_ranks;
use omega_decomp::Placement;

#[test]
fn ranks_know_their_node_and_divide_its_cores() {
    on_ranks(3, |ranks| {
        assert_eq!(ranks.share(ranks.rank()), [0, 1, 2]);
        assert_eq!((ranks.is_root(), ranks.duplicate().rank()), (ranks.rank() == 0, ranks.rank()));
        let place = Placement::find(ranks);
        assert_eq!((place.node.rank(), place.node.count()), (ranks.rank(), 3));
        let mut cores = ranks.share(place.cores.clone()).concat();
        cores.sort_unstable();
        cores.dedup();
        assert!(ranks.tally(place.threads.get() as f64).sum() <= cores.len().max(3) as f64 + 2.0);
        assert!(place.threads.get() <= place.cores.len());
    });
}
