//! Whether the streams, the case or the arrays supply all of the state that a run needs.

use crate::Result;
use crate::case::CASE;
use crate::document::Document;
use crate::ocean::{RESTORING_TARGET, Source};
use crate::problems::all;
use crate::stream_keys::CONTENTS;
use omega_physics::keys::EOS_TYPE;

use omega_physics::{Eos, Settings};

pub struct StateSources<'a> {
    pub(crate) document: &'a Document,
    pub(crate) settings: &'a Settings,
    pub(crate) tracers: &'a [String],
    /// The initial state and the restart.
    pub(crate) sources: [&'a Option<Source>; 2],
}

impl StateSources<'_> {
    pub fn lists(&self, name: &str) -> bool {
        self.sources.into_iter().flatten().flat_map(|source| &source.contents).any(|field| field.name() == name)
    }

    /// Refuses each field that is needed, and of which `has` says no.
    pub fn require(&self, has: impl Fn(&str) -> bool) -> Result {
        let restored = self.settings.restored_tracers();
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
