//! The values that a chart and its subcharts see.

use std::borrow::Cow;

use super::{Chart, Layer, Subchart, items_of, text_of};
use crate::source::{FileId, Sources, Span};
use crate::syntax::gotemplate::{RenderError, RenderErrorKind, Values};
use crate::syntax::{Entry, Node, Value, family, yaml};
use crate::text::code;

/// The values of a chart and its subcharts together. Aliases, globals and imports let a few stand for very many.
const MAX_VALUES: usize = 1_000_000;
/// Keys in the path that values are imported to.
const MAX_IMPORT_DEPTH: usize = 32;

/// A fault in a `--set` has no place of its own, and is put on the chart's `manifest`.
pub fn of_layers(layers: &[Layer], manifest: FileId, sources: &Sources) -> Result<Values, RenderError> {
    let mut values = Values::default();
    for layer in layers {
        match layer {
            Layer::File(file) => merge_file(&mut values, *file, sources)?,
            Layer::Tree(root) => values.merge_tree(root),
            Layer::Set { text, is_string } => values.set(text, *is_string).map_err(|cause| {
                let message = format!("{} cannot be set: {cause}", code(text.split('=').next().unwrap_or_default()));
                RenderError::new(RenderErrorKind::Failed, Span::new(manifest, 0..0), message)
            })?,
        }
    }
    Ok(values)
}

/// Unlike kOps, Helm reads every document.
fn merge_file(values: &mut Values, file: FileId, sources: &Sources) -> Result<(), RenderError> {
    let fault =
        |kind, span, cause: &str| RenderError::new(kind, span, format!("this values file cannot be read: {cause}"));
    let text = &sources[file].text;
    let stream = yaml::parse(file, text, 0..text.len());
    if let Some(error) = family::invalid_byte(file, &sources[file]).or(stream.error).or(stream.refusal) {
        let kind = match error.is_limit {
            true => RenderErrorKind::Limit,
            false if crate::text::may_be_template(text) => RenderErrorKind::Failed,
            false => RenderErrorKind::Syntax,
        };
        return Err(fault(kind, error.span, &error.message).help(error.remedy(sources)));
    }
    for root in stream.documents.iter().map(|document| &document.root) {
        if !matches!(root.value, Value::Map(_) | Value::Null) {
            let error = fault(RenderErrorKind::Failed, root.span, &format!("it is {}", root.type_name()));
            return Err(error.help("write a map of names to values"));
        }
        values.merge_tree(root);
    }
    Ok(())
}

/// `.Chart`, whose fields are those of `Chart.yaml` with a capital.
pub fn of_metadata(metadata: &Node, name: &str, is_root: bool) -> Values {
    let entry = |key: &str, value| Entry::new(key.into(), metadata.span, value);
    let made = |value| Node::new(value, metadata.span);
    let field = |own: &Entry| {
        let key = match own.key.split_at_checked(1) {
            _ if own.key == "apiVersion" => "APIVersion".to_owned(),
            Some((first, rest)) => first.to_ascii_uppercase() + rest,
            None => own.key.to_string(),
        };
        Entry::new(key.into(), own.key_span, own.value.clone())
    };
    let blank = ["Version", "AppVersion", "Description", "Type"].map(|key| entry(key, made(Value::Str("".into()))));
    let fixed = [entry("Name", made(Value::Str(name.into()))), entry("IsRoot", made(Value::Bool(is_root)))];
    let mut values = Values::default();
    for entries in [blank.into(), metadata.entries().iter().map(field).collect(), fixed.into()] {
        values.merge_tree(&made(Value::Map(entries)));
    }
    // A version that is written as a number is still text.
    for (key, field) in [("version", "Version"), ("appVersion", "AppVersion")] {
        let number = match metadata.entry(key).map(|entry| &entry.value.value) {
            Some(Value::Int(number)) => number.to_string(),
            Some(Value::Float(number)) => number.to_string(),
            _ => continue,
        };
        values.merge_tree(&made(Value::Map([entry(field, made(Value::Str(number.into())))].into())));
    }
    values
}

