//! Team kernels: scratch, barriers, reductions, scans and cooperative launches.

use crate::{Node, agreed, cpu_spaces, noise, opencl_spaces, ragged};
use exec_space::*;
use std::fmt::Debug;

/// Tuning does not touch teams, so one OpenCL space stands for all.
fn everywhere<T: Debug>(precision: Precision, run: impl Fn(&mut Space) -> T) -> T {
    agreed(cpu_spaces(precision).into_iter().chain([opencl_spaces(precision).remove(2)]), run)
}

#[kernel]
fn collectives(team: Team<Node>, x: &Field<Node>, out: &mut [Field<Node>]) {
    let [own, sums] = team.scratch();
    team.for_members(|m| {
        own.set(m, x.at(m) - 2.0);
        sums.set(m, x.at(m) / 3.0);
    });
    let greatest = team.reduce(own, |a, b| a.max(b));
    let total = team.scan(sums, |a, b| a + b);
    team.for_members(|m| {
        let rank = team.rank(m);
        let results = [
            sums.at(m),
            total.at(m),
            greatest.at(m),
            1000.0 * team.league_rank(m) + rank,
            team.read(m, own, 40.5 - 2.0 * rank),
            team.read(m, own, f64::NAN),
        ];
        for (out, result) in out.each().iter().zip(results) {
            out.set(m, result);
        }
    });
}

#[test]
fn reductions_scans_and_reads_of_other_members_are_those_of_plain_loops() {
    for (precision, size) in [(Precision::F64, 64), (Precision::F64, 1), (Precision::F32, 37)] {
        let members = ragged(43, size);
        let out = everywhere(precision, |space| {
            let league = space.domain("league", size, members.clone()).unwrap();
            let x = space.field_from("x", &league, noise).unwrap();
            let out = [(); 6].map(|()| space.field("out", &league).unwrap());
            space.for_teams(&TeamPolicy::new(&league), collectives(&x, &out)).unwrap();
            out.map(|field| space.mirror(&field).unwrap())
        });
        // A sum or quotient of singles, rounded to a double and then to a single, is correctly rounded.
        let round = |x: f64| if precision == Precision::F32 { f64::from(x as f32) } else { x };
        for (team, members) in members.iter().enumerate() {
            let own = |rank: usize| noise(team, rank) - 2.0;
            let sum = |end| (members.start..end).fold(0.0, |sum, rank| round(sum + round(noise(team, rank) / 3.0)));
            for rank in members.clone() {
                let expected = [
                    sum(rank + 1),
                    sum(members.end),
                    members.clone().map(own).fold(f64::MIN, f64::max),
                    (1000 * team + rank) as f64,
                    own(40usize.saturating_sub(2 * rank).clamp(members.start, members.end - 1)),
                    own(members.start),
                ];
                assert_eq!(out.each_ref().map(|out| out[[team, rank]]), expected, "team {team}, member {rank}");
            }
        }
    }
}

/// Σⱼ xʲ of the next member, for j from 1 to the rows of dynamic scratch.
#[kernel]
pub fn powers(team: Team<Node>, x: &mut Field<Node>) {
    team.for_members(|m| {
        let mut power = Real::from(1.0);
        for row in team.dynamic_scratch() {
            power = power * x.at(m);
            row.set(m, power);
        }
    });
    team.for_members(|m| {
        let mut sum = Real::zero();
        for row in team.dynamic_scratch() {
            sum = sum + team.read(m, row, team.rank(m) + 1.0);
        }
        x.set(m, sum);
    });
}

#[test]
fn the_policy_sizes_dynamic_scratch_and_chooses_the_teams() {
    let found = everywhere(Precision::F64, |space| {
        let (league, ranges) = (space.league("league", 20, 10).unwrap(), [1..9, 11..20]);
        [2, 4].map(|rows| {
            let policy = TeamPolicy::new(league.over(&ranges)).dynamic_scratch(rows);
            let x = space.field_from("x", &league, noise).unwrap();
            let attributes = space.team_attributes(&policy, powers(&x)).unwrap();
            assert!(attributes.scratch_bytes >= 8 * 10 * rows as u64, "{attributes:?}");
            assert!(attributes.largest_team.is_none_or(|largest| largest >= 10), "{attributes:?}");
            space.for_teams(&policy, powers(&x)).unwrap();
            space.mirror(&x).unwrap()
        })
    });
    for (rows, found) in [2, 4].into_iter().zip(found) {
        for ((team, rank), &found) in found.indexed_iter() {
            let sum = (1..=rows).map(|j| noise(team, 9.min(rank + 1)).powi(j)).sum();
            assert_eq!(found, if [0, 9, 10].contains(&team) { noise(team, rank) } else { sum });
        }
    }
}

