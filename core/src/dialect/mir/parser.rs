//! Reads the body of one function, line by line. What lies between two instructions leads the second.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::module::Body;
use super::view::{Base, Instruction, Operand, OperandKind, RegisterFlags};
use super::{Module, Role, header, make};
use crate::ir::template::{BLOCK, DEF, SUCC, USE};
use crate::ir::{
    Assembler, BlockId, Def, EdgeKind, Function, Journal, Op, OpId, Props, Rewriter, Successor,
    ValueId,
};
use crate::text::{Finding, Span, lines};

/// The name of a block that has no label.
const UNLABELLED: &str = "bb";

pub(super) fn parse(module: &Module<'_>, whole: Span, body: Body) -> Result<Function, Finding> {
    let header = &module.text[whole.start as usize..body.span.start as usize];
    let constant = |slot: &&str| header::field(slot, "isImmutable") == Some("true");
    let mut parser = Parser {
        module,
        body,
        asm: Assembler::new("bb."),
        taken: body.span.start as usize,
        block: None,
        in_bundle: false,
        looks_ssa: true,
        lists_fall_throughs: header::section(header, "exposesReturnsTwice").is_some()
            || module.text[body.span.range()].contains("(0x80000000)"),
        classless: Vec::new(),
        constant_slots: header::items(header, "fixedStack")
            .filter(constant)
            .filter_map(|slot| header::field(slot, "id")?.parse().ok())
            .collect(),
    };
    for line in lines(module.text, body.span) {
        parser.line(without_slot_index(line.text))?;
    }
    if parser.block.is_none() {
        // Before instruction selection, a function has no blocks yet.
        parser.begin_block(UNLABELLED, Span { end: body.span.start, ..body.span })?;
    }
    parser.end_block(None);
    parser.look_up_classes(header);
    let mut f = parser.asm.finish();
    f.header = header.to_owned();
    f.footer = module.text[parser.taken..whole.end as usize].to_owned();
    f.span = if body.name.is_empty() {
        f[f[f.body()].entry().expect("it has a block")].span
    } else {
        body.name
    };
    f.is_ssa = body.is_ssa.unwrap_or(parser.looks_ssa);
    let mut f = excuse_debug_uses(f);
    f.is_fragment |= body.may_be_cut && has_loose_ends(&f);
    Ok(f)
}

pub(super) fn is_label(line: &str) -> bool {
    without_slot_index(line)
        .strip_prefix("bb.")
        .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

/// Around register allocation, a dump starts its lines with positions like `16B`.
fn without_slot_index(line: &str) -> &str {
    let line = line.trim_ascii();
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    rest.strip_prefix('B').filter(|_| rest.len() < line.len()).unwrap_or(line).trim_ascii_start()
}

struct Parser<'a> {
    module: &'a Module<'a>,
    body: Body,
    asm: Assembler,
    /// Where the text that belongs to no op or block yet starts.
    taken: usize,
    block: Option<OpenBlock>,
    in_bundle: bool,
    /// No register is defined twice or in part.
    looks_ssa: bool,
    /// It looks as llc prints it without `-simplify-mir`: with defaults, and with lists of one successor.
    lists_fall_throughs: bool,
    /// Registers whose definition does not give their class.
    classless: Vec<ValueId>,
    /// The numbers of the fixed stack slots that nothing writes, such as those of arguments.
    constant_slots: FxHashSet<u32>,
}

struct OpenBlock {
    id: BlockId,
    /// The lines from the first `successors:` to the last.
    list: Option<Span>,
    /// From the end of the label to the line of the first instruction.
    head: Span,
}

impl<'a> Parser<'a> {
    fn span(&self, part: &str) -> Span {
        Span::of(part, self.module.text)
    }

