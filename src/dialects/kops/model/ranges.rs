//! The address ranges of pods and Services, after defaults.

use std::net::{Ipv4Addr, Ipv6Addr};

use ipnet::{IpNet, Ipv4Net, Ipv6Net};

use super::Cluster;
use crate::syntax::Field;
use crate::version::Version;

/// The last release that cut the default Service range out of `nonMasqueradeCIDR`, and the first that has a fixed one.
pub const LAST_DERIVED_RANGE: Version = Version::new(1, 27, 3);
pub const FIRST_FIXED_RANGE: Version = Version::new(1, 28, 0);

const SHARED_SPACE: Ipv4Addr = Ipv4Addr::new(100, 64, 0, 0);
const NON_MASQUERADE: IpNet = IpNet::V4(Ipv4Net::new_assert(SHARED_SPACE, 10));
const SERVICES: IpNet = IpNet::V4(Ipv4Net::new_assert(SHARED_SPACE, 13));
const SERVICES_V6: IpNet = IpNet::V6(Ipv6Net::new_assert(Ipv6Addr::new(0xfd00, 0x5e4f, 0xce, 0, 0, 0, 0, 0), 108));

#[derive(Clone, Copy)]
pub struct AddressRange<'a> {
    pub net: IpNet,
    /// The field that decides the range: its own, or the one that its default comes from. It may be absent.
    pub field: Field<'a>,
}

/// A CIDR without its host bits, as Go reads it.
pub fn cidr(field: Field) -> Option<IpNet> {
    field.str()?.parse::<IpNet>().ok().map(|net| net.trunc())
}

pub fn overlap(a: IpNet, b: IpNet) -> bool {
    a.contains(&b) || b.contains(&a)
}

fn written(field: Field<'_>) -> Option<AddressRange<'_>> {
    Some(AddressRange { net: cidr(field)?, field })
}

impl<'a> Cluster<'a> {
    pub fn non_masquerade_range(&self) -> Option<AddressRange<'a>> {
        let field = self.spec.child("nonMasqueradeCIDR");
        // With these providers the default has followed the cloud's network.
        let has_fixed_default =
            ["amazonvpc", "gce"].iter().all(|key| self.spec.child("networking").child(key).is_absent());
        if field.is_blank() && has_fixed_default {
            return Some(AddressRange { net: NON_MASQUERADE, field });
        }
        written(field)
    }

    /// By default, the upper half of the non-masquerade range. An IPv6 cluster has no default.
    pub fn pod_range(&self) -> Option<AddressRange<'a>> {
        let fields = ["kubeControllerManager.clusterCIDR", "podCIDR"].map(|path| self.spec.get(path));
        if let Some(field) = fields.into_iter().find(|field| !field.is_blank()) {
            return written(field);
        }
        let AddressRange { net: IpNet::V4(whole), field } = self.source_of_defaults()? else { return None };
        Some(AddressRange { net: whole.subnets(whole.prefix_len() + 1).ok()?.nth(1)?.into(), field })
    }

    pub fn service_range(&self, kops: Version) -> Option<AddressRange<'a>> {
        let field = self.spec.child("serviceClusterIPRange");
        if !field.is_blank() {
            return written(field);
        }
        let whole = self.source_of_defaults()?;
        Some(match whole.net {
            IpNet::V6(_) => AddressRange { net: SERVICES_V6, field },
            IpNet::V4(_) if kops.is_in("1.28..") => AddressRange { net: SERVICES, field },
            IpNet::V4(net) => {
                AddressRange { net: IpNet::new(net.addr().into(), (net.prefix_len() + 3).max(12)).ok()?, ..whole }
            }
        })
    }

    /// With GCE's own networking, kOps takes free ranges from the project instead.
    fn source_of_defaults(&self) -> Option<AddressRange<'a>> {
        self.non_masquerade_range().filter(|_| self.spec.get("networking.gce").is_absent())
    }
}
