//! The exchange of halo columns: one message to each neighbour for all fields, packed where the
//! fields are, and in flight while other work goes on.

use crate::message::LONGEST_MESSAGE;
use crate::{Ranks, Source};
use exec_space::{Domain, Field, Mailbox, Result, Route, Space};
use omega_mesh::{Cell, Edge, Id};
use std::collections::BTreeMap;
use std::ops::Range;

/// What a rank wants of one kind of element.
pub struct Wanted<'a, L> {
    pub domain: &'a Domain<L>,
    /// How many fields on them are exchanged.
    pub fields: usize,
    /// The elements to fill, each with its source.
    pub halo: Vec<(usize, Source<L>)>,
    /// The element of an owned global number.
    pub element: &'a dyn Fn(Id<L>) -> usize,
}

/// One direction of the exchange.
struct Traffic {
    cells: Option<Route<Cell>>,
    edges: Option<Route<Edge>>,
    mailbox: Mailbox,
    /// For each message in the order of the mailbox, the other rank and its bytes.
    messages: Vec<(i32, Range<usize>)>,
}

/// The neighbours' columns, ready to be unpacked.
pub struct Arrival<'a>(&'a mut Traffic);

pub struct Halo {
    ranks: Ranks,
    outgoing: Traffic,
    incoming: Traffic,
}

/// Cells and edges, by the other rank.
type Lists<C, E> = BTreeMap<usize, (Vec<C>, Vec<E>)>;

impl<L> Wanted<'_, L> {
    /// The values of one column in a message.
    fn values(&self, element: usize) -> usize {
        self.fields * self.domain.wet_layers(element).len()
    }

    fn route(&self, space: &Space, columns: Vec<(usize, usize)>) -> Result<Route<L>> {
        space.route("halo", (self.domain, self.fields), columns)
    }
}

/// Applies `f` to each item of a list, which is empty if nothing of its kind is `wanted`.
fn each<W, T, U>(wanted: Option<&W>, list: Vec<T>, mut f: impl FnMut(&W, T) -> U) -> Vec<U> {
    wanted.map_or_else(Vec::new, |wanted| list.into_iter().map(|item| f(wanted, item)).collect())
}

impl Traffic {
    fn new(
        space: &Space,
        cells: Option<&Wanted<Cell>>,
        edges: Option<&Wanted<Edge>>,
        lists: Lists<usize, usize>,
    ) -> Result<Self> {
        let (mut cell_columns, mut edge_columns, mut messages, mut len) = (Vec::new(), Vec::new(), Vec::new(), 0);
        let size = space.precision().bytes();
        for (rank, (cell_list, edge_list)) in lists {
            let start = len;
            let mut place = |element: usize, values: usize| {
                len += values;
                (element, len - values)
            };
            cell_columns.extend(each(cells, cell_list, |cells, c| place(c, cells.values(c))));
            edge_columns.extend(each(edges, edge_list, |edges, e| place(e, edges.values(e))));
            let pieces = (start * size..len * size).step_by(LONGEST_MESSAGE);
            messages.extend(pieces.map(|first| (rank as i32, first..(first + LONGEST_MESSAGE).min(len * size))));
        }
        Ok(Self {
            cells: cells.map(|cells| cells.route(space, cell_columns)).transpose()?,
            edges: edges.map(|edges| edges.route(space, edge_columns)).transpose()?,
            mailbox: space.mailbox("halo", len)?,
            messages,
        })
    }
}

impl Halo {
    /// Tells each rank what the others want of it. Collective.
    pub fn new(
        space: &Space,
        ranks: &Ranks,
        cells: Option<&Wanted<Cell>>,
        edges: Option<&Wanted<Edge>>,
    ) -> Result<Self> {
        let (mut incoming, mut requests) = (Lists::new(), Lists::new());
        for &(element, Source { rank, id }) in cells.iter().flat_map(|cells| &cells.halo) {
            incoming.entry(rank as usize).or_default().0.push(element);
            requests.entry(rank as usize).or_default().0.push(id);
        }
        for &(element, Source { rank, id }) in edges.iter().flat_map(|edges| &edges.halo) {
            incoming.entry(rank as usize).or_default().1.push(element);
            requests.entry(rank as usize).or_default().1.push(id);
        }
        let outgoing = ranks.trade(requests.into_iter().collect()).into_iter().map(|(rank, (cell_ids, edge_ids))| {
            let cell_list = each(cells, cell_ids, |cells, id| (cells.element)(id));
            (rank, (cell_list, each(edges, edge_ids, |edges, id| (edges.element)(id))))
        });
        Ok(Self {
            ranks: ranks.clone(),
            outgoing: Traffic::new(space, cells, edges, outgoing.collect())?,
            incoming: Traffic::new(space, cells, edges, incoming)?,
        })
    }

