//! Functions of IP networks.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use bigdecimal::{Signed, ToPrimitive};
use ipnet::IpNet;

use super::{Host, Outcome, natural, number, text};
use crate::{Fault, Type, Val};

fn network(prefix: &Val) -> Result<IpNet, Fault> {
    // Terraform reads `010.0.0.0/8` as `10.0.0.0/8`.
    let plain = |part: &str| part.parse::<u8>().map_or(part.into(), |number| number.to_string());
    let (address, length) = text(prefix).split_once('/').unwrap_or_default();
    let parsed = format!("{}/{length}", address.split('.').map(plain).collect::<Vec<_>>().join(".")).parse::<IpNet>();
    parsed.map(|network| network.trunc()).map_err(|_| Fault::new("The string is no network in CIDR notation."))
}

fn bits(address: IpAddr) -> u128 {
    match address {
        IpAddr::V4(address) => address.to_bits().into(),
        IpAddr::V6(address) => address.to_bits(),
    }
}

/// The address that lies `offset` after the start of `network`, if it is inside it.
fn within(network: IpNet, offset: u128) -> Option<IpAddr> {
    let address = (offset <= bits(network.hostmask())).then(|| bits(network.network()) | offset)?;
    Some(match network {
        IpNet::V4(_) => Ipv4Addr::from_bits(address as u32).into(),
        IpNet::V6(_) => Ipv6Addr::from_bits(address).into(),
    })
}

/// The first subnet whose prefix is longer by `added` bits.
fn first_subnet(network: IpNet, added: &Val) -> Result<IpNet, Fault> {
    let length = u8::try_from(natural(added)?).ok().and_then(|added| added.checked_add(network.prefix_len()));
    let subnet = length.and_then(|length| IpNet::new(network.network(), length).ok());
    subnet.ok_or_else(|| Fault::new("The prefix cannot be extended by so many bits."))
}

fn subnet_at(network: IpNet, offset: Option<u128>, like: IpNet) -> Outcome {
    let start = offset.and_then(|offset| within(network, offset));
    let start = start.ok_or_else(|| Fault::new("The network has no room for this subnet."))?;
    Ok(Val::string(format!("{start}/{}", like.prefix_len())))
}

pub(super) fn host(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    let (network, number) = (network(&arguments[0])?, number(&arguments[1])?.decimal());
    let distance = number.abs().to_u128().filter(|_| number.is_integer());
    let offset = if number.is_negative() {
        distance.and_then(|it| bits(network.hostmask()).checked_sub(it - 1))
    } else {
        distance
    };
    let address = offset.and_then(|offset| within(network, offset));
    Ok(Val::string(address.ok_or_else(|| Fault::new("The network has no host with this number."))?.to_string()))
}

pub(super) fn netmask(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    match network(&arguments[0])? {
        IpNet::V4(network) => Ok(Val::string(network.netmask().to_string())),
        IpNet::V6(_) => Err(Fault::new("An IPv6 network has no netmask.")),
    }
}

pub(super) fn subnet(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    let network = network(&arguments[0])?;
    let (first, number) = (first_subnet(network, &arguments[1])?, number(&arguments[2])?.decimal());
    let position = number.to_u128().filter(|_| number.is_integer());
    subnet_at(network, position.and_then(|it| it.checked_mul(bits(first.hostmask()).saturating_add(1))), first)
}

pub(super) fn subnets(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    let (network, mut free, mut found) = (network(&arguments[0])?, Some(0_u128), Vec::new());
    for added in &arguments[1..] {
        if !(1..=32).contains(&natural(added)?) {
            return Err(Fault::new("The prefix must be extended by 1 to 32 bits."));
        }
        let first = first_subnet(network, added)?;
        let size = bits(first.hostmask()) + 1;
        let offset = free.and_then(|free| free.checked_next_multiple_of(size));
        found.push(subnet_at(network, offset, first)?);
        free = offset.and_then(|offset| offset.checked_add(size));
    }
    Ok(Val::list(Type::String, found))
}

pub(super) fn contains(arguments: &[Val], _: &mut dyn Host) -> Outcome {
    let outer = network(&arguments[0])?;
    let inner = text(&arguments[1]).parse::<IpAddr>().map(IpNet::from).or_else(|_| network(&arguments[1]))?;
    if outer.max_prefix_len() != inner.max_prefix_len() {
        return Err(Fault::new("Both must be IPv4, or both IPv6."));
    }
    Ok(Val::bool(outer.contains(&inner)))
}
