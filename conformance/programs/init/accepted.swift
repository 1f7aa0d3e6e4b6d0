// Swift accepts all of this, so no stage of its SIL may raise an alarm.
final class Res {}
struct Failure: Error {}
func risky() throws -> Res { Res() }
func stop() -> Never { fatalError() }

@propertyWrapper struct Wrap<T> { var wrappedValue: T }

struct Wrapped {
  @Wrap var a: Res
  @Wrap var n = 0
  lazy var late = Res()
  var seen: Int { didSet {} }
  init(flag: Bool) throws {
    if flag { a = try risky() } else { a = Res() }
    seen = 1
    a = Res()
  }
}

struct Handle: ~Copyable {
  var fd: Int
  let other: Int
  init?(fd: Int) {
    self.fd = fd
    if fd < 0 { return nil }
    other = 1
  }
  init(twice n: Int) { self = Handle(fd: n)! }
  consuming func forget() { discard self }
  mutating func renew() { self = Handle(twice: fd) }
  deinit {}
}

func moves(flag: Bool, given: consuming Res, lent: borrowing Res) {
  let handle: Handle
  if flag { handle = Handle(twice: 1) } else { handle = Handle(twice: 2) }
  handle.forget()
  var res: Res
  res = copy lent
  _ = consume res
  res = given
  _ = res
}

actor Worker {
  let res: Res
  var count: Int
  init() async throws {
    count = 0
    res = try risky()
    count += 1
  }
  init(count: Int) {
    self.count = count
    res = Res()
  }
  init(other: Bool) { self.init(count: 1) }
}

class Base {
  let id: Int
  weak var parent: Base?
  required init(id: Int) { self.id = id }
  init(failing: Bool) throws { id = 0; if failing { throw Failure() } }
  convenience init?(text: String) {
    guard let id = Int(text) else { return nil }
    self.init(id: id)
    _ = type(of: self)
  }
}

class Derived<T>: Base {
  let pair: (T?, Res)
  unowned let owner: Res
  required init(id: Int) {
    pair = (nil, Res())
    owner = pair.1
    super.init(id: pair.0 == nil ? 1 : 2)
    parent = self
  }
  init(value: T, owner: Res) throws {
    pair.0 = value
    pair.1 = try risky()
    self.owner = owner
    try super.init(failing: self.pair.0 == nil)
  }
}

protocol Makeable { init(n: Int) }
extension Makeable {
  init(flag: Bool) { if flag { self.init(n: 1) } else { self = Self(n: 2) } }
}

enum Mode {
  case `default`, fast(Res)
  init?(n: Int) {
    switch n {
    case 0: self = .default
    case 1: self = .fast(Res())
    default: return nil
    }
  }
}

func packs<each T>(values: repeat each T) {
  let pack: (repeat each T)
  pack = (repeat each values)
  _ = pack
}

func locals(n: Int) async throws -> Res {
  struct Double { var res: Res; var other: Res; init() throws { res = Res(); other = try risky() } }
  let local: Double
  local = try Double()

let any: Any
  let res: Res
  defer { _ = n }
  switch n {
  case 0: any = 1; res = local.res
  case 1: stop()
  default: any = "text"; res = try risky()
  }
  async let later = Res()
  var found: Res
  while true {
    if n > 0 { found = await later; break }
  }
  func nested() -> Res { _ = any; return found }
  withUnsafeMutablePointer(to: &found) { _ in }
  return n > 1 ? res : nested()
}
