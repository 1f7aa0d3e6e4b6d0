//! The types that each instruction works on. A broken rule is a sentence for the user.

use crate::dialect::llvm::Module;
use crate::dialect::llvm::view::{
    AtomicOp, BinaryOp, Call, CastOp, Constant, Flags, Instruction, Operand, Type,
};

type Verdict = Result<(), String>;

macro_rules! require {
    ($holds:expr, $($message:tt)*) => {
        if !$holds {
            return Err(format!($($message)*));
        }
    };
}

/// `returns` is the type that the function returns, where that is known.
pub fn check(module: &Module<'_>, instruction: &Instruction, returns: Option<&Type>) -> Verdict {
    use Instruction::*;
    match instruction {
        Binary { op, left, .. } => arithmetic(*op, &left.ty)?,
        Negate { value: Operand { ty, .. }, .. } => {
            require!(
                ty.scalar().is_float(),
                "`fneg` works on floating-point numbers, not on `{ty}`"
            )
        }
        IntCompare { left: Operand { ty, .. }, .. } => require!(
            ty.scalar().is_int() || ty.scalar().is_pointer(),
            "`icmp` compares integers or pointers, not `{ty}`{}",
            if ty.scalar().is_float() { ": use `fcmp`" } else { "" }
        ),
        FloatCompare { left: Operand { ty, .. }, .. } => require!(
            ty.scalar().is_float(),
            "`fcmp` compares floating-point numbers, not `{ty}`{}",
            if ty.scalar().is_int() { ": use `icmp`" } else { "" }
        ),
        Cast { op, value, to, .. } => cast(*op, &value.ty, to)?,
        Select { condition, if_true, if_false, flags } => {
            let (ty, other, test) = (&if_true.ty, &if_false.ty, &condition.ty);
            require!(
                ty == other,
                "`select` chooses between values of one type, not `{ty}` and `{other}`"
            );
            require!(
                *test == Type::BOOL || *test == ty.with_scalar(Type::BOOL),
                "the condition of `select` has to be `i1`, or one `i1` for each lane, not `{test}`"
            );
            fast_math(*flags, ty)?;
        }
        Phi { ty, flags, .. } => {
            storable("phi", ty)?;
            fast_math(*flags, ty)?;
        }

        ExtractElement { .. } | InsertElement { .. } | ShuffleVector { .. } => {
            on_vectors(instruction)?
        }
        ExtractValue { aggregate, indices } => _ = member(module, &aggregate.ty, indices)?,
        InsertValue { aggregate, element: Operand { ty, .. }, indices } => {
            if let Some(place) = member(module, &aggregate.ty, indices)? {
                require!(
                    place == ty,
                    "this element of `{}` has type `{place}`, not `{ty}`",
                    aggregate.ty
                );
            }
        }

        Alloca { ty, count, .. } => {
            storable("alloca", ty)?;
            if let Some(count) = count {
                integer("the count of `alloca`", &count.ty)?;
            }
        }
        Load { ty, pointer, .. } => {
            storable("load", ty)?;
            address("`load` reads from", pointer)?;
        }
        Store { value, pointer, .. } => {
            storable("store", &value.ty)?;
            address("`store` takes a value, and then writes it to", pointer)?;
        }
        GetElementPtr { source, base, indices, .. } => {
            element_pointer(module, source, base, indices)?
        }
        CompareExchange { pointer, expected: Operand { ty, .. }, new, .. } => {
            address("`cmpxchg` works through", pointer)?;
            require!(
                *ty == new.ty,
                "`cmpxchg` needs two values of one type, not `{ty}` and `{}`",
                new.ty
            );
            require!(
                ty.is_int() || ty.is_pointer(),
                "`cmpxchg` works on integers or pointers, not on `{ty}`"
            );
        }
        AtomicUpdate { op, pointer, value: Operand { ty, .. }, .. } => {
            address("`atomicrmw` works through", pointer)?;
            let fits = if op.is_float() { ty.scalar().is_float() } else { ty.scalar().is_int() };
            require!(fits || *op == AtomicOp::Exchange, "`atomicrmw {op}` does not work on `{ty}`");
        }

        Call(inner) | Invoke { call: inner, .. } | CallBranch { call: inner, .. } => {
            call(module, inner)?
        }
        Return { value } => {
            let ty = value.as_ref().map_or(&Type::Void, |value| &value.ty);
            if let Some(returns) = returns {
                require!(
                    ty == returns,
                    "the function returns `{returns}`, but this `ret` gives `{ty}`"
                );
            }
        }
        Branch { condition: Operand { ty, .. }, .. } => require!(
            *ty == Type::BOOL,
            "the condition of `br` has to be `i1`, such as the result of `icmp`, not `{ty}`"
        ),
        Switch { value: Operand { ty, .. }, cases, .. } => {
            integer("the value of `switch`", ty)?;
            for (case, _) in cases {
                require!(
                    case.ty == *ty,
                    "this `switch` is on `{ty}`, but has a case of type `{}`",
                    case.ty
                );
                require!(case.constant().is_some(), "the cases of `switch` have to be constants");
            }
        }
        IndirectBranch { address: pointer, .. } => address("`indirectbr` jumps to", pointer)?,

        Freeze { .. }
        | Fence { .. }
        | VaArg { .. }
        | Jump { .. }
        | Unreachable
        | LandingPad { .. }
        | Resume { .. }
        | CatchSwitch { .. }
        | CatchPad { .. }
        | CleanupPad { .. }
        | CatchReturn { .. }
        | CleanupReturn { .. }
        | Debug { .. } => {}
    }

    let mut verdict = Ok(());
    instruction.for_each_operand(|operand| {
        if let Some(Constant::Expression(expression)) = operand.constant()
            && verdict.is_ok()
        {
            verdict = check(module, expression, None);
        }
    });
    verdict
}

