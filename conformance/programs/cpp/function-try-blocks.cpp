// Function-try-blocks, thrown pointers, and initializers that throw.
#include <cstdio>
#include <utility>

#include "noisy.h"

struct A {
  M a, b;

  A(int x) try : a(1), b(x) {
  } catch (int e) {

    printf("h%d ", e);
  }
};

int f(M m) try {
  M l(2);
  throw 4;
} catch (int e) {

  printf("%d ", m.id);
  return e;
}

M r(int k) {
  M m(1);
  try {
    if (k) throw 1;
    return m;
  } catch (...) {
    return m;
  }
}

M q(int k) {
  try {
    M m(2);
    M n(k);
    return m;
  } catch (...) {
  }
  return M(3);
}

int st(int k) {
  static M s(k);
  return s.id;
}

struct B {};

struct D : B {};

int main() {
  try {
    A a(13);
  } catch (int) {
    puts("re");
  }
  f(M(3));
  r(0);
  r(1);
  q(13);
  q(1);
  try {
    st(13);
  } catch (...) {
  }
  st(4);
  st(5);
  static D d;
  try {
    throw &d;
  } catch (int *) {
  } catch (const B *b) {
    printf("%d", b == &d);
  }
  try {
    throw nullptr;
  } catch (B *b) {
    printf("%d", !b);
  }
  try {
    throw 1L;
  } catch (int) {
  } catch (long &l) {
    puts("long");
  }
  while (true) try {
      M w(13);
    } catch (...) {
      break;
    }
  int n = 12;
  try {
    while (M(n).id) n++;
  } catch (int) {
  }
  n = 12;
  try {
    for (; int c = M(n).id; n++) M z(c);
  } catch (int) {
  }
}
