//! The exchange of halos: one message to each neighbour for all the fields, packed where the fields are, and in flight
//! while other work goes on.

use super::{HaloBuffer, PackList, Space};
use crate::array::Storage;
use crate::error::Result;
use crate::halo::{Halo, Neighbour, Traffic, Transport};
use crate::layout::Layout;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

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
    layout: &'a Layout,
    halo: &'a Halo,
    rings: i32,
    count: usize,
}

impl Space {
    /// What this space has sent in halo exchanges so far.
    pub fn traffic(&self) -> Traffic {
        self.halo_buffers.traffic
    }

    /// The channel for fields of these layouts, each with the rings to fill. It lasts as long as the schedules.
    pub(crate) fn channel<'a>(
        &mut self,
        fields: impl Iterator<Item = (&'a Layout, i32)> + Clone,
    ) -> Result<Arc<Channel>> {
        let key = Vec::from_iter(fields.clone().map(|(layout, rings)| (layout.id, rings)));
        if let Some(channel) = self.schedules.channels.get(&key) {
            return Ok(channel.clone());
        }
        let (mut groups, mut places) = (Vec::<Group>::new(), Vec::new());
        for (layout, rings) in fields {
            let halo = layout.halo().expect("only such fields are exchanged");
            let known = groups.iter().position(|group| (group.layout.id, group.rings) == (layout.id, rings));
            groups.extend(known.is_none().then_some(Group { layout, halo, rings, count: 0 }));
            let group = known.unwrap_or(groups.len() - 1);
            places.push((group, groups[group].count));
            groups[group].count += 1;
        }
        let outgoing = self.messages(&groups, |group, neighbour| {
            neighbour.sent.iter().filter(|sent| sent.1 <= group.rings).map(|sent| sent.0).collect()
        })?;
        let incoming = self.messages(&groups, |Group { halo, rings, .. }, neighbour| {
            neighbour.received.iter().copied().filter(|&element| halo.ring_of(element) <= *rings).collect()
        })?;
        let channel = Channel { places, outgoing, incoming, transport: groups[0].halo.transport.clone() };
        Ok(self.schedules.channels.entry(key).or_insert(channel.into()).clone())
    }

    /// One message for each rank with which any of the `groups` has `elements` to exchange.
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
                    values += group.count * group.layout.wet_layers(element).len();
                }
            }
            let size = self.precision().bytes();
            ranks.extend((values > start).then_some((rank, start * size..values * size)));
        }
        let list = |(group, columns): (&Group, _)| self.pack_list_like("halo", group.layout, group.count, columns);
        Ok(Messages { lists: groups.iter().zip(columns).map(list).collect::<Result<_>>()?, ranks, values })
    }

    /// Fills the halos of the `fields`. It calls `work` twice: while the messages are in flight, and with `true` once they
    /// have arrived.
    pub(crate) fn exchange(
        &mut self,
        channel: &Channel,
        fields: &[&Storage],
        work: &mut dyn FnMut(&mut Self, bool) -> Result,
    ) -> Result {
        let Channel { places, outgoing, incoming, transport } = channel;
        let (mut sent, mut received) = (self.take_buffer(0, outgoing.values)?, self.take_buffer(1, incoming.values)?);
        let copy = |space: &mut Self, messages: &Messages, buffer: &mut HaloBuffer, is_outward| {
            let mut placed = fields.iter().zip(places);
            placed.try_for_each(|(field, &(group, slot))| {
                space.copy_columns(field, &messages.lists[group], slot, buffer, is_outward)
            })
        };
        copy(self, outgoing, &mut sent, true)?;
        sent.fetch()?;
        // On a device, launch the interior work first, since the host must then wait for the packed bytes. On a CPU
        // that work occupies the host, so send the messages first.
        let is_staged = sent.staging.is_some();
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
            copy(self, incoming, &mut received, false)?;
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
