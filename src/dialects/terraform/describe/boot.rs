//! The texts that make up a launch template's user data, with a hole for each unknown run.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::dialects::terraform::eks_module::Format;
use crate::dialects::terraform::resource::Resource;
use crate::dialects::terraform::rules::read::{self, TEMPLATE};
use crate::dialects::terraform::value::Value;
use crate::group::{Boot, Form, Part};
use crate::source::HOLE;

/// Words of user data that joins a cluster, or that fetches or runs something that may.
const SIGNS_OF_JOINING: [&str; 13] = [
    "bootstrap",
    "nodeadm",
    "nodeconfig",
    "kube",
    "eks",
    "settings",
    "curl",
    "wget",
    "s3",
    ".sh",
    "ansible",
    "systemctl",
    "#include",
];

#[derive(Default)]
struct Texts {
    boot: Boot,
    /// Something else may be in the user data.
    is_partial: bool,
}

pub fn of(template: &Resource) -> Boot {
    Texts::of(template).boot
}

/// Whether all the user data is known, and none of it can join a node to a cluster.
pub fn never_joins(template: &Resource) -> bool {
    let Texts { boot, is_partial } = Texts::of(template);
    let is_inert = |part: &Part| match part {
        Part::Text { text, form: Form::Script | Form::Document | Form::Typed(_), .. } => {
            let text = text.to_ascii_lowercase();
            !text.contains(HOLE) && !SIGNS_OF_JOINING.iter().any(|sign| text.contains(sign))
        }
        _ => false,
    };
    !is_partial && !boot.is_joined_by_tool && !boot.parts.is_empty() && boot.parts.iter().all(is_inert)
}

pub fn is_from_cloud_posse(template: &Resource) -> bool {
    template.get("user_data").is_some_and(|data| matches!(operation(&data), Some(("scripts", _))))
}

/// The user data of a launch template or a launch configuration, and whether its argument takes Base64.
pub fn user_data(holder: &Resource) -> Option<(Value, bool)> {
    let encoded = holder.get(if holder.kind == TEMPLATE { "user_data" } else { "user_data_base64" });
    encoded.map(|data| (data, true)).or_else(|| Some((holder.get("user_data")?, false)))
}

/// The text that `data` holds in Base64.
pub fn decoded(data: &Value) -> Option<String> {
    String::from_utf8(STANDARD.decode(data.as_str()?.trim()).ok()?).ok()
}

fn operation(value: &Value) -> Option<(&str, &[Value])> {
    value.symbol().map(|symbol| (symbol.operation(), symbol.inputs()))
}

fn text(value: &Value) -> String {
    match (value.as_str(), value.items(), operation(value)) {
        (Some(known), ..) => known.to_owned(),
        (_, Some(lines), _) => Vec::from_iter(lines.iter().map(text)).join("\n"),
        (.., Some(("concatenate", pieces))) => pieces.iter().map(text).collect(),
        _ => HOLE.to_string(),
    }
}

impl Texts {
    fn of(template: &Resource) -> Self {
        let mut texts = Self::default();
        let Some((data, is_encoded)) = user_data(template) else { return texts };
        let plain = match operation(&data) {
            Some(("base64encode", [plain])) => plain,
            _ => &data,
        };
        let decoded = decoded(&data);
        let cloud_init = plain.source().filter(|source| source.kind.ends_with("cloudinit_config"));
        match (operation(plain), cloud_init) {
            (_, Some(source)) => texts.mime_parts(source.get("part")),
            (Some(("user data", [keys, format, _, rest @ ..])), _) => texts.eks_module(keys, format, rest.first()),
            (Some(("scripts", [inputs, ..])), _) => texts.cloud_posse(inputs),
            _ if is_encoded && data.as_str().is_some() && decoded.is_none() => {}
            _ => {
                let text = decoded.unwrap_or_else(|| text(plain));
                texts.boot.parts.push(Part::Text { span: read::key_span(&data), text, form: Form::Document });
            }
        }
        texts
    }

    fn add(&mut self, value: Option<Value>, form: Form) {
        if let Some(value) = value.filter(|value| !value.is_blank()) {
            self.boot.parts.push(Part::Text { span: read::key_span(&value), text: text(&value), form });
        }
    }

    fn mime_parts(&mut self, parts: Option<Value>) {
        let Some(parts) = parts else { return };
        self.is_partial |= parts.items().is_none();
        for part in parts.items().unwrap_or_default() {
            let content_type = part.get("content_type").map_or_else(|| "text/plain".to_owned(), |it| text(&it));
            self.add(part.get("content"), Form::Typed(content_type));
        }
    }

    /// `joining` is what the module needs to join the node, which it has from version 18.
    fn eks_module(&mut self, keys: &Value, format: &Value, joining: Option<&Value>) {
        let is = |wanted: Format| format.as_str() == Some(wanted.name());
        self.is_partial = joining.is_none() || is(Format::Windows);
        if is(Format::Windows) || ["userdata_template_file", "platform"].iter().any(|key| keys.get(key).is_some()) {
            return;
        }
        let bootstraps = joining.is_some_and(|joining| joining.get("cluster").is_some());
        self.boot.is_joined_by_tool = bootstraps;
        for key in ["pre_bootstrap_user_data", "post_bootstrap_user_data", "pre_userdata", "additional_userdata"] {
            self.add(keys.get(key), Form::Script);
        }
        for key in ["cloudinit_pre_nodeadm", "cloudinit_post_nodeadm"] {
            self.mime_parts(keys.get(key));
        }
        let arguments = if is(Format::Bottlerocket) {
            Form::Toml { follows_template: bootstraps }
        } else {
            Form::BootstrapArguments
        };
        self.add(keys.get("bootstrap_extra_args"), arguments);
        self.add(keys.get("kubelet_extra_args"), Form::KubeletFlags);
    }

    fn cloud_posse(&mut self, inputs: &Value) {
        let after = inputs.get("after_cluster_joining_userdata");
        self.is_partial = after.is_some();
        self.add(inputs.get("before_cluster_joining_userdata"), Form::Script);
        self.add(after, Form::Script);
        self.add(inputs.get("bootstrap_additional_options"), Form::BootstrapArguments);
        self.add(inputs.get("kubelet_additional_options"), Form::KubeletFlags);
    }
}
