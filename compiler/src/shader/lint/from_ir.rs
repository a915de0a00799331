//! Reads naga's IR for the lints.

use naga::{
    AddressSpace, Block, Expression, Function, Handle, Module, ShaderStage, Span, Statement, Type, TypeInner,
    valid::{FunctionInfo, ModuleInfo},
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Finding, Holder,
    flow::{self, Analysis, Id, Origin, Step},
};
use crate::shader::{ir, link::Linked};

/// What the lints find in all that the module's fragment entry points reach.
pub fn findings(module: &Module, info: &ModuleInfo, linked: &Linked) -> Vec<Finding<Span>> {
    let functions: Vec<&Function> = ir::functions(module).collect();
    let infos = module.functions.iter().map(|(handle, _)| &info[handle]);
    let infos: Vec<_> = infos.chain((0..module.entry_points.len()).map(|index| info.get_entry_point(index))).collect();
    let flows: Vec<_> = functions.iter().map(|function| flow_of(module, function)).collect();

    let mut analysis = Analysis::new(&flows);
    let mut pending = Vec::new();
    for (entry, index) in module.entry_points.iter().zip(module.functions.len()..) {
        if entry.stage == ShaderStage::Fragment {
            analysis.entry_point(index);
            pending.push(index);
        }
    }
    let mut arrays = Arrays::new(module, linked);
    let mut reached = FxHashSet::default();
    while let Some(index) = pending.pop() {
        if reached.insert(index) {
            arrays.search(functions[index], infos[index]);
            pending.extend(ir::callees(functions[index]).into_iter().map(Handle::index));
        }
    }
    arrays.findings.into_iter().chain(analysis.findings).collect()
}

struct Arrays<'a> {
    module: &'a Module,
    linked: &'a Linked,
    /// The types that are or contain an array.
    holders: FxHashSet<Handle<Type>>,
    findings: Vec<Finding<Span>>,
}

impl<'a> Arrays<'a> {
    fn new(module: &'a Module, linked: &'a Linked) -> Self {
        let mut holders = FxHashSet::default();
        for (handle, ty) in module.types.iter() {
            let holds = match &ty.inner {
                TypeInner::Struct { members, .. } => members.iter().any(|member| holders.contains(&member.ty)),
                inner => matches!(inner, TypeInner::Array { .. }),
            };
            holders.extend(holds.then_some(handle));
        }
        Self { module, linked, holders, findings: Vec::new() }
    }

    fn found(&mut self, holder: Holder, ty: Handle<Type>, name: impl FnOnce() -> String, site: Span) {
        if self.holders.contains(&ty) {
            let bytes = self.module.types[ty].inner.try_size(self.module.to_ctx()).unwrap_or(0).into();
            self.findings.push(Finding::Array { site, name: Linked::plain(&name()), bytes, holder });
        }
    }

    fn search(&mut self, function: &Function, info: &FunctionInfo) {
        let (module, linked, expressions) = (self.module, self.linked, &function.expressions);
        for (handle, local) in function.local_variables.iter() {
            let name = || local.name.clone().unwrap_or_default();
            self.found(Holder::Variable, local.ty, name, function.local_variables.get_span(handle));
        }
        let mut spilled = FxHashSet::default();
        for (handle, expression) in expressions.iter() {
            match *expression {
                Expression::GlobalVariable(handle)
                    if module.global_variables[handle].space == AddressSpace::Private =>
                {
                    let global = &module.global_variables[handle];
                    let name = || global.name.clone().unwrap_or_default();
                    self.found(Holder::Variable, global.ty, name, module.global_variables.get_span(handle));
                }
                // SPIR-V can index a value only by a constant, so naga stores any other in a variable first.
                Expression::Access { base, index } if expressions[index].is_dynamic_index() => {
                    let Some(ty) = info[base].ty.handle().filter(|_| spilled.insert(base)) else { continue };
                    let access = expressions.get_span(handle);
                    let name = || match function.named_expressions.get(&base) {
                        Some(name) => name.clone(),
                        None => linked.quote(access).split('[').next().unwrap_or_default().into(),
                    };
                    self.found(Holder::IndexedValue, ty, name, access);
                }
                _ => {}
            }
        }
    }
}

fn flow_of(module: &Module, function: &Function) -> flow::Function<Span> {
    let first_local = function.expressions.len() as Id;
    let first_parameter = first_local + function.local_variables.len() as Id;
    let mut reader = Reader { function, steps: Vec::new(), variables: FxHashMap::default(), open: Vec::new() };
    for (handle, expression) in function.expressions.iter() {
        match *expression {
            Expression::LocalVariable(local) => {
                _ = reader.variables.insert(handle, first_local + local.index() as Id);
            }
            Expression::FunctionArgument(index) => _ = reader.variables.insert(handle, first_parameter + index),
            Expression::GlobalVariable(global) => {
                let origin = match module.global_variables[global].space {
                    AddressSpace::Uniform | AddressSpace::Immediate => Origin::Uniform,
                    AddressSpace::Storage { .. } | AddressSpace::Handle => Origin::Inputs,
                    _ => Origin::Pixel,
                };
                reader.steps.push(Step::Value {
                    id: reader.id(handle),
                    inputs: Vec::new(),
                    origin,
                    site: Span::UNDEFINED,
                });
            }
            _ => {}
        }
    }
    reader.block(&function.body);
    flow::Function { parameters: (first_parameter..).take(function.arguments.len()).collect(), steps: reader.steps }
}

