//! Runs a function of LLVM IR on arguments that are given as text.

use super::{Argument, ExecOptions, Execution, PathStep};
use crate::api::Error;
use crate::dialect::llvm::Module;
use crate::dialect::llvm::view::{Header, Type};
use crate::document::input::Input;
use crate::exec::llvm::{self, Hardware, Memory, Outcome, Program, Step, Value};
use crate::exec::{Ending, Loader};
use crate::ir::Function;

/// The steps are those of [`Execution::path`], with their ids in `f`.
pub(crate) fn run(
    input: &Input<'_>,
    module: &Module<'_>,
    f: &Function,
    load: Loader<'_>,
    options: &ExecOptions,
) -> Result<(Execution, Vec<Step>), Error> {
    let program = Program::new(module, f).with_loader(load);
    let header = program.header().map_err(|finding| input.refuse(&finding))?;
    let mut memory = Memory::new(module);
    let (values, arguments) = arguments(module, f, header, &mut memory, &options.arguments)?;

    let limits = llvm::Options {
        max_steps: options.steps.unwrap_or(llvm::DEFAULT_STEPS),
        record: options.path,
        is_program: true,
        ..llvm::Options::default()
    };
    let mut run = program.run(&values, memory, &mut Hardware, limits);
    let spell = |value: &Value, ty: &Type| llvm::spell(module, &run.memory, value, ty);
    let path = run.path.iter().map(|step| {
        let ty = || module.result_type(&module.instruction(f, step.op).ok()?);
        PathStep {
            block: f[step.block].name.to_string(),
            name: f[step.op].results().first().map(|&value| f[value].name.to_string()),
            value: step.value.as_ref().and_then(|value| Some(spell(value, &ty()?))),
            place: input.place(f[step.op].span),
        }
    });
    let path = path.collect();

    let mut result = None;
    let ending = match &run.outcome {
        Outcome::Returned(value) => {
            result = (header.result != Type::Void).then(|| spell(value, &header.result));
            let status = value.word().filter(|_| header.result.is_int());
            Ending::Exited { status: status.unwrap_or(0) as i32 }
        }
        Outcome::Exited(status) => Ending::Exited { status: *status },
        Outcome::Unwound => Ending::Aborted,
        Outcome::Stopped(finding) => {
            run.trace.add_finding((**finding).clone());
            Ending::of(finding)
        }
    };

    let execution = Execution {
        arguments,
        result,
        has_called_exit: matches!(run.outcome, Outcome::Exited(_)),
        path,
        is_path_cut: run.is_path_cut,
        ..Execution::new(input, &header.name, ending, run.trace)
    };
    Ok((execution, run.path))
}

/// Those that `text` leaves out are blank, and `main` gets the name of its program.
fn arguments(
    module: &Module<'_>,
    f: &Function,
    header: &Header,
    memory: &mut Memory,
    text: &str,
) -> Result<(Vec<Value>, Vec<Argument>), Error> {
    let types: Vec<_> = header.parameters.iter().map(|parameter| &parameter.ty).collect();
    let is_main =
        header.name == "main" && matches!(types[..], [Type::Int(32), Type::Pointer(_), ..]);
    let given = llvm::split_list(if is_main && text.trim().is_empty() {
        "1, [ptr \"a.out\", null]"
    } else {
        text
    });
    if given.len() > types.len() {
        let (name, count) = (&header.name, types.len());
        let ending = if count == 1 { "" } else { "s" };
        return Err(Error::usage(format!(
            "`@{name}` takes {count} argument{ending}, not {}",
            given.len()
        )));
    }

    let (mut values, mut arguments) = (Vec::new(), Vec::new());
    let ids = f[f.body()].entry().map_or(&[][..], |entry| f[entry].args());
    for (index, (parameter, &id)) in header.parameters.iter().zip(ids).enumerate() {
        let name = f[id].name.to_string();
        let object = format!("*{name}");
        let value = match given.get(index).filter(|text| !text.is_empty()) {
            Some(text) => llvm::parse_argument(module, memory, &object, text, &parameter.ty),
            None => llvm::blank_argument(module, memory, &object, parameter),
        };
        let value = value.map_err(|why| Error::usage(format!("for `{name}`, {why}")))?;
        let spelled = llvm::spell(module, memory, &value, &parameter.ty);
        arguments.push(Argument { name, ty: parameter.ty.to_string(), value: spelled });
        values.push(value);
    }
    Ok((values, arguments))
}
