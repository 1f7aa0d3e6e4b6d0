// A temporary that a reference holds dies if the rest of the initializer throws.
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
