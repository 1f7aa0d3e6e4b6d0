// One case to a line, valid and invalid mixed. Edgecase has to find an error on the lines where Swift does.
final class R { var n = 0; func m() {} }
struct P { var a: R; var b: Int; mutating func bump() {}; func look() {}; var c: Int { get { b } set { b = newValue } } }
protocol Q { func q(); mutating func change(); var v: Int { get set }; init(v: Int) }
struct Failure: Error {}
func flip() -> Bool { true }
func use<T>(_ x: T) {}
func edit<T>(_ x: inout T) {}
func keep(_ f: @escaping () -> Void) {}
func now(_ f: () -> Void) {}
func make() throws -> R { R() }
func any<T>() throws -> T { throw Failure() }
func stop() -> Never { fatalError() }
func point(_ p: UnsafePointer<Int>) {}
@propertyWrapper struct W<T> { var wrappedValue: T; var projectedValue: Int { 1 } }
@propertyWrapper struct N<T> { let t: T; init(wrappedValue: T) { t = wrappedValue }; var wrappedValue: T { get { t } nonmutating set {} } }
class Base { var z = 0; let k = 1; init() {}; init(x: Int) {}; init(t: Int) throws {}; init?(f: Int) {}; init(c: () -> Int) {}; func m() {} }

// Locals
func l1() { let x: Int; use(x) }
func l2() { var x: R; if flip() { x = R() }; x.m() }
func l3() { let x: R; if flip() { x = R() } else { x = R() }; x.m() }
func l4() { let x: R; if flip() { x = R() }; x = R() }
func l5() { let x: Int; while flip() { x = 1 } }
func l6() { while flip() { let x: Int; x = 1; use(x) } }
func l7() { var x: Int; edit(&x) }
func l8() { var x: Int; point(&x) }
func l9() { var x: Int; x += 1 }
func l10() { var x: P; x.b = 1 }
func l11() { var x: P; x.c = 1 }
func l12() { var x: P; x.bump() }
func l13() { let x: P; x = P(a: R(), b: 1); x.b = 2 }
func l14() { let x: P; x = P(a: R(), b: 1); x.bump() }
func l15() { let x: P; x = P(a: R(), b: 1); x.c = 2 }
func l16() { let x: Int; x = 1; x += 1 }
func l17() { let x: Int; x = 1; edit(&x) }
func l18() { let x: [Int]; x = []; x.append(1) }
func l19() { let x: [Int]; x = [1]; x[0] = 2 }
func l20() { let x: R; x = R(); x.n = 2 }
func l21() { let x: R; x.n = 2 }
func l22() { var x: Int?; use(x) }
func l23() { let x: Int?; use(x) }
func l24() { let x: (); use(x) }
func l25() { let x: R; if flip() { x = R() } else { stop() }; use(x) }
func l26() { let x: R; guard flip() else { fatalError("no") }; x = R(); use(x) }
func l27() { let x: R; do { x = try make() } catch { x = R() }; use(x) }
func l28() { let x: R; do { x = try make(); _ = try make() } catch { x = R() }; use(x) }
func l29() { var x: R; do { x = try make() } catch { }; use(x) }
func l30() { let x: R; repeat { x = R() } while false; use(x) }
func l31() { var x: R; while true { if flip() { x = R(); break } }; use(x) }
func l32() { let x: R; while true { if flip() { x = R(); break } }; use(x) }
func l33() { let x: R; if true { x = R() }; use(x) }
func l34() { let x: R; return; use(x) }
func l35() { let x: R; stop(); use(x) }
func l36(i: Int) { let x: R; switch i { case 0: x = R(); fallthrough; default: x = R() }; use(x) }
func l37() { weak var x: R?; use(x) }
func l38() { unowned var x: R; use(x) }
func l39() { unowned let x: R; let r = R(); x = r; x = r }
func l40() { unowned(unsafe) var x: R; let r = R(); if flip() { x = r }; x = r; x.m() }
func l41() { var x: Int; _ = x }
func l42() { let x: R; use(type(of: x)) }
func l43() { let x: R; x = flip() ? R() : x }
func l44() { let x: R; x = if flip() { R() } else { R() }; use(x) }
func l45() { var x: R?; x?.n = 1; let y: P?; y = nil; y?.b = 1 }
func l46() { let y: P?; y = nil; y!.bump() }
func l48() async { let x: Int; async let y = x; _ = await y }
func l49() { let f: () -> Void; f() }
func l50() { let x: Int.Type; use(x) }