fn integer(what: &str, ty: &Type) -> Verdict {
    require!(ty.is_int(), "{what} has to be an integer, not `{ty}`");
    Ok(())
}

#[inline]
fn address(action: &str, Operand { ty, .. }: &Operand) -> Verdict {
    require!(ty.is_pointer(), "{action} a pointer, but is given `{ty}`");
    Ok(())
}

#[inline]
fn storable(opcode: &str, ty: &Type) -> Verdict {
    let is_data = !matches!(ty, Type::Void | Type::Function(_) | Type::Metadata | Type::Token);
    require!(is_data, "`{opcode}` needs a type whose values can be kept, not `{ty}`");
    Ok(())
}

fn fast_math(flags: Flags, ty: &Type) -> Verdict {
    let is_plainly_not_float = ty.scalar().is_int() || ty.scalar().is_pointer();
    require!(
        flags.is_empty() || !is_plainly_not_float,
        "fast-math flags are for floating-point numbers, not for `{ty}`"
    );
    Ok(())
}

fn arithmetic(op: BinaryOp, ty: &Type) -> Verdict {
    use BinaryOp::*;
    let scalar = ty.scalar();
    if op.is_float() && scalar.is_float() || !op.is_float() && scalar.is_int() {
        return Ok(());
    }
    let advice = match (op, scalar) {
        (Add | Sub, Type::Pointer(_)) => ": `getelementptr` moves a pointer".to_owned(),
        (Add | Sub | Mul, Type::Float(_)) => format!(": use `f{op}`"),
        (SDiv | UDiv, Type::Float(_)) => ": use `fdiv`".to_owned(),
        (FAdd | FSub | FMul, Type::Int(_)) => format!(": use `{}`", &op.to_string()[1..]),
        (FDiv, Type::Int(_)) => ": use `sdiv` or `udiv`".to_owned(),
        _ => String::new(),
    };
    let domain = if op.is_float() { "floating-point numbers" } else { "integers" };
    Err(format!("`{op}` works on {domain}, not on `{ty}`{advice}"))
}

fn cast(op: CastOp, from: &Type, to: &Type) -> Verdict {
    use CastOp::*;
    let (a, b) = (from.scalar(), to.scalar());
    let (integers, floats) = (a.is_int() && b.is_int(), a.is_float() && b.is_float());
    let (holds, purpose) = match op {
        Trunc => (integers && a.bits() > b.bits(), "makes an integer narrower"),
        ZExt | SExt => (integers && a.bits() < b.bits(), "makes an integer wider"),
        FpTrunc => (floats && a.bits() > b.bits(), "makes a floating-point number narrower"),
        FpExt => (floats && a.bits() < b.bits(), "makes a floating-point number wider"),
        FpToUi | FpToSi => {
            (a.is_float() && b.is_int(), "makes an integer of a floating-point number")
        }
        UiToFp | SiToFp => {
            (a.is_int() && b.is_float(), "makes a floating-point number of an integer")
        }
        PtrToInt | PtrToAddr => (a.is_pointer() && b.is_int(), "makes an integer of a pointer"),
        IntToPtr => (a.is_int() && b.is_pointer(), "makes a pointer of an integer"),
        AddrSpaceCast => {
            (a.is_pointer() && b.is_pointer() && a != b, "moves a pointer to another address space")
        }
        BitCast => return bit_cast(from, to),
    };
    require!(holds, "`{op}` {purpose}, so it cannot turn `{from}` into `{to}`");
    require!(
        from.lanes() == to.lanes(),
        "`{op}` keeps the number of lanes, so it cannot turn `{from}` into `{to}`"
    );
    Ok(())
}

