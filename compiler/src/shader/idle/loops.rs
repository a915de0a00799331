//! Follows a loop without counting its rounds.
//!
//! The test at its top is followed exactly, so a loop that runs zero times changes nothing. One that is entered may
//! leave any value in each variable that it assigns. Its body is followed once from that state, which stands for every
//! round, to find the stores and returns in it.

use naga::{Block, Expression, Statement};

use super::{
    extract::{Call, Extractor},
    graph::{FALSE, OPAQUE, TRUE, UNKNOWN},
    node::Id,
};
use crate::shader::ir;

impl<'a> Extractor<'a> {
    pub fn follow_loop(&mut self, call: &mut Call<'a>, body: &'a Block, continuing: &'a Block) {
        let enters = self.first_test(call, body);
        let statements = [body, continuing].map(ir::statements).concat();
        self.work += statements.len();
        let mut assigned = Vec::new();
        for (statement, _) in statements {
            let pointers = match statement {
                Statement::Emit(range) => {
                    range.clone().for_each(|expression| drop(call.values.remove(&expression)));
                    continue;
                }
                Statement::Store { pointer, .. } => std::slice::from_ref(pointer),
                Statement::Call { arguments, .. } => arguments,
                _ => continue,
            };
            assigned.extend(pointers.iter().filter_map(|&pointer| {
                match call.function.expressions[ir::root_of(call.function, pointer)] {
                    Expression::LocalVariable(local) => Some(call.first_variable + local.index()),
                    _ => None,
                }
            }));
        }
        // Globals and the callers' variables can be reached in too many ways to tell.
        assigned.extend(0..call.first_variable);
        assigned.sort_unstable();
        assigned.dedup();
        self.work += assigned.len();

        let outer = (self.live, call.scope, std::mem::replace(&mut call.broken, FALSE), call.breaks, self.jumps);
        let endings = |this: &Self, call: &Call| this.exits.len() + call.returns.as_ref().map_or(0, Vec::len);
        let endings_before = endings(self, call);
        // No invocation is certain to get to any place in it.
        let perhaps = self.graph.and(enters, UNKNOWN);
        let (live, scope) = (self.graph.and(self.live, perhaps), self.graph.and(call.scope, perhaps));
        for block in [Some(body), Some(continuing), None] {
            for &index in &assigned {
                let guard = if index >= call.first_variable { scope } else { live };
                self.variables[index] = self.graph.choose(guard, &OPAQUE, &self.variables[index].clone());
            }
            (self.live, call.scope) = (live, scope);
            block.into_iter().for_each(|block| self.block(call, block));
        }
        (self.live, call.scope, call.broken, call.breaks, self.jumps) = outer;
        if endings(self, call) > endings_before {
            let stays = self.graph.not(perhaps);
            self.live = self.graph.and(self.live, stays);
            self.jumps += 1;
        }
    }

    /// Follows the loop up to its first `break`, and gives the condition under which it goes on from there.
    fn first_test(&mut self, call: &mut Call<'a>, body: &'a Block) -> Id {
        let is_break = |block: &Block| matches!(block[..], [Statement::Break]);
        let only_assigns = |block: &Block| {
            let is_plain =
                |it: &Statement| matches!(it, Statement::Emit(_) | Statement::Store { .. } | Statement::If { .. });
            ir::statements(block).into_iter().all(|(statement, _)| is_plain(statement))
        };
        for (statement, &span) in body.span_iter() {
            match *statement {
                Statement::If { condition, ref accept, ref reject }
                    if accept.is_empty() && is_break(reject) || is_break(accept) && reject.is_empty() =>
                {
                    let holds = self.value(call, condition).id();
                    self.tests.insert(holds, call.function.expressions.get_span(condition));
                    return if accept.is_empty() { holds } else { self.graph.not(holds) };
                }
                // This is what `&&` and `||` become.
                Statement::If { ref accept, ref reject, .. } if only_assigns(accept) && only_assigns(reject) => {}
                Statement::Emit(_) | Statement::Call { .. } => {}
                _ => break,
            }
            self.statement(call, statement, span);
        }
        TRUE
    }
}
