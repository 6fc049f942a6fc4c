//! The Metal Shading Language.
//!
//! For each entry point, naga's writer names all that the module holds again, which takes quadratic time. So each
//! entry point is written from a module of its own, and the texts are joined.

use hashbrown::{HashMap, HashSet};
use naga::back::msl;
use naga::{Expression, GlobalVariable, Handle, Module, Span, Type, TypeInner};

use crate::code::Feature;
use crate::shader::{explain, validate};
use crate::translate::{Interface, Resource};

/// The buffers of one Metal function.
const METAL_SLOTS: u64 = 31;

/// It holds the lengths of the buffers, which no kernel reads. So the first kernel's definition serves all.
const SIZES_STRUCT: &str = "struct _mslBufferSizes {";

/// The error says why a kernel cannot be written.
pub(crate) fn write(module: &Module, interfaces: &[Interface]) -> Result<String, String> {
    let (mut text, mut written) = (String::new(), HashSet::new());
    for (entry, interface) in module.entry_points.iter().zip(interfaces) {
        if interface.features.contains(&Feature::Float64) {
            return Err(format!("`{}` uses f64, which Metal lacks", entry.name));
        }
        let slots = slots(module, interface).ok_or_else(|| format!("`{}` has too many buffers", entry.name))?;
        for declaration in declarations(&write_alone(&Extraction::of(module, entry), slots)?) {
            let key = if declaration.starts_with(SIZES_STRUCT) { SIZES_STRUCT } else { declaration };
            if written.insert(key.to_owned()) {
                text.push_str(declaration);
                text.push_str(if declaration.ends_with('}') { "\n\n" } else { "\n" });
            }
        }
    }
    Ok(text)
}

fn write_alone(module: &Module, slots: msl::EntryPointResources) -> Result<String, String> {
    let options = msl::Options {
        lang_version: (3, 1),
        per_entry_point_map: [(module.entry_points[0].name.clone(), slots)].into(),
        fake_missing_bindings: false,
        zero_initialize_workgroup_memory: false,
        force_loop_bounding: false,
        ..msl::Options::default()
    };
    let written = msl::write_string(module, &validate(module)?, &options, &msl::PipelineOptions::default());
    let (text, info) = written.map_err(|error| explain(&error))?;
    info.entry_point_names.into_iter().find_map(Result::err).map_or(Ok(text), |error| Err(explain(&error)))
}

/// The directives, types and functions of a text that naga wrote. It indents all that is inside them.
fn declarations(text: &str) -> Vec<&str> {
    let (mut found, mut start, mut end) = (Vec::new(), 0, 0);
    for line in text.split_inclusive('\n') {
        end += line.len();
        let is_outermost = !line.starts_with(char::is_whitespace);
        if is_outermost && (line.starts_with(['#', '/']) || line.trim_end().ends_with([';', '}'])) {
            found.push(text[start..end].trim());
            start = end;
        }
    }
    found
}

/// Metal has one row of slots. The last one in use is for the lengths of the buffers.
fn slots(module: &Module, interface: &Interface) -> Option<msl::EntryPointResources> {
    let declared = interface.bindings.iter().filter_map(|binding| match binding.resource {
        Resource::Argument(number) => Some(u64::from(number) + 1),
        Resource::Global { .. } => None,
    });
    let arguments = declared.fold(interface.buffer_count() as u64, u64::max);
    let used = interface.bindings.iter().filter_map(|binding| module.global_variables[binding.variable].binding);
    let (mut slots, mut end) = (msl::EntryPointResources::default(), 0);
    for place in used.chain([naga::ResourceBinding { group: 1, binding: 0 }]) {
        let slot = u64::from(place.binding) + u64::from(place.group) * arguments;
        end = end.max(slot + 1);
        slots
            .resources
            .insert(place, msl::BindTarget { buffer: Some(slot as u8), mutable: true, ..Default::default() });
    }
    (end < METAL_SLOTS).then_some(msl::EntryPointResources { sizes_buffer: Some(end as u8), ..slots })
}

/// Copies what one entry point uses into a new module.
struct Extraction<'m> {
    whole: &'m Module,
    part: Module,
    types: HashMap<Handle<Type>, Handle<Type>>,
    globals: HashMap<Handle<GlobalVariable>, Handle<GlobalVariable>>,
}

impl<'m> Extraction<'m> {
    fn of(whole: &'m Module, entry: &naga::EntryPoint) -> Module {
        let mut this = Self { whole, part: Module::default(), types: HashMap::new(), globals: HashMap::new() };
        let mut entry = entry.clone();
        entry.function.arguments.iter_mut().for_each(|argument| argument.ty = this.ty(argument.ty));
        entry.function.local_variables.iter_mut().for_each(|(_, variable)| variable.ty = this.ty(variable.ty));
        for (_, expression) in entry.function.expressions.iter_mut() {
            match expression {
                Expression::GlobalVariable(variable) => *variable = this.global(*variable),
                Expression::Compose { ty, .. }
                | Expression::Bitcast { ty, .. }
                | Expression::AtomicResult { ty, .. }
                | Expression::SubgroupOperationResult { ty } => *ty = this.ty(*ty),
                _ => {}
            }
        }
        for (kind, ty) in &whole.special_types.predeclared_types {
            this.part.special_types.predeclared_types.extend(this.types.get(ty).map(|&copy| (kind.clone(), copy)));
        }
        this.part.entry_points.push(entry);
        this.part
    }

    fn ty(&mut self, handle: Handle<Type>) -> Handle<Type> {
        if let Some(&copy) = self.types.get(&handle) {
            return copy;
        }
        let mut ty = self.whole.types[handle].clone();
        match &mut ty.inner {
            TypeInner::Array { base, .. } => *base = self.ty(*base),
            TypeInner::Struct { members, .. } => members.iter_mut().for_each(|member| member.ty = self.ty(member.ty)),
            _ => {}
        }
        // A type must have one name in all the texts. No kernel's name starts with `_`.
        let is_predeclared = self.whole.special_types.predeclared_types.values().any(|&known| known == handle);
        if matches!(ty.inner, TypeInner::Array { .. } | TypeInner::Struct { .. }) && !is_predeclared {
            ty.name = Some(format!("_type{}", handle.index()));
        }
        *self.types.entry(handle).or_insert(self.part.types.insert(ty, Span::UNDEFINED))
    }

    fn global(&mut self, handle: Handle<GlobalVariable>) -> Handle<GlobalVariable> {
        if let Some(&copy) = self.globals.get(&handle) {
            return copy;
        }
        let original = &self.whole.global_variables[handle];
        let (ty, init) = (self.ty(original.ty), original.init.map(|init| self.initializer(init)));
        let copy = self.part.global_variables.append(GlobalVariable { ty, init, ..original.clone() }, Span::UNDEFINED);
        *self.globals.entry(handle).or_insert(copy)
    }

    fn initializer(&mut self, handle: Handle<Expression>) -> Handle<Expression> {
        let mut expression = self.whole.global_expressions[handle].clone();
        if let Expression::Compose { ty, components } = &mut expression {
            *ty = self.ty(*ty);
            components.iter_mut().for_each(|component| *component = self.initializer(*component));
        }
        self.part.global_expressions.append(expression, Span::UNDEFINED)
    }
}