impl Chart {
    /// `given` over the chart's defaults, with each subchart's values under its name.
    /// `switches` are the values and the tags that turn subcharts off; one that is off adds no defaults.
    /// `count` is that of the values so far.
    pub(super) fn coalesce(
        &self,
        mut given: Values,
        switches: Option<(&Values, &Values)>,
        count: &mut usize,
        sources: &Sources,
    ) -> Result<Values, RenderError> {
        let names = Vec::from_iter(self.subcharts.iter().map(|subchart| subchart.name.as_str()));
        given.fill_from(&*self.defaults_with_imports(count, sources)?, &names);
        self.add_to_count(&given, count)?;
        for subchart in self.subcharts.iter().filter(|it| switches.is_none_or(|(own, tags)| it.is_enabled(own, tags))) {
            let inner = switches.map(|(own, tags)| (own.part(&subchart.name), tags));
            let inner = inner.as_ref().map(|(own, tags)| (own, *tags));
            let mut own = given.part(&subchart.name);
            let mut globals = own.part("global");
            globals.overlay(&given.part("global"));
            own.put("global", globals);
            given.put(&subchart.name, subchart.chart.coalesce(own, inner, count, sources)?);
        }
        Ok(given)
    }

    fn add_to_count(&self, values: &Values, count: &mut usize) -> Result<(), RenderError> {
        *count += values.count();
        if *count <= MAX_VALUES {
            return Ok(());
        }
        let message = format!("with those of its subcharts, it has more than the limit of {MAX_VALUES} values");
        Err(RenderError::new(RenderErrorKind::Limit, Span::new(self.manifest, 0..0), message))
    }

    /// `values.yaml`.
    fn default_values(&self, sources: &Sources) -> Result<&Values, RenderError> {
        let read = || of_layers(self.defaults.map(Layer::File).as_slice(), self.manifest, sources);
        self.default_values.get_or_init(read).as_ref().map_err(RenderError::clone)
    }

    /// `values.yaml`, over what `import-values` takes from subcharts.
    fn defaults_with_imports(&self, count: &mut usize, sources: &Sources) -> Result<Cow<'_, Values>, RenderError> {
        let mut values = Cow::Borrowed(self.default_values(sources)?);
        for subchart in &self.subcharts {
            let imports = subchart.declaration.as_ref().map_or(&[][..], |node| items_of(node, "import-values"));
            if imports.is_empty() {
                continue;
            }
            let mut offered = values.part(&subchart.name);
            offered.fill_from(subchart.chart.default_values(sources)?, &[]);
            self.add_to_count(&offered, count)?;
            for import in imports {
                let (child, parent) = match import.as_str() {
                    Some(name) => (format!("exports.{name}"), ""),
                    None => (
                        text_of(import, "child").unwrap_or_default().to_owned(),
                        text_of(import, "parent").unwrap_or_default(),
                    ),
                };
                let keys = parent.rsplit('.').filter(|key| !key.is_empty()).take(MAX_IMPORT_DEPTH);
                let imported = keys.fold(offered.part(&child), |inner, key| {
                    let mut outer = Values::default();
                    outer.put(key, inner);
                    outer
                });
                self.add_to_count(&imported, count)?;
                values.to_mut().fill_from(&imported, &[]);
            }
        }
        Ok(values)
    }
}

impl Subchart {
    /// The first condition that names a boolean decides. Without one, it is off if its tags are set and none is true.
    pub(super) fn is_enabled(&self, parent: &Values, tags: &Values) -> bool {
        let Some(declaration) = &self.declaration else { return true };
        let mut conditions = text_of(declaration, "condition").unwrap_or_default().split(',');
        let tagged = items_of(declaration, "tags").iter().filter_map(|tag| tags.flag(tag.as_str()?));
        conditions.find_map(|path| parent.flag(path.trim())).or(tagged.max()).unwrap_or(true)
    }
}
