//! Refuses a barrier that only some invocations of a workgroup may reach, as the others would wait for ever.
//!
//! This is the uniformity analysis of the WGSL specification, which naga lacks. Each function becomes a graph in which
//! a node is a value or a point of control flow, and its edges lead to what it depends on. A barrier is at fault if its
//! point leads to something that varies between invocations. If it leads to the function's start or to a parameter, each
//! caller inherits the question.

use framewright_schema::{Diagnostic, SlotAccess};
use naga::{
    AddressSpace, Binding, Block, BuiltIn, Expression, Function, Handle, ImageClass, Span, Statement, StorageAccess,
    TypeInner, valid::FunctionInfo,
};

use super::{Resource, checked::Checked, ir};

/// The index of a node.
type Id = usize;
const UNIFORM: Id = 0;

#[derive(Clone, Copy, PartialEq)]
enum Node {
    /// Depends on nothing.
    Uniform,
    /// Differs between invocations, and is read here.
    Varying(Span),
    /// Whether the function is called.
    Start,
    Argument(usize),
    /// What a pointer argument points to when the function starts.
    Contents(usize),
    Both(Id, Id),
}

/// What a caller needs to know of a function. Its nodes are all without edges.
#[derive(Default)]
struct Summary {
    /// What must be uniform, each with the barrier that needs it to be.
    needs: Vec<(Node, Span)>,
    result: Vec<Node>,
    /// What each argument points to afterwards.
    contents: Vec<Vec<Node>>,
}

/// What holds at one point of a function.
#[derive(Clone)]
struct State {
    /// Whether an invocation gets here.
    control: Id,
    /// What each argument points to, and then each local variable.
    variables: Vec<Id>,
}

/// The states in which a statement can end, by how it ends.
#[derive(Default)]
struct Exits {
    next: Option<State>,
    broken: Option<State>,
    continued: Option<State>,
    returned: Option<State>,
}

pub fn check(checked: &Checked) -> Result<(), Diagnostic> {
    let Checked { module, info, linked, .. } = checked;
    let Some(entry) = module.entry_points.iter().position(|entry| entry.stage == naga::ShaderStage::Compute) else {
        return Ok(());
    };
    let fault = |(barrier, cause): (Span, Span)| {
        let (at, text) = (linked.locate([cause]), linked.quote(cause));
        let message = format!(
            "every invocation of a workgroup must reach this barrier together, but that depends on `{text}` ({}:{}), \
             which can differ between them. Move the barrier out of the branch or loop and above any early return, or \
             read the value with `workgroupUniformLoad`",
            at.file, at.line
        );
        linked.error(barrier, message)
    };
    let mut summaries = Vec::new();
    for (handle, function) in module.functions.iter() {
        summaries.push(Graph::new(checked, function, &info[handle], &summaries).summarise().map_err(fault)?);
    }
    let graph = Graph::new(checked, &module.entry_points[entry].function, info.get_entry_point(entry), &summaries);
    graph.summarise().map(drop).map_err(fault)
}

struct Graph<'a> {
    checked: &'a Checked<'a>,
    function: &'a Function,
    info: &'a FunctionInfo,
    /// Those of all the functions that this one can call.
    summaries: &'a [Summary],
    nodes: Vec<Node>,
    /// By expression, once it has been worked out.
    values: Vec<Option<Id>>,
    needs: Vec<(Id, Span)>,
    result: Id,
}

impl<'a> Graph<'a> {
    fn new(checked: &'a Checked, function: &'a Function, info: &'a FunctionInfo, summaries: &'a [Summary]) -> Self {
        let (nodes, values) = (vec![Node::Uniform], vec![None; function.expressions.len()]);
        Self { checked, function, info, summaries, nodes, values, needs: Vec::new(), result: UNIFORM }
    }

