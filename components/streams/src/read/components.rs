//! Which component of a horizontal vector a variable is.

use crate::cf::Variable;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Component {
    Eastward,
    Northward,
}

/// A component, and −1 if it counts westward or southward or else 1.
type SignedComponent = (Component, f64);

const WORDS: [(&str, SignedComponent); 4] = [
    ("eastward zonal x", (Component::Eastward, 1.0)),
    ("northward meridional y", (Component::Northward, 1.0)),
    ("westward", (Component::Eastward, -1.0)),
    ("southward", (Component::Northward, -1.0)),
];

/// How the names of stresses end in models and reanalyses. ECMWF has `ewss` and `nsss`, or `iews` and `inss`.
const ENDINGS: [(&str, Component); 2] = [
    ("taux tau_x tauu tauuo utau uflx ustr ewss iews metss", Component::Eastward),
    ("tauy tau_y tauv tauvo vtau vflx vstr nsss inss mntss", Component::Northward),
];

/// What a standard name or a description says, unless it has words for both components.
pub(super) fn component_in(text: &str) -> Option<SignedComponent> {
    let text = text.to_lowercase().replace("zonal mean", "");
    let words = text.split(|letter: char| !letter.is_alphanumeric());
    let mut found = words.filter_map(|word| WORDS.iter().find(|(list, _)| list.split(' ').any(|it| it == word)));
    let &(_, first) = found.next()?;
    found.all(|(_, other)| other.0 == first.0).then_some(first)
}

impl Variable {
    /// Its component by its standard name, or else its name. The description comes last, since it is often a copy of the
    /// other component's.
    pub(super) fn component(&self) -> Option<SignedComponent> {
        let (name, described) = (self.name.to_lowercase(), component_in(&self.description));
        let named = ENDINGS.iter().find(|(list, _)| list.split(' ').any(|ending| name.ends_with(ending)));
        let named = named.map(|&(_, component)| (component, 1.0)).or_else(|| component_in(&name));
        let described = described.filter(|described| named.is_none_or(|named| named.0 == described.0));
        component_in(&self.standard_name()).or(described).or(named)
    }

    /// The sign that turns it into the `wanted` component, given its `own`. The other component is refused.
    pub(super) fn sign_for(&self, wanted: Component, own: Option<SignedComponent>) -> Result<f64, String> {
        let (name, (own, sign)) = (&self.name, own.unwrap_or((wanted, 1.0)));
        let problem =
            || format!("by its name or its attributes, {name} is the {own} component, but must be the {wanted}");
        if own == wanted { Ok(sign) } else { Err(problem()) }
    }
}
