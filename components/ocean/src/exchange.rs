//! When halos are exchanged.
//!
//! A sweep that reads `reach` rings around each point leaves that many fewer rings right. Halos are
//! exchanged only once too few are left for the next sweep. That sweep then runs on the interior while
//! the messages are in flight, and on the border once they have come.

use crate::band::Band;
use crate::grid::{Elements, Grid};
use crate::model::{Ocean, Prognostic};
use crate::stage::Stage;
use crate::{Input, Settings};
use exec_space::{Result, Space};
use omega_decomp::{Halo, Part, Ranks, Source, Wanted};
use omega_mesh::{Id, Points};

/// The most rings that any sweep reads: those of a whole evaluation of the tendencies.
pub const FULL_REACH: i32 = 2;

impl Settings {
    /// The rings of cells that a rank's mesh needs around its own.
    /// The last only gives the edges of the one before.
    pub fn halo_rings(&self) -> usize {
        self.halo_width.max(FULL_REACH as usize + 1)
    }

    /// The rings that a stage reads.
    pub(crate) fn stage_reach(&self) -> i32 {
        if self.prescribed.velocity.is_none() || self.tracers.is_high_order() || self.tracers.hyperdiffusivity != 0.0 {
            FULL_REACH
        } else {
            1
        }
    }
}

/// The exchanges so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traffic {
    pub exchanges: u64,
    /// The rings that each one fills.
    pub depth: usize,
    /// What this rank sends in each one.
    pub messages: usize,
    pub bytes: usize,
}

/// Of one kind of element, the halo's positions on the space with their sources, and the owned global numbers.
struct Border<L> {
    sources: Vec<(usize, Source<L>)>,
    owned: Vec<Id<L>>,
}

pub(crate) struct Exchange {
    pub ranks: Ranks,
    borders: (Border<omega_mesh::Cell>, Border<omega_mesh::Edge>),
    /// `None` where there is one rank and no halo.
    halo: Option<Halo>,
    /// For the limiter of bounded tracers.
    pub fractions: Option<Halo>,
    depth: i32,
    /// For each copy of the prognostic variables, the last ring that is right.
    valid: [i32; 3],
    exchanges: u64,
}

impl<L: Copy + Sync + Ord> Border<L> {
    fn new(elements: &Elements<L>, points: &Points<L>, sources: &[Source<L>]) -> Self {
        let positions = points.ids().skip(points.owned).map(|id| elements.element(id));
        Self {
            sources: positions.zip(sources.iter().copied()).collect(),
            owned: points.global[..points.owned].to_vec(),
        }
    }

    fn element(&self, elements: &Elements<L>, global: Id<L>) -> usize {
        elements.element(Id::new(self.owned.binary_search(&global).expect("a rank is asked only for what it owns")))
    }

    /// Edges of ring 0 are computed by both their ranks, and need no message.
    fn wanted<'a>(
        &self,
        elements: &'a Elements<L>,
        (fields, depth): (usize, i32),
        element: &'a dyn Fn(Id<L>) -> usize,
    ) -> Wanted<'a, L> {
        let within = elements.span(Band { after: 0, through: depth });
        let halo = self.sources.iter().filter(|(element, _)| fields > 0 && within.contains(element));
        Wanted { domain: &elements.domain, fields, halo: halo.copied().collect(), element }
    }
}

impl Exchange {
    /// Exchanges fill `halo_width − 1` rings, or as many as a sweep reads if that is more. Collective.
    pub fn new(space: &Space, ocean: &Ocean, Input { mesh, .. }: &Input, part: &Part) -> Result<Self> {
        let (Grid { cells, edges, .. }, settings) = (&ocean.fixed.grid, &ocean.fixed.settings);
        let borders = (
            Border::new(cells, &mesh.cells.points, &part.cell_sources),
            Border::new(edges, &mesh.edges.points, &part.edge_sources),
        );
        let mut exchange = Self {
            ranks: part.ranks.clone(),
            borders,
            halo: None,
            fractions: None,
            depth: 0,
            valid: [0; 3],
            exchanges: 0,
        };
        if part.ranks.any(!part.cell_sources.is_empty()) {
            assert!(part.rings >= settings.halo_rings(), "the mesh has too few rings of halo cells");
            let reach = settings.stage_reach().max(ocean.mixing_plan().map_or(0, |plan| plan.reach()));
            exchange.connect(space, ocean, reach.max(settings.halo_width as i32 - 1))?;
            exchange.valid[0] = exchange.depth;
        }
        if ocean.bounds.is_some() {
            exchange.fractions =
                exchange.channel(space, &ocean.fixed.grid, (2 * ocean.state.tracers.len(), 1), (0, 0))?;
        }
        Ok(exchange)
    }

    fn connect(&mut self, space: &Space, Ocean { fixed, state, .. }: &Ocean, depth: i32) -> Result {
        let moving = fixed.settings.prescribed.velocity.is_none().into();
        self.halo = Some(self.halo_of(space, &fixed.grid, (1 + state.tracers.len(), depth), (moving, depth))?);
        self.depth = depth;
        Ok(())
    }