/// Each round, every member adds the sum of the next team and the value of its peer in the one before.
#[kernel]
fn relay(
    mut team: Team<Node>,
    ring: &Links<Node, Node>,
    x: &mut Field<Node>,
    copy: &mut Field<Node>,
    sums: &mut Flat<Node>,
) {
    let [values] = team.scratch();
    for _ in 0..3 {
        team.for_members(|m| {
            values.set(m, x.at(m));
            copy.set(m, x.at(m));
        });
        let sum = team.reduce(values, |a, b| a + b);
        team.for_members(|m| sums.set(m, sum.at(m)));
        team.league_barrier();
        team.for_members(|m| {
            let [before, next] = ring.pair(m);
            x.set(m, x.at(m) + sums.published(next) + copy.published(before));
        });
        team.league_barrier();
    }
}

#[test]
fn after_a_league_barrier_a_team_reads_what_others_wrote() {
    // More teams than any device keeps resident, which a barrier that spins could not survive.
    let (teams, size) = (9001, 4);
    let neighbours = |team: usize| [(team + teams - 1) % teams, (team + 1) % teams];
    let mut expected = ndarray::Array2::from_shape_fn((teams, size), |(team, rank)| noise(team, rank));
    for _ in 0..3 {
        expected = ndarray::Array2::from_shape_fn((teams, size), |(team, rank)| {
            let [before, next] = neighbours(team);
            expected[[team, rank]] + expected.row(next).sum() + expected[[before, rank]]
        });
    }
    let agrees = everywhere(Precision::F64, |space| {
        let league = space.league("league", teams, size).unwrap();
        let ring = space.links("ring", (&league, &league), |team| neighbours(team).map(Some)).unwrap();
        let [x, copy] = ["x", "copy"].map(|name| space.field_from(name, &league, noise).unwrap());
        let sums = space.field("sums", &league).unwrap();
        let policy = TeamPolicy::new(&league);
        let refusal = space.for_teams(&policy, relay(&ring, &x, &copy, &sums)).unwrap_err();
        assert_eq!(refusal.to_string(), "`relay` has a league barrier, which takes a cooperative policy");
        space.for_teams(&policy.cooperative(), relay(&ring, &x, &copy, &sums)).unwrap();
        space.mirror(&x).unwrap() == expected
    });
    assert!(agrees);
}

#[kernel]
fn forgetful(mut team: Team<Node>, x: &mut Field<Node>, of_total: bool) {
    let [values] = team.scratch();
    team.for_members(|m| {
        values.set(m, x.at(m));
        x.set(m, Real::from(1.0));
    });
    let sum = team.reduce(values, |a, b| a + b);
    team.league_barrier();
    team.for_members(|m| x.set(m, if of_total { sum.at(m) } else { values.at(m) }));
}

#[test]
fn scratch_across_a_league_barrier_is_refused_before_any_stage_runs() {
    let mut space = Space::serial(Precision::F64);
    let league = space.league("league", 2, 4).unwrap();
    let x = space.field("x", &league).unwrap();
    for of_total in [false, true] {
        let error = space.for_teams(&TeamPolicy::new(&league).cooperative(), forgetful(&x, of_total)).unwrap_err();
        assert!(error.to_string().starts_with("`forgetful` reads scratch from before a league barrier"), "{error}");
    }
    assert_eq!(space.mirror(&x).unwrap().sum(), 0.0);
}

#[kernel]
fn racy(team: Team<Node>, x: &mut Field<Node>, in_scratch: bool) {
    let [values] = team.scratch();
    team.for_members(|m| {
        values.set(m, x.at(m));
        x.set(m, if in_scratch { team.read(m, values, 0.0) } else { x.published(m.below()) });
    });
}

fn race(in_scratch: bool) {
    let mut space = Space::serial(Precision::F64);
    let league = space.league("league", 2, 4).unwrap();
    let _ = space.for_teams(&TeamPolicy::new(&league), racy(&space.field("x", &league).unwrap(), in_scratch));
}

#[test]
#[should_panic(expected = "`racy` sets `x` and reads other points of it with no league barrier between")]
fn a_race_through_a_field() {
    race(false);
}

#[test]
#[should_panic(expected = "`racy` reads another layer of a profile in the phase that sets it")]
fn a_race_through_scratch() {
    race(true);
}