// Tuples
func t1() { var t: (R, R); t.0 = R(); use(t.0) }
func t2() { var t: (R, R); t.0 = R(); use(t.1) }
func t3() { var t: (R, R); t.0 = R(); use(t) }
func t4() { let t: (R, Int); t.0 = R(); t.1 = 1; use(t) }
func t5() { let t: (R, Int); t.0 = R(); t = (R(), 1) }
func t6() { let t: (a: R, b: (c: Int, d: R)); t.b.c = 1; t.b.d = R(); use(t.b); t.a = R() }
func t7() { let t: (a: R, b: (c: Int, d: R)); t.b.c = 1; use(t.b) }
func t8() { let a: R, b: Int; (a, b) = (R(), 1); use(a); use(b) }
func t9() { let (a, b): (R, Int); a = R(); use(b) }
func t10() { var t: (P, Int); t.0.b = 1 }
func t11() { var t: (Int, ()); t.0 = 1; use(t) }
func t12() { var t: (Int, Int); t.0 = 1; edit(&t.0) }
func t13() { var t: (Int, Int); t.0 = 1; keep { use(t.0) } }
func t14<T>(x: T) { let t: (T, T); t.0 = x; use(t) }
func t15<T>(x: T) { let t: (T, Int); t = (x, 1); use(t) }
func t16<T>(x: T) { let t: (T, Int); t = (x, 1); t = (x, 2) }

// Address-only types
func a1<T>(x: T) { let y: T; if flip() { y = x }; use(y) }
func a2<T>(x: T) { let y: T; y = x; y = x }
func a3<T>(x: T) { let y: T; do { y = try any() } catch { y = x }; use(y) }
func a4<T: Q>(x: T) { let y: T; y = x; y.change() }
func a5(x: any Q) { let y: any Q; y = x; y.q() }
func a6(x: any Q) { let y: any Q; y = x; y.change() }
func a7(x: any Q) { let y: any Q; y = x; y.v = 1 }
func a8() { let y: any Q; y.q() }
func a9() { let y: Any; y = 1; y = 2 }
func a10() { let y: Any; if y is Int {} }
func a11<T>(x: T) { let y: T?; y = x; if let z = y { use(z) } }
func a12<T>(x: T) { let y: T?; y = nil; y = x }
func a13<T>(x: T) { let y: T?; switch y { case .some: break; case .none: break } }
func a14<each T>(x: repeat each T) { let y: (repeat each T); y = (repeat each x); use(y) }
func a15<each T>(x: repeat each T) { let y: (repeat each T); use(y) }

// Closures
func c1() { var x: R; keep { use(x) }; x = R() }
func c2() { let x: R; keep { use(x) }; x = R() }
func c3() { var x: R; now { x = R() } }
func c4() { var x: R; x = R(); now { x = R() } }
func c5() { let x: R; defer { use(x) }; x = R() }
func c6() { let x: R; defer { use(x) }; if flip() { return }; x = R() }
func c7() { var x: R; func f() { use(x) }; x = R(); f() }
func c8() { var x: R; func f() { use(x) }; f(); x = R() }
func c9() { let x: Bool; use(flip() && x) }
func c10() { let x: Bool; x = flip(); use(flip() && x) }
func c11() { var x: Bool; use(flip() || x) }
func c12() { let x: R; keep { [x] in use(x) } }
func c13<T>(t: T) { let x: T; now { use(x) }; x = t }
func c14<T>(t: T) { let x: T; x = t; now { use(x) }; keep { use(x) } }
func c15() { var t: (Bool, Bool); t.0 = true; use(flip() && t.0) }
func c16() { var f: () -> Void; f = { f() } }

