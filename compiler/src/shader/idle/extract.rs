//! Follows every path through a shader at once, and lists the ways that an invocation can end.
//!
//! Calls are inlined and both sides of a branch are run, each under the condition that leads there. A store or
//! anything else beyond the proof ends its path: if that path can be taken, the pass runs anyway.

use naga::{Block, Expression, Function, Handle, Span, Statement, SwitchCase, SwitchValue, valid::FunctionInfo};
use rustc_hash::FxHashMap;

use super::{
    graph::{FALSE, Graph, OPAQUE, Symbol, TRUE},
    node::{Binary, Id, LONGEST_SIDE, Node},
};
use crate::shader::checked::Checked;

/// How many expressions and statements are followed.
const MAX_WORK: usize = 20_000;

pub enum Ending {
    Discard,
    Return(Option<Symbol>),
    Blocked(Obstacle),
}

pub struct Exit {
    /// Whether an invocation ends here.
    pub guard: Id,
    pub ending: Ending,
    pub span: Span,
}

pub struct Extractor<'a> {
    pub checked: &'a Checked<'a>,
    pub graph: Graph,
    /// The globals by handle, and then the locals of each call in progress.
    pub variables: Vec<Symbol>,
    pub work: usize,
    /// In program order.
    pub exits: Vec<Exit>,
    /// The source of each condition.
    pub tests: FxHashMap<Id, Span>,
    /// Whether an invocation gets to the statement being followed.
    pub live: Id,
    /// Counts the statements that cut a path short. Without one, a branch rejoins as it began.
    pub jumps: usize,
}

/// One inlined call.
pub struct Call<'a> {
    pub function: &'a Function,
    pub info: &'a FunctionInfo,
    pub arguments: Vec<Symbol>,
    pub values: FxHashMap<Handle<Expression>, Symbol>,
    pub first_variable: usize,
    /// Like `live`, but taking for granted that the call is made and has not returned. That is all that matters to
    /// its locals, and it stays known after a return that depends on the pixel.
    pub scope: Id,
    /// Each `return` of a helper, of which the first whose condition holds is taken. Absent in the main function.
    pub returns: Option<Vec<(Id, Symbol)>>,
    /// The paths that have returned, and those that have left the innermost `switch`.
    returned: Id,
    pub broken: Id,
    pub breaks: usize,
}

impl<'a> Extractor<'a> {
    pub fn run(checked: &'a Checked<'a>, function: &'a Function, info: &'a FunctionInfo, is_fragment: bool) -> Self {
        let (variables, exits, tests) = Default::default();
        let mut this = Self { checked, graph: Graph::new(), variables, work: 0, exits, tests, live: TRUE, jumps: 0 };
        for (_, global) in checked.module.global_variables.iter() {
            let initial = match global.init {
                _ if global.space != naga::AddressSpace::Private => OPAQUE,
                Some(init) => this.constant(&checked.module.global_expressions[init]),
                None => this.zero(global.ty),
            };
            this.variables.push(initial);
        }
        let position = Symbol::List(
            (0..2).map(|axis| Symbol::Scalar(this.graph.add(Node::Position(axis)))).chain([OPAQUE, OPAQUE]).collect(),
        );
        // A pixel's centre is half a pixel from the edge, which is far more than interpolation can be off by.
        let inset = 0.5 / LONGEST_SIDE;
        let uv = Symbol::List(vec![Symbol::Scalar(this.graph.within(inset, 1.0 - inset)); 2].into());
        let arguments = if is_fragment { vec![Symbol::List([position, uv].into())] } else { Vec::new() };
        this.call(function, info, arguments, None);
        this.exit(Ending::Return(None), Span::UNDEFINED);
        this
    }

