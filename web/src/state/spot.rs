//! Where the user is: what Back returns to.

use whyplan_protocol::{Focus, ResourceId, Switch, View};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spot {
    pub plan: usize,
    /// `None` until the user picks one: the plan says which to open in.
    pub tab: Option<Tab>,
    pub subject: Option<Subject>,
    pub probe: Option<Probe>,
    /// The user has gone into a plan, so it is no longer the map of units that opens first.
    pub is_inside: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tab {
    Graph(View),
    ApplyOrder,
    Table,
    /// With this earlier plan.
    Comparison(usize),
}

/// What the right panel is about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    Cause(usize),
    Finding(usize),
    Error(usize),
    Resource(ResourceId),
}

/// A question about the subject, whose answer lights the graph in its place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Probe {
    WhatIf(ResourceId),
    Without(Switch),
}

impl Spot {
    pub fn resource(self) -> Option<ResourceId> {
        if let Some(Subject::Resource(id)) = self.subject { Some(id) } else { None }
    }

    pub fn cause(self) -> Option<usize> {
        if let Some(Subject::Cause(id)) = self.subject { Some(id) } else { None }
    }

    /// What to light up.
    pub fn focus(self) -> Option<Focus> {
        Some(match (self.probe, self.subject?) {
            (Some(Probe::WhatIf(id)), _) => Focus::WhatIf(id),
            (Some(Probe::Without(switch)), _) => Focus::Without(vec![switch]),
            (None, Subject::Cause(id)) => Focus::Cause(id),
            (None, Subject::Finding(id)) => Focus::Finding(id),
            (None, Subject::Error(id)) => Focus::Error(id),
            (None, Subject::Resource(id)) => Focus::Resource(id),
        })
    }

    pub(super) fn selecting(self, subject: Option<Subject>) -> Spot {
        let spot = if subject.is_some() { self.inside() } else { self };
        Spot { subject, probe: None, ..spot }
    }

    pub(super) fn in_plan(self, plan: usize) -> Spot {
        if plan == self.plan { self.inside() } else { Spot { plan, is_inside: true, ..Spot::default() } }
    }

    fn inside(self) -> Spot {
        Spot { is_inside: true, tab: self.tab.filter(|&tab| tab != Tab::Graph(View::Units)), ..self }
    }
}