// Structs
struct S1 { var a: R; var b: Int; init() { a = R() } }
struct S2 { let a: R; init() { a = R(); a = R() } }
struct S3 { let a = 1; init() { a = 2 } }
struct S4 { var a = 1; var b: R?; init() { a = 2 } }
struct S5 { var a: Int; var b: Int; init() { a = 1; b = a } }
struct S6 { var a: Int; var b: Int; init() { b = a; a = 1 } }
struct S7 { var a: Int; var b: Int; func m() {}; init() { a = 1; m(); b = 1 } }
struct S8 { var a: Int; var b: Int; mutating func m() {}; init() { a = 1; m(); b = 1 } }
struct S9 { let a: Int; mutating func m() {}; init() { a = 1; m() } }
struct S10 { var a: Int; var c: Int { get { a } set {} }; init() { c = 1; a = 1 } }
struct S11 { var a: R; init?() { if flip() { return nil }; a = R() } }
struct S12 { var a: R; init?() { if flip() { return }; a = R() } }
struct S13 { var a: R; var b: R; init() throws { a = try make(); b = try make() } }
struct S14 { let p: P; init() { p = P(a: R(), b: 1); p.b = 2 } }
struct S15 { let p: P; init() { p = P(a: R(), b: 1); p.bump() } }
struct S16 { var p: P; init() { p.b = 2 } }
struct S17 { let a: Bool; let b: Bool; init() { a = flip(); b = flip() && a } }
struct S18 { let a: Bool; let b: Bool; init() { a = flip() && b; b = true } }
struct S19 { var a: Int; var b: Int; init() { a = 1; now { use(a) }; b = 1 } }
struct S20<T> { var a: T; var b: T; init(t: T) { a = t } }
struct S21<T> { var a: T; var b: T; init?(t: T) { a = t; if flip() { return }; b = t } }
struct S22 { var a: (); init() {} }
struct S23 { lazy var a: Int = 1; var b: Int; init() { use(a); b = 1 } }
struct S24 { var a: Int { didSet {} }; var b: Int; init() { a = 1; a = 2; b = 1 } }
struct S25 { let a: (Int, R); init() { a.0 = 1; a.1 = R() } }
struct S26 { let a: (Int, R); init() { a.0 = 1 } }
struct S27 { static var s = 1; var a: Int; init() { a = Self.s; use(type(of: self)) } }
struct S28 { var a: Int; init() { use(type(of: self)); a = 1 } }
struct S29 { var a: Int; init() { stop() } }
struct S30 { init() { use(self) } }
struct S31 { let a: Int; init() { a = 1; edit(&self) } }
struct S32 { let a: Int; init() { a = 1; edit(&a) } }
struct S33 { private(set) var a: Int; weak var w: R?; unowned let u: R; init() { a = 1 } }
struct S34 { struct Inner<T> { var `default`: T; var ü: Int; init(t: T) { `default` = t } } }
struct S35 { var f: (Int) -> Int; var d: [String: Int] = [:]; init() {} }
struct S36 { var a, b: Int; init() { a = 1 } }
struct S37 { var a: Int; var b: Int }; extension S37 { init(c: Int) { a = c } }
private struct S38 { var a: Int; var b: Int; init() { a = 1 } }
func s41() { struct Local { let a: Int; let b: R; init?() { a = 1; if flip() { return nil }; b = R() } } }
struct S42: ~Copyable { var a: R; var b: R; init() { a = R() }; deinit {} }
struct S43: ~Copyable { let a: R; init?() { if flip() { return nil }; a = R() } }