fn bit_cast(from: &Type, to: &Type) -> Verdict {
    let width = |ty: &Type| {
        let (length, is_scalable) = ty.lanes().unwrap_or((1, false));
        Some((u64::from(ty.scalar().bits()?) * u64::from(length), is_scalable))
    };
    let purpose = match (from.scalar(), to.scalar()) {
        (Type::Target(_), _) | (_, Type::Target(_)) | (Type::Pointer(_), Type::Pointer(_)) => {
            return Ok(());
        }
        (Type::Pointer(_), _) => "keeps a pointer a pointer, unlike `ptrtoint`",
        (_, Type::Pointer(_)) => "makes no pointer, unlike `inttoptr`",
        _ if from.is_aggregate() || to.is_aggregate() => "does not work on structs and arrays",
        _ if width(from) != width(to) => "keeps the number of bits",
        _ => return Ok(()),
    };
    Err(format!("`bitcast` {purpose}, so it cannot turn `{from}` into `{to}`"))
}

fn on_vectors(instruction: &Instruction) -> Verdict {
    let vector = |opcode: &str, Operand { ty, .. }: &Operand| {
        require!(ty.lanes().is_some(), "`{opcode}` works on a vector, not on `{ty}`");
        Ok(())
    };
    match instruction {
        Instruction::ExtractElement { vector: operand, index } => {
            vector("extractelement", operand)?;
            integer("the index of `extractelement`", &index.ty)?;
        }
        Instruction::InsertElement { vector: operand, element: Operand { ty, .. }, index } => {
            vector("insertelement", operand)?;
            integer("the index of `insertelement`", &index.ty)?;
            require!(operand.ty.scalar() == ty, "`{}` has no element of type `{ty}`", operand.ty);
        }
        Instruction::ShuffleVector { left, right, mask } => {
            vector("shufflevector", left)?;
            let (a, b) = (&left.ty, &right.ty);
            require!(a == b, "`shufflevector` needs two vectors of one type, not `{a}` and `{b}`");
            require!(
                mask.ty.lanes().is_some() && *mask.ty.scalar() == Type::Int(32),
                "the mask of `shufflevector` has to be a vector of `i32`, not `{}`",
                mask.ty
            );
        }
        _ => {}
    }
    Ok(())
}

/// The type at `indices`, unless the way there leads through a struct that the text lacks.
fn member<'t>(
    module: &'t Module<'_>,
    mut ty: &'t Type,
    indices: &[u32],
) -> Result<Option<&'t Type>, String> {
    for &index in indices {
        require!(ty.is_aggregate(), "`{ty}` is no struct or array, so it has no element {index}");
        ty = match module.element(ty, index.into()) {
            Some(element) => element,
            None if matches!(ty, Type::Named(_)) && module.fields(ty).is_none() => return Ok(None),
            None => return Err(format!("`{ty}` has no element {index}: they count from 0")),
        };
    }
    Ok(Some(ty))
}

fn element_pointer(
    module: &Module<'_>,
    source: &Type,
    base: &Operand,
    indices: &[Operand],
) -> Verdict {
    require!(
        base.ty.scalar().is_pointer(),
        "`getelementptr` starts from a pointer, not from `{}`",
        base.ty
    );
    let mut lanes = base.ty.lanes();
    for Operand { ty, .. } in indices {
        integer("an index of `getelementptr`", ty.scalar())?;
        lanes = lanes.or(ty.lanes());
        require!(
            ty.lanes().is_none_or(|own| Some(own) == lanes),
            "the vectors of `getelementptr` differ in length"
        );
    }

    // The first index only steps over whole values.
    let mut ty = source;
    for index in indices.iter().skip(1) {
        ty = match ty {
            Type::Array { element, .. } | Type::Vector { element, .. } => element,
            Type::Struct(_) | Type::Named(_) => {
                require!(
                    *index.ty.scalar() == Type::Int(32) && index.constant().is_some(),
                    "a field of `{ty}` has to be chosen by a constant of type `i32`"
                );
                let Some(field) = index.unsigned() else { return Ok(()) };
                let Some(field) = member(module, ty, &[field as u32])? else { return Ok(()) };
                field
            }
            _ => {
                return Err(format!(
                    "`getelementptr` has an index too many: `{ty}` has no elements"
                ));
            }
        };
    }
    Ok(())
}

fn call(module: &Module<'_>, call: &Call) -> Verdict {
    if let Some(signature) = &call.signature {
        let (passed, taken) = (call.arguments.len(), signature.parameters.len());
        require!(
            passed == taken || passed > taken && signature.is_variadic,
            "the type of this call has {taken} parameters, but it passes {passed}"
        );
        for ((argument, wanted), place) in call.arguments.iter().zip(&signature.parameters).zip(1..)
        {
            let ty = &argument.operand.ty;
            require!(
                ty == wanted,
                "argument {place} has type `{ty}`, but the type of this call says `{wanted}`"
            );
        }
    }
    fast_math(call.flags, &call.result)?;

    if let Some(name) = call.name().filter(|name| name.starts_with("llvm."))
        && let Some(Ok(header)) = module.function(name)
    {
        require!(
            call.fits(header),
            "this call does not fit `@{name}`, which is declared as `{}`",
            Type::Function(header.signature().into())
        );
    }
    Ok(())
}
