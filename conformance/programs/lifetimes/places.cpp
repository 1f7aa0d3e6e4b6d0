// Objects in every kind of place that Clang gives them. All of it is correct.
#include <cstdio>
#include <initializer_list>
#include <new>

int fuse = 0;
int risk(int n) {
  if (--fuse == 0) throw n;
  return n;
}
bool flip() { return fuse & 1; }

struct S {
  int n;
  S(int n = 0) : n(risk(n)) { printf("+%d ", n); }
  S(const S &other) : n(risk(other.n + 100)) { printf("+%d ", n); }
  ~S() { printf("-%d ", n); }
};
struct Plain { int a, b; ~Plain() { printf("-plain%d ", a); } };
struct Bits { int a : 3, b : 5; ~Bits() { printf("-bits "); } };
struct Wide { long a, b[40], c; ~Wide() { printf("-wide "); } };
struct Empty { Empty() = default; Empty(int) { printf("+empty "); } ~Empty() { printf("-empty "); } };
struct Two { S a, b; };
struct Mixed { int n; S parts[2]; Plain plain; S last; };
struct OnBase : S { int k; };
struct Trivial { int n; Trivial(int n) : n(risk(n)) {} };
struct OnTrivial : Trivial { int k; S s; };
struct Second : Trivial, S {};
struct Derived : S { Derived(int n) : S(n) {} };
struct Virtual : virtual S { S own; Virtual() : S(3), own(4) {} virtual ~Virtual() {} };
struct [[clang::trivial_abi]] Handle {
  int *p = nullptr;
  Handle() { printf("+handle "); }
  Handle(const Handle &) { printf("+handle "); }
  ~Handle() { printf("-handle "); }
};
struct [[clang::trivial_abi]] Large { Handle a, b, c; };
struct [[clang::trivial_abi]] Token { Token() { printf("+token "); } Token(const Token &) {} ~Token() { printf("-token "); } };
struct Forced {
  S s;
  bool is_set = true;
  Forced() {}
  [[gnu::always_inline]] ~Forced() { if (is_set) printf("-forced "); }
};
struct Constant { int n; constexpr Constant(int n) : n(n) {} constexpr ~Constant() {} };
struct Checked { int n; constexpr ~Checked() { if (n < 0) printf("negative "); } };
union Either { S s; int n; Either() {} ~Either() {} };

S make(int n) { return S(n); }
void use(const S &s) { risk(s.n); }
void take(S s) { risk(s.n); }
void take(Handle) { risk(1); }
void take(Large) { risk(1); }
void take(Token) { risk(1); }
void take(std::initializer_list<S> all) { risk(all.size()); }
template <class T> void destroy(T *p) { p->~T(); }
[[gnu::always_inline]] inline S inlined() { S inner(8); return S(inner.n); }

void aggregates() {
  Two two{1, make(2)};
  Mixed mixed{risk(1), {3}, {risk(4), risk(5)}, make(6)};
  OnBase on_base{{7}, risk(8)};
  OnBase from_call{make(7), risk(8)};
  OnTrivial on_trivial{{1}, risk(2), 9};
  Second second{{1}, {2}};
  Two either = flip() ? Two{1, 2} : Two{two};
  auto lambda = [a = make(10), n = risk(1), b = two.a] { return a.n + n + b.n; };
  lambda();
}

void no_constructors() {
  for (int i = 0; i < 2; i++) {
    Plain plain{risk(1), flip() ? 2 : throw 3};
    Bits bits{risk(1), risk(2)};
    Wide wide{risk(1), {}, risk(2)};
    Empty empty;
    Empty one_way = flip() ? Empty(1) : Empty();
    Plain copy = plain;
    if (flip()) continue;
    plain.a = risk(2);
    Plain several[2] = {{1, risk(2)}, {risk(3), 4}};
  }
}

void arrays(int n) {
  S all[3];
  S some[4] = {1, 2};
  S square[2][2] = {{1}, {2, 3}};
  Two pairs[3] = {{1, 2}};
  S dynamic[n];
  take({1, 2, 3});
  for (const S &s : {S(4), S(5)}) use(s);
}

void temporaries() {
  use(flip() ? S(1) : S(2));
  flip() && (use(S(3)), true);
  take(flip() ? make(4) : throw 5);
  const S &kept = flip() ? static_cast<const S &>(S(6)) : S(7);
  const int &member = Two{8, 9}.b.n;
  auto [a, b] = Two{kept.n, member};
  S from_statement = ({ S inner(1); S(inner.n); });
  S from_inlined = inlined();
  Derived derived(1);
  Virtual with_virtual;
  Forced forced;
  try { throw S(1); } catch (S by_value) { use(by_value); }
}

S named(int n) {
  for (;;) {
    S result(n++);
    if (n == 1) continue;
    use(result);
    return result;
  }
}
Two aggregate_result() { if (flip()) return {1, make(2)}; return {make(3), 4}; }
Wide plain_result() { if (flip()) return {risk(1), {}, risk(2)}; Wide wide{1}; risk(1); return wide; }
Handle in_registers(Handle given) {
  Handle own = given;
  take(own);
  take(Large{});
  take(Token());
  return own;
}

void by_hand(bool wanted) {
  alignas(S) char bytes[sizeof(S)];
  if (wanted) new (bytes) S(1);
  if (wanted) reinterpret_cast<S *>(bytes)->~S();
  Either either;
  new (&either.s) S(2);
  either.s.~S();
}

void rebuilt() {
  int saved = fuse;
  fuse = -1;
  S s(1), t(2);
  for (int i = 0; i < 2; i++) {
    s.~S();
    new (&s) S(3);
    destroy(&t);
    new (&t) S(4);
  }
  fuse = saved;
}

void at_compile_time() {
  Constant constant(risk(1));
  constexpr Checked checked{1};
  risk(checked.n + constant.n);
}

int main() {
  void (*cases[])() = {
      aggregates, no_constructors, [] { arrays(2); }, temporaries, [] { named(0); }, [] { aggregate_result(); },
      [] { plain_result(); }, [] { in_registers({}); }, [] { by_hand(true); }, rebuilt, at_compile_time,
  };
  for (auto run : cases)
    for (int i = 0; i < 30; i++) {
      fuse = i;
      try { run(); } catch (...) { printf("caught"); }
      puts("");
    }
}

// An array between other members has a loop of its own.
struct Cell { Cell(int); ~Cell(); int value; };
struct Table { Cell before, row[2], after, grid[2][2], last; };
void read(Table &);
Table table() { return {Cell(1), {Cell(2), Cell(3)}, Cell(4), {{5, 6}, {7, 8}}, Cell(9)}; }
void local_table(int n) {
  Table own{n, {2, 3}, 4, {{5, 6}, {7, 8}}, 9};
  read(own);
}