struct Reader<'a> {
    function: &'a Function,
    steps: Vec<Step<Span>>,
    /// Several expressions can name one local or parameter.
    variables: FxHashMap<Handle<Expression>, Id>,
    /// The statements around the one being read.
    open: Vec<Construct>,
}

#[derive(Clone, Copy, PartialEq)]
enum Construct {
    If,
    Switch,
    Loop,
}

impl Reader<'_> {
    fn id(&self, expression: Handle<Expression>) -> Id {
        self.variables.get(&expression).copied().unwrap_or(expression.index() as Id)
    }

    fn ids(&self, expressions: impl IntoIterator<Item = Handle<Expression>>) -> Vec<Id> {
        expressions.into_iter().map(|expression| self.id(expression)).collect()
    }

    fn arms<'b>(&mut self, construct: Construct, on: Handle<Expression>, arms: impl IntoIterator<Item = &'b Block>) {
        let mut separator = Step::Branch { condition: self.id(on) };
        self.open.push(construct);
        for arm in arms {
            self.steps.push(std::mem::replace(&mut separator, Step::NextArm));
            self.block(arm);
        }
        self.open.pop();
        self.steps.push(Step::End);
    }

    /// Leaves the rest of the innermost construct that is one of `targets`.
    fn jump(&mut self, targets: &[Construct], condition: Option<Handle<Expression>>) {
        let (frame, condition) =
            (self.open.iter().rposition(|open| targets.contains(open)), condition.map(|it| self.id(it)));
        self.steps.extend(frame.map(|frame| Step::Jump { frame, condition }));
    }

    fn block(&mut self, block: &Block) {
        for (statement, &site) in block.span_iter() {
            match *statement {
                Statement::Emit(ref range) => range.clone().for_each(|expression| self.expression(expression)),
                Statement::Block(ref block) => self.block(block),
                Statement::If { condition, ref accept, ref reject } => {
                    self.arms(Construct::If, condition, [accept, reject]);
                }
                Statement::Switch { selector, ref cases } => {
                    let arms = cases.iter().filter(|case| !case.fall_through).map(|case| &case.body);
                    self.arms(Construct::Switch, selector, arms);
                }
                Statement::Loop { ref body, ref continuing, break_if } => {
                    self.steps.push(Step::Loop);
                    self.open.push(Construct::Loop);
                    self.block(body);
                    self.block(continuing);
                    self.jump(&[Construct::Loop], break_if);
                    self.open.pop();
                    self.steps.push(Step::End);
                }
                Statement::Break => self.jump(&[Construct::Loop, Construct::Switch], None),
                Statement::Continue => self.jump(&[Construct::Loop], None),
                Statement::Return { value } => self.steps.push(Step::Return { values: self.ids(value), site }),
                Statement::Kill => self.steps.push(Step::Discard { site }),
                Statement::Store { pointer, value } => {
                    let variable = self.id(ir::root_of(self.function, pointer));
                    self.steps.push(Step::Store { variable, inputs: self.ids([pointer, value]) });
                }
                Statement::Atomic { result: Some(result), .. } => {
                    self.steps.push(Step::Value {
                        id: self.id(result),
                        inputs: Vec::new(),
                        origin: Origin::Pixel,
                        site,
                    });
                }
                Statement::Call { function, ref arguments, result } => {
                    let (arguments, result) =
                        (self.ids(arguments.iter().copied()), result.map(|result| self.id(result)));
                    self.steps.push(Step::Call { function: function.index(), arguments, result, site });
                }
                _ => {}
            }
        }
    }

    fn expression(&mut self, handle: Handle<Expression>) {
        let expression = &self.function.expressions[handle];
        let mut operands = ir::operands(expression);
        if let Expression::Load { pointer } = *expression {
            operands.push(ir::root_of(self.function, pointer));
        }
        let origin = match expression {
            _ if ir::takes_derivative(expression) => Origin::Derivative,
            Expression::ImageSample { .. } | Expression::ImageLoad { .. } => Origin::TextureRead,
            _ => Origin::Inputs,
        };
        let site = self.function.expressions.get_span(handle);
        self.steps.push(Step::Value { id: self.id(handle), inputs: self.ids(operands), origin, site });
    }
}
