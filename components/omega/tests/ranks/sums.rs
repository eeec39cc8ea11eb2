use crate::on_ranks;
use exec_space::Tally;

#[test]
fn global_sums_are_exact_however_the_terms_are_dealt() {
    on_ranks(4, |ranks| {
        // Pairs that cancel, over 600 orders of magnitude, around two terms that do not.
        let large = (0..600).map(|n| 1.234_567 * 10_f64.powi(n - 300));
        let terms = Vec::from_iter(large.clone().chain([3.0, 1e-15]).chain(large.map(|term| -term)));
        // The last rank gets none in the first deal.
        let deal = |hands: usize| {
            Tally::from_iter(
                terms.iter().enumerate().filter(|(n, _)| n * 7 % hands == ranks.rank()).map(|term| *term.1),
            )
        };
        let mut tallies =
            [deal(3), deal(4), Tally::from_iter((ranks.rank() == 2).then_some(f64::NAN)), Tally::default()];
        ranks.merge(&mut tallies);
        for tally in &tallies[..2] {
            assert_eq!((tally.sum(), tally.count()), (3.0 + 1e-15, 1202));
            assert_eq!((tally.min(), tally.max()), (-terms[599], terms[599]));
        }
        assert!(tallies[2].sum().is_nan() && tallies[2].max().is_nan());
        assert_eq!((tallies[3].sum(), tallies[3].count()), (0.0, 0));
        assert!(ranks.any(ranks.rank() == 3) && !ranks.any(false));
    });
}
