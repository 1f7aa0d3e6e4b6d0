//! The solver and the interpreter agree on every input of small width.
//!
//! The interpreter runs an instruction on all inputs, which makes a table. The solver then has to prove that the
//! instruction and the table refine each other.

use edgecase::{ExecOptions, Options, Verdict};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

const WIDTH: u32 = 3;

/// Each makes the `T` called `%r` from `%x` and `%y`.
fn instructions() -> Vec<String> {
    let mut all = Vec::new();
    let mut binary = |opcodes: &str, flags: &[&str]| {
        for opcode in opcodes.split(' ') {
            all.extend(flags.iter().map(|flag| format!("%r = {opcode} {flag} T %x, %y")));
        }
    };
    binary("add sub mul shl", &["", "nsw", "nuw", "nuw nsw"]);
    binary("udiv sdiv lshr ashr", &["", "exact"]);
    binary("urem srem and xor", &[""]);
    binary("or", &["", "disjoint"]);

    for predicate in "eq ne ugt uge ult ule sgt sge slt sle".split(' ') {
        let compare =
            |flag| format!("%r.c = icmp {flag} {predicate} T %x, %y\n%r = sext i1 %r.c to T");
        all.extend(["", "samesign"].map(compare));
    }
    for (narrow, widen) in [("nsw", "zext"), ("nuw", "sext"), ("", "zext nneg")] {
        all.push(format!("%r.n = trunc {narrow} T %x to i2\n%r = {widen} i2 %r.n to T"));
    }
    all.push("%r.c = trunc T %x to i1\n%r = select i1 %r.c, T %y, T poison".into());

    let mut intrinsic = |names: &str, arguments: &str| {
        all.extend(names.split(' ').map(|name| format!("%r = call T @llvm.{name}.T({arguments})")));
    };
    intrinsic("smax smin umax umin sadd.sat ssub.sat uadd.sat usub.sat", "T %x, T %y");
    intrinsic("sshl.sat ushl.sat scmp.T ucmp.T", "T %x, T %y");
    intrinsic("ctpop bitreverse", "T %x");
    intrinsic("abs ctlz cttz", "T %x, i1 true");
    intrinsic("abs ctlz cttz", "T %x, i1 false");
    intrinsic("fshl fshr", "T %x, T 5, T %y");
    for name in "sadd uadd ssub usub smul umul".split(' ') {
        all.push(format!(
            "%r.p = call {{ T, i1 }} @llvm.{name}.with.overflow.T(T %x, T %y)\n\
             %r.v = extractvalue {{ T, i1 }} %r.p, 0\n%r.o = extractvalue {{ T, i1 }} %r.p, 1\n\
             %r = select i1 %r.o, T 3, T %r.v"
        ));
    }
    all
}

/// Through a float, in which each small integer is exact and a quotient is not.
fn float_instructions() -> Vec<String> {
    let operands = "%a = sitofp T %x to half\n%b = uitofp T %y to half\n";
    let lowest_bits = "%bits = bitcast half %n to i16\n%r = trunc i16 %bits to T";
    let arithmetic = "fadd fsub fmul fdiv".split(' ').map(|opcode| {
        format!(
            "{operands}%t = fdiv half %a, 3.0\n%v = {opcode} half %t, %b\n\
             %is = fcmp ord half %v, 0.0\n%n = select i1 %is, half %v, half 1.0\n{lowest_bits}"
        )
    });
    let conversions = ["fptosi", "fptoui"]
        .map(|cast| format!("{operands}%v = fdiv half %b, %a\n%r = {cast} half %v to T"));
    arithmetic.chain(conversions).collect()
}

fn function(name: &str, body: &str) -> String {
    format!("define T @{name}(T noundef %x, T noundef %y) {{\n{body}\n}}\n")
        .replace('T', &format!("i{WIDTH}"))
}

fn table(body: &str) -> String {
    let text = function("f", body);
    let (mut cases, mut blocks) = (String::new(), String::new());
    for key in 0..1 << (2 * WIDTH) {
        let mut how = ExecOptions::default();
        how.arguments = format!("{}, {}", key >> WIDTH, key % (1 << WIDTH));
        let run = edgecase::exec_with(&text, &Options::default(), &how).unwrap();
        let ending = run.result.map_or("unreachable".into(), |result| format!("ret T {result}"));
        cases += &format!("i16 {key}, label %case{key}\n");
        blocks += &format!("case{key}:\n{ending}\n");
    }
    format!(
        "%high = zext T %x to i16\n%low = zext T %y to i16\n%shifted = shl i16 %high, {WIDTH}\n\
         %key = or i16 %shifted, %low\nswitch i16 %key, label %case0 [\n{cases}]\n{blocks}"
    )
}

fn assert_agreement(code: &str) {
    let body = format!("{code}\nret T %r");
    let table = table(&body);
    for [before, after] in [[&body, &table], [&table, &body]] {
        let pair = function("src", before) + &function("tgt", after);
        let found = edgecase::compare(&pair, &Options::default(), &|| false).unwrap().comparisons;
        assert_eq!(found[0].verdict, Verdict::Proved, "{code}\n{}", found[0].reason);
    }
}

#[test]
fn on_each_instruction() {
    instructions().iter().chain(&float_instructions()).for_each(|code| assert_agreement(code));
}

/// Poison and undefined behaviour have to pass from one to the next alike.
#[test]
fn on_one_instruction_after_another() {
    let mut runner = TestRunner::new(ProptestConfig {
        cases: 60,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    });
    let any_one = || prop::sample::select(instructions());
    let inputs = (any_one(), any_one(), prop::sample::select(vec!["%x", "%y"]));
    let outcome = runner.run(&inputs, |(first, second, operand)| {
        assert_agreement(&format!(
            "{}\n{}",
            first.replace("%r", "%m"),
            second.replace(operand, "%m")
        ));
        Ok(())
    });
    outcome.unwrap();
}
