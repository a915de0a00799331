//! Rewords naga's errors for someone who has seen only their own files.

use std::error::Error;

use framewright_schema::{Diagnostic, ShaderSchema, nearest, unknown_name};
use naga::{
    EntryPoint, Module, ShaderStage, Span, Statement, WithSpan,
    common::wgsl::TypeContext,
    front::wgsl::ParseError,
    valid::{EntryPointError, ExpressionError, FunctionError, GlobalVariableError, ValidationError},
};

use super::{
    error, ir,
    link::{BUILT_IN, Linked, PRELUDE, tokenize},
};

/// `schema` is absent for a stand-alone file, which has nothing generated for it.
pub fn parse_error(failure: &ParseError, linked: &Linked, schema: Option<&ShaderSchema>) -> Diagnostic {
    let spans = || failure.labels().map(|(span, _)| span);
    let span = spans().next().unwrap_or_default();
    let message = schema.and_then(|schema| missing_declaration(failure, span, linked, schema)).unwrap_or_else(|| {
        let labels = failure.labels().filter(|&(_, label)| !label.is_empty() && !failure.message().contains(label));
        let labels = labels.filter(|&(span, _)| linked.is_authored(span)).take(3);
        let details = labels.map(|(span, label)| format!("`{}`: {label}", linked.quote(span)));
        let details: Vec<String> = details.chain(failure.notes().take(8).map(String::from)).collect();
        if details.is_empty() {
            failure.message().into()
        } else {
            format!("{} ({})", failure.message(), details.join("; "))
        }
    });
    error(linked.locate(spans()), Linked::plain(&message))
}

/// The fix for a name that `properties.yaml` or an import should have provided.
fn missing_declaration(failure: &ParseError, span: Span, linked: &Linked, schema: &ShaderSchema) -> Option<String> {
    let name = linked.quote(span);
    let properties = || schema.properties.iter().map(|property| property.name.as_str());
    let slots = || schema.textures.iter().map(|slot| &*slot.name).chain(schema.buffers.iter().map(|slot| &*slot.name));
    let suggest = |near: Option<&str>| near.map(|near| format!(" Did you mean `{near}`?")).unwrap_or_default();

    if failure.message().starts_with("invalid field accessor") {
        let before = linked.text.get(..span.to_range()?.start)?.trim_end().strip_suffix('.')?.trim_end();
        let owner = before.rsplit(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && c != '_').next()?;
        match linked.split_name(owner).map_or("", |(owner, ..)| owner) {
            "material" => {}
            "camera" => return Some(unknown_name("field", &name, prelude_fields("Camera"))),
            "frame" => return Some(unknown_name("field", &name, prelude_fields("Frame"))),
            _ => return Some(format!("the value before the dot has no field `{name}`")),
        }
        if slots().any(|slot| slot == name) {
            return Some(format!("`{name}` is a slot, not a property; write `{name}` without `material.`"));
        }
        let declared = properties().collect::<Vec<_>>().join(", ");
        return Some(format!(
            "`material.{name}` is not declared; add `{name}: {{ type: … }}` to properties.yaml, or use a constant.{} \
             Declared: {}",
            suggest(nearest(&name, properties())),
            if declared.is_empty() { "nothing" } else { &declared }
        ));
    }
    if !failure.message().starts_with("no definition in scope") {
        return None;
    }
    let declares = |text: &str| {
        ["fn", "struct", "const"].iter().any(|keyword| {
            text.match_indices(&format!("\n{keyword} {name}"))
                .any(|(at, found)| text[at + found.len()..].starts_with([' ', '(', ':']))
        })
    };
    Some(if !linked.is_authored(span) {
        format!("unknown type `{name}`; use a WGSL type, or a struct that the shader declares or imports")
    } else if properties().any(|property| property == name) {
        format!("`{name}` is a property; write `material.{name}`")
    } else if let Some((module, _)) = BUILT_IN.iter().find(|(module, text)| *module != "stages" && declares(text)) {
        format!("`{name}` is not imported; add `import zero::{module}::{name};`")
    } else {
        let near = suggest(nearest(&name, slots().chain(PRELUDE).chain(["material"])));
        format!("`{name}` is not declared or imported; textures and buffers are declared in properties.yaml.{near}")
    })
}

/// The members of a struct in `zero::prelude`.
fn prelude_fields(name: &str) -> impl Iterator<Item = &'static str> {
    let prelude = BUILT_IN.iter().find(|module| module.0 == "prelude").map_or("", |module| module.1);
    let members = prelude.split_once(&format!("struct {name} {{")).map_or("", |(_, rest)| rest);
    members.lines().take_while(|line| *line != "}").filter_map(|line| Some(line.split_once(':')?.0.trim()))
}

