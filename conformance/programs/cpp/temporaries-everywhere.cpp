// Temporaries in conditions, in arms that may not run, and bound to references.
#include <cstdio>

#include "tracked.h"

const T &id(const T &t) { return t; }

struct W {
  const T &r;
  T t;
};

struct Q {
  T m{3};
};

int use(T a, const T &b) { return a.id + b.id; }

struct Rg {
  T t{40};
  int a[2] = {1, 2};

  int *begin() { return a; }

  int *end() { return a + 2; }
};

int main() {
  for (int k = 0; k < 2; k++) {
    const T &a = k ? T(1) : T(2);
    const T &b = k ? a : T(3);
    W w{T(4), T(5)};
    const T &m = Q().m;
    const int &i = T(6).id;
    bool x = T(k) && T(3) || T(5);
    (void)x;
    k ? (void)T(7) : (void)0;
    use(k ? T(8) : a, T(9));
    while (T(k * 2));
    do printf("d ");
    while (T(2) && T(4));
    T d{T{T(12)}};
    T e;
    e = T(13);
    T(14) = T(15);
    for (int v : Rg()) {
      T z(v);
      if (k) break;
    }
    for (T i(1); T c = i.id; i = T(2)) {
      T b(30);
      continue;
    }
    const T &n = k ? static_cast<const T &>(T(20)) : d;
    T(16).id ? T(17).id : T(18).id;
    puts("end");
  }
}
