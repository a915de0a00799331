//! What is known of a texel: whether it is the pixel's own, and whether its format bounds it.

use naga::{Expression, Handle, SampleLevel};

use super::{
    extract::{Call, Extractor},
    graph::{OPAQUE, Symbol, UNKNOWN},
    node::{Binary, Id, Node},
};

/// The place of `uv` in `ScreenData`.
const UV: u32 = 1;

impl<'a> Extractor<'a> {
    /// The value of a load or a sample.
    pub fn read_texture(&mut self, call: &mut Call<'a>, expression: &Expression) -> Symbol {
        match *expression {
            Expression::ImageLoad { image, coordinate, level: Some(level), .. } => {
                let [image, coordinate, level] = [image, coordinate, level].map(|operand| self.value(call, operand));
                let at = [coordinate.part(0), coordinate.part(1), level].map(|part| self.graph.node(part.id()));
                let anywhere = self.graph.float(0.0);
                self.texel(&image, at == [Node::Pixel(0), Node::Pixel(1), Node::Int(0)], anywhere)
            }
            Expression::ImageSample {
                image,
                coordinate,
                level,
                offset,
                gather: None,
                depth_ref: None,
                clamp_to_edge,
                ..
            } => {
                let is_literal = |level| {
                    matches!(call.function.expressions[level], Expression::Literal(_) | Expression::Constant(_))
                };
                let is_fixed = !matches!(level, SampleLevel::Exact(level) if !is_literal(level));
                let level = match level {
                    SampleLevel::Auto | SampleLevel::Zero => self.graph.float(0.0),
                    SampleLevel::Exact(level) => self.value(call, level).id(),
                    SampleLevel::Bias(_) | SampleLevel::Gradient { .. } => UNKNOWN,
                };
                let is_plain =
                    is_fixed && offset.is_none() && !clamp_to_edge && self.graph.node(level) == Node::Float(0);
                let sides = self.value(call, coordinate).ids().into_iter();
                let at = sides.fold(level, |sum, side| self.graph.binary(Binary::Add, sum, side));
                let image = self.value(call, image);
                self.texel(&image, is_plain && is_own_uv(call, coordinate), at)
            }
            _ => OPAQUE,
        }
    }

    fn texel(&mut self, image: &Symbol, is_own: bool, at: Id) -> Symbol {
        let &Symbol::Texture(slot) = image else { return OPAQUE };
        let component = |component| match is_own {
            true => Node::Texel { slot, component },
            false if at == UNKNOWN => Node::Unknown,
            false => Node::Sample { slot, at },
        };
        Symbol::List((0..4).map(component).map(|node| Symbol::Scalar(self.graph.add(node))).collect())
    }
}

/// Whether this is the main function's `in.uv` itself, at which a sample is defined as the texel.
fn is_own_uv(call: &Call, coordinate: Handle<Expression>) -> bool {
    let expressions = &call.function.expressions;
    call.returns.is_none()
        && matches!(expressions[coordinate], Expression::AccessIndex { base, index: UV }
            if expressions[base] == Expression::FunctionArgument(0))
}
