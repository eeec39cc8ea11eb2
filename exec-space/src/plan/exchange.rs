//! The exchange of halos: one message to each neighbour for all the fields, packed where the fields are, and in flight
//! while other work goes on.

use crate::array::Array;
use crate::error::Result;
use crate::halo::{Halo, Neighbour, Traffic, Transport};
use crate::packing::{HaloBuffer, PackList};
use crate::space::Space;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

/// The layout of each field of an exchange, and the rings that are filled.
pub type Manifest = Vec<(u64, i32)>;

/// How the fields of an exchange lie in its messages.
pub struct Channel {
    /// For each field, its group and its position in that. The fields of a group have the same layout and rings.
    places: Vec<(usize, usize)>,
    outgoing: Messages,
    incoming: Messages,
    transport: Arc<dyn Transport>,
}

struct Messages {
    /// By group.
    lists: Vec<PackList<()>>,
    /// The other rank of each message, and its bytes in the buffer.
    ranks: Vec<(usize, Range<usize>)>,
    values: usize,
}

/// All exchanges of a space go through one buffer in each direction.
#[derive(Default)]
pub struct HaloBuffers {
    both: [Option<HaloBuffer>; 2],
    traffic: Traffic,
}

struct Group<'a> {
    field: &'a Array,
    halo: &'a Halo,
    rings: i32,
    count: usize,
}

impl Space {
    /// What this space has sent in halo exchanges so far.
    pub fn traffic(&self) -> Traffic {
        self.halo_buffers.traffic
    }

    /// The channel for these fields, each with the rings to fill. The domain of the first keeps it.
    pub(super) fn channel<'a>(&self, fields: impl Iterator<Item = (&'a Array, i32)>) -> Result<Arc<Channel>> {
        let (mut groups, mut places, mut manifest) = (Vec::<Group>::new(), Vec::new(), Manifest::new());
        for (field, rings) in fields {
            let is_alike = |group: &Group| (group.field.storage.layout, group.rings) == (field.storage.layout, rings);
            let group = groups.iter().position(is_alike).unwrap_or_else(|| {
                groups.push(Group {
                    field,
                    halo: field.halo().expect("only such fields are exchanged"),
                    rings,
                    count: 0,
                });
                groups.len() - 1
            });
            places.push((group, groups[group].count));
            groups[group].count += 1;
            manifest.push((field.storage.layout, rings));
        }
        let domain = groups[0].field.storage.domain.as_ref().expect("a field has a domain");
        let mut channels = domain.channels.lock().expect("one space at a time takes the lock");
        if !channels.contains_key(&manifest) {
            let outgoing = self.messages(&groups, |group, neighbour| {
                neighbour.sent.iter().filter(|sent| sent.1 <= group.rings).map(|sent| sent.0).collect()
            })?;
            let incoming = self.messages(&groups, |group, neighbour| {
                neighbour
                    .received
                    .iter()
                    .copied()
                    .filter(|&element| group.halo.ring_of(element) <= group.rings)
                    .collect()
            })?;
            let transport = groups[0].halo.transport.clone();
            channels.insert(manifest.clone(), Arc::new(Channel { places, outgoing, incoming, transport }));
        }
        Ok(channels[&manifest].clone())
    }

    /// One for each rank with which any of the `groups` has `elements` to trade.
    fn messages(&self, groups: &[Group], elements: impl Fn(&Group, &Neighbour) -> Vec<usize>) -> Result<Messages> {
        let others =
            BTreeSet::from_iter(groups.iter().flat_map(|group| &group.halo.neighbours).map(|other| other.rank));
        let (mut columns, mut ranks, mut values) = (vec![Vec::new(); groups.len()], Vec::new(), 0);
        for rank in others {
            let start = values;
            for (group, columns) in groups.iter().zip(&mut columns) {
                let neighbours = group.halo.neighbours.iter().filter(|neighbour| neighbour.rank == rank);
                for element in neighbours.flat_map(|neighbour| elements(group, neighbour)) {
                    columns.push((element, values));
                    values += group.count * group.field.wet_layers(element).len();
                }
            }
            let size = self.precision().bytes();
            ranks.extend((values > start).then_some((rank, start * size..values * size)));
        }
        let list = |(group, columns): (&Group, _)| self.pack_list_like("halo", group.field, group.count, columns);
        Ok(Messages { lists: groups.iter().zip(columns).map(list).collect::<Result<_>>()?, ranks, values })
    }

    /// Fills the halos of the `fields`. It calls `work` twice: while the messages are in flight, and with `true` once they
    /// have arrived.
    pub(super) fn exchange(
        &mut self,
        channel: &Channel,
        fields: &[&Array],
        work: &mut dyn FnMut(&mut Self, bool) -> Result,
    ) -> Result {
        let Channel { places, outgoing, incoming, transport } = channel;
        let (mut sent, mut received) = (self.take_buffer(0, outgoing.values)?, self.take_buffer(1, incoming.values)?);
        let carry = |space: &mut Self, messages: &Messages, buffer: &mut HaloBuffer, is_outward| {
            let mut placed = fields.iter().zip(places);
            placed.try_for_each(|(field, &(group, slot))| {
                space.carry(field, &messages.lists[group], slot, buffer, is_outward)
            })
        };
        carry(self, outgoing, &mut sent, true)?;
        sent.fetch()?;
        // A device is given its work first, since the host must then wait for the packed bytes. A CPU's work takes the
        // host itself, so its messages go first.
        let is_staged = sent.is_staged();
        if is_staged {
            work(self, false)?;
        }
        let packed = &*sent.bytes()?;
        let messages = outgoing.ranks.iter().map(|(rank, bytes)| (*rank, &packed[bytes.clone()])).collect();
        // The sends are waited for last, so that a neighbour that is late to receive holds up nothing.
        transport.send(messages, &mut || {
            let mut free = received.bytes()?;
            let places = incoming.ranks.iter().map(|(rank, bytes)| {
                (*rank, free.split_off_mut(..bytes.len()).expect("the buffer holds every message"))
            });
            transport.receive(places.collect(), &mut || if is_staged { Ok(()) } else { work(self, false) })?;
            received.deliver()?;
            carry(self, incoming, &mut received, false)?;
            work(self, true)
        })?;
        let Traffic { exchanges, messages, bytes } = &mut self.halo_buffers.traffic;
        *exchanges += 1;
        *messages += outgoing.ranks.len() as u64;
        *bytes += outgoing.ranks.last().map_or(0, |(_, last)| last.end as u64);
        self.halo_buffers.both = [Some(sent), Some(received)];
        Ok(())
    }

    /// The buffer of one direction, with that many `values`. It grows if it must.
    fn take_buffer(&mut self, direction: usize, values: usize) -> Result<HaloBuffer> {
        let kept = self.halo_buffers.both[direction].take().and_then(|buffer| buffer.with_length(values));
        kept.map_or_else(|| self.halo_buffer("halo", values), Ok)
    }
}
