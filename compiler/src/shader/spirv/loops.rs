//! Proves that loops end, so that naga need not add a counter of its own to each.

use naga::{BinaryOperator as Op, Block, Expression, Function, Handle, Literal, Statement};

use crate::shader::ir;

/// Whether every loop in `function` steps a counter towards a limit that it cannot miss.
pub fn are_counted(function: &Function) -> bool {
    ir::statements(&function.body).iter().all(|(statement, _)| match statement {
        Statement::Loop { body, continuing, .. } => is_counted(function, body, continuing).unwrap_or(false),
        _ => true,
    })
}

/// Matches what `for (…; i < limit; i += step)` becomes.
fn is_counted(function: &Function, body: &Block, continuing: &Block) -> Option<bool> {
    let expressions = &function.expressions;
    let is_action = |statement: &&Statement| !matches!(statement, Statement::Emit(_));
    // The limit may come from a call, as in `i < light_count()`.
    let test = body.iter().filter(is_action).find(|statement| !matches!(statement, Statement::Call { .. }));
    let Statement::If { condition, reject, .. } = test? else { return None };
    let [Statement::Break] = &reject[..] else { return None };
    let Expression::Binary { op: test, left: tested, right: limit } = expressions[*condition] else { return None };

    let mut updates = continuing.iter().filter(is_action);
    let (Some(&Statement::Store { pointer, value }), None) = (updates.next(), updates.next()) else { return None };
    let counter @ Expression::LocalVariable(_) = &expressions[pointer] else { return None };
    let Expression::Binary { op: direction, left: stepped, right: step } = expressions[value] else { return None };

    // A `let` from before the loop would be a load of the counter too, but a stale one.
    let is_fresh = |block: &Block, load: Handle<Expression>| {
        let emits =
            |statement: &Statement| matches!(statement, Statement::Emit(range) if range.clone().any(|it| it == load));
        matches!(expressions[load], Expression::Load { pointer } if expressions[pointer] == *counter)
            && block.iter().any(emits)
    };
    let changes_counter = |(statement, _): &(&Statement, _)| match statement {
        Statement::Store { pointer, .. } => expressions[*pointer] == *counter,
        Statement::Call { arguments, .. } => arguments.iter().any(|argument| expressions[*argument] == *counter),
        _ => false,
    };
    if !is_fresh(body, tested) || !is_fresh(continuing, stepped) || ir::statements(body).iter().any(changes_counter) {
        return None;
    }

    let (step, range) = integer(&expressions[step]).filter(|(step, _)| *step > 0)?;
    // Steps of one reach any strict limit. Otherwise the step past the limit must not wrap around.
    let limit = integer(&expressions[limit]).map(|(limit, _)| limit);
    Some(match (test, direction) {
        (Op::Less, Op::Add) | (Op::Greater, Op::Subtract) if step == 1 => true,
        (Op::Less | Op::LessEqual, Op::Add) => range.contains(&(limit? + step)),
        (Op::Greater | Op::GreaterEqual, Op::Subtract) => range.contains(&(limit? - step)),
        _ => false,
    })
}

/// A literal's value, and the range of its type.
fn integer(expression: &Expression) -> Option<(i64, std::ops::RangeInclusive<i64>)> {
    match *expression {
        Expression::Literal(Literal::I32(value)) => Some((value.into(), i32::MIN.into()..=i32::MAX.into())),
        Expression::Literal(Literal::U32(value)) => Some((value.into(), 0..=u32::MAX.into())),
        _ => None,
    }
}