// Delegation in value types
struct D1 { var a = 1; init() {}; init(x: Int) { self.init(); a = x } }
struct D2 { var a = 1; init() {}; init(x: Int) { a = x; self.init() } }
struct D3 { var a = 1; init() {}; init(x: Int) { if flip() { self.init() } } }
struct D4 { var a = 1; init() {}; init(x: Int) { self.init(); self.init() } }
struct D5 { var a = 1; init() {}; init(x: Int) { self = D5(); self = D5() } }
struct D6 { let a: Int; init() { a = 1 }; init(x: Int) { self = D6(); self = D6() } }
struct D7 { let a: Int; init() { a = 1 }; init(x: Int) { self.init(); self = D7() } }
struct D8 { var a: Int; init() { a = 1 }; init(x: Int) { if flip() { self = D8() } else { a = 2 } } }
struct D9 { var a = R(); init() throws {}; init(x: Int) { do { try self.init() } catch { use(self) } } }
struct D10 { var a = R(); init() throws {}; init(y: Int) {}; init(x: Int) { do { try self.init() } catch { self.init(y: 1) } } }
struct D11 { var a = R(); init?() {}; init?(x: Int) { self.init(); if flip() { return nil } } }
struct D12 { var a = R(); init() throws {}; init?(x: Int) { try? self.init() } }
enum E1 { case a, b(R); init() { if flip() { self = .a } } }
enum E2 { case a, b(R); init() { self = .a; if flip() { self = .b(R()) } } }
enum E3 { case a; init() { use(self); self = .a } }
enum E4 { case a; init() {} }
enum E5<T> { case a(T), b; init?(t: T) { if flip() { self = .a(t) }; if flip() { return nil }; self = .b } }
extension Q { init(p1: Int) { self.init(v: p1); v = 2 } }
extension Q { init(p2: Int) { v = 2; self.init(v: p2) } }
extension Q { init(p3: Int) { if flip() { self.init(v: p3) } } }
extension Q { init(p4: Self) { self = p4; self = p4 } }
extension Q { init(p5: Int) { use(type(of: self)); self.init(v: 1) } }
extension Range where Bound == Int { init(r1: Int) { self = 0..<r1 } }
extension Int { init(i1: R) { } }
extension String { init(s1: R) { self.init(); self += "a" } }

// Root classes
class C1 { var a: R; var b: Int; init() { a = R() } }
class C2 { let a: R; init() { a = R(); a = R() } }
class C3 { var a: R; init() { a = R(); a = R() } }
class C4 { var a: R; func m() {}; init() { m(); a = R() } }
class C5 { var a: Int; var b: Int; init() { a = 1; b = a } }
class C6 { var a: Int; var b: Int; init() { a = 1; a += 1; b = 1 } }
class C7 { var a: Int; init() { keep { use(self) }; a = 1 } }
class C8 { var a: Int; init() { keep { [weak self] in use(self) }; a = 1 } }
class C9 { var a: Int; init() { keep { [unowned self] in use(self) }; a = 1 } }
class C10 { var a: Int; init() { a = 1; keep { [weak self] in use(self) } } }
class C11 { let a: R; let b: R; init?() { a = R(); if flip() { return nil }; b = R() } }
class C12 { let a: R; init?() { if flip() { return }; a = R() } }
class C13 { let a: Bool; let b: Bool; init() { a = flip(); b = flip() && a } }
class C14 { let a: Bool; let b: Bool; init() { a = flip() && b; b = true } }
class C15 { var a: Int; init() { use(type(of: self)); a = 1 } }
class C16 { var me: C16?; var a: Int; init() { me = self; a = 1 } }
class C17<T> { let a: T; let b: T; init(t: T) throws { a = t; b = try any() } }
class C18 { let p: P; init() { p = P(a: R(), b: 1); p.bump() } }
class C19 { var c: Int { get { 1 } set {} }; var a: Int; init() { c = 1; a = 1 } }
class C20 { let a: Int; init() { let me = self; a = 1; use(me) } }
class C21 { let a = 1; init() { a = 2 } }
class C22 { var a: Int; init() { defer { use(a) }; a = 1 } }
class C23 { var a: Int; var b: Int; init() { a = 1; func f() { use(a) }; f(); b = 1 } }
class C24 { var a: Int; init() { _ = self; a = 1 } }
actor A1 { var a: R; var b: Int; init() { a = R() } }
actor A2 { var a: R; let b: Int; init() async { a = R(); b = 1; use(a) } }
actor A3 { var a: R; init?() async { if flip() { return nil }; a = R() }; init(x: Int) { a = R() }; init(y: Int) { self.init(x: y) } }
@MainActor class C25 { var a: R; init() async throws { a = try make() } }

