// Members and temporaries in an arm die in reverse order. A copy for a handler may not throw.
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

struct Pair {
  M a, b;
};

M *fresh(bool k) { return k ? new M(M(12).id + 1) : nullptr; }

int main() {
  for (int k = 0; k < 2; k++) {
    try {
      Pair p = k ? Pair{M(1).id + 1, M(12).id + 1} : Pair{3, 4};
    } catch (int) {
      puts("pair");
    }
    try {
      fresh(k);
    } catch (int) {
      puts("new");
    }
    try {
      bool b = k && Pair{5, M(6).id + 1}.a.id && M(13).id;
    } catch (int) {
      puts("after");
    }
  }
  try {
    try {
      throw M(66);
    } catch (M copy) {
      puts("never");
    }
  } catch (int) {
    puts("nor this");
  }
}
