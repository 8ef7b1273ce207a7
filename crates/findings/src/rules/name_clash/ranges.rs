//! Finds new address ranges that overlap an old one which is still there.

use std::net::Ipv4Addr;

use whyplan_model::{InstanceId, Value};
use whyplan_sort::Sort;

use crate::context::{Context, grouped};
use crate::facts::Name;
use crate::values::{dotted, fingerprint};

/// Of these instances of one type, which all stay in their network and are created first, those that overlap.
pub fn overlapping(context: &Context, ids: &[InstanceId], range: &Name) -> Vec<InstanceId> {
    let old = |id: InstanceId, name| dotted(context.plan[id].before.get(), name);
    let networks =
        grouped(ids.iter().copied(), |&id| range.scope.iter().map(|it| fingerprint(old(id, it))).collect::<Vec<_>>());
    let in_network = |members: Vec<InstanceId>| {
        let mut taken: Vec<_> = members.iter().flat_map(|&id| ranges(old(id, range.attribute))).collect();
        taken.order();
        // These existed together, so they are apart, and their ends are in order too.
        let overlaps = move |(first, last): (u32, u32)| {
            taken.get(taken.partition_point(|&(_, end)| end < first)).is_some_and(|&(start, _)| start <= last)
        };
        let new = |id: InstanceId| ranges(dotted(context.plan[id].after.get(), range.attribute));
        // Plan text hides a range that does not change.
        let is_hidden = |id: InstanceId| {
            !context.plan.capabilities().lists_unchanged
                && !context.plan[id].after.get().is_null()
                && dotted(context.plan[id].after.get(), range.attribute).is_null()
        };
        members.into_iter().filter(|&id| is_hidden(id) || new(id).into_iter().any(&overlaps)).collect::<Vec<_>>()
    };
    networks.into_iter().flat_map(in_network).collect()
}

/// The first and last address of each IPv4 block in a value.
fn ranges(value: &Value) -> Vec<(u32, u32)> {
    let bounds = |text: &str| {
        let (address, length) = text.split_once('/')?;
        let hosts = u32::MAX.checked_shr(length.parse().ok()?).unwrap_or(0);
        let address = address.parse::<Ipv4Addr>().ok()?.to_bits();
        Some((address & !hosts, address | hosts))
    };
    let mut found = Vec::new();
    value.each_text(&mut |text| found.extend(bounds(text)));
    found
}