// Subclasses
class B1: Base { var a: R; override init() { a = R(); super.init() } }
class B2: Base { var a: R; override init() { super.init(); a = R() } }
class B3: Base { var a: R; override init() { a = R() } }
class B4: Base { var a: R; override init() { } }
class B5: Base { override init() { if flip() { super.init() } } }
class B6: Base { override init() { super.init(); super.init() } }
class B7: Base { override init() { while flip() { super.init() } } }
class B8: Base { override init() { z = 1; super.init() } }
class B9: Base { override init() { m(); super.init() } }
class B10: Base { override init() { super.m(); super.init() } }
class B11: Base { let a: Int; override init() { a = 1; super.init(x: a) } }
class B12: Base { override init() { super.init(x: z) } }
class B13: Base { override init() { super.init(x: k) } }
class B14: Base { let a: Int; override init() { a = 1; super.init(); a = 2 } }
class B15: Base { var a: Int; override init() { a = 1; super.init(); a = 2; z = 3; m(); keep { use(self) } } }
class B16: Base { override init() { keep { use(self) }; super.init() } }
class B17: Base { let a: Int; override init() { a = 1; super.init(c: { a }) } }
class B18: Base { let a: R; init(y: Int) throws { a = try make(); try super.init(t: 1); _ = try make() } }
class B19: Base { init(y: Int) { do { try super.init(t: 1) } catch { m() } } }
class B20: Base { init(y: Int) { do { try super.init(t: 1) } catch { } } }
class B21: Base { init(y: Int) { do { try super.init(t: 1) } catch { super.init() } } }
class B22: Base { init?(y: Int) { do { try super.init(t: 1) } catch { return nil } } }
class B23: Base { let a = R(); init?(y: Int) { if flip() { return nil }; super.init(f: 1); if flip() { return nil } } }
class B24: Base { init(y: Int) { try! super.init(t: 1) } }
class B25: Base { init(y: Int) { super.init(f: 1)! } }
class B26: Base { init?(y: Int) { try? super.init(t: 1) } }
class B27: Base { let a: Bool; let b: Bool; override init() { a = flip(); b = flip() && a; super.init() } }
class B28: Base { override init() { use(type(of: self)); super.init() } }
class B29<T>: Base { var a: T; init(y: T) throws { if flip() { a = y }; a = try any(); super.init(x: try any()) } }
class B30: Base { let a: Bool; override init() { a = true; super.init(x: flip() && a ? 1 : 0) } }
class B31: Base { init(y: Int) { if flip() { return }; super.init() } }
class B32: Base { var a: Int; override init() { a = 1; use(self); super.init() } }
class B33: B1 { var b: R; init(y: Int) { b = R(); use(a); super.init() } }
class B34: Base { init(y: Int) { stop() } }
class B35: Base { var a: R; init(y: Int) { if flip() { a = R(); super.init() } else { a = R(); super.init(x: 1) }; m() } }