    fn halo_of(&self, space: &Space, grid: &Grid, on_cells: (usize, i32), on_edges: (usize, i32)) -> Result<Halo> {
        let (Grid { cells, edges, .. }, (cell_border, edge_border)) = (grid, &self.borders);
        let (cell, edge) = (|id| cell_border.element(cells, id), |id| edge_border.element(edges, id));
        let (cells, edges) = (cell_border.wanted(cells, on_cells, &cell), edge_border.wanted(edges, on_edges, &edge));
        Halo::new(space, &self.ranks, Some(&cells), Some(&edges))
    }

    pub fn has_halo(&self) -> bool {
        self.halo.is_some()
    }

    /// A further halo, if the mesh has one, for a number of fields on the cells and on the edges of `grid`, each with
    /// its rings. Collective.
    pub fn channel(
        &self,
        space: &Space,
        grid: &Grid,
        cells: (usize, i32),
        edges: (usize, i32),
    ) -> Result<Option<Halo>> {
        self.has_halo().then(|| self.halo_of(space, grid, cells, edges)).transpose()
    }

    pub fn traffic(&self) -> Traffic {
        let (messages, bytes) = self.halo.as_ref().map_or((0, 0), Halo::traffic);
        Traffic { exchanges: self.exchanges, depth: self.depth as usize, messages, bytes }
    }

    /// Runs `sweep`, which reads `reach` rings of one copy, on bands that together cover all that it can
    /// get right. Returns the last such ring. Collective.
    fn cover(
        &mut self,
        (space, ocean): (&mut Space, &mut Ocean),
        (copy, reach): (usize, i32),
        sweep: &dyn Fn(&mut Ocean, &mut Space, Band) -> Result,
    ) -> Result<i32> {
        let Some(halo) = &mut self.halo else { return sweep(ocean, space, Band::ALL).map(|()| 0) };
        let interior = self.valid[copy] - reach;
        if interior >= 0 {
            return sweep(ocean, space, Band::up_to(interior)).map(|()| interior);
        }
        let moving = usize::from(ocean.fixed.settings.prescribed.velocity.is_none());
        let Prognostic { thickness, velocity, tracers, .. } = &ocean.state;
        let cells: Vec<_> = [thickness].into_iter().chain(tracers).map(|copies| copies.copy(copy)).collect();
        halo.pack(space, &cells, &[velocity.copy(copy)][..moving])?;
        let through = self.depth - reach;
        halo.transfer(|arrival| {
            let Some(arrival) = arrival else { return sweep(ocean, space, Band::up_to(interior)) };
            let Prognostic { thickness, velocity, tracers, .. } = &mut ocean.state;
            let mut cells: Vec<_> =
                [thickness].into_iter().chain(tracers).map(|copies| copies.copy_mut(copy)).collect();
            arrival.unpack(space, &mut cells, &mut [velocity.copy_mut(copy)][..moving])?;
            sweep(ocean, space, Band { after: interior, through })
        })?;
        (self.valid[copy], self.exchanges) = (self.depth, self.exchanges + 1);
        Ok(through)
    }

    /// Runs one stage of a step.
    pub fn stage(
        &mut self,
        (space, ocean): (&mut Space, &mut Ocean),
        stage: Stage,
        sweep: &dyn Fn(&mut Ocean, &mut Space, Band) -> Result,
    ) -> Result {
        let reach = ocean.fixed.settings.stage_reach();
        let computed = self.cover((space, ocean), (stage.current(), reach), sweep)?;
        // An update is right where its tendency and the copies that it starts from are.
        let [start, first, _] = &mut self.valid;
        match stage {
            Stage::First | Stage::Tendency => *first = computed,
            Stage::Midpoint => *start = computed.min(*start),
            Stage::Second => self.valid[2] = computed.min(*start),
            Stage::Third => (*start, *first) = (computed.min(*start), computed.min(*start).min(*first)),
            Stage::Fourth => *first = computed.min(*first),
        }
        Ok(())
    }

    /// Runs a sweep that evaluates tendencies at the state of `stage`, and changes none of its variables.
    pub fn read(
        &mut self,
        (space, ocean): (&mut Space, &mut Ocean),
        stage: Stage,
        sweep: &dyn Fn(&mut Ocean, &mut Space, Band) -> Result,
    ) -> Result {
        let reach = ocean.fixed.settings.stage_reach();
        self.cover((space, ocean), (stage.current(), reach), sweep).map(drop)
    }

    /// Notes that a copy has changed, and is right up to ring 0 only.
    pub fn invalidate(&mut self, copy: usize) {
        self.valid[copy] = 0;
    }

    /// Follows [`crate::stage::Copies::accept`].
    pub fn accept(&mut self) {
        self.valid.swap(0, 1);
    }

    /// Runs a sweep that changes the state in place.
    pub fn update(
        &mut self,
        (space, ocean): (&mut Space, &mut Ocean),
        reach: i32,
        sweep: &dyn Fn(&mut Ocean, &mut Space, Band) -> Result,
    ) -> Result {
        self.valid[0] = self.cover((space, ocean), (0, reach), sweep)?;
        Ok(())
    }

    /// Makes the state right as far out as any diagnostic reads.
    pub fn refresh(&mut self, space: &mut Space, ocean: &mut Ocean) -> Result {
        if self.halo.is_some() && self.depth < FULL_REACH {
            self.connect(space, ocean, FULL_REACH)?;
        }
        self.cover((space, ocean), (0, FULL_REACH), &|_, _, _| Ok(())).map(drop)
    }
}
