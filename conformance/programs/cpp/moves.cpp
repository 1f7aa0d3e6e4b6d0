// Where a move is chosen over a copy, also in members that the compiler writes.
#include <cstdio>
#include <utility>

struct M {
  int id;

  M(int n = 0) : id(n) {
    printf("+%d ", id);
    if (n == 13) throw n;
  }

  M(const M &o) : id(o.id + 100) {
    printf("c%d ", id);
    if (id == 166) throw id;
  }

  M(M &&o) noexcept : id(o.id) {
    o.id = -o.id;
    printf("m%d ", id);
  }

  M &operator=(const M &o) {
    printf("c= ");
    id = o.id;
    return *this;
  }

  M &operator=(M &&o) noexcept {
    printf("m= ");
    id = o.id;
    o.id = -id;
    return *this;
  }

  ~M() { printf("~%d ", id); }
};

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
