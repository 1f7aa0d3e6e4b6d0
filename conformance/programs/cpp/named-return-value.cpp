// Which locals are built in the place of the result, and which are copied there.
#include <cstdio>

#include "tracked.h"

T a() {
  T t(1);
  return t;
}

T b(bool c) {
  T x(2), y(3);
  if (c) return x;
  return y;
}

T c(bool k) {
  if (k) {
    T x(4);
    return x;
  }
  T y(5);
  return y;
}

T d(T p) { return p; }

T e(bool k) {
  T x(6);
  return k ? x : T(7);
}

T f(bool k) {
  T x(8);
  if (k) return T(9);
  return x;
}

T g(int n) {
  for (;;) {
    T x(n);
    if (n-- == 1) return x;
  }
}

T h(bool k) {
  if (k) return T(1);
  T x(2);
  return x;
}

T i() {
  const T x(3);
  return (x);
}

T j(bool k) {
  T x(1);
  {
    T y(2);
    if (k) return y;
  }
  return x;
}

T l() {
  static T s(50);
  return s;
}

int main() {
  T v = a();
  b(true);
  b(false);
  c(true);
  c(false);
  d(T(1));
  d(v);
  e(true);
  e(false);
  f(0);
  f(1);
  g(3);
  h(0);
  h(1);
  i();
  j(0);
  j(1);
  l();
  l();
  v = a();
  T w = d(d(a()));
}
