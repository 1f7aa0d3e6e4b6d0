// An object that points at itself sees whether it was built where it lives.
#include <cstdio>

struct S {
  S *me;
  int v;

  S(int v) : me(this), v(v) {}

  S(const S &o) : me(this), v(o.v) {}

  ~S() { printf("%d%d ", me == this, v); }
};

S a() { return S(1); }

S b() {
  S s(2);
  return s;
}

S c() { return b(); }

void d(S s) {
  s.v = 9;
  printf("%d ", s.me == &s);
}

struct H {
  S s;

  H() : s(c()) {}
};

struct P {
  int x, y;
};

P sw(P p) {
  P r;
  r.x = p.y;
  r.y = p.x;
  return r;
}

P sw2(const P &p) { return {p.y, p.x}; }

struct Mod {
  S &s;

  ~Mod() { s.v++; }
};

S e() {
  S s(4);
  Mod m{s};
  return s;
}

int main() {
  S x = a();
  S y = c();
  d(a());
  d(x);
  H h;
  S *p = new S(b());
  delete p;
  P q{1, 2};
  q = sw(q);
  q = sw2(q);
  printf("%d ", q.x);
  S z = e();
  S (*fp)() = b;
  S w = fp();
  S r[2] = {a(), b()};
  try {
    throw b();
  } catch (S &s) {
  }
}
