//! Refuses small sources that would grow enormous inside a driver.

use framewright_schema::Diagnostic;
use naga::{AddressSpace, Module};

use super::{ir, link::Linked};

/// Drivers inline every call, so a few lines can double and double again.
const MAX_INLINED_EXPRESSIONS: usize = 1 << 20;
const MAX_VARIABLE_BYTES: u32 = 1 << 16;

pub fn check(module: &Module, linked: &Linked) -> Result<(), Diagnostic> {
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

    let locals = ir::functions(module).flat_map(|function| {
        function.local_variables.iter().map(|(handle, local)| (local.ty, function.local_variables.get_span(handle)))
    });
    let globals = module.global_variables.iter();
    let globals = globals.filter(|(_, global)| matches!(global.space, AddressSpace::Private | AddressSpace::WorkGroup));
    for (ty, span) in
        locals.chain(globals.map(|(handle, global)| (global.ty, module.global_variables.get_span(handle))))
    {
        let bytes = module.types[ty].inner.try_size(module.to_ctx()).unwrap_or(u32::MAX);
        if bytes > MAX_VARIABLE_BYTES {
            let message =
                format!("this variable takes {bytes} bytes, and the limit is {MAX_VARIABLE_BYTES}; use a buffer");
            return Err(linked.error(span, message));
        }
    }
    Ok(())
}
