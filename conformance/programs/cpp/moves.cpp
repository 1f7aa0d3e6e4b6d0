// Where a move is chosen over a copy, also in members that the compiler writes.
#include <cstdio>
#include <utility>

#include "noisy.h"

M make(int n) {
  M m(n);
  return m;
}

M pass(M m) { return m; }

void sink(M &&m) { M k = std::move(m); }

void sink(const M &m) { M k = m; }

struct H {
  M a, b;

  H(M x, const M &y) : a(std::move(x)), b(y) {}
};

struct P {
  M a{1};
  M b = 2;
  int n = a.id + b.id;
};

int main() {
  M a(1);
  M b = std::move(a);
  a = make(2);
  a = b;
  pass(make(3));
  sink(a);
  sink(M(4));
  sink(5);
  H h(M(6), 7);
  H g = h;
  H k = std::move(g);
  g = k;
  k = std::move(h);
  P p;
  P q{5};
  printf("%d %d", p.n, q.n);
  M &&r = make(9);
  M z = static_cast<M &&>(r);
}