    /// The text up to `span` that has no owner yet. `span` is taken too.
    fn lead(&mut self, span: Span) -> &'a str {
        &self.module.text
            [std::mem::replace(&mut self.taken, span.end as usize)..span.start as usize]
    }

    fn last_op(&self) -> Option<OpId> {
        self.asm.function[self.block.as_ref()?.id].last_op()
    }

    fn line(&mut self, code: &'a str) -> Result<(), Finding> {
        let span = self.span(code);
        if code.is_empty() || code.starts_with([';', '#']) {
            return Ok(());
        } else if matches!(code, "..." | "…" | "[...]") {
            self.asm.function.is_fragment = true;
            return Ok(());
        } else if is_label(code) {
            return self.label(code);
        } else if self.block.is_none() {
            if !self.body.may_be_cut {
                return Err(Finding::syntax(
                    span,
                    "expected the label of a block, such as `bb.0:`",
                ));
            }
            self.asm.function.is_fragment = true;
            self.begin_block(UNLABELLED, Span { end: span.start, ..span })?;
        }
        let last = self.last_op();
        let block = self.block.as_mut().expect("one was begun");
        if code.starts_with("successors:") || code.starts_with("liveins:") {
            if last.is_some() {
                return Err(Finding::syntax(
                    span,
                    "this belongs before the first instruction of the block",
                ));
            }
            if code.strip_prefix("liveins:").is_some_and(|list| list.trim_start().starts_with('%'))
            {
                let message = "physical registers start with `$`. MIR from before LLVM 7 wrote `%`, and is not read";
                return Err(Finding::syntax(span, message));
            }
            if code.starts_with("successors:") {
                block.list = Some(block.list.unwrap_or(span).to(span));
            }
            (block.head.end, self.taken) = (span.end, span.end as usize);
        } else if let Some(last) = last.filter(|_| code.starts_with('}')) {
            let closing = [self.lead(span), code];
            self.asm.op_mut(last).trail.extend(closing);
            self.in_bundle = false;
        } else {
            // Blank lines and comments at the top stay there when the first instruction moves.
            let gap = &self.module.text[self.taken..span.start as usize];
            if let Some(newline) = gap.rfind('\n').filter(|_| last.is_none()) {
                self.taken += gap[..newline].trim_end_matches('\r').len();
                block.head.end = self.taken as u32;
            }
            let block = block.id;
            let op = self.instruction(code)?;
            self.asm.append(block, op);
        }
        Ok(())
    }

    fn label(&mut self, code: &'a str) -> Result<(), Finding> {
        let is_last =
            |&end: &usize| code[end..].trim_ascii_start().bytes().next().is_none_or(|b| b == b';');
        let Some(end) = code.match_indices(':').map(|(colon, _)| colon + 1).find(is_last) else {
            return Err(Finding::syntax(self.span(code), "the label of a block ends with `:`"));
        };
        let name = &code
            [.."bb.".len() + code["bb.".len()..].bytes().take_while(u8::is_ascii_digit).count()];
        self.begin_block(name, self.span(&code[..end]))
    }

    fn begin_block(&mut self, name: &str, label: Span) -> Result<(), Finding> {
        let id = self.asm.begin_block(name, label)?;
        self.end_block(Some(id));
        let lead = self.lead(label);
        let block = self.asm.block_mut(id);
        (block.lead, block.label) = (lead.into(), self.module.text[label.range()].into());
        self.block = Some(OpenBlock { id, list: None, head: Span { start: label.end, ..label } });
        self.in_bundle = false;
        Ok(())
    }

    /// Adds the op that holds the successors, with all else that stands under the label around it.
    fn end_block(&mut self, next: Option<BlockId>) {
        let Some(OpenBlock { id, list, head }) = self.block.take() else { return };
        let mut op = match list {
            Some(list) => self.listed_successors(list),
            None if self.body.is_dump => make::successor_list("").at(self.asm.function[id].span),
            None => self.guessed_successors(id, next),
        };
        let list = list.unwrap_or(Span { end: head.start, ..head });
        op.lead = self.module.text[head.start as usize..list.start as usize].into();
        op.trail = self.module.text[list.end as usize..head.end as usize].into();
        self.asm.append(id, op);
    }

    /// A dump names them again in a comment, with percentages.
    fn listed_successors(&mut self, list: Span) -> Op {
        let text = &self.module.text[list.range()];
        let (mut template, mut copied, mut in_comment) =
            (String::with_capacity(text.len()), 0, false);
        let (mut successors, mut mentions) = (Vec::new(), Vec::new());
        for name in header::block_names(text) {
            let (place, block) =
                (Span::of(name, text).range(), self.asm.block(name, self.span(name)));
            let before = &text[std::mem::replace(&mut copied, place.end)..place.start];
            in_comment =
                before.rfind([';', '\n']).map_or(in_comment, |at| before[at..].starts_with(';'));
            template.push_str(before);
            template.push(if in_comment { BLOCK } else { SUCC });
            if in_comment {
                mentions.push(block);
            } else {
                successors.push(Successor {
                    weight: weight(&text[place.end..]),
                    ..Successor::plain(block)
                });
            }
        }
        let total: Option<f64> = successors.iter().map(|to| to.weight.map(f64::from)).sum();
        if let Some(total) = total.filter(|&total| total > 0.0 && successors.len() > 1) {
            for to in &mut successors {
                let percent = 100.0 * f64::from(to.weight.unwrap_or(0)) / total;
                to.kind = EdgeKind::Chance(percent.round() as u8);
            }
        }
        make::successor_list(template + &text[copied..])
            .going_to(successors)
            .mentioning(mentions)
            .at(list)
    }

    /// As LLVM does: the blocks that its instructions name, and the next one unless control cannot get there.
    fn guessed_successors(&self, block: BlockId, next: Option<BlockId>) -> Op {
        let f = &self.asm.function;
        let ops = f.ops(block).map(|op| &f[op]).filter(|op| !op.is(Props::PHI | Props::DEBUG));
        let last = ops.clone().last();
        let stops = |op| self.module.machine.stops_at(op, self.lists_fall_throughs);

        let mut seen = FxHashSet::default();
        let blocks =
            ops.flat_map(Op::mentions).copied().chain(next.filter(|_| !last.is_some_and(stops)));
        let successors = blocks.filter(|&block| seen.insert(block)).map(Successor::plain);
        let mut list = make::successor_list("").going_to(successors).at(f[block].span);

        // No instruction that defines a register ends all paths.
        let may_stop = last.is_some_and(|op| op.is(Props::UNKNOWN) && op.results().is_empty());
        if may_stop && next.is_some() && !self.lists_fall_throughs {
            list.props |= Props::UNKNOWN;
        }
        list
    }

    fn instruction(&mut self, line: &'a str) -> Result<Op, Finding> {
        let Some(it) =
            Instruction::read(line).filter(|it| self.module.machine.could_be_opcode(it.opcode))
        else {
            return Err(Finding::syntax(
                self.span(line),
                "expected an instruction, such as `%1:gr32 = COPY %0`",
            ));
        };
        // The comment that a dump puts right behind a location is part of that location.
        let spells_location = it.location().is_some() && line[it.code.len()..].starts_with(';');
        let code = if spells_location { line } else { it.code };
        let (mut template, mut copied) = (String::with_capacity(code.len()), 0);
        let (mut results, mut operands) =
            <(SmallVec<[ValueId; 2]>, SmallVec<[ValueId; 4]>)>::default();
        let mut mentions = SmallVec::<[BlockId; 2]>::new();
        for operand in &it.operands {
            let name = &operand.name[usize::from(operand.kind == OperandKind::Block)..];
            let (span, place) = (self.span(name), it.place(name));
            let hole = match operand.kind {
                OperandKind::Block => {
                    mentions.push(self.asm.block(name, span));
                    BLOCK
                }
                // A bundle only repeats what its instructions define.
                OperandKind::Virtual if operand.is_def() && it.opcode == "BUNDLE" => continue,
                OperandKind::Virtual if operand.is_def() => {
                    results.push(self.define(operand, &results)?);
                    DEF
                }
                OperandKind::Virtual => {
                    let is_undef = operand.is(RegisterFlags::UNDEF);
                    operands.push(if is_undef {
                        self.asm.literal(name, span)
                    } else {
                        self.asm.value(name, span)
                    });
                    USE
                }
                OperandKind::Physical | OperandKind::Other => continue,
            };
            template.push_str(&code[std::mem::replace(&mut copied, place.end)..place.start]);
            template.push(hole);
        }
        template.push_str(&code[copied..]);
        self.in_bundle |= it.code.ends_with('{') || line.ends_with(" {");
        let props = self.props(&it);
        if props.contains(Props::PHI) && (results.len() != 1 || operands.len() != mentions.len()) {
            return Err(Finding::syntax(
                self.span(code),
                "a PHI has one result, and pairs of a register and a block",
            ));
        }
        let op = Op::new(it.opcode, props, template).at(self.span(it.code));
        let mut op = op.defining(results).using(operands).mentioning(mentions);
        (op.lead, op.trail) = (self.lead(self.span(line)).into(), line[code.len()..].into());
        Ok(op)
    }

    /// Out of SSA form, all definitions of a register share its value.
    fn define(&mut self, operand: &Operand<'_>, siblings: &[ValueId]) -> Result<ValueId, Finding> {
        let span = self.span(operand.name);
        let value = self.asm.value(operand.name, span);
        let is_first =
            self.asm.function[value].def() == Def::Undefined && !siblings.contains(&value);
        self.looks_ssa &= is_first && !operand.is_sub_register();
        if is_first {
            self.asm.define(operand.name, span)?;
            match operand.class() {
                Some(class) => self.asm.set_type(value, class),
                None => self.classless.push(value),
            }
        }
        Ok(value)
    }

    fn props(&self, it: &Instruction<'_>) -> Props {
        let machine = &self.module.machine;
        let role = machine.role(it.opcode);
        let mut props = role.props();
        if machine.is_cheap(it, role) {
            props |= Props::CHEAP;
        }
        if self.in_bundle {
            props |= Props::PINNED;
        }
        if !matches!(role, Role::Plain | Role::Cheap | Role::Fixed) {
            return props;
        }

        let mut is_invariant = true;
        for access in it.accesses() {
            props |= access.props;
            is_invariant &= access.props.contains(Props::INVARIANT)
                || matches!(access.base, Base::FixedStack(id) if self.constant_slots.contains(&id));
        }
        props.set(Props::INVARIANT, is_invariant && props.contains(Props::READS));

        // Without a memory operand, an access could be of any kind.
        if !props.intersects(Props::READS | Props::WRITES) && machine.touches_memory(it.opcode) {
            props |= Props::READS | Props::ORDERED;
        }
        props
    }

    fn look_up_classes(&mut self, header: &str) {
        if self.classless.is_empty() {
            return;
        }
        let entry = |item| header::field(item, "id").zip(header::field(item, "class"));
        let classes: FxHashMap<&str, &str> =
            header::items(header, "registers").filter_map(entry).collect();
        for &value in &self.classless {
            if let Some(class) = classes.get(&self.asm.function[value].name[1..]) {
                self.asm.set_type(value, class);
            }
        }
    }
}

/// The number in the `(0x40000000)` or `(50)` behind the name of a block.
fn weight(rest: &str) -> Option<u32> {
    let number = rest[rest.find(['(', ',', ';'])?..].strip_prefix('(')?.split(')').next()?;
    number
        .strip_prefix("0x")
        .map_or(number.parse().ok(), |digits| u32::from_str_radix(digits, 16).ok())
}

/// LLVM lets a debug value name a register whose definition has been deleted.
fn excuse_debug_uses(f: Function) -> Function {
    let mut rw = Rewriter::new(f, Journal::default());
    for op in rw.walk(rw.body()).filter(|&op| rw[op].is(Props::DEBUG)).collect::<Vec<_>>() {
        for index in 0..rw[op].operands().len() {
            let value = &rw[rw[op].operands()[index]];
            if value.def() == Def::Undefined {
                let literal = rw.literal(&value.name.clone());
                rw.set_operand(op, index, literal);
            }
        }
    }
    rw.finish().0
}

fn has_loose_ends(f: &Function) -> bool {
    let mut operands = f.walk(f.body()).flat_map(|op| f[op].operands());
    f.blocks(f.body()).any(|block| f[block].is_missing)
        || operands.any(|&value| f[value].def() == Def::Undefined)
}
