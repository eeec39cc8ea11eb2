//! Whether the streams or the case supply all of the state that a run needs.

use super::document::Document;
use super::keys::{CASE, EOS_TYPE};
use super::problems::all;
use super::stream_keys::CONTENTS;
use super::{Config, Ocean, RESTORING_TARGET, Source};
use crate::Result;
use omega_physics::{Eos, Settings};

pub(crate) struct Supply<'a> {
    pub(super) document: &'a Document,
    pub(super) settings: &'a Settings,
    pub(super) tracers: &'a [String],
    /// The initial state and the restart.
    pub(super) sources: [&'a Option<Source>; 2],
}

impl Config {
    pub(crate) fn supply(&self) -> Supply<'_> {
        let Self { document, settings, tracers, initial_state, restart, .. } = self;
        Supply { document, settings, tracers, sources: [initial_state, restart] }
    }

    /// The tracers that take part, as far as the config tells.
    pub(crate) fn expected_tracers(&self) -> impl Iterator<Item = &String> {
        self.tracers.iter().filter(|name| !matches!(self.ocean, Ocean::Files { .. }) || self.supply().lists(name))
    }
}

impl Supply<'_> {
    pub fn lists(&self, name: &str) -> bool {
        self.sources.into_iter().flatten().flat_map(|source| &source.contents).any(|field| field.name() == name)
    }

    /// Refuses each field that is needed, and of which `has` says no.
    pub fn require(&self, has: impl Fn(&str) -> bool) -> Result {
        let restored = self.settings.tracers.restoring.as_ref().map_or(&[][..], |restoring| &restoring.tracers);
        // A refused equation of state may have been meant as the constant one.
        let may_be_absent = self.settings.eos == Eos::Constant || self.document.scope().get(&EOS_TYPE).is_err();
        let mut needed = vec![("PseudoThickness", ""), ("NormalVelocity", "")];
        needed.extend(self.tracers.iter().filter_map(|name| match restored.contains(name) {
            true => Some((name.as_str(), ", which is to be restored")),
            false => (!may_be_absent).then_some((name, "; a tracer may be left out only if EosType is constant")),
        }));
        needed.extend((!restored.is_empty()).then_some((RESTORING_TARGET, ", which surface restoring needs")));
        let refusal = |(name, reason): (&str, &str)| match self.sources.into_iter().flatten().last() {
            Some(source) => {
                self.document.stream(source.name).error(&CONTENTS, format!("no stream supplies {name}{reason}"))
            }
            None => self.document.scope().error(&CASE, format!("this case has no {name}{reason}")),
        };
        all(needed.into_iter().filter(|(name, _)| !has(name)).map(|missing| Err::<(), _>(refusal(missing)))).map(drop)
    }
}