// Convenience initializers
class V1 { init() {}; convenience init(x: Int) { self.init(); use(self) } }
class V2 { init() {}; convenience init(x: Int) { use(self); self.init() } }
class V3 { init() {}; convenience init(x: Int) { } }
class V4 { init() {}; convenience init(x: Int) { self.init(); self.init() } }
class V5 { var a = 1; init() {}; convenience init(x: Int) { a = 2; self.init() } }
class V6 { init() throws {}; convenience init?(x: Int) { do { try self.init() } catch { return nil } } }
class V7 { init() throws {}; convenience init(x: Int) { do { try self.init() } catch { use(self) } } }
class V8 { class func f() -> Int { 1 }; init(y: Int) {}; convenience init() { self.init(y: type(of: self).f()) } }
class V9 { class func f() -> Int { 1 }; init(y: Int) {}; convenience init() { self.init(y: Self.f()) } }
class V10 { init() {}; convenience init(x: Int) { keep { use(self) }; self.init() } }

// Property wrappers and init accessors
struct W1 { @W var a: R; init() { a = R(); a = R() } }
struct W2 { @W var a: R; var b: Int; init() { a = R(); use(a); b = 1 } }
struct W3 { @W var a: R; init() { } }
struct W4 { @W var a: R; var b: R; init?() { if flip() { a = R() }; a = R(); if flip() { return nil }; b = R() } }
struct W5 { @N var a: R; var b: Int; init() { a = R(); b = 1; a = R() } }
class W6 { @W var a: R; var b: Int; init() { a = R(); a = R(); b = 1; a = R() } }
class W7: Base { @W var a: R; override init() { a = R(); super.init(); a = R() } }
struct W8<T> { @W var a: T; init(t: T) { _a = W(wrappedValue: t); a = t } }
func w9() { @W var a: R; use(a) }
func w10() { @W var a: R; if flip() { a = R() }; a = R(); use(a) }
func w11() { @N var a: R; a = R(); a = R(); use(a) }
struct I1 { var s: R; var a: R { @storageRestrictions(initializes: s) init { s = newValue } get { s } set { s = newValue } }; init() { a = R(); a = R() } }
struct I2 { var s: R; var a: R { @storageRestrictions(initializes: s) init { } get { s } }; init() { a = R() } }
struct I3 { var s: R; var t: Int; var a: R { @storageRestrictions(initializes: s, accesses: t) init { s = newValue } get { s } }; init() { a = R(); t = 1 } }
struct I4 { var s: R; var t: Int; var a: R { @storageRestrictions(initializes: s, accesses: t) init { s = newValue } get { s } }; init() { t = 1; a = R() } }
struct I5 { var s: R; var a: R { @storageRestrictions(initializes: s) init { if flip() { s = R() }; s = newValue } get { s } }; init() { a = R() } }
struct I6 { var s: R; var a: R { @storageRestrictions(initializes: s) init { use(s); s = newValue } get { s } }; init() { a = R() } }
struct I7 { let s: R; var t: Int; var a: R { @storageRestrictions(initializes: s) init { s = newValue } get { s } }; init() { s = R(); a = R(); t = 1 } }
class I8 { var s: R; var t: R; var a: R { @storageRestrictions(initializes: s) init { s = newValue } get { s } set {} }; init?() { if flip() { a = R() }; a = R(); if flip() { return nil }; t = R() } }
struct I10 { var a: Int { init { } get { 1 } }; init() { a = 1 } }
class I11: Base { var s: R; var a: R { @storageRestrictions(initializes: s) init { s = newValue } get { s } set {} }; override init() { a = R(); super.init(); a = R() } }

// Noncopyable locals
struct U: ~Copyable { var r = R(); borrowing func look() {}; consuming func end() {} }
func u1() { let u: U; u.look() }
func u2() { let u: U; if flip() { u = U() } else { u = U() }; u.end() }
func u4() { let u: U; u = U(); u = U() }
func u6() { var x: R; x = R(); _ = consume x; x = R(); use(x) }

