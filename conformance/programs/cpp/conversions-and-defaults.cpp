// Converting constructors, default arguments, and the order of evaluation.
#include <cstdio>

struct A {
  int v;

  A(int v) : v(v) { printf("A%d ", v); }

  A(const A &a) : v(a.v) { printf("cp%d ", v); }

  ~A() { printf("~%d ", v); }
};

struct B {
  B(const A &) { printf("B(A) "); }

  B(int, int = 2) { printf("B(ii) "); }

  ~B() { printf("~B "); }

  operator A() const { return A(9); }
};

void f(B) {}

void g(A a = A(5), const A &b = 6) {}

A h(B b) { return b; }

B k() { return {1, 2}; }

B l() {
  A a(1);
  return a;
}

int n;

int next() { return ++n; }

void three(int a, int b, int c) { printf("%d%d%d ", a, b, c); }

A &pick(A &a) {
  printf("pick ");
  return a;
}

struct Arr {
  A m[2] = {A(1), A(2)};
};

struct Cp {
  A a;
  int z[2];
  A b[2];
};

int main() {
  f(A(1));
  f(3);
  f({4, 5});
  g();
  g(7);
  h(k());
  l();
  A a = k();
  A c(k());
  three(next(), next(), next());
  pick(a) = A(next());
  int v[9] = {};
  v[next()] = next();
  printf("%d%d ", v[5], v[6]);
  Arr x;
  Arr y = x;
  Cp p{1, {2, 3}, {4, 5}};
  Cp q(p);
  q = p;
  Cp r = {1, 2, 3, 4, 5};
  (void)sizeof(A(3));
  (A(1), A(2));
  static_cast<A>(8);
  (B) a;
}
