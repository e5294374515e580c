//! Module calls: those whose code is at hand are read, three well-known ones are modelled, and any other is a blind spot.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::blocks::Repetition;
use super::names::Caller;
use super::{Call, Instance, Planner, constraints};
use crate::dialects::terraform::cloudposse::NodeGroup;
use crate::dialects::terraform::gke_module::GkeModule;
use crate::dialects::terraform::module::Module;
use crate::dialects::terraform::plan::{BlindSpot, GROUP_MAKERS, Group};
use crate::dialects::terraform::value::{Symbol, Value};
use crate::dialects::terraform::{address, discovery, eks_module, limits, remote};
use crate::source::Span;
use crate::syntax::hcl::{Block, ExprKind, Step};

/// What each block of a module counts for, in each instance of that module.
const BLOCK_STEPS: u64 = 5;

impl Planner<'_> {
    pub(super) fn root_instance(&self) -> Rc<Instance> {
        self.instantiate(&self.root.directory, String::new(), None)
    }

    /// Evaluates everything in the instance, so that the next revision finds it in this one's plan.
    pub(super) fn expand(&self, instance: &Rc<Instance>) {
        for (name, block) in &instance.module.named {
            let makes_groups = || block.labels.first().is_some_and(|kind| GROUP_MAKERS.contains(&kind.as_str()));
            if !self.premises.wants_only_groups || block.kind == "module" || makes_groups() {
                self.expand_block(instance, name, block);
            }
        }
    }

    pub(super) fn expand_block(&self, instance: &Rc<Instance>, name: &str, block: &Arc<Block>) {
        if block.kind != "module" {
            self.resource_value(instance, name, block.span);
            return;
        }
        self.memoised(format!("{}{name}:expanded", instance.prefix), block.span, &|| {
            let repetitions = self.repetitions(instance, name, block);
            self.define(&format!("{}{name}", instance.prefix), &repetitions);
            let groups_before = self.plan.borrow().groups.len();
            repetitions.each.iter().for_each(|repetition| self.expand_call(instance, name, block, repetition));
            if let Some(unresolved) = &repetitions.unresolved {
                let address = format!("{}{name}", instance.prefix);
                let is_inside = |group: &Group| address::is_within(&group.name, &address);
                let has_groups = self.plan.borrow().groups[groups_before..].iter().any(is_inside);
                self.add_blind_spot(BlindSpot::of_instances(address, block.span, unresolved, has_groups));
            }
            Value::null(block.span)
        });
    }

    fn expand_call(&self, instance: &Rc<Instance>, name: &str, block: &Arc<Block>, repetition: &Repetition) {
        if let Some(child) = self.local_instance(instance, name, block, repetition) {
            return self.expand(&child);
        }
        let scope = self.scope(instance, repetition);
        let call = Call { planner: self, block, scope: &scope, address: repetition.address(instance, name) };
        let source = block.body.literal("source").unwrap_or_default();
        let modelled = match NodeGroup::of(&call) {
            Some(module) => Some((Vec::from_iter(module.expand()), None)),
            None if eks_module::is_called_by(&call) => Some(eks_module::expand(&call)),
            None => GkeModule::of(&call).map(|module| (module.expand(), None)),
        };
        if let Some((groups, used)) = modelled {
            self.add_groups(groups, instance, block);
            let choice = call.group_switches();
            let mut plan = self.plan.borrow_mut();
            if let Some(definition) = plan.definitions.get_mut(&format!("{}.", call.address)) {
                definition.is_empty = choice.entries().is_some_and(|inputs| inputs.values().any(Value::is_blank));
                definition.choice = Some(choice);
            }
            plan.module_uses.extend(used);
            return;
        }
        let (caller, address) = (&instance.module.directory, &call.address);
        let local = discovery::local_directory(caller, source);
        let inputs: Vec<&str> = call.input_names().map(|(input, _)| input).collect();
        let has_groups = discovery::seems_to_make_groups(source, &inputs)
            || call.declared().is_some()
            || self.history.base().is_some_and(|base| base.copies.contains_key(address))
            || local.as_ref().is_some_and(|directory| discovery::may_hold_groups(directory, caller, self.files));
        if self.premises.wants_only_groups && !has_groups {
            return;
        }
        let reason = match local {
            None if call.declared().is_some() => format!(
                "the directory that `modules` in the config gives for {address} is empty, or stands for its old version too"
            ),
            None => format!(
                "{address} is remote, so any node groups in it are not checked; run `terraform init`, or give a plan with --plan"
            ),
            Some(directory)
                if self.files.repository(caller).is_none() && !directory.starts_with(&self.root.boundary) =>
            {
                format!("{address} lies outside the working directory; run iglint from one that holds it too")
            }
            Some(_) => format!("{address} cannot be read, so any node groups in it are not checked"),
        };
        let value = opaque(&call, &call.address, &|_| true);
        self.add_blind_spot(BlindSpot { address: call.address.clone(), span: block.span, value, reason, has_groups });
    }

    /// `None` unless the call is of a module that can be read.
    fn local_instance(
        &self,
        parent: &Rc<Instance>,
        name: &str,
        block: &Arc<Block>,
        repetition: &Repetition,
    ) -> Option<Rc<Instance>> {
        let prefix = repetition.address(parent, name) + ".";
        if let Some(known) = self.instances.borrow().get(&prefix) {
            return Some(known.clone());
        }
        let scope = self.scope(parent, repetition);
        let call = Call { planner: self, block, scope: &scope, address: repetition.address(parent, name) };
        let directory =
            discovery::local_directory(&parent.module.directory, call.source()).or_else(|| self.copy_of(&call))?;
        let boundary = self.boundary_of(&directory);
        let around: Vec<_> =
            std::iter::successors(Some(parent), |inner| Some(&inner.caller.as_ref()?.instance)).collect();
        let known = self.modules.borrow().get(&directory).map(|module| module.real_directory.clone());
        let real = known.unwrap_or_else(|| self.files.real(&directory));
        let is_ring = around.iter().any(|outer| outer.module.real_directory == real);
        if is_ring || !(directory.starts_with(boundary) && real.starts_with(boundary)) {
            return None;
        }
        if around.len() >= limits::MODULE_DEPTH {
            self.budget.exceed("modules inside each other");
        }
        if !self.has_room() {
            return None;
        }
        let caller = Caller { instance: parent.clone(), block: block.clone(), repetition: repetition.clone() };
        let instance = self.instantiate(&directory, prefix.clone(), Some(caller));
        self.budget.spend(BLOCK_STEPS * instance.module.named.len() as u64).ok()?;
        (!instance.module.files.is_empty())
            .then(|| self.instances.borrow_mut().entry(prefix).or_insert(instance).clone())
    }

    /// Where the code of a remote module lies. The config comes first, then a model, then what is installed.
    fn copy_of(&self, call: &Call) -> Option<PathBuf> {
        let range = call.input("version").and_then(|version| version.text());
        let directory = remote::mapped_directory(call.source(), self.files).or_else(|| {
            let is_modelled =
                eks_module::is_called_by(call) || NodeGroup::of(call).is_some() || GkeModule::of(call).is_some();
            let installed =
                || self.root.installed.directory(&call.address, call.source(), range.as_deref(), self.files);
            (!is_modelled).then(installed)?
        })?;
        let address = remote::Address::parse(call.source());
        let version = range.as_deref().or(address.reference()).unwrap_or_default().to_owned();
        // One directory cannot show what differs between two versions. An installed one is matched with its version.
        let old = self.history.base().and_then(|base| base.copies.get(&call.address));
        if call.declared().is_some() && old.is_some_and(|old| old.0 == directory && old.1 != version) {
            return None;
        }
        self.plan.borrow_mut().copies.insert(call.address.clone(), (directory.clone(), version));
        Some(directory)
    }

    /// What a module in `directory` may not leave.
    pub(super) fn boundary_of(&self, directory: &Path) -> &Path {
        let mapped = self.files.mapped_directory_around(directory);
        mapped.filter(|_| !directory.starts_with(&self.root.boundary)).unwrap_or(&self.root.boundary)
    }

    fn instantiate(&self, directory: &Path, prefix: String, caller: Option<Caller>) -> Rc<Instance> {
        let known = self.modules.borrow().get(directory).cloned();
        let module = known.unwrap_or_else(|| {
            let boundary =
                if caller.is_some() { Some(self.boundary_of(directory)) } else { self.files.repository(directory) };
            let mut module = Module::load(directory, self.files, boundary);
            if let Some(unit) = self.root.unit.as_ref().filter(|_| caller.is_none()) {
                unit.complete(&mut module, self.root, self.files);
            }
            let module = Rc::new(module);
            self.note_errors(&module.errors);
            self.plan.borrow_mut().files.extend(&module.files);
            constraints::record(&module, &mut self.plan.borrow_mut());
            self.modules.borrow_mut().insert(directory.to_owned(), module.clone());
            module
        });
        for block in &module.unnamed {
            self.history.record(block, &prefix);
            let mut plan = self.plan.borrow_mut();
            plan.forgotten.extend(forgotten_by(block).map(|from| address::without_keys(&format!("{prefix}{from}"))));
        }
        Rc::new(Instance { module, prefix, caller })
    }

    /// What `module.NAME` yields. Only the output that `steps` go on to is evaluated, as others may depend on it.
    pub(super) fn module_value(
        &self,
        instance: &Rc<Instance>,
        label: &str,
        steps: &[Step],
        span: Span,
    ) -> Option<Value> {
        let name = format!("module.{label}");
        let block = instance.module.named.get(&name)?;
        let is_repeated = block.body.attribute("count").or(block.body.attribute("for_each")).is_some();
        let wanted = match steps.get(usize::from(is_repeated)) {
            Some(Step::Attribute(output)) => Some(output.as_str()),
            _ => None,
        };
        let mut value =
            self.memoised(format!("{}{name}>{}", instance.prefix, wanted.unwrap_or_default()), span, &|| {
                let outputs = |repetition: &Repetition| self.outputs(instance, &name, block, repetition, wanted, span);
                self.repetitions(instance, &name, block).gather(block, span, &outputs)
            });
        value.span = span;
        Some(value)
    }

    fn outputs(
        &self,
        instance: &Rc<Instance>,
        name: &str,
        block: &Arc<Block>,
        repetition: &Repetition,
        wanted: Option<&str>,
        span: Span,
    ) -> Value {
        if let Some(child) = self.local_instance(instance, name, block, repetition) {
            let declared =
                child.module.named.iter().filter_map(|(name, block)| Some((name.strip_prefix("output.")?, block)));
            let chosen = declared.filter(|(name, _)| wanted.is_none_or(|wanted| wanted == *name));
            return Value::map(chosen.filter_map(|(name, block)| Some((name, self.output(&child, block)?))), span);
        }
        let scope = self.scope(instance, repetition);
        let call = Call { planner: self, block, scope: &scope, address: repetition.address(instance, name) };
        let source = block.body.literal("source").unwrap_or_default();
        // Tags change no output but a label's, and only the layout of a VPC changes its subnets.
        let is_label = ["cloudposse/label/", "terraform-null-label"].iter().any(|name| source.contains(name))
            && wanted.is_none_or(|output| output == "context" || output.contains("tags"));
        let is_vpc = source.contains("terraform-aws-modules/vpc");
        let matters = |input: &str| {
            (is_label || !input.contains("tags"))
                && (!is_vpc || ["cidr", "subnets", "azs"].iter().any(|end| input.ends_with(end)))
        };
        let Some(output) = wanted else { return opaque(&call, &call.address, &matters) };
        let value = match eks_module::is_called_by(&call) {
            true => eks_module::output(&call, output)
                .unwrap_or_else(|| opaque(&call, &format!("{}.{output}", call.address), &|_| false)),
            false => NodeGroup::of(&call)
                .and_then(|module| module.output(output))
                .or_else(|| GkeModule::of(&call)?.output(output))
                .unwrap_or_else(|| opaque(&call, &format!("{}.{output}", call.address), &matters)),
        };
        Value::map([(output, value)], span)
    }

    /// The root's outputs. A unit's remote module gives only the `wanted` one.
    pub(super) fn root_outputs(&self, root: &Rc<Instance>, wanted: Option<&str>, span: Span) -> Value {
        let named = &root.module.named;
        if let Some((name, block)) = self.root.unit.as_ref().and_then(|unit| named.get_key_value(unit.call_name()?)) {
            return self.outputs(root, name, block, &Repetition::SINGLE, wanted, span);
        }
        let outputs =
            named.iter().filter_map(|(name, block)| Some((name.strip_prefix("output.")?, self.output(root, block)?)));
        Value::map(outputs, span)
    }

    fn output(&self, instance: &Rc<Instance>, block: &Block) -> Option<Value> {
        let single = Repetition::SINGLE;
        let scope = self.scope(instance, &single);
        let is_sensitive =
            block.body.attribute("sensitive").is_some_and(|a| matches!(a.value.kind, ExprKind::Bool(true)));
        Some(self.attribute_value(block.body.attribute("value")?, &scope).sensitive_if(is_sensitive))
    }
}

/// A value of a module that cannot be read: it stays the same as long as the inputs that matter do.
fn opaque(call: &Call, name: &str, matters: &dyn Fn(&str) -> bool) -> Value {
    let inputs = call.input_names().map(|(input, _)| input).chain(["source", "version"]).filter(|input| matters(input));
    let inputs = Value::map(inputs.filter_map(|input| Some((input, call.input(input)?))), call.span());
    Symbol::new(name, vec![inputs]).named(name).pending(false).at(call.span())
}

/// The address that a `removed` block takes out of the state without destroying it.
fn forgotten_by(block: &Block) -> Option<String> {
    let destroy = &block.body.blocks_of("lifecycle").next()?.body.attribute("destroy")?.value;
    let is_forgetting = block.kind == "removed" && matches!(destroy.kind, ExprKind::Bool(false));
    block.body.attribute("from")?.value.as_address().filter(|_| is_forgetting)
}