    /// Fails with the places of a barrier and of the varying value that it depends on.
    fn summarise(mut self) -> Result<Summary, (Span, Span)> {
        let arguments = self.function.arguments.len();
        let mut variables: Vec<Id> = (0..arguments).map(|index| self.add(Node::Contents(index))).collect();
        variables.resize(arguments + self.function.local_variables.len(), UNIFORM);
        let start = State { control: self.add(Node::Start), variables };
        let Exits { next, returned, .. } = self.block(&self.function.body, start);
        let end = self.join(next, returned).map(|end| end.variables).unwrap_or_default();

        let (mut summary, mut seen) = (Summary::default(), vec![false; self.nodes.len()]);
        for &(node, barrier) in &self.needs {
            for source in self.sources(node, &mut seen) {
                match source {
                    Node::Varying(cause) => return Err((barrier, cause)),
                    _ => summary.needs.push((source, barrier)),
                }
            }
        }
        let sources = |node| self.sources(node, &mut vec![false; self.nodes.len()]);
        summary.result = sources(self.result);
        let pointers = self.function.arguments.iter().map(|it| self.checked.module.types[it.ty].inner.pointer_space());
        summary.contents = pointers.zip(end).map(|(space, node)| space.map_or(Vec::new(), |_| sources(node))).collect();
        Ok(summary)
    }

    /// The nodes without edges that `node` leads to, leaving out those already `seen`. One that varies says it all.
    fn sources(&self, node: Id, seen: &mut [bool]) -> Vec<Node> {
        let (mut found, mut pending) = (Vec::new(), vec![node]);
        while let Some(node) = pending.pop() {
            match self.nodes[node] {
                _ if std::mem::replace(&mut seen[node], true) => {}
                Node::Uniform => {}
                Node::Both(a, b) => pending.extend([a, b]),
                varying @ Node::Varying(_) => return vec![varying],
                source => found.push(source),
            }
        }
        found
    }

    fn add(&mut self, node: Node) -> Id {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    fn both(&mut self, a: Id, b: Id) -> Id {
        if a == b || a.min(b) == UNIFORM { a.max(b) } else { self.add(Node::Both(a, b)) }
    }

    fn join(&mut self, a: Option<State>, b: Option<State>) -> Option<State> {
        let (Some(a), Some(b)) = (&a, &b) else { return a.or(b) };
        let variables = a.variables.iter().zip(&b.variables).map(|(&a, &b)| self.both(a, b)).collect();
        Some(State { control: self.both(a.control, b.control), variables })
    }

    fn join_exits(&mut self, a: Exits, b: Exits) -> Exits {
        Exits {
            next: self.join(a.next, b.next),
            broken: self.join(a.broken, b.broken),
            continued: self.join(a.continued, b.continued),
            returned: self.join(a.returned, b.returned),
        }
    }

    fn block(&mut self, block: &Block, state: State) -> Exits {
        let mut exits = Exits { next: Some(state), ..Exits::default() };
        for (statement, &span) in block.span_iter() {
            let Some(state) = exits.next.take() else { break };
            let own = self.statement(statement, span, state);
            exits = self.join_exits(exits, own);
        }
        exits
    }

    fn statement(&mut self, statement: &Statement, span: Span, mut state: State) -> Exits {
        match *statement {
            Statement::Emit(ref range) => range.clone().for_each(|expression| _ = self.value(expression, &state)),
            Statement::Block(ref block) => return self.block(block, state),
            Statement::If { condition, ref accept, ref reject } => {
                return self.branch(condition, [accept, reject], &state).rejoined(state.control);
            }
            Statement::Switch { selector, ref cases } => {
                // WGSL falls through only from the empty cases that `case a, b` becomes.
                let arms = cases.iter().filter(|case| !case.fall_through).map(|case| &case.body);
                let exits = self.branch(selector, arms, &state);
                return Exits { next: self.join(exits.next, exits.broken), broken: None, ..exits }
                    .rejoined(state.control);
            }
            Statement::Loop { ref body, ref continuing, break_if } => {
                return self.repeat(body, continuing, break_if, state);
            }
            Statement::Break => return Exits { broken: Some(state), ..Exits::default() },
            Statement::Continue => return Exits { continued: Some(state), ..Exits::default() },
            Statement::Return { value } => {
                let value = value.map_or(UNIFORM, |value| self.value_here(value, &state));
                self.result = self.both(self.result, value);
                return Exits { returned: Some(state), ..Exits::default() };
            }
            Statement::Store { pointer, value } => {
                let value = self.value_here(value, &state);
                self.store(pointer, value, &mut state);
            }
            Statement::ControlBarrier(_) => self.needs.push((state.control, span)),
            Statement::WorkGroupUniformLoad { pointer, result } => {
                let place = self.value_here(pointer, &state);
                self.needs.push((place, span));
                self.values[result.index()] = Some(UNIFORM);
            }
            Statement::Call { function, ref arguments, result } => {
                self.call(&self.summaries[function.index()], arguments, result, &mut state);
            }
            _ => {}
        }
        Exits { next: Some(state), ..Exits::default() }
    }

    fn branch<'b>(
        &mut self,
        on: Handle<Expression>,
        arms: impl IntoIterator<Item = &'b Block>,
        state: &State,
    ) -> Exits {
        let control = self.value_here(on, state);
        arms.into_iter().fold(Exits::default(), |all, arm| {
            let own = self.block(arm, State { control, ..state.clone() });
            self.join_exits(all, own)
        })
    }