// Paths that cannot be taken, and other corners
func x1() { let x: R; if false { use(x) }; x = R() }
func x2() { let x: R; guard true else { use(x); return }; x = R() }
func x3() { let x: R; while false { x = R() }; use(x) }
func x4() { var x: R; repeat { if flip() { continue }; x = R(); break } while true; use(x) }
func x5() { let x: R; if !false { x = R() }; use(x) }
func x6() { let x: R; if true, flip() { x = R() } else { return }; use(x) }
func x7() { let x: Int; x = true ? 1 : x }
func stopped<T>() -> T { fatalError() }
func x15() { let x: R; let n: Never = stopped(); use(x); use(n) }
enum Nothing {}; func nothing() -> Nothing { fatalError() }
func x16() { let x: R; if flip() { x = R() } else { nothing() }; use(x) }
func x17() throws { let x: R; if flip() { x = R() } else { try boom() }; use(x) }
func boom() throws -> Never { throw Failure() }
func x18(f: () -> Never) { let x: R; if flip() { x = R() } else { f() }; use(x) }
func x23() { var a: [Int]; for i in a { use(i) }; a = [] }
func x24() { var a: Int; withUnsafeMutablePointer(to: &a) { $0.pointee = 1 } }
func x45() { let a: Int; assert(a == 1); a = 1 }
func x47() { var a: Int; let b: Int? = nil; use(b ?? a); a = 1 }
struct Y1<T> { @N var a: T; var b: Int; init(t: T) { a = t; b = 1; a = t } }
struct Y3 { @N var a: R; var b: Int; init() { b = 1; use(a) } }
struct Y5 { @W var a: Int = 1; var b: Int; init() { a = 2; b = $a } }
struct Y8 { @W @W var a: R; var b: Int; init() { a = R(); b = 1 } }
struct Y12 { let a: [Int]; init() { a = []; a.append(1) } }
struct Y14 { var a: Int; var b: Int; subscript(i: Int) -> Int { 1 }; init() { a = 1; b = self[0] } }
struct Y18 { let a: Int; let b: Int; init() { a = 1; precondition(a > 0, "\(a)"); b = 1 } }
struct Y20 { let a: Int; let b: Int; init() { a = 1; assert(b > 0); b = 1 } }
struct Y21 { let a: Int; let b: Int; init() { a = 1; defer { use(a) }; b = 1 } }
struct Y23 { let a: Int; init() { while true { if flip() { a = 1; return } } } }
class Y35 { let a: Int; init() { keep { [unowned self] in use(self) }; a = 1 } }
class Y40: Base { let a: Int; override init() { a = 1 } }
class Y41: Base { override init() { let me = self; super.init(); use(me) } }
class Y42: Base { override init() { defer { m() }; super.init() } }
class Y47: Base { init(y: Int) { while true { if flip() { super.init(); break } } } }
class Y48: Base { init(y: Int) { switch y { case 0: super.init(); case 1: super.init(x: 1); default: fatalError() } } }
class Y51: Base { let a: Int; init(y: Int?) { a = 1; super.init(x: y ?? a) } }
class Y52: Base { var a: Int; init(y: Int?) { a = 1; super.init(x: y ?? z) } }
struct Y57 { var a: R; init(y: Int) throws { a = R(); self = try Y57(y: 1) } }
struct Y69 { let `let`: Int; var `var`: (in: Int, to: R); init() { `let` = 1; `var`.in = 1 } }
struct Y72 { nonisolated(unsafe) var a: R; @available(*, deprecated, message: "a { var b: Int; }") var b: Int; init() { a = R() } }
struct Y73 { var a: @Sendable (Int) async throws -> Void; let b: [String: (Int) -> Int?]; init() { a = { _ in } } }

// An init accessor that sets no stored property has to be called all the same.
struct AccessorOnly {
  var x: Int { init {} get { 0 } }
  init() {}
  init(x: Int) { self.x = x }
}
final class AccessorBesideStorage {
  var y: Int
  var x: Int { @storageRestrictions(accesses: y) init {} get { 0 } set {} }
  var z: Int? { init {} get { 0 } set {} }
  init() { y = 1 }
  init(x: Int) { y = 1; self.x = x; self.x = 2 }
}
