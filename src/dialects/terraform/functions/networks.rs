//! Functions on address ranges.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;

use super::arguments::{Call, Outcome, Stop};
use crate::dialects::terraform::value::Value;

fn prefix(call: &Call) -> Outcome<IpNet> {
    call.text(0)?.parse().map_err(|_| Stop::Invalid)
}

/// The largest number that fits in `bits`.
fn largest(bits: u32) -> u128 {
    1u128.checked_shl(bits).map_or(u128::MAX, |count| count - 1)
}

fn host_bits(prefix: IpNet) -> u32 {
    (prefix.max_prefix_len() - prefix.prefix_len()).into()
}

/// `offset` must fit in the prefix's host bits.
fn address(prefix: IpNet, offset: u128) -> IpAddr {
    match prefix.network() {
        IpAddr::V4(first) => Ipv4Addr::from_bits(first.to_bits() | offset as u32).into(),
        IpAddr::V6(first) => Ipv6Addr::from_bits(first.to_bits() | offset).into(),
    }
}

pub fn cidrhost(call: &Call) -> Outcome {
    let (prefix, number) = (prefix(call)?, call.int(1)?);
    let (last, distance) = (largest(host_bits(prefix)), u128::from(number.unsigned_abs()));
    let offset = if number < 0 { last.checked_sub(distance - 1) } else { (distance <= last).then_some(distance) };
    call.computed_text(&address(prefix, offset.ok_or(Stop::Invalid)?).to_string())
}

pub fn cidrsubnet(call: &Call) -> Outcome {
    let (prefix, number) = (prefix(call)?, call.count(2)? as u128);
    let added = u32::try_from(call.count(1)?).map_err(|_| Stop::Invalid)?;
    let left = host_bits(prefix).checked_sub(added).filter(|_| number <= largest(added)).ok_or(Stop::Invalid)?;
    let first = address(prefix, number.checked_shl(left).unwrap_or(0));
    call.computed_text(&format!("{first}/{}", u32::from(prefix.prefix_len()) + added))
}

pub fn cidrnetmask(call: &Call) -> Outcome {
    match prefix(call)? {
        IpNet::V4(prefix) => call.computed_text(&prefix.netmask().to_string()),
        IpNet::V6(_) => Err(Stop::Invalid),
    }
}

pub fn cidrsubnets(call: &Call) -> Outcome {
    let (prefix, mut subnets) = (prefix(call)?, Vec::new());
    let mut free = Some(0u128);
    for index in 1..call.arguments.len() {
        let added =
            u32::try_from(call.count(index)?).ok().filter(|added| (1..=32).contains(added)).ok_or(Stop::Invalid)?;
        let size = largest(host_bits(prefix).checked_sub(added).ok_or(Stop::Invalid)?) + 1;
        let start = free.and_then(|free| free.checked_next_multiple_of(size));
        let start = start.filter(|&start| start <= largest(host_bits(prefix))).ok_or(Stop::Invalid)?;
        free = start.checked_add(size);
        let subnet = format!("{}/{}", address(prefix, start), u32::from(prefix.prefix_len()) + added);
        subnets.push(Value::string(&subnet, call.span));
    }
    call.computed(call.list(subnets).typed())
}
