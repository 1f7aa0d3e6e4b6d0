// Enums of each layout, casts, pointers and arithmetic, which give the rules work once calls are inlined.
protocol Shape: AnyObject { var sides: Int { get } }
final class Square: Shape { var sides: Int { 4 }; deinit { print("deinit square") } }

enum Light { case red, amber, green }
enum Reply<Value> { case value(Value), shape(any Shape), pair(Int, String), nothing }
indirect enum Tree { case leaf(Int), node(Tree, Tree) }
struct Span { var start: Int, end: Int, note: String? }

func next(_ light: Light) -> Light { light == .red ? .green : light == .green ? .amber : .red }

func describe<Value>(_ reply: Reply<Value>) -> String {
  switch reply {
  case .value(let value): return "\(value)"
  case .shape(let shape) where shape is Square: return "square"
  case .pair(let number, let text) where number != 0: return text
  default: return "other"
  }
}

func same(_ reply: Reply<Int>) -> Reply<Int> {
  switch reply {
  case .value(let value): return .value(value * 1 + 0)
  case .shape(let shape): return .shape(shape)
  case .pair(let number, let text): return .pair(number, text)
  case .nothing: return .nothing
  }
}

func sum(_ tree: Tree) -> Int {
  switch tree {
  case .leaf(let number): return number
  case .node(let left, let right): return sum(left) + sum(right)
  }
}

func copied(_ span: Span) -> Span { Span(start: span.start, end: span.end, note: span.note) }
func swapped(_ span: Span) -> Span { Span(start: span.end, end: span.start, note: span.note.map { $0 + "!" }) }

func add(_ number: Int, to sum: UnsafeMutablePointer<Int>) { sum.pointee += number }

func pointers(_ byte: UInt8) -> Int {
  let buffer = UnsafeMutablePointer<Int>.allocate(capacity: 8)
  defer { buffer.deallocate() }
  buffer.initialize(repeating: 1, count: 8)
  buffer.advanced(by: 2)[3] = Int(UInt8(truncatingIfNeeded: Int(byte)))
  var local = buffer[5]
  add(buffer.advanced(by: 7).predecessor().pointee, to: &local)
  return local
}

@main struct Main {
  static func main() {
    var light = Light.red
    repeat { light = next(light); print(light != .amber, !(light == .green)) } while light != .red
    for reply: Reply<Int> in [.value(3), .shape(Square()), .pair(1, "one"), .pair(0, "zero"), .nothing] {
      print(describe(same(reply)))
    }
    print(sum(.node(.leaf(1), .node(.leaf(2), .leaf(4)))), pointers(200))
    let span = swapped(copied(Span(start: 1, end: 2, note: "n")))
    print(span.start, span.end, span.note ?? "-")
    let shape: any Shape = Square()
    print(unsafeDowncast(shape, to: Square.self).sides, (shape as? Square)?.sides ?? 0)
  }
}
