//! The `edgecase` command. Exit status: 0 fine, 1 an error was found, 2 wrong usage or unreadable input.

mod analyze;
mod args;
mod compare;
mod exec;
mod file;
mod graph;
mod link;
mod mark;
mod reduce;
mod render;
mod run;
mod stages;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// The IR makes many small allocations, on every core.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Draw, check and transform compiler reproducers: LLVM IR, MIR, ClangIR, Swift SIL and small C++
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Print the IR after the passes, with findings on standard error
    Run(run::Run),
    /// Print the findings on the IR after the passes
    Check(run::Check),
    /// Print the graph of one function
    Graph(graph::Graph),
    /// Run LLVM IR, C++ or ClangIR, and print what it prints
    Exec(exec::Exec),
    /// Tell whether one version of LLVM IR does only what another may do
    Compare(compare::Compare),
    /// List the dumps in a pass log, each checked
    Stages(stages::Stages),
    /// Print a small input that has the same finding
    Reduce(reduce::Reduce),
    /// Print the dominators or a dataflow analysis of each function
    Analyze(analyze::Analyze),
    /// Tell whether an answer solves an exercise
    Mark(mark::Mark),
    /// Print a link that opens the text in the page
    Link(link::Link),
}

/// Whether an error was found, or else the whole message that says why the command could not work.
type Verdict = Result<bool, String>;

fn main() -> ExitCode {
    let verdict = match Cli::parse().command {
        Command::Run(command) => command.execute(),
        Command::Check(command) => command.execute(),
        Command::Graph(command) => command.execute(),
        Command::Link(command) => command.execute(),
        Command::Exec(command) => command.execute(),
        Command::Compare(command) => command.execute(),
        Command::Stages(command) => command.execute(),
        Command::Reduce(command) => command.execute(),
        Command::Analyze(command) => command.execute(),
        Command::Mark(command) => command.execute(),
    };
    ExitCode::from(verdict.map(u8::from).unwrap_or_else(|message| {
        file::eprint(&message);
        2
    }))
}