    /// The messages and the bytes that one exchange sends.
    pub fn traffic(&self) -> (usize, usize) {
        (self.outgoing.messages.len(), self.outgoing.messages.last().map_or(0, |(_, bytes)| bytes.end))
    }

    /// Starts an exchange. [`Self::transfer`] must follow.
    pub fn pack(&mut self, space: &mut Space, cells: &[&Field<Cell>], edges: &[&Field<Edge>]) -> Result {
        let Traffic { cells: cell_route, edges: edge_route, mailbox, .. } = &mut self.outgoing;
        cells.iter().enumerate().try_for_each(|(slot, field)| space.pack(field, wanted(cell_route), slot, mailbox))?;
        edges.iter().enumerate().try_for_each(|(slot, field)| space.pack(field, wanted(edge_route), slot, mailbox))?;
        mailbox.fetch()
    }

    /// A whole exchange, with no work meanwhile. Collective.
    pub fn exchange(
        &mut self,
        space: &mut Space,
        cells: &mut [&mut Field<Cell>],
        edges: &mut [&mut Field<Edge>],
    ) -> Result {
        self.pack(
            space,
            &Vec::from_iter(cells.iter().map(|field| &**field)),
            &Vec::from_iter(edges.iter().map(|field| &**field)),
        )?;
        self.transfer(|arrival| arrival.map_or(Ok(()), |arrival| arrival.unpack(space, cells, edges)))
    }

    /// Sends what was packed and receives the neighbours'. `work` is called twice: without an [`Arrival`] to
    /// launch what needs no halo while the messages are in flight, and then with one. Collective.
    pub fn transfer(&mut self, mut work: impl FnMut(Option<Arrival>) -> Result) -> Result {
        let Self { ranks, outgoing, incoming } = self;
        let Some(world) = ranks.world() else {
            assert!(incoming.messages.is_empty(), "a halo needs MPI");
            return work(None).and_then(|()| work(Some(Arrival(incoming))));
        };
        // A device is given its work first, since the host must then wait for the packed bytes. A CPU's
        // work takes the host itself, so its messages go first.
        let is_staged = outgoing.mailbox.is_staged();
        if is_staged {
            work(None)?;
        }
        let packed = &*outgoing.mailbox.bytes()?;
        // The sends are waited for last, so that a neighbour that is late to receive holds up nothing.
        world.while_sending(|send| {
            let mut free = incoming.mailbox.bytes()?;
            let places = incoming.messages.iter().map(|(rank, bytes)| {
                (*rank, free.split_off_mut(..bytes.len()).expect("the mailbox holds every message"))
            });
            world.while_receiving(places, || {
                outgoing.messages.iter().for_each(|(rank, bytes)| send(*rank, &packed[bytes.clone()]));
                if is_staged { Ok(()) } else { work(None) }
            })?;
            incoming.mailbox.deliver()?;
            work(Some(Arrival(incoming)))
        })
    }
}

fn wanted<L>(route: &Option<Route<L>>) -> &Route<L> {
    route.as_ref().expect("a halo is given only the kinds of field that it was made for")
}

impl Arrival<'_> {
    pub fn unpack(self, space: &mut Space, cells: &mut [&mut Field<Cell>], edges: &mut [&mut Field<Edge>]) -> Result {
        let Traffic { cells: cell_route, edges: edge_route, mailbox, .. } = self.0;
        cells
            .iter_mut()
            .enumerate()
            .try_for_each(|(slot, field)| space.unpack(field, wanted(cell_route), slot, mailbox))?;
        edges
            .iter_mut()
            .enumerate()
            .try_for_each(|(slot, field)| space.unpack(field, wanted(edge_route), slot, mailbox))
    }
}