pub fn validation_error(failure: &WithSpan<ValidationError>, module: &Module, linked: &Linked) -> Diagnostic {
    if let ValidationError::EntryPoint { name, source: EntryPointError::ForbiddenStageOperations, .. } =
        failure.as_inner()
        && let Some((span, message)) =
            module.entry_points.iter().find(|entry| entry.name == *name).and_then(|entry| misplaced(module, entry))
    {
        return linked.error(span, message);
    }
    let mut spans: Vec<Span> = failure.spans().map(|(span, _)| *span).collect();
    // A fault in an entry point's attributes comes with no place.
    if let ValidationError::EntryPoint { name, .. } = failure.as_inner()
        && spans.is_empty()
        && let Some(span) = tokenize(&linked.text).flatten().find(|token| linked.text[token.clone()] == *name)
    {
        spans.push(span.into());
    }
    let causes = std::iter::successors(Some(failure.as_inner() as &dyn Error), |&error| error.source());
    let cause = causes.last().map(ToString::to_string).unwrap_or_default();
    let mut message = reword(failure.as_inner(), module).unwrap_or_else(|| without_handles(&cause));
    // naga lists spans from the outside in, starting with the whole function.
    if let Some(span) = spans.iter().skip(1).rfind(|span| linked.is_authored(**span)) {
        message = format!("`{}`: {message}", linked.quote(*span));
    }
    error(linked.locate(spans.into_iter().rev()), Linked::plain(&message))
}

/// An operation that an entry point reaches and its stage lacks. naga says only that there is one.
fn misplaced(module: &Module, entry: &EntryPoint) -> Option<(Span, &'static str)> {
    ir::reached(module, [&entry.function]).into_iter().find_map(|function| {
        let statement = ir::statements(&function.body).into_iter().find_map(|(statement, span)| match statement {
            Statement::Kill if entry.stage != ShaderStage::Fragment => Some((span, "only a pixel can be discarded")),
            Statement::ControlBarrier(_) | Statement::MemoryBarrier(_) if entry.stage != ShaderStage::Compute => {
                Some((span, "barriers work only in a compute shader"))
            }
            _ => None,
        });
        let derivative = function.expressions.iter().find(|(_, expression)| ir::takes_derivative(expression));
        let message = "only pixels have derivatives, which `textureSample` needs too; use `textureSampleLevel`";
        let derivative = derivative.map(|(handle, _)| (function.expressions.get_span(handle), message));
        statement.or(derivative.filter(|_| entry.stage != ShaderStage::Fragment))
    })
}

/// Plain words for the faults that naga describes only by the numbers of its IR.
fn reword(failure: &ValidationError, module: &Module) -> Option<String> {
    let ctx = module.to_ctx();
    let fault = match failure {
        ValidationError::Function { source, .. } => source,
        ValidationError::EntryPoint { source: EntryPointError::Function(source), .. } => source,

        ValidationError::EntryPoint { source: EntryPointError::Result(why), .. } => {
            let why = without_handles(&why.to_string());
            return Some(format!("return a number, a vector, or a struct of them with a `@location` on each: {why}"));
        }
        ValidationError::GlobalVariable { source: GlobalVariableError::MissingTypeFlags { .. }, name, .. } => {
            return Some(format!(
                "`{name}` cannot hold this type; a buffer takes numbers, vectors, matrices, atomics, and arrays or structs of them"
            ));
        }
        _ => return None,
    };
    Some(match fault {
        FunctionError::InvalidReturnType { expected_ty, expression } => match (expected_ty, expression) {
            (Some(ty), None) => format!("every path through this function must return a {}", ctx.type_to_string(*ty)),
            (Some(ty), Some(_)) => format!("this function must return a {}", ctx.type_to_string(*ty)),
            (None, _) => "this function returns nothing; give it a `->` type".into(),
        },
        FunctionError::Expression { source: ExpressionError::InvalidImageCoordinateType(..), .. } => {
            "the coordinate has the wrong type; loads take integers, as in `vec2i(in.position.xy)`, and samples take floats".into()
        }
        FunctionError::InvalidStorePointer(_) => "this cannot be assigned to; copy it into a `var` first".into(),
        FunctionError::InvalidIfType(_) => {
            "a condition must be a bool; a `bool` property is a u32, so compare it with 0u".into()
        }
        FunctionError::Expression {
            source: ExpressionError::InvalidBinaryOperandTypes { lhs_type, rhs_type, .. },
            ..
        } => {
            let [left, right] = [lhs_type, rhs_type].map(|ty| {
                let mut name = String::new();
                ctx.write_type_inner(ty, &mut name).map_or("a struct".into(), |()| name)
            });
            format!("this operator cannot combine {left} with {right}; convert one side")
        }
        _ => return None,
    })
}

/// Drops the `[12]` by which naga refers to an expression or a type.
fn without_handles(message: &str) -> String {
    let is_handle = |word: &&str| {
        let word = word.trim_start_matches("Some(").trim_end_matches([')', ',', '.', ':']);
        word.strip_prefix('[').and_then(|word| word.strip_suffix(']')).is_some_and(|index| index.parse::<u32>().is_ok())
    };
    message.split(' ').filter(|word| !is_handle(word)).collect::<Vec<_>>().join(" ")
}
