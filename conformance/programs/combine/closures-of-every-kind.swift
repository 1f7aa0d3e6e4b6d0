// Closures that throw, return closures, capture boxes and existentials, and are called on some paths only.
final class Token {
  let name: String
  init(_ name: String) { self.name = name; print("init", name) }
  deinit { print("deinit", name) }
  func greet(_ other: String) -> String { name + " greets " + other }
}

struct Refusal: Error { let token: Token }
protocol Named { var label: String { get } }
extension Token: Named { var label: String { name } }

func twice(_ body: () throws -> Void) rethrows { try body(); try body() }
func either(_ first: Bool, _ second: @autoclosure () -> Bool) -> Bool { first || second() }

func throwing(_ limit: Int) throws -> Int {
  let token = Token("throwing")
  let check = { (number: Int) throws -> Int in
    if number > limit { throw Refusal(token: token) }
    return number
  }
  var sum = 0
  for number in 0..<3 { sum += try check(number) }
  try twice { sum += try check(1) }
  return sum
}

func boxed(_ times: Int) -> () -> Int {
  var count = 0
  var token = Token("boxed")
  let bump = { () -> Int in count += 1; token = Token("bump \(count)"); return count + token.name.count }
  for _ in 0..<times where bump() > 7 { break }
  return bump
}

func existential(_ named: any Named, _ loud: Bool) {
  let say = { print(named.label) }
  let optional: (() -> Void)? = loud ? say : nil
  defer { say() }
  guard let optional else { return }
  optional()
}

func generic<Items: Sequence>(_ items: Items, _ last: Items.Element) -> [Items.Element] {
  let pick = { (item: Items.Element, keep: Bool) in keep ? item : last }
  var picked: [Items.Element] = []
  for item in items { picked.append(pick(item, picked.isEmpty)) }
  return picked
}

func curried() {
  let token = Token("curried")
  let method = token.greet
  let unbound = Token.greet
  let adder = { (a: Int) in { (b: Int) in a + b + token.name.count } }
  print(method("a"), unbound(token)("b"), adder(1)(2), either(token.name.isEmpty, method("c").isEmpty))
}

func weakly() {
  var token: Token? = Token("weak")
  let peek = { [weak token] in print(token?.name ?? "gone") }
  peek()
  token = nil
  peek()
}

@main struct Main {
  static func main() {
    print((try? throwing(5)) ?? -1)
    do { print(try throwing(1)) } catch let refusal as Refusal { print(refusal.token.name) } catch {}
    print(boxed(0)(), boxed(4)())
    existential(Token("loud"), true)
    existential(Token("quiet"), false)
    print(generic([Token("x"), Token("y")], Token("z")).map(\.name))
    curried()
    weakly()
  }
}
