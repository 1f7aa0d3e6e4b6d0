// An exception dies when its last handler is left, by whichever way.
#include <cstdio>

#include "tracked.h"

struct E {
  T t;

  E(int n) : t(n) {}
};

struct F : E {
  F(int n) : E(n) {}
};

void r() { throw; }

int f(int k) {
  T a(1);
  for (int i = 0; i < 3; ++i) {
    try {
      T b(2);
      try {
        if (k & 1) throw F(3);
        throw E(4);
      } catch (F &f) {
        T c(5);
        if (k == 1) r();
        if (k == 3) throw 7;
        if (k == 5) continue;
        if (k == 7) break;
        return 9;
      }
    } catch (E e) {
      T d(6);
      if (k == 2) throw e;
      if (k == 4) goto out;
      try {
        throw;
      } catch (const E &again) {
        printf("again ");
      }
    } catch (...) {
      printf("any ");
    }
  }
out:
  return a.id;
}

int main() {
  for (int k = 0; k < 10; k++) {
    try {
      printf("%d\n", f(k));
    } catch (E &e) {
      printf("main %d\n", e.t.id);
    }
  }
}
