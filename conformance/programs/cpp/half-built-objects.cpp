// Members, bases, elements and arguments that are done die when a later one throws.
#include <cstdio>
#include <utility>

#include "noisy.h"

struct A {
  M a, b, c;

  A(int x) : a(1), b(x), c(3) {
    if (x == 5) throw "body";
  }

  ~A() { puts("~A"); }
};

struct B : A {
  M d;

  B(int x, int y) : A(x), d(y) {}
};

struct D {
  M m;

  D(int x) : m(x) {}

  D() : D(4) { throw 1; }

  ~D() { puts("~D"); }
};

struct G {
  M a, b;
};

void two(M, M) {}

void t(int k) {
  try {
    switch (k) {
    case 0: {
      A a(13);
      break;
    }
    case 1: {
      A a(5);
      break;
    }
    case 2: {
      B b(2, 13);
      break;
    }
    case 3: {
      D d;
      break;
    }
    case 4: {
      G g{1, 13};
      break;
    }
    case 5: {
      M x[3] = {1, 2, 13};
      break;
    }
    case 6:
      two(M(1), M(13));
      break;
    case 7: {
      M *p = new M(13);
      delete p;
      break;
    }
    case 8: {
      M m(66);
      M n = m;
      break;
    }
    case 9: {
      G g[2] = {{1, 2}, {3, 13}};
      break;
    }
    case 10: {
      M x[2][2] = {{1, 2}, {3, 13}};
      break;
    }
    case 11: {
      const M &r = M(M(2).id + 11);
      break;
    }
    case 12:
      throw M(13);
    case 13:
      throw M(7);
    case 14: {
      M m(8);
      throw m;
    }
    case 15: {
      G g{M(1).id, M(2).id + 11};
      break;
    }
    case 16: {
      M x[3] = {M(5).id, 13};
      break;
    }
    }
  } catch (int e) {
    printf("int %d\n", e);
  } catch (const char *s) {
    puts(s);
  } catch (M m) {
    printf("M %d\n", m.id);
  }
}

int main() {
  for (int k = 0; k < 17; k++) t(k);
}
