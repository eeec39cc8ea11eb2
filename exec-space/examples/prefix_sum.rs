//! The running sum of a long list, by a cooperative league: each team scans its block, and then adds the
//! totals of the blocks before it.

use exec_space::{DeviceChoice, Field, Flat, Links, Precision, Real, Result, Space, Team, TeamPolicy, kernel};

const TEAMS: usize = 16;
const SIZE: usize = 64;

enum Block {}

#[kernel]
fn prefix_sum(
    mut team: Team<Block>,
    earlier: &Links<Block, Block>,
    values: &mut Field<Block>,
    totals: &mut Flat<Block>,
) {
    let [sums] = team.scratch();
    team.for_members(|member| sums.set(member, values.at(member)));
    let total = team.scan(sums, |a, b| a + b);
    team.for_members(|member| {
        values.set(member, sums.at(member));
        totals.set(member, total.at(member));
    });
    team.league_barrier();
    team.for_members(|member| {
        let mut offset = [Real::zero()];
        earlier.fold(member, &mut offset, |[offset], block| *offset = *offset + totals.published(earlier.at(block)));
        values.set(member, offset[0] + values.at(member));
    });
}

fn main() -> Result {
    for mut space in [Space::threads(Precision::F64, None)?, Space::opencl(Precision::F64, DeviceChoice::Any)?] {
        let league = space.league("blocks", TEAMS, SIZE)?;
        let earlier = space.links("earlier", (&league, &league), |block| (0..block).map(Some))?;
        // The first n odd numbers add up to n².
        let values = space.field_from("values", &league, |block, rank| (2 * (block * SIZE + rank) + 1) as f64)?;
        let totals = space.field("totals", &league)?;

        let policy = TeamPolicy::new(&league).cooperative();
        let attributes = space.team_attributes(&policy, prefix_sum(&earlier, &values, &totals))?;
        space.for_teams(&policy, prefix_sum(&earlier, &values, &totals))?;

        let sums = space.mirror(&values)?;
        assert!((1..).zip(&sums).all(|(n, &sum)| sum == f64::from(n * n)));
        println!("{}: the last sum is {}\n  {attributes:?}", space.name(), sums[[TEAMS - 1, SIZE - 1]]);
    }
    Ok(())
}
