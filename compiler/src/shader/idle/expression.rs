//! Turns naga's expressions into symbols.

use naga::{
    AddressSpace, BinaryOperator, Expression, GlobalVariable, Handle, ImageClass, ImageDimension, ImageQuery, Literal,
    RelationalFunction, Scalar, ScalarKind, Type, TypeInner, UnaryOperator,
};

use super::{
    extract::{Call, Extractor},
    graph::{FALSE, OPAQUE, Symbol, TRUE, UNKNOWN},
    node::{Binary, Id, Node, Sign, Unary, Uniform},
};
use crate::shader::Resource;

/// Larger values are not followed member by member.
const LARGEST_TRACKED_BYTES: u32 = 512;

impl<'a> Extractor<'a> {
    /// The value of an expression. One that was never emitted is a constant, and is worked out now.
    pub fn value(&mut self, call: &mut Call<'a>, handle: Handle<Expression>) -> Symbol {
        if let Some(known) = call.values.get(&handle) {
            return known.clone();
        }
        self.work += 1;
        let symbol = match (self.expression(call, handle), self.type_of(call, handle)) {
            // The proof rounds as `f32` does.
            (Symbol::Scalar(_) | Symbol::List(_), ty) if ty.scalar() == Some(Scalar::F16) => OPAQUE,
            (scalar @ Symbol::Scalar(_), TypeInner::Vector { size, .. }) => {
                Symbol::List(vec![scalar; *size as usize].into())
            }
            (symbol, _) => symbol,
        };
        call.values.insert(handle, symbol.clone());
        symbol
    }

