// Cases and labels inside loops and branches.
#include <cstdio>

#include "tracked.h"

void f(int n) {
  switch (T(n).id) {
  case 0:
    do {
      {
        T a(1);
      }
    case 1: {
      T b(2);
      if (n > 3) continue;
    }
    case 2:;
    } while (++n < 5);
    break;
  default:
    T z(9);
  }
}

void g(int n) {
  switch (n) {
    int y;
  case 1:
    y = 3;
    printf("%d", y);
    if (n) {
    case 2:
      T q(4);
      break;
    }
  }
  switch (n)
    ;
  switch (n)
  default:
    T(8);
}

void h(int n) {
top:
  T a(n);
  {
    T b(10);
    if (n++ < 2) goto top;
    goto end;
  }
end:;
}

void k(int n) {
  goto mid;
  while (n < 3) {
    {
      T a(n);
    }
  mid:
    T b(20);
    n++;
  }
}

int main() {
  for (int i = 0; i < 4; i++) {
    f(i);
    g(i);
    puts("");
  }
  h(0);
  k(0);
}
