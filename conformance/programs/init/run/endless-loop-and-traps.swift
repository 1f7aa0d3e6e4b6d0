// Variables that are only set because some paths cannot be taken.
final class Token {
  let id: Int
  init(_ id: Int) { self.id = id; print("init", id) }
  deinit { print("deinit", id) }
}
enum Nothing {}
func stop() -> Nothing { fatalError() }

func firstMultiple(of step: Int, from start: Int) -> Token {
  let found: Token
  var spare: Token
  var next = start
  while true {
    if next % 5 == 0 { spare = Token(-next) }
    if next % step == 0 {
      found = Token(next)
      break
    }
    next += 1
  }
  return found
}

func positive(_ number: Int) -> Token {
  let token: Token
  if number > 0 { token = Token(number) } else { _ = stop() }
  return token
}

@main struct Main {
  static func main() {
    print(firstMultiple(of: 7, from: 8).id)
    print(firstMultiple(of: 3, from: 1).id)
    print(positive(2).id)
  }
}
