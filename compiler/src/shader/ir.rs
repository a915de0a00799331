//! Validates and walks naga's IR.

use std::panic::{AssertUnwindSafe, catch_unwind};

use corosensei::stack::DefaultStack;
use framewright_schema::{Diagnostic, Location};
use naga::{
    Block, Expression, Function, Handle, ImageQuery, Module, SampleLevel, Span, Statement, WithSpan,
    valid::{Capabilities, ModuleInfo, ValidationError, ValidationFlags, Validator},
};

use super::error;

/// naga recurses over expressions and over chains of declarations. Only the pages that it touches take memory.
const STACK_BYTES: usize = 256 << 20;

/// Runs `work` on a stack that is deep enough for any shader within the limits, whatever the caller's is.
pub fn on_deep_stack<T>(file: &str, work: impl FnOnce() -> Result<T, Diagnostic>) -> Result<T, Diagnostic> {
    let failed = |why: String| error(Location::file(file), why);
    let stack = DefaultStack::new(STACK_BYTES);
    let stack = stack.map_err(|why| failed(format!("cannot start the shader compiler: {why}")))?;
    catch_unwind(AssertUnwindSafe(|| corosensei::on_stack(stack, work)))
        .map_err(|_| failed("the shader compiler failed on this file".into()))?
}

pub fn validate(module: &Module) -> Result<ModuleInfo, Box<WithSpan<ValidationError>>> {
    // WGSL wants uniform arrays in steps of 16 bytes. Vulkan 1.3 does not, so `material.weights` is a plain array.
    let flags = ValidationFlags::all() - ValidationFlags::STRUCT_LAYOUTS;
    let capabilities = Capabilities::IMMEDIATES
        | Capabilities::CUBE_ARRAY_TEXTURES
        | Capabilities::STORAGE_TEXTURE_16BIT_NORM_FORMATS
        | Capabilities::SHADER_FLOAT16
        | Capabilities::SUBGROUP
        | Capabilities::SUBGROUP_BARRIER;
    Validator::new(flags, capabilities).validate(module)
}

/// Every function and entry point, callees first.
pub fn functions(module: &Module) -> impl Iterator<Item = &Function> {
    module.functions.iter().map(|(_, function)| function).chain(module.entry_points.iter().map(|entry| &entry.function))
}

/// Every statement in `block`, at any depth.
pub fn statements(block: &Block) -> Vec<(&Statement, Span)> {
    let mut found = Vec::new();
    let mut blocks = vec![block];
    while let Some(block) = blocks.pop() {
        for (statement, span) in block.span_iter() {
            found.push((statement, *span));
            match statement {
                Statement::Block(inner) => blocks.push(inner),
                Statement::If { accept, reject, .. } => blocks.extend([accept, reject]),
                Statement::Loop { body, continuing, .. } => blocks.extend([body, continuing]),
                Statement::Switch { cases, .. } => blocks.extend(cases.iter().map(|case| &case.body)),
                _ => {}
            }
        }
    }
    found
}

/// What `function` calls, once for each call.
pub fn callees(function: &Function) -> Vec<Handle<Function>> {
    let called = |(statement, _): (&Statement, Span)| match statement {
        Statement::Call { function, .. } => Some(*function),
        _ => None,
    };
    statements(&function.body).into_iter().filter_map(called).collect()
}

/// `roots` and all that they call, at any depth.
pub fn reached<'a>(module: &'a Module, roots: impl IntoIterator<Item = &'a Function>) -> Vec<&'a Function> {
    let (mut found, mut seen, mut next) = (Vec::from_iter(roots), rustc_hash::FxHashSet::default(), 0);
    while let Some(function) = found.get(next) {
        let new = callees(function).into_iter().filter(|callee| seen.insert(*callee));
        found.extend(new.map(|callee| &module.functions[callee]));
        next += 1;
    }
    found
}

/// What a chain of member and element accesses starts from.
pub fn root_of(function: &Function, mut pointer: Handle<Expression>) -> Handle<Expression> {
    while let Expression::Access { base, .. } | Expression::AccessIndex { base, .. } = function.expressions[pointer] {
        pointer = base;
    }
    pointer
}

/// The expressions that `expression` is worked out from.
pub fn operands(expression: &Expression) -> Vec<Handle<Expression>> {
    match *expression {
        Expression::Compose { ref components, .. } => components.clone(),
        Expression::AccessIndex { base: a, .. }
        | Expression::Load { pointer: a }
        | Expression::Splat { value: a, .. }
        | Expression::Swizzle { vector: a, .. }
        | Expression::Unary { expr: a, .. }
        | Expression::Derivative { expr: a, .. }
        | Expression::Relational { argument: a, .. }
        | Expression::As { expr: a, .. }
        | Expression::Bitcast { expr: a, .. }
        | Expression::ImageQuery { query: ImageQuery::Size { level: Some(a) }, .. } => vec![a],
        Expression::Access { base: a, index: b } | Expression::Binary { left: a, right: b, .. } => vec![a, b],
        Expression::Select { condition, accept, reject } => vec![condition, accept, reject],
        Expression::Math { arg, arg1, arg2, arg3, .. } => [Some(arg), arg1, arg2, arg3].into_iter().flatten().collect(),
        Expression::ImageSample { coordinate, array_index, depth_ref, level, .. } => {
            let level = match level {
                SampleLevel::Exact(a) | SampleLevel::Bias(a) => vec![a],
                SampleLevel::Gradient { x, y } => vec![x, y],
                SampleLevel::Auto | SampleLevel::Zero => Vec::new(),
            };
            [Some(coordinate), array_index, depth_ref].into_iter().flatten().chain(level).collect()
        }
        Expression::ImageLoad { coordinate, array_index, sample, level, .. } => {
            [Some(coordinate), array_index, sample, level].into_iter().flatten().collect()
        }
        _ => Vec::new(),
    }
}

/// Whether an expression compares neighbouring pixels.
pub fn takes_derivative(expression: &Expression) -> bool {
    match expression {
        Expression::Derivative { .. } => true,
        Expression::ImageSample { level, .. } => level.implicit_derivatives(),
        _ => false,
    }
}