    fn type_of(&self, call: &Call<'a>, handle: Handle<Expression>) -> &'a TypeInner {
        call.info[handle].ty.inner_with(&self.checked.module.types)
    }

    fn kind_of(&self, call: &Call<'a>, handle: Handle<Expression>) -> ScalarKind {
        self.type_of(call, handle).scalar_kind().unwrap_or(ScalarKind::Float)
    }

    fn expression(&mut self, call: &mut Call<'a>, handle: Handle<Expression>) -> Symbol {
        match call.function.expressions[handle] {
            ref leaf @ (Expression::Literal(_) | Expression::Constant(_) | Expression::ZeroValue(_)) => {
                self.constant(leaf)
            }
            Expression::FunctionArgument(index) => call.arguments.get(index as usize).cloned().unwrap_or(OPAQUE),
            Expression::GlobalVariable(global) => self.global(global),
            Expression::LocalVariable(local) => {
                Symbol::Variable { index: call.first_variable + local.index(), path: Vec::new() }
            }
            Expression::Compose { ty, ref components } => {
                let parts = components.iter().map(|component| self.value(call, *component)).collect();
                self.compose(ty, parts)
            }
            Expression::Splat { value, .. } => self.value(call, value),
            Expression::Swizzle { size, vector, pattern } => {
                let vector = self.value(call, vector);
                Symbol::List(
                    pattern[..size as usize].iter().map(|component| vector.part(*component as usize)).collect(),
                )
            }
            Expression::AccessIndex { base, index } => {
                let (base, index) = (self.value(call, base), self.graph.add(Node::Int(index)));
                self.access(base, index)
            }
            Expression::Access { base, index } => {
                let (base, index) = (self.value(call, base), self.value(call, index).id());
                self.access(base, index)
            }
            Expression::Load { pointer } => match self.value(call, pointer) {
                Symbol::Variable { index, path } => {
                    path.iter().fold(self.variables[index].clone(), |whole, step| match step {
                        Some(step) => {
                            let step = self.graph.add(Node::Int(*step as u32));
                            self.access(whole, step)
                        }
                        None => OPAQUE,
                    })
                }
                Symbol::Workgroup => OPAQUE,
                uniform => uniform,
            },
            Expression::Unary { op, expr } => {
                let (op, operand) =
                    (if op == UnaryOperator::Negate { Unary::Negate } else { Unary::Not }, self.value(call, expr));
                self.graph.each([&operand], &|graph, [a]| graph.unary(op, a))
            }
            Expression::Binary { op, left, right } => self.binary(call, op, left, right),
            Expression::Select { condition, accept, reject } => {
                let operands = [condition, accept, reject].map(|operand| self.value(call, operand));
                self.graph.each(operands.each_ref(), &|graph, [condition, a, b]| graph.select(condition, a, b))
            }
            Expression::Relational { fun, argument } => {
                let parts = self.value(call, argument).ids().into_iter();
                Symbol::Scalar(match fun {
                    RelationalFunction::All => parts.fold(TRUE, |all, part| self.graph.and(all, part)),
                    RelationalFunction::Any => parts.fold(FALSE, |any, part| self.graph.or(any, part)),
                    _ => UNKNOWN,
                })
            }
            Expression::Math { fun, arg, arg1, arg2, .. } => {
                let arguments =
                    [Some(arg), arg1, arg2].map(|argument| argument.map_or(OPAQUE, |it| self.value(call, it)));
                self.graph.function(fun, self.kind_of(call, arg), arguments.each_ref())
            }
            Expression::As { expr, target } if target.width <= 4 => {
                let (from, operand) = (self.kind_of(call, expr), self.value(call, expr));
                self.graph.each([&operand], &|graph, [a]| graph.convert(from, target.kind, a))
            }
            ref read @ (Expression::ImageLoad { .. } | Expression::ImageSample { .. }) => self.read_texture(call, read),
            Expression::ImageQuery { query: ImageQuery::Size { level: None }, .. } => {
                Symbol::Scalar(self.graph.add(Node::Side))
            }
            _ => OPAQUE,
        }
    }

    fn binary(
        &mut self,
        call: &mut Call<'a>,
        op: BinaryOperator,
        left: Handle<Expression>,
        right: Handle<Expression>,
    ) -> Symbol {
        let (a, b, kind) = (self.value(call, left), self.value(call, right), self.kind_of(call, left));
        match (self.type_of(call, left), self.type_of(call, right)) {
            (TypeInner::Matrix { .. }, TypeInner::Vector { .. }) => self.graph.transform(&a, &b),
            (TypeInner::Matrix { .. }, _) | (_, TypeInner::Matrix { .. }) => OPAQUE,
            _ => self.graph.each([&a, &b], &|graph, [a, b]| graph.operator(op, kind, a, b)),
        }
    }

    /// An expression whose operands, if it has any, are among the module's constants.
    pub fn constant(&mut self, expression: &Expression) -> Symbol {
        let module = &self.checked.module;
        self.work += 1;
        let node = match *expression {
            Expression::Literal(Literal::F32(value)) => Node::Float(value.to_bits()),
            Expression::Literal(Literal::I32(value)) => Node::Int(value.cast_unsigned()),
            Expression::Literal(Literal::U32(value)) => Node::Int(value),
            Expression::Literal(Literal::Bool(value)) => Node::Bool(value),
            Expression::ZeroValue(ty) => return self.zero(ty),
            Expression::Constant(constant) => {
                return self.constant(&module.global_expressions[module.constants[constant].init]);
            }
            Expression::Splat { size, value } => {
                return Symbol::List(vec![self.constant(&module.global_expressions[value]); size as usize].into());
            }
            Expression::Compose { ty, ref components } if self.is_tracked(ty) => {
                let parts = components.iter().map(|part| self.constant(&module.global_expressions[*part])).collect();
                return self.compose(ty, parts);
            }
            _ => Node::Unknown,
        };
        Symbol::Scalar(self.graph.add(node))
    }

    fn is_tracked(&self, ty: Handle<Type>) -> bool {
        let module = &self.checked.module;
        module.types[ty].inner.try_size(module.to_ctx()).is_some_and(|bytes| bytes <= LARGEST_TRACKED_BYTES)
    }

    fn compose(&self, ty: Handle<Type>, parts: Vec<Symbol>) -> Symbol {
        match self.checked.module.types[ty].inner {
            TypeInner::Vector { size, .. } => {
                let components: Vec<Symbol> = parts.iter().flat_map(Symbol::ids).map(Symbol::Scalar).collect();
                if components.len() == size as usize { Symbol::List(components.into()) } else { OPAQUE }
            }
            _ if self.is_tracked(ty) => Symbol::List(parts.into()),
            _ => OPAQUE,
        }
    }

    pub fn zero(&mut self, ty: Handle<Type>) -> Symbol {
        match &self.checked.module.types[ty].inner {
            TypeInner::Struct { members, .. } if self.is_tracked(ty) => {
                Symbol::List(members.iter().map(|member| self.zero(member.ty)).collect())
            }
            numeric => self.numbers(numeric, |kind, _| match kind {
                ScalarKind::Bool => Node::Bool(false),
                ScalarKind::Float => Node::Float(0),
                _ => Node::Int(0),
            }),
        }
    }

    /// A scalar, vector or matrix, from the node for each of its byte offsets.
    fn numbers(&mut self, ty: &TypeInner, node: impl Fn(ScalarKind, u32) -> Node) -> Symbol {
        let mut scalar = |kind, offset| Symbol::Scalar(self.graph.add(node(kind, offset)));
        match *ty {
            TypeInner::Scalar(it) => scalar(it.kind, 0),
            TypeInner::Vector { size, scalar: it } => {
                Symbol::List((0..size as u32).map(|row| scalar(it.kind, 4 * row)).collect())
            }
            TypeInner::Matrix { columns, rows, scalar: it } => {
                let stride = (4 * rows as u32).next_power_of_two();
                let mut column =
                    |start| Symbol::List((0..rows as u32).map(|row| scalar(it.kind, start + 4 * row)).collect());
                Symbol::List((0..columns as u32).map(|index| column(index * stride)).collect())
            }
            _ => OPAQUE,
        }
    }

    fn global(&mut self, handle: Handle<GlobalVariable>) -> Symbol {
        let global = &self.checked.module.global_variables[handle];
        let is_plain_2d = matches!(
            self.checked.module.types[global.ty].inner,
            TypeInner::Image {
                dim: ImageDimension::D2,
                arrayed: false,
                class: ImageClass::Sampled { multi: false, .. }
            }
        );
        let uniform = |uniform| Symbol::Uniform { uniform, ty: global.ty, offset: 0, extra: None };
        match (global.space, self.checked.resource(handle)) {
            (AddressSpace::Private, _) => Symbol::Variable { index: handle.index(), path: Vec::new() },
            (AddressSpace::WorkGroup, _) => Symbol::Workgroup,
            (_, Some(Resource::Material)) => uniform(Uniform::Material),
            (_, Some(Resource::Camera)) => uniform(Uniform::Camera),
            (_, Some(Resource::Frame)) => uniform(Uniform::Frame),
            (_, Some(Resource::Texture(slot))) if is_plain_2d && slot < u64::BITS => Symbol::Texture(slot as u8),
            _ => OPAQUE,
        }
    }

    fn access(&mut self, base: Symbol, index: Id) -> Symbol {
        let constant = if let Node::Int(index) = self.graph.node(index) { Some(index as usize) } else { None };
        match (base, constant) {
            (Symbol::Variable { index, mut path }, _) => {
                path.push(constant);
                Symbol::Variable { index, path }
            }
            (Symbol::Workgroup, _) => Symbol::Workgroup,
            (Symbol::Uniform { uniform, ty, offset, extra }, _) => {
                let types = &self.checked.module.types;
                let (ty, offset, extra) = match (&types[ty].inner, constant) {
                    (TypeInner::Struct { members, .. }, Some(member)) => {
                        (members[member].ty, offset + members[member].offset, extra)
                    }
                    (&TypeInner::Array { base, size: naga::ArraySize::Constant(length), stride }, _)
                        if extra.is_none() =>
                    {
                        let [length, stride] = [length.get(), stride].map(|value| self.graph.add(Node::Int(value)));
                        let is_inside = self.graph.binary(Binary::Less(Sign::Unsigned), index, length);
                        let bytes = self.graph.binary(Binary::Multiply, index, stride);
                        (base, offset, Some(self.graph.select(is_inside, bytes, UNKNOWN)))
                    }
                    _ => return OPAQUE,
                };
                match &types[ty].inner {
                    _ if extra == Some(UNKNOWN) => OPAQUE,
                    TypeInner::Array { .. } | TypeInner::Struct { .. } => {
                        Symbol::Uniform { uniform, ty, offset, extra }
                    }
                    numeric => self.numbers(numeric, |kind, within| Node::Load {
                        uniform,
                        is_float: kind == ScalarKind::Float,
                        offset: offset + within,
                        extra,
                    }),
                }
            }
            (list @ Symbol::List(_), Some(index)) => list.part(index),
            _ => OPAQUE,
        }
    }
}