    /// The top of a loop gets a node for each thing that can change, which is tied to the bottom once that is known.
    fn repeat(&mut self, body: &Block, continuing: &Block, until: Option<Handle<Expression>>, before: State) -> Exits {
        let mut top = State { control: self.add(Node::Both(before.control, UNIFORM)), ..before.clone() };
        let mut changed = Vec::new();
        for (statement, _) in [body, continuing].into_iter().flat_map(ir::statements) {
            let pointers = match statement {
                Statement::Store { pointer, .. } => std::slice::from_ref(pointer),
                Statement::Call { arguments, .. } => arguments,
                _ => &[],
            };
            changed.extend(pointers.iter().filter_map(|&pointer| self.variable(pointer)));
        }
        changed.iter().for_each(|&at| top.variables[at] = self.add(Node::Both(before.variables[at], UNIFORM)));

        let Exits { next, continued, mut broken, returned } = self.block(body, top.clone());
        if let Some(mut bottom) = self.join(next, continued).and_then(|state| self.block(continuing, state).next) {
            if let Some(condition) = until {
                bottom.control = self.value_here(condition, &bottom);
                broken = self.join(broken, Some(bottom.clone()));
            }
            self.nodes[top.control] = Node::Both(before.control, bottom.control);
            for at in changed {
                self.nodes[top.variables[at]] = Node::Both(before.variables[at], bottom.variables[at]);
            }
        }
        Exits { next: broken, returned, ..Exits::default() }.rejoined(before.control)
    }

    fn call(
        &mut self,
        callee: &Summary,
        arguments: &[Handle<Expression>],
        result: Option<Handle<Expression>>,
        state: &mut State,
    ) {
        let before = state.clone();
        let here = |this: &mut Self, sources: &[Node]| {
            sources.iter().fold(UNIFORM, |all, &source| {
                let node = match source {
                    Node::Start => before.control,
                    Node::Argument(index) => this.value(arguments[index], &before),
                    Node::Contents(index) => this.load(arguments[index], arguments[index], &before),
                    varying => this.add(varying),
                };
                this.both(all, node)
            })
        };
        for &(source, barrier) in &callee.needs {
            let node = here(self, &[source]);
            self.needs.push((node, barrier));
        }
        for (&argument, sources) in arguments.iter().zip(&callee.contents) {
            let contents = here(self, sources);
            self.store(argument, contents, state);
        }
        if let Some(result) = result {
            self.values[result.index()] = Some(here(self, &callee.result));
        }
    }

    /// The index in [`State::variables`] of what `pointer` points into, if that belongs to one invocation's calls.
    fn variable(&self, pointer: Handle<Expression>) -> Option<usize> {
        self.type_of(pointer).pointer_space().filter(|&space| space == AddressSpace::Function)?;
        match self.function.expressions[ir::root_of(self.function, pointer)] {
            Expression::FunctionArgument(index) => Some(index as usize),
            Expression::LocalVariable(local) => Some(self.function.arguments.len() + local.index()),
            _ => None,
        }
    }

