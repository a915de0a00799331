//! What is known of a texel: whether it is the pixel's own, and whether its format bounds it.

use naga::{Expression, SampleLevel};

use super::{
    extract::{Call, Extractor},
    graph::{OPAQUE, Symbol, UNKNOWN},
    node::{Binary, Id, Node},
};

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
            Expression::ImageSample { image, coordinate, level, gather: None, depth_ref: None, .. } => {
                let level = match level {
                    SampleLevel::Auto | SampleLevel::Zero => self.graph.float(0.0),
                    SampleLevel::Exact(level) => self.value(call, level).id(),
                    SampleLevel::Bias(_) | SampleLevel::Gradient { .. } => UNKNOWN,
                };
                let sides = self.value(call, coordinate).ids().into_iter();
                let at = sides.fold(level, |sum, side| self.graph.binary(Binary::Add, sum, side));
                let image = self.value(call, image);
                self.texel(&image, false, at)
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
