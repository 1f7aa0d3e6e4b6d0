//! Feeds the model from ClangIR, structured or flat.

mod flow;
mod objects;
mod uses;

use super::{Lifetimes, Model, Object, Refusal, Role};
use crate::dialect::cir::{Control, Module, view};
use crate::ir::Function;

pub fn lifetimes<'a>(module: &'a Module<'a>, f: &'a Function) -> Lifetimes<'a> {
    let (objects, unjudged) = objects::find(module, f);
    if objects.is_empty() {
        return Lifetimes { unjudged, ..Lifetimes::default() };
    }
    match model(module, f, objects) {
        Ok(model) => Lifetimes { model: Some(model), unjudged, refusal: None },
        Err(refusal) => Lifetimes { refusal: Some(refusal), ..Lifetimes::default() },
    }
}

fn model<'a>(
    module: &Module<'_>,
    f: &Function,
    mut objects: Vec<Object<'a>>,
) -> Result<Model<'a>, Refusal> {
    for op in f.walk(f.body()).map(|op| &f[op]) {
        if let Some(obstacle) = view::obstacle(f, op) {
            let reason = format!("`{}` is in the way, as {obstacle}", op.name);
            return Err(Refusal::new(op.span, reason));
        }
    }

    let control = Control::new(module, f);
    if let Some(jump) = control.lost_jump.filter(|_| !f.is_fragment) {
        let reason = format!("the text does not show where this `{}` leads", f[jump].name);
        return Err(Refusal::new(f[jump].span, reason));
    }

    let has_result = objects.iter().any(|object| object.role == Role::Result);
    let graph = flow::graph(module, f, control, has_result);
    for object in &mut objects {
        let block = f.block_of_def(object.identity.slot).filter(|_| object.role != Role::Result);
        object.scope = graph.scope(f, block.map_or(f.body(), |block| f[block].region()));
    }
    Model::new(graph, objects, f.span)
}