    fn call(
        &mut self,
        function: &'a Function,
        info: &'a FunctionInfo,
        arguments: Vec<Symbol>,
        returns: Option<Vec<(Id, Symbol)>>,
    ) -> Symbol {
        let (first_variable, entered, exits, jumps) = (self.variables.len(), self.live, self.exits.len(), self.jumps);
        let values = FxHashMap::default();
        let mut call = Call {
            function,
            info,
            arguments,
            values,
            first_variable,
            scope: TRUE,
            returns,
            returned: FALSE,
            broken: FALSE,
            breaks: 0,
        };
        for (_, local) in function.local_variables.iter() {
            self.work += 1;
            let initial = match local.init {
                Some(init) => self.value(&mut call, init),
                None => self.zero(local.ty),
            };
            self.variables.push(initial);
        }
        self.block(&mut call, &function.body);
        self.variables.truncate(first_variable);
        if self.exits.len() == exits {
            (self.live, self.jumps) = (entered, jumps);
        } else {
            self.live = self.graph.or(self.live, call.returned);
        }
        let returns = call.returns.unwrap_or_default().into_iter().rev();
        let chosen =
            returns.reduce(|(_, later), (condition, value)| (TRUE, self.graph.choose(condition, &value, &later)));
        chosen.map_or(OPAQUE, |(_, value)| value)
    }

    fn exit(&mut self, ending: Ending, span: Span) {
        if self.live != FALSE {
            self.exits.push(Exit { guard: self.live, ending, span });
        }
        self.jump();
    }

    fn jump(&mut self) {
        self.live = FALSE;
        self.jumps += 1;
    }

    pub fn block(&mut self, call: &mut Call<'a>, block: &'a Block) {
        for (statement, &span) in block.span_iter() {
            if self.live == FALSE {
                return;
            }
            self.work += 1;
            if self.work > MAX_WORK {
                return self.exit(Ending::Blocked(Obstacle::Length), span);
            }
            self.statement(call, statement, span);
        }
    }

    pub fn statement(&mut self, call: &mut Call<'a>, statement: &'a Statement, span: Span) {
        match *statement {
            Statement::Emit(ref range) => range.clone().for_each(|expression| drop(self.value(call, expression))),
            Statement::Block(ref block) => self.block(call, block),
            Statement::If { condition, ref accept, ref reject } => {
                let holds = self.value(call, condition).id();
                let fails = self.graph.not(holds);
                self.branch(call, vec![(holds, accept), (fails, reject)]);
                if self.short_circuit(call, holds, accept, reject).is_none() {
                    self.tests.insert(holds, call.function.expressions.get_span(condition));
                }
            }
            Statement::Switch { selector, ref cases } => self.switch(call, selector, cases, span),
            Statement::Break | Statement::Continue => {
                // A loop takes up its own paths again, whichever way they left its body.
                call.broken = self.graph.or(call.broken, self.live);
                call.scope = FALSE;
                call.breaks += 1;
                self.jump();
            }
            Statement::Return { value } => {
                let value = value.map(|value| self.value(call, value));
                let Some(returns) = &mut call.returns else { return self.exit(Ending::Return(value), span) };
                returns.push((call.scope, value.unwrap_or(OPAQUE)));
                call.returned = self.graph.or(call.returned, self.live);
                self.jump();
            }
            Statement::Kill => self.exit(Ending::Discard, span),
            Statement::Store { pointer, value } | Statement::Atomic { pointer, value, .. } => {
                match self.value(call, pointer) {
                    Symbol::Variable { index, path } => {
                        let guard = if index >= call.first_variable { call.scope } else { self.live };
                        let (old, new) = (self.variables[index].clone(), self.value(call, value));
                        self.variables[index] = self.stored(&old, &path, guard, &new);
                    }
                    Symbol::Workgroup => {}
                    _ => self.exit(Ending::Blocked(Obstacle::Store), span),
                }
            }
            Statement::Call { function, ref arguments, result } => {
                let arguments = arguments.iter().map(|argument| self.value(call, *argument)).collect();
                let (callee, info) = (&self.checked.module.functions[function], &self.checked.info[function]);
                let value = self.call(callee, info, arguments, Some(Vec::new()));
                call.values.extend(result.map(|result| (result, value)));
            }
            Statement::ControlBarrier(_) | Statement::MemoryBarrier(_) | Statement::WorkGroupUniformLoad { .. } => {}
            Statement::SubgroupBallot { .. }
            | Statement::SubgroupGather { .. }
            | Statement::SubgroupCollectiveOperation { .. } => {}
            Statement::Loop { ref body, ref continuing, .. } => self.follow_loop(call, body, continuing),
            _ => self.exit(Ending::Blocked(Obstacle::Store), span),
        }
    }

