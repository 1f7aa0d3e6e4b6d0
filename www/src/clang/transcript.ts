// What Clang prints on one stream, up to a limit.

/** Its line in a log for each pass over each function that is not on show, and for each pass manager. */
const IDLE = /^\*\*\* IR .* (filtered out|ignored) \*\*\*$/;
const IDLE_ON_MODULE = /^\*\*\* IR .* on \[module\] omitted because no change \*\*\*$/;
const DELETED = /^\*\*\* IR Pass .* invalidated \*\*\*$/;
/** A crash's last words are no longer than this. */
const TAIL_LINES = 60;

export class Transcript {
  /** Whether lines have been dropped at the end. */
  isCut = false;
  private lines: string[] = [];
  private tail: string[] = [];
  private size = 0;
  private isElsewhere = false;
  private unfinished = "";
  private readonly decoder = new TextDecoder();

  constructor(private readonly limit: number) {}

  readonly write = (bytes: Uint8Array | null): void => {
    if (!bytes) return;
    const text = this.decoder.decode(bytes, { stream: true });
    if (!text.includes("\n")) {
      this.unfinished += text;
      return;
    }
    const lines = (this.unfinished + text).split("\n");
    this.unfinished = lines.pop() ?? "";
    for (const line of lines) if (!this.isIdle(line)) this.add(line);
  };

  /** A log that is cut ends with its last whole dump. */
  get text(): string {
    if (!this.isCut) return [...this.lines, this.unfinished].join("\n");
    const banner = this.lines.findLastIndex((line) => line.startsWith("*** IR "));
    return `${this.lines.slice(0, banner).join("\n")}\n`;
  }

  /** What follows the last dump, if this is a log. */
  get lastWords(): string {
    const tail = [...this.tail, this.unfinished].slice(-TAIL_LINES);
    const ofDump = tail.findLastIndex((line) => /^(\*\*\* IR |!\d+ = |attributes #|declare |}$)/.test(line));
    return tail
      .slice(ofDump + 1)
      .join("\n")
      .trim();
  }

  /** The news of a deleted loop names no function, and belongs to that of the line before. */
  private isIdle(line: string): boolean {
    if (!line.startsWith("*** IR ")) return false;
    if (DELETED.test(line)) return this.isElsewhere;
    if (!line.endsWith("ignored ***")) this.isElsewhere = line.endsWith("filtered out ***");
    return IDLE.test(line) || IDLE_ON_MODULE.test(line);
  }

  private add(line: string): void {
    this.size += line.length + 1;
    this.isCut ||= this.size > this.limit;
    if (!this.isCut) this.lines.push(line);

    this.tail.push(line);
    if (this.tail.length > 10 * TAIL_LINES) this.tail = this.tail.slice(-TAIL_LINES);
  }
}