    fn type_of(&self, expression: Handle<Expression>) -> &'a TypeInner {
        self.info[expression].ty.inner_with(&self.checked.module.types)
    }

    fn store(&mut self, pointer: Handle<Expression>, value: Id, state: &mut State) {
        let Some(variable) = self.variable(pointer) else { return };
        let is_whole = ir::root_of(self.function, pointer) == pointer;
        let rest = if is_whole { UNIFORM } else { self.load(pointer, pointer, state) };
        state.variables[variable] = self.both(value, rest);
    }

    /// What the expression `site` reads through `pointer`.
    fn load(&mut self, pointer: Handle<Expression>, site: Handle<Expression>, state: &State) -> Id {
        let is_fixed = |global| match self.checked.resource(global) {
            // Every buffer is declared to naga as writable.
            Some(Resource::Buffer(slot)) => self.checked.schema.buffers[slot as usize].access == SlotAccess::Read,
            resource => resource.is_some(),
        };
        let contents = match (self.variable(pointer), &self.function.expressions[ir::root_of(self.function, pointer)]) {
            (Some(variable), _) => state.variables[variable],
            (None, &Expression::GlobalVariable(global)) if is_fixed(global) => UNIFORM,
            (None, _) if self.type_of(pointer).pointer_space() == Some(AddressSpace::Uniform) => UNIFORM,
            (None, _) => self.varying(site),
        };
        let place = self.value(pointer, state);
        self.both(contents, place)
    }

    fn varying(&mut self, site: Handle<Expression>) -> Id {
        self.add(Node::Varying(self.function.expressions.get_span(site)))
    }

    /// A value, together with whether an invocation gets to this use of it.
    fn value_here(&mut self, expression: Handle<Expression>, state: &State) -> Id {
        let value = self.value(expression, state);
        self.both(state.control, value)
    }

    fn value(&mut self, handle: Handle<Expression>, state: &State) -> Id {
        if let Some(known) = self.values[handle.index()] {
            return known;
        }
        let is_written = |image| {
            matches!(self.type_of(image), TypeInner::Image { class: ImageClass::Storage { access, .. }, .. }
                if access.contains(StorageAccess::STORE))
        };
        let value = match self.function.expressions[handle] {
            _ if let Some(varies) = self.input_varies(handle) => {
                if varies {
                    self.varying(handle)
                } else {
                    UNIFORM
                }
            }
            Expression::FunctionArgument(index) => self.add(Node::Argument(index as usize)),
            Expression::Load { pointer } => self.load(pointer, handle, state),
            Expression::AtomicResult { .. }
            | Expression::SubgroupBallotResult
            | Expression::SubgroupOperationResult { .. } => self.varying(handle),
            Expression::ImageLoad { image, .. } if is_written(image) => self.varying(handle),
            ref expression => ir::operands(expression).into_iter().fold(UNIFORM, |all, operand| {
                let value = self.value(operand, state);
                self.both(all, value)
            }),
        };
        self.values[handle.index()] = Some(value);
        value
    }

    /// For a parameter of the entry point, or a member of one, whether it differs within a workgroup.
    fn input_varies(&self, expression: Handle<Expression>) -> Option<bool> {
        (self.summaries.len() == self.checked.module.functions.len()).then_some(())?;
        let varies = |input: &Option<Binding>| {
            !matches!(input, Some(Binding::BuiltIn(BuiltIn::WorkGroupId | BuiltIn::NumWorkGroups)))
        };
        let (whole, member) = match self.function.expressions[expression] {
            Expression::AccessIndex { base, index } => (base, Some(index as usize)),
            _ => (expression, None),
        };
        let Expression::FunctionArgument(index) = self.function.expressions[whole] else { return None };
        Some(match (self.type_of(whole), member) {
            (TypeInner::Struct { members, .. }, Some(member)) => varies(&members[member].binding),
            (TypeInner::Struct { members, .. }, None) => members.iter().any(|member| varies(&member.binding)),
            _ => varies(&self.function.arguments[index as usize].binding),
        })
    }
}

impl Exits {
    /// Invocations that can leave a statement only by its end are together again there.
    fn rejoined(mut self, control: Id) -> Self {
        if let (Some(next), None, None, None) = (&mut self.next, &self.broken, &self.continued, &self.returned) {
            next.control = control;
        }
        self
    }
}