    /// naga turns `a || b` into a branch that sets a nameless local. Seen whole, `b` can settle it when `a` is unknown.
    fn short_circuit(&mut self, call: &mut Call<'a>, condition: Id, accept: &Block, reject: &Block) -> Option<()> {
        let [Statement::Store { pointer, value: otherwise }] = reject[..] else { return None };
        let Statement::Store { pointer: same, value: right } = *accept.last()? else { return None };
        let Expression::LocalVariable(local) = call.function.expressions[pointer] else { return None };
        (pointer == same && call.function.local_variables[local].name.is_none()).then_some(())?;
        let (right, otherwise) = (call.values.get(&right).cloned().unwrap_or(OPAQUE), self.value(call, otherwise));
        self.variables[call.first_variable + local.index()] = self.graph.choose(condition, &right, &otherwise);
        Some(())
    }

    /// Follows arms of which exactly one is taken.
    fn branch(&mut self, call: &mut Call<'a>, arms: Vec<(Id, &'a Block)>) {
        let (live, scope, jumps, breaks) = (self.live, call.scope, self.jumps, call.breaks);
        let (mut live_after, mut scope_after) = (FALSE, FALSE);
        for (condition, block) in arms {
            (self.live, call.scope) = (self.graph.and(live, condition), self.graph.and(scope, condition));
            self.block(call, block);
            (live_after, scope_after) = (self.graph.or(live_after, self.live), self.graph.or(scope_after, call.scope));
        }
        self.live = if self.jumps == jumps { live } else { live_after };
        call.scope = if call.breaks == breaks { scope } else { scope_after };
    }

    fn switch(&mut self, call: &mut Call<'a>, selector: Handle<Expression>, cases: &'a [SwitchCase], span: Span) {
        // WGSL falls through only from the empty cases that `case a, b` becomes.
        let selector = self.value(call, selector).id();
        let matches: Vec<Option<Id>> = (cases.iter())
            .map(|case| match case.value {
                SwitchValue::I32(value) => Some(value.cast_unsigned()),
                SwitchValue::U32(value) => Some(value),
                SwitchValue::Default => None,
            })
            .map(|value| {
                let value = self.graph.add(Node::Int(value?));
                Some(self.graph.binary(Binary::Equal, selector, value))
            })
            .collect();
        let any = matches.iter().flatten().fold(FALSE, |any, &matched| self.graph.or(any, matched));
        let default = self.graph.not(any);
        let (mut arms, mut condition) = (Vec::new(), FALSE);
        for (case, matched) in cases.iter().zip(matches) {
            condition = self.graph.or(condition, matched.unwrap_or(default));
            match (case.fall_through, case.body.is_empty()) {
                (true, true) => {}
                (true, false) => return self.exit(Ending::Blocked(Obstacle::Length), span),
                (false, _) => arms.push((std::mem::replace(&mut condition, FALSE), &case.body)),
            }
        }
        let outer = (call.scope, std::mem::replace(&mut call.broken, FALSE), call.breaks);
        self.branch(call, arms);
        self.live = self.graph.or(self.live, call.broken);
        (call.scope, call.broken, call.breaks) = outer;
    }

    /// `old`, with `new` at `path` where `guard` holds.
    fn stored(&mut self, old: &Symbol, path: &[Option<usize>], guard: Id, new: &Symbol) -> Symbol {
        match (path, old.parts()) {
            ([], _) => self.graph.choose(guard, new, old),
            ([Some(step), rest @ ..], Some(parts)) if *step < parts.len() => {
                let mut parts = parts.to_vec();
                parts[*step] = self.stored(&parts[*step], rest, guard, new);
                Symbol::List(parts.into())
            }
            _ => self.graph.choose(guard, &OPAQUE, old),
        }
    }
}

/// Why a pass has to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Obstacle {
    Color,
    Stencil,
    Store,
    Length,
    Geometry,
}
