// A temporary that a reference holds dies if the rest of the initializer throws.
#include <cstdio>
#include <utility>

#include "noisy.h"

struct V {
  const M &r;
  M m;
};

struct Two {
  const M &a;
  const M &b;
};

int main() {
  M l(50);
  for (int k = 0; k < 2; k++) {
    try {
      V v{M(1), M(13)};
    } catch (int) {
      puts("a");
    }
    try {
      Two t{k ? static_cast<const M &>(M(2)) : l, M(13)};
    } catch (int) {
      puts("b");
    }
    try {
      const M &r = (M(3), M(M(4).id + 1));
      M x(13);
    } catch (int) {
      puts("c");
    }
    try {
      const M &r = k ? static_cast<const M &>(M(M(6).id + 1)) : l;
      puts("in");
    } catch (int) {
    }
    try {
      M *p = k ? new M(M(12).id + 1) : nullptr;
    } catch (int) {
      puts("f");
    }
    try {
      bool b = k && V{M(1), M(M(12).id + 1)}.m.id;
    } catch (int) {
      puts("g");
    }
  }
}
