//! Refuses small sources that would grow enormous inside a driver.

use framewright_schema::Diagnostic;
use naga::{AddressSpace, Expression, Span, Statement, TypeInner};
use rustc_hash::FxHashSet;

use super::{checked::Checked, ir};

/// Drivers inline every call, so a few lines can double and double again.
const MAX_INLINED_EXPRESSIONS: usize = 1 << 20;
const MAX_VALUE_BYTES: u32 = 1 << 16;
const MAX_INVOCATION_BYTES: u64 = 1 << 18;

pub fn check(checked: &Checked) -> Result<(), Diagnostic> {
    check_inlining(checked)?;
    check_memory(checked)
}

fn check_inlining(Checked { module, linked, .. }: &Checked) -> Result<(), Diagnostic> {
    let mut sizes: Vec<usize> = Vec::new();
    for function in ir::functions(module) {
        let called = ir::callees(function).into_iter().map(|callee| sizes[callee.index()]);
        let size = called.fold(function.expressions.len() + 1, usize::saturating_add);
        if size > MAX_INLINED_EXPRESSIONS {
            let span = function.body.span_iter().map(|(_, span)| *span).find(|span| span.is_defined());
            let message = format!(
                "with its calls inlined `{}` has over {MAX_INLINED_EXPRESSIONS} expressions; repeat work with a loop",
                function.name.as_deref().unwrap_or_default()
            );
            return Err(linked.error(span.unwrap_or_default(), message));
        }
        sizes.push(size);
    }

    Ok(())
}

/// A software driver keeps an invocation's variables on its stack, several invocations at a time.
fn check_memory(Checked { module, info, linked, .. }: &Checked) -> Result<(), Diagnostic> {
    let bytes_of =
        |ty: &TypeInner, span: Span| match ty.try_size(module.to_ctx()).unwrap_or(u32::MAX) {
            bytes if bytes <= MAX_VALUE_BYTES => Ok(u64::from(bytes)),
            bytes => Err(linked
                .error(span, format!("this takes {bytes} bytes, and the limit is {MAX_VALUE_BYTES}; use a buffer"))),
        };
    let add = |total: u64, bytes: u64, span: Span| {
        let message = || format!("with this, one invocation holds over {MAX_INVOCATION_BYTES} bytes; use a buffer");
        Some(total + bytes).filter(|&total| total <= MAX_INVOCATION_BYTES).ok_or_else(|| linked.error(span, message()))
    };
    let mut private = 0;
    for (handle, global) in module.global_variables.iter() {
        let (ty, span) = (&module.types[global.ty].inner, module.global_variables.get_span(handle));
        match global.space {
            AddressSpace::Private => private = add(private, bytes_of(ty, span)?, span)?,
            AddressSpace::WorkGroup => _ = bytes_of(ty, span)?,
            _ => {}
        }
    }
    let infos = module.functions.iter().map(|(handle, _)| &info[handle]);
    let infos = infos.chain((0..module.entry_points.len()).map(|index| info.get_entry_point(index)));
    let mut held: Vec<u64> = Vec::new();
    for (function, info) in ir::functions(module).zip(infos) {
        // Drivers keep scalars, vectors and matrices in registers.
        let aggregate = |ty: &TypeInner, span| match ty {
            TypeInner::Array { .. } | TypeInner::Struct { .. } => bytes_of(ty, span),
            _ => Ok(0),
        };
        let mut total = private;
        for (handle, local) in function.local_variables.iter() {
            let span = function.local_variables.get_span(handle);
            total = add(total, aggregate(&module.types[local.ty].inner, span)?, span)?;
        }
        // A value that is indexed at run time is copied to a variable.
        let mut copied = FxHashSet::default();
        for (handle, expression) in function.expressions.iter() {
            let span = function.expressions.get_span(handle);
            aggregate(info[handle].ty.inner_with(&module.types), span)?;
            if let Expression::Access { base, .. } = *expression
                && copied.insert(base)
            {
                total = add(total, aggregate(info[base].ty.inner_with(&module.types), span)?, span)?;
            }
        }
        for (statement, span) in ir::statements(&function.body) {
            if let Statement::Call { function, .. } = statement {
                total = add(total, held[function.index()], span)?;
            }
        }
        held.push(total - private);
    }
    Ok(())
}
