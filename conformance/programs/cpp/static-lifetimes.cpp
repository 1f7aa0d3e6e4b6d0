// The order in which globals and static locals are built, and destroyed by exit.
#include <cstdio>

#include "tracked.h"

#include <cstdlib>
T g1(1);
static T g2 = 2;
T arr[2] = {3, 4};
const T &ref = T(5);

struct C {
  static T s;
  static int count;
  static const int K = 3;
  inline static T in{11};

  C() { ++count; }

  ~C() { --count; }
};

T C::s(6);
int C::count = 0;

T &once(int n) {
  static T t(n);
  return t;
}

int x = printf("x ");
int tbl[C::K] = {1, 2};
const char *names[] = {"a", "b"};
char buf[8] = "hi";

void die() {
  T l(9);
  exit(0);
}

int main() {
  T m(7);
  once(8);
  once(10);
  C a, b;
  printf("%d %d %s %s %zu\n", C::count, tbl[1] + tbl[2], names[1], buf, sizeof names);
  die();
}
