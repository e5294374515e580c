//! What decides whether the machines of a group on AWS make useful nodes.

use crate::aws::{self, CLUSTER_TAG};
use crate::dialects::terraform::plan::Group;
use crate::dialects::terraform::resource::Resource;
use crate::dialects::terraform::rules::Survey;
use crate::dialects::terraform::rules::read::{self, block_fields, nested};
use crate::dialects::terraform::value::Value;
use crate::group::{AwsGroup, Cni, GpuDriver, MetadataTags, Setting, Text};
use crate::source::Sources;
use crate::syntax::Field;

pub const OTHER_PLUGINS: [&str; 5] = ["cilium", "calico", "tigera", "flannel", "antrea"];
const NVIDIA_IMAGE: &str = "use an image with the driver, such as that of `ami_type = \"AL2023_x86_64_NVIDIA\"`";

pub fn complete(aws: &mut AwsGroup, group: &Group, template: Option<&Resource>, plan: &Survey, sources: &Sources) {
    let text = |value: Value| Some(Text::at(value.span, value.as_str()?));
    let image = template.and_then(|template| template.get("image_id")).filter(|id| !id.is_blank());
    aws.image.names = image.iter().flat_map(image_names).filter_map(text).collect();
    let declared = group.module.as_ref().and_then(|module| module.joining.bootstraps_as.as_ref());
    aws.image.declared = declared.and_then(|name| Some(Setting::at(name.span, aws::ami_type(name.as_str()?)?.os)));
    if group.module.is_none() && group.cluster().is_none() {
        // Nothing says that these machines run Kubernetes.
        return;
    }
    let ami_type = match &image {
        Some(id) => crate::dialects::terraform::eks_module::ami_type_of(id),
        None => group.resource.get("ami_type"),
    };
    aws.gpu_driver = match (ami_type.and_then(text), &aws.image.names[..]) {
        (Some(name), _) => GpuDriver::of_image(&name, NVIDIA_IMAGE),
        (None, [name]) => GpuDriver::of_image(name, NVIDIA_IMAGE),
        _ if super::has_default_image(group) => {
            Some(Setting::at(group.resource.span, GpuDriver::Absent { remedy: NVIDIA_IMAGE }))
        }
        _ => None,
    };
    // NVIDIA's GPU Operator brings a driver of its own.
    aws.gpu_driver.take_if(|driver| {
        matches!(driver.value, GpuDriver::Absent { .. }) && plan.mentions(&["gpu-operator", "gpu_operator"], sources)
    });
    aws.cni = match cni(group, plan) {
        // Prefix delegation is often switched on by `kubectl set env` or a chart, not in the add-on.
        _ if plan.mentions(&["prefix_delegation", "prefix-delegation"], sources) => Cni::Other,
        // Another plug-in may take the add-on's place, or only be chained to it.
        Cni::Vpc if plan.mentions(&OTHER_PLUGINS, sources) => Cni::Presumed,
        Cni::Presumed if plan.mentions(&OTHER_PLUGINS, sources) => Cni::Other,
        cni => cni,
    };
    let Some(template) = template else { return };
    let option = |key| nested(nested(template.field(), "metadata_options"), key);
    let is_served = option("http_endpoint").is_blank() || option("http_endpoint").str() == Some("enabled");
    aws.hop_limit_binds_pods = is_served
        && option("http_tokens").str() == Some("required")
        && aws.hop_limit.get().is_some_and(|hops| !read::is_module_default(group, hops.span));
    let switch = Some(option("instance_metadata_tags")).filter(|switch| is_served && switch.str() == Some("enabled"));
    aws.metadata_tags = switch.map(|switch| MetadataTags { span: switch.span(), keys: instance_tags(group, template) });
}

/// The name patterns or the SSM path that an image's id is looked up by.
fn image_names(id: &Value) -> Vec<Value> {
    if let Some(parameter) = read::source_of_kind(id, "data.aws_ssm_parameter") {
        return parameter.get("name").into_iter().collect();
    }
    let Some(lookup) = read::source_of_kind(id, "data.aws_ami") else { return Vec::new() };
    let is_on_name = |filter: &Value| filter.get("name").is_some_and(|name| name.as_str() == Some("name"));
    let patterns = read::blocks(&lookup, "filter").into_iter().filter(is_on_name).filter_map(|it| it.get("values"));
    patterns.flat_map(|values| values.items().unwrap_or_default().to_vec()).collect()
}

fn cni(group: &Group, plan: &Survey) -> Cni {
    let module = group.module.as_ref();
    let family = plan.own_cluster(group).and_then(|cluster| cluster.get("kubernetes_network_config.ip_family"));
    if family.is_some_and(|family| family.as_str() != Some("ipv4")) {
        return Cni::Other;
    }
    let addon = module.and_then(|module| module.joining.vpc_cni());
    let addon = addon.or_else(|| plan.vpc_cni.map(|addon| addon.config.clone()));
    match addon.map(|addon| addon.get("configuration_values")) {
        None => Cni::Presumed,
        Some(Some(values)) if values.as_str().is_none_or(|text| text.contains("PREFIX_DELEGATION")) => Cni::Other,
        Some(_) => Cni::Vpc,
    }
}

fn instance_tags(group: &Group, template: &Resource) -> Vec<Text> {
    let is_for_instances = |block: &Field| block.child("resource_type").str() == Some("instance");
    let specified = block_fields(template.field().child("tag_specifications")).filter(is_for_instances);
    let specified = specified.flat_map(|block| block.child("tags").entries()).filter(|tag| !tag.is_absent());
    let propagated = block_fields(group.resource.field().child("tag"))
        .filter(|tag| tag.child("propagate_at_launch").bool() == Some(true))
        .filter_map(|tag| Text::text(tag.child("key")));
    // EKS and the module each add the cluster's tag.
    let added = (group.is_managed() || group.module.is_some())
        .then(|| Text { is_default: true, ..Text::at(group.resource.span, format!("{CLUSTER_TAG}NAME")) });
    added.into_iter().chain(specified.map(|tag| Text::at(tag.key_span(), tag.key()))).chain(propagated).collect()
}
